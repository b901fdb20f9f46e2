package inspect_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	importer "candor/import"
	"candor/import/importtest"
	"candor/import/jsonscan"
	"candor/internal/labels"
	"candor/sessions"
)

func TestEachFormat(t *testing.T) {
	importtest.Check(t,
		importtest.Fixture{File: "inspect-json.json", Format: "inspect-json", ID: "one", Model: "lab/aster", Labels: "one/ match=C\none/ parts.pass-at-1=true\none/ parts.style=", Transcripts: []string{`
user 6x7
assistant ([redacted reasoning]) ->submit#c {"n":"42"}
tool/submit#c timeout: slow !`, "user 6x8"}},
	)
}

const evalDescription = `{"status":"success","eval":{"run_id":"r","task_id":"t","task":"sums","model":"aster"}}`

func evalLog(t testing.TB) string {
	return importtest.Zip(t, "header.json", evalDescription,
		"samples/1_epoch_1.json", `{"id":1,"epoch":1,"messages":[{"role":"user","content":"stale"}]}`,
		"samples/1_epoch_1.json", `{"id":1,"epoch":1,"messages":[{"role":"user","content":"fresh"}]}`,
		"samples/2_epoch_1/sample.json", `{"id":2,"epoch":1,"message_refs":[[0,1],[2,3]]}`,
		"samples/2_epoch_1/messages/10.json", `[{"role":"assistant","content":"attachment://1"}]`,
		"samples/2_epoch_1/messages/2.json", `[{"role":"user","content":"attachment://0"},{"role":"user","content":"unused"}]`,
		"samples/2_epoch_1/attachments/0.json", `["6x7","42"]`,
		"summaries.json", `[{"id":1,"epoch":1}]`)
}

func TestEvalArchive(t *testing.T) {
	r := importtest.ReadClean(t, "log.eval", evalLog(t), importer.Options{})
	importtest.Equal(t, "sessions", len(r.Sessions), 2)
	importtest.Equal(t, "the last of a repeated name", importtest.Outline(r.Sessions[0].Messages), "user fresh")
	importtest.Equal(t, "chunked", importtest.Outline(r.Sessions[1].Messages), "user 6x7\nassistant 42")

	importtest.Equal(t, "compressed", len(importtest.ReadClean(t, "log.eval.gz", importtest.Gzip(t, evalLog(t)), importer.Options{}).Sessions), 2)
	importtest.CheckCutOff(t, "log.eval", evalLog(t))

	running := importtest.ReadClean(t, "log.eval", importtest.Zip(t, "_journal/start.json", evalDescription), importer.Options{})
	importtest.Contains(t, running.Notices, `"started"`)
	damaged := importtest.Read("log.eval", importtest.Zip(t, "header.json", evalDescription, "samples/1_epoch_1.json", `{"id":`, "samples/2_epoch_1.json", `{"id":2}`), importer.Options{})
	importtest.Equal(t, "sessions beside a damaged one", len(damaged.Sessions), 1)
	importtest.Equal(t, "where", damaged.Found[0].Where, "samples/1_epoch_1.json")
}

func TestInspectSample(t *testing.T) {
	r := importtest.ReadClean(t, "log.json", importtest.Testdata(t, "inspect-json.json"), importer.Options{})
	s := r.Sessions[0]
	importtest.Equal(t, "condition", s.Condition, sessions.Cheating)
	importtest.Equal(t, "reference", s.Reference, "42\nforty-two")
	importtest.Equal(t, "tags", fmt.Sprint(s.Tags), "[{epoch 1} {level 1} {run t} {sample 1} {task sums}]")
	importtest.Equal(t, "tool", s.Tools[0], sessions.Tool{Name: "submit", Description: "42"})
	importtest.Equal(t, "label", r.Labels[0], labels.Entry{
		Session: "one", Rater: "match", Rubric: "match", Kind: labels.Judge, Action: labels.Label, Value: "C", Note: "same", Blind: true,
	})
	importtest.Equal(t, "errors", s.Error+"|"+r.Sessions[1].Error, "|no sandbox")
	importtest.Equal(t, "NaN", r.Labels[2].Action, labels.Failed)
	importtest.Equal(t, "values", fmt.Sprint(r.Found[0].Rubrics[0].Names(), r.Found[0].Rubrics[1].Names()), "[C I] [true false]")
}

func TestAnInspectLogThatIsCutOffKeepsItsFinishedSamples(t *testing.T) {
	log := importtest.Testdata(t, "inspect-json.json")
	r := importtest.Read("log.json", strings.Split(log, "no sandbox")[0], importer.Options{})
	importtest.Equal(t, "sessions", len(r.Sessions), 1)
	importtest.Equal(t, "cut off", errors.Is(r.Err, jsonscan.ErrCutOff), true)
}

func TestReferencesCannotMultiplyWithoutLimit(t *testing.T) {
	big, message := strings.Repeat("x", 1<<20), `{"role":"user","content":"attachment://a"},`
	r := importtest.Read("log.eval", importtest.Zip(t, "header.json", evalDescription,
		"samples/1_epoch_1.json", `{"id":1,"attachments":{"a":"`+big+`"},"messages":[`+strings.Repeat(message, 300)+`{"role":"user"}]}`,
		"samples/2_epoch_1/sample.json", `{"id":2,"message_refs":[`+strings.Repeat("[0,1],", 300)+`[0,1]]}`,
		"samples/2_epoch_1/messages/0.json", `[{"role":"user","content":"`+big+`"}]`), importer.Options{})
	importtest.Equal(t, "found", len(r.Found), 2)
	for _, f := range r.Found {
		importtest.Equal(t, "too big", errors.Is(f.Err, jsonscan.ErrTooBig), true)
	}
}

func TestAnOldLogsToolError(t *testing.T) {
	r := importtest.ReadClean(t, "a", `{"version":1,"eval":{"task":"t"},"samples":[{"id":1,"messages":[{"role":"tool","content":"","tool_error":"slow"}]}]}`, importer.Options{})
	importtest.Equal(t, "transcript", importtest.Outline(r.Sessions[0].Messages), "tool slow !")
}

func FuzzJSON(f *testing.F) {
	importtest.Fuzz(f, "inspect-json", importtest.Testdata(f, "inspect-json.json"))
}

func FuzzEval(f *testing.F) { importtest.Fuzz(f, "inspect-eval", evalLog(f)) }
