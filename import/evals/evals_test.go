package evals_test

import (
	"strings"
	"testing"

	importer "candor/import"
	"candor/import/importtest"
)

const uuid = "0b9f6f0e-1111-4222-8333-444455556666"

func TestEachFormat(t *testing.T) {
	importtest.Check(t,
		importtest.Fixture{File: "tau-bench.json", Format: "tau-bench", ID: "tau.0.0.r", Model: "", Labels: "reward=1", Transcripts: []string{"user 6x7\nassistant ->submit#c {\"n\":42}", ""}},
		importtest.Fixture{File: "tau2-bench.json", Format: "tau2-bench", ID: uuid, Model: "aster", Labels: "reward=0.5", Transcripts: []string{`
system/policy Help.
assistant Hello.
user ->reboot#c {}
tool#c stuck !`}},
		importtest.Fixture{File: "promptfoo.json", Format: "promptfoo", ID: uuid, Model: "aster", Labels: "success=false", Transcripts: []string{"system Be brief.\nuser 6x7\nassistant 41", "user 6x8"}},
	)
}

func TestFailuresAreErrorsAndFailedChecksAreNot(t *testing.T) {
	for file, want := range map[string]string{"promptfoo.json": "timeout", "tau-bench.json": "timeout"} {
		r := importtest.ReadClean(t, file, importtest.Testdata(t, file), importer.Options{})
		importtest.Equal(t, file+" first", r.Sessions[0].Error, "")
		importtest.Equal(t, file+" second", r.Sessions[1].Error, want)
	}
}

func TestPromptfooCallsAreCalls(t *testing.T) {
	const call = `{"id":"c","function":{"name":"submit","arguments":"{}"}}`
	for output, want := range map[string]string{
		call: "assistant ->submit#c {}",
		`{"content":"Sent.","tool_calls":[` + call + `]}`:                                          "assistant Sent. ->submit#c {}",
		`[{"type":"text","text":"Sent."},{"type":"tool_use","id":"c","name":"submit","input":{}}]`: "assistant Sent. ->submit#c {}",
		`{"n":42}`: `assistant {"n":42}`,
	} {
		r := importtest.ReadClean(t, "a", `{"success":true,"prompt":{"raw":"6x7"},"response":{"output":`+output+`}}`, importer.Options{})
		importtest.Equal(t, output, importtest.Outline(r.Sessions[0].Messages[1:]), want)
	}
}

func TestTauRunsThatShareTheirNumbersStayApart(t *testing.T) {
	data := importtest.Testdata(t, "tau-bench.json")
	first, second := importtest.ReadClean(t, "a", data, importer.Options{}), importtest.ReadClean(t, "a", strings.ReplaceAll(data, "6x7", "6x8"), importer.Options{})
	importtest.Equal(t, "the ids differ", first.Sessions[0].ID != second.Sessions[0].ID, true)
}

func FuzzTauBench(f *testing.F) {
	importtest.Fuzz(f, "tau-bench", importtest.Testdata(f, "tau-bench.json"))
}

func FuzzTau2Bench(f *testing.F) {
	importtest.Fuzz(f, "tau2-bench", importtest.Testdata(f, "tau2-bench.json"))
}

func FuzzPromptfoo(f *testing.F) {
	importtest.Fuzz(f, "promptfoo", importtest.Testdata(f, "promptfoo.json"))
}
