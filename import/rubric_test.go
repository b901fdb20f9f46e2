package importer_test

import (
	"errors"
	"fmt"
	"testing"

	importer "candor/import"
	"candor/import/importtest"
	"candor/import/source"
	"candor/internal/labels"
)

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
		rubric, err := importer.ParseRubric("dir/tone.yaml", []byte(yaml))
		if err != nil {
			importtest.Contains(t, err, want)
		} else {
			importtest.Equal(t, yaml, fmt.Sprint(struct{ Name, Question, Unit, Values, Open any }{rubric.Name, rubric.Question, rubric.Unit, rubric.Values, rubric.Open}), want)
		}
	}
}

func FuzzRubric(f *testing.F) {
	f.Add([]byte("name: tone\nunit: answer\nvalues:\n- {name: a, definition: A}\n- b: B\n- c"))
	f.Fuzz(func(t *testing.T, yaml []byte) {
		if rubric, err := importer.ParseRubric("tone.yaml", yaml); errors.Is(err, source.ErrPanic) || err == nil && (rubric.Validate() != nil || len(rubric.Values) < 2 && rubric.Scale != labels.Numeric) {
			t.Fatal(rubric, err)
		}
	})
}
