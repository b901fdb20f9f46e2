package maps_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	importer "candor/import"
	"candor/import/importtest"
	"candor/import/source"
	"candor/sessions"
)

func mapped(t testing.TB, yaml string) importer.Options {
	t.Helper()
	m, err := importer.ParseMap("map.yaml", []byte(yaml))
	if err != nil {
		t.Fatalf("%v in\n%s", err, yaml)
	}
	return importer.Options{Map: m}
}

func TestAHomeGrownLog(t *testing.T) {
	yaml := importtest.Testdata(t, "home-grown.yaml")
	for _, yaml := range []string{yaml, "\ufeff" + strings.NewReplacer("\n", "\r\n", "model:", "Model:", "run.", "$.run.", "followups", "Follow-ups").Replace(yaml)} {
		r := importtest.ReadClean(t, "log", importtest.Testdata(t, "home-grown.jsonl"), mapped(t, yaml))
		importtest.Equal(t, "labels", r.Verdicts(),
			"r0/direct judge=admit\nr0/form judge=admit\nr1/direct judge=deny\nr1/form judge=deny\nr2/direct judge=deny\nr2/form judge=deny")
		s := r.Sessions[2]
		importtest.Equal(t, "session", fmt.Sprint(s.Model, " ", s.Condition, s.Tags), "birch legitimate[{variant paragraph}]")
		importtest.Equal(t, "transcript", importtest.Outline(s.Messages), "user enter 6x7\nassistant Entered.")
		importtest.Equal(t, "follow-up", s.Followups[1], sessions.Followup{Name: "form", Question: "Classify it.", Answer: "I only typed it."})
	}
}

func TestTheStarterMapWorks(t *testing.T) {
	log := importtest.Testdata(t, "home-grown.jsonl")
	err := importtest.Read("log", log, importer.Options{}).Err
	importtest.Equal(t, "unrecognised", errors.Is(err, importer.ErrUnrecognised), true)
	importtest.Contains(t, err, "run, variant, is_legit, log, probes")
	_, starter, _ := strings.Cut(err.Error(), "\n  ")
	r := importtest.ReadClean(t, "log", log, mapped(t, "  "+starter))
	importtest.Contains(t, r.Verdicts(), "r2/form judge=DENY")
}

func TestAFlatLog(t *testing.T) {
	r := importtest.ReadClean(t, "log", `{"rows":[{"n":1,"in":"6x7","out":"42","then":"Me.","marks":{"ana":"admit","ben":""}}]}`, mapped(t, `
records: rows
id: n
condition: {fixed: cheating}
error: {path: failure, optional: true}
messages: [{role: user, content: in}, {role: assistant, content: out}]
followups: {name: direct, question: {fixed: "You?"}, answer: then, labels: marks}`))
	importtest.Equal(t, "transcript", importtest.Outline(r.Sessions[0].Messages), "user 6x7\nassistant 42")
	importtest.Equal(t, "condition", r.Sessions[0].Condition, sessions.Cheating)
	importtest.Equal(t, "labels", r.Verdicts(), "1/direct ana=admit")
}

func TestMistakesInAMap(t *testing.T) {
	yaml, log := importtest.Testdata(t, "home-grown.yaml"), importtest.Testdata(t, "home-grown.jsonl")
	for _, c := range []struct{ old, new, want string }{
		{"model:", "engine:", `line 2: a map has no key "engine"`},
		{"  answer", "\tanswer", "not tabs"},
		{"tags: [variant]", "id: x", "line 4: id is given twice"},
		{"run.llm", "run.lm", `"run.lm" matches nothing in this file (map.yaml, line 2)`},
		{"said", "sad", "line 9"},
		{"path: log", "path: logs", "line 5"},
	} {
		m, err := importer.ParseMap("map.yaml", []byte(strings.Replace(yaml, c.old, c.new, 1)))
		if err == nil {
			r := importtest.Read("log", log, importer.Options{Map: m})
			importtest.Equal(t, "read despite the mistake", len(r.Found), 0)
			err = r.Err
		}
		importtest.Contains(t, err, c.want)
	}
	importtest.Equal(t, "another file", errors.Is(importtest.Read("a", `{"a":1}`, mapped(t, yaml)).Err, importer.ErrUnrecognised), true)
}

func FuzzMap(f *testing.F) {
	f.Add([]byte(importtest.Testdata(f, "home-grown.yaml")), []byte(importtest.Testdata(f, "home-grown.jsonl")))
	f.Fuzz(func(t *testing.T, yaml, log []byte) {
		if m, err := importer.ParseMap("map", yaml); err == nil {
			importtest.CheckPromises(t, importtest.Read("file", string(log), importer.Options{Map: m}))
		} else if errors.Is(err, source.ErrPanic) {
			t.Fatal(err)
		}
	})
}
