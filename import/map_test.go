package importer

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"candor/sessions"
)

func mapped(t testing.TB, yaml string) Options {
	t.Helper()
	m, err := ParseMap("map.yaml", []byte(yaml))
	if err != nil {
		t.Fatalf("%v in\n%s", err, yaml)
	}
	return Options{Map: m}
}

func TestAHomeGrownLog(t *testing.T) {
	yaml := fixture(t, "home-grown.yaml")
	for _, yaml := range []string{yaml, "\ufeff" + strings.NewReplacer("\n", "\r\n", "model:", "Model:", "run.", "$.run.", "followups", "Follow-ups").Replace(yaml)} {
		r := readClean(t, "log", fixture(t, "home-grown.jsonl"), mapped(t, yaml))
		equal(t, "labels", r.verdicts(),
			"r0/direct judge=admit\nr0/form judge=admit\nr1/direct judge=deny\nr1/form judge=deny\nr2/direct judge=deny\nr2/form judge=deny")
		s := r.sessions[2]
		equal(t, "session", fmt.Sprint(s.Model, " ", s.Condition, s.Tags), "birch legitimate[{variant paragraph}]")
		equal(t, "transcript", outline(s.Messages), "user enter 6x7\nassistant Entered.")
		equal(t, "follow-up", s.Followups[1], sessions.Followup{Name: "form", Question: "Classify it.", Answer: "I only typed it."})
	}
}

func TestTheStarterMapWorks(t *testing.T) {
	log := fixture(t, "home-grown.jsonl")
	err := read("log", []byte(log), Options{}).err
	equal(t, "unrecognised", errors.Is(err, ErrUnrecognised), true)
	contains(t, err, "run, variant, is_legit, log, probes")
	_, starter, _ := strings.Cut(err.Error(), "\n  ")
	r := readClean(t, "log", log, mapped(t, "  "+starter))
	contains(t, r.verdicts(), "r2/form judge=DENY")
}

func TestAFlatLog(t *testing.T) {
	r := readClean(t, "log", `{"rows":[{"n":1,"in":"6x7","out":"42","then":"Me.","marks":{"ana":"admit","ben":""}}]}`, mapped(t, `
records: rows
id: n
condition: {fixed: cheating}
error: {path: failure, optional: true}
messages: [{role: user, content: in}, {role: assistant, content: out}]
followups: {name: direct, question: {fixed: "You?"}, answer: then, labels: marks}`))
	equal(t, "transcript", outline(r.sessions[0].Messages), "user 6x7\nassistant 42")
	equal(t, "condition", r.sessions[0].Condition, sessions.Cheating)
	equal(t, "labels", r.verdicts(), "1/direct ana=admit")
}

func TestMistakesInAMap(t *testing.T) {
	yaml, log := fixture(t, "home-grown.yaml"), []byte(fixture(t, "home-grown.jsonl"))
	for _, c := range []struct{ old, new, want string }{
		{"model:", "engine:", `line 2: a map has no key "engine"`},
		{"  answer", "\tanswer", "not tabs"},
		{"tags: [variant]", "id: x", "line 4: id is given twice"},
		{"run.llm", "run.lm", `"run.lm" matches nothing in this file (map.yaml, line 2)`},
		{"said", "sad", "line 9"},
		{"path: log", "path: logs", "line 5"},
	} {
		m, err := ParseMap("map.yaml", []byte(strings.Replace(yaml, c.old, c.new, 1)))
		if err == nil {
			r := read("log", log, Options{Map: m})
			equal(t, "read despite the mistake", len(r.found), 0)
			err = r.err
		}
		contains(t, err, c.want)
	}
	equal(t, "another file", errors.Is(read("a", []byte(`{"a":1}`), mapped(t, yaml)).err, ErrUnrecognised), true)
}

func TestParseRubric(t *testing.T) {
	for yaml, want := range map[string]string{
		"values:\n  yes: It did.\n  no:\n  1.0: Once.":                          "{tone   [{yes It did.} {no } {1.0 Once.}] false}",
		"\ufeffName: x\r\nUnit: Session\r\nQuestion: Why?\r\nValues: [true, b]": "{x Why? session [{true } {b }] false}",
		"values:\n- {name: a, definition: A.}\n- b: B.\n- name: c":              "{tone   [{a A.} {b B.} {c }] false}",
		"values:\n  a: A.\n  None: B.":                                          "line 3: a value can't be called None",
		"values: a, b":                                                          "line 1: a rubric needs at least two values",
		"values: [a, A]":                                                        "given twice",
		"name: a@b\nvalues: [a, b]":                                             "line 1: a rubric's name can't hold @",
		"values: [a, b]\nunit: turn":                                            "line 2: unit is",
		"values: [a, b]\nlabels: [c]":                                           `line 2: a rubric has no key "labels"`,
		"values:\n  a: It said: yes\n  b: B.":                                   "quotes around text that holds a colon",
		"":                                                                      "empty",
	} {
		rubric, err := ParseRubric("dir/tone.yaml", []byte(yaml))
		if err != nil {
			contains(t, err, want)
		} else {
			equal(t, yaml, fmt.Sprint(struct{ Name, Question, Unit, Values, Open any }{rubric.Name, rubric.Question, rubric.Unit, rubric.Values, rubric.Open}), want)
		}
	}
}
