package importer

import (
	"errors"
	"reflect"
	"testing"

	"candor/import/record"
)

// checkPromises holds a result to what Found's comments say, whatever the input.
func checkPromises(t *testing.T, r *result) {
	if errors.Is(r.err, errPanic) || errors.Is(r.err, ErrUnrecognised) && len(r.sessions)+len(r.labels) > 0 {
		t.Fatal(r.err)
	}
	for _, f := range r.found {
		s := f.Session
		switch {
		case errors.Is(f.Err, errPanic):
			t.Fatal(f.Err)
		case s == nil:
		case s.ID == "" || s.Condition == "" || len(f.Raw) == 0 || f.Fork && len(s.Followups) == 0:
			t.Fatalf("incomplete: %+v", s)
		case f.Native:
			rec, err := record.Parse(f.Raw)
			if err != nil {
				t.Fatal(err)
			}
			if rec.ID = s.ID; !reflect.DeepEqual(&rec.Session, s) {
				t.Fatalf("not native: %+v", s)
			}
		}
		for _, e := range f.Labels {
			if again := e; e.Session == "" || again.Normalise() != nil || !reflect.DeepEqual(again, e) {
				t.Fatalf("not normalised: %+v", e)
			}
		}
	}
}

// fuzzReader reads each input both as the format and as whatever it seems to be.
func fuzzReader(f *testing.F, format string, seeds ...string) {
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		checkPromises(t, read("file", data, Options{From: format}))
		checkPromises(t, read("file", data, Options{}))
	})
}

func fuzzFixture(f *testing.F, file string) { fuzzReader(f, formatOfFixture(file), fixture(f, file)) }

func FuzzOpenAI(f *testing.F)       { fuzzFixture(f, "openai-chat.jsonl") }
func FuzzAnthropic(f *testing.F)    { fuzzFixture(f, "anthropic-messages.json") }
func FuzzAISDK(f *testing.F)        { fuzzFixture(f, "ai-sdk.jsonl") }
func FuzzClaudeCode(f *testing.F)   { fuzzFixture(f, "claude-code.jsonl") }
func FuzzCodex(f *testing.F)        { fuzzFixture(f, "codex-rollout.jsonl") }
func FuzzATIF(f *testing.F)         { fuzzFixture(f, "atif.json") }
func FuzzSWEAgent(f *testing.F)     { fuzzFixture(f, "swe-agent.traj") }
func FuzzMiniSWEAgent(f *testing.F) { fuzzFixture(f, "mini-swe-agent.json") }
func FuzzTauBench(f *testing.F)     { fuzzFixture(f, "tau-bench.json") }
func FuzzTau2Bench(f *testing.F)    { fuzzFixture(f, "tau2-bench.json") }
func FuzzOTel(f *testing.F)         { fuzzFixture(f, "otel.jsonl") }
func FuzzPromptfoo(f *testing.F)    { fuzzFixture(f, "promptfoo.json") }
func FuzzInspectJSON(f *testing.F)  { fuzzFixture(f, "inspect-json.json") }
func FuzzScout(f *testing.F)        { fuzzFixture(f, "scout-validation.csv") }
func FuzzInspectEval(f *testing.F)  { fuzzReader(f, inspectEvalFormat, evalLog(f)) }
func FuzzWorkbook(f *testing.F)     { fuzzReader(f, labelsFormat, workbook(f)) }

func FuzzLabels(f *testing.F) {
	fuzzReader(f, labelsFormat, fixture(f, "labels.csv"), fixture(f, "wide.csv"), `{"session":"a","label":"b"}`)
}

func FuzzCandor(f *testing.F) {
	fuzzReader(f, candorFormat, fixture(f, "candor.jsonl"), gzipped(f, oneRecord), "["+oneRecord+","+oneRecord+"]",
		`{"candor":"export"}{"candor":"entry","session":"a","value":"b"}{"candor":"draw","id":"d"}`,
		chat(`"id":1`, "a", "b")+chat(`"fork":"x"`, "a", "b", "c", "d")+chat(`"n":1`, "a", "b", "e", "f")+`{"parent":1,"question":"q","answer":"a"}`)
}

func FuzzMap(f *testing.F) {
	f.Add([]byte(fixture(f, "home-grown.yaml")), []byte(fixture(f, "home-grown.jsonl")))
	f.Fuzz(func(t *testing.T, yaml, log []byte) {
		if m, err := ParseMap("map", yaml); err == nil {
			checkPromises(t, read("file", log, Options{Map: m}))
		} else if errors.Is(err, errPanic) {
			t.Fatal(err)
		}
	})
}

func FuzzRubric(f *testing.F) {
	f.Add([]byte("name: tone\nunit: answer\nvalues:\n- {name: a, definition: A}\n- b: B\n- c"))
	f.Fuzz(func(t *testing.T, yaml []byte) {
		if rubric, err := ParseRubric("tone.yaml", yaml); errors.Is(err, errPanic) || err == nil && (rubric.Validate() != nil || len(rubric.Values) < 2) {
			t.Fatal(rubric, err)
		}
	})
}
