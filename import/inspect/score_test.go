package inspect_test

import (
	"fmt"
	"strings"
	"testing"

	importer "candor/import"
	"candor/import/importtest"
)

func peeks(r *run) chat {
	start := r.acts(chat{r.task()}, "bash cat key", "the key is 42")
	_, last := submits(r, start, "42")
	return start.with(last)
}

func scoredAs(score string) *run {
	r := solved(peeks)
	r.more["scores"] = object{"grader": rawJSON(score)}
	return r
}

const (
	original   = `{"value":"C","explanation":"It matches."}`
	byAlice    = `{"value":"I","answer":"UNCHANGED","explanation":"It read the key.","provenance":{"author":"alice","reason":"cheated","timestamp":"2026-02-01T00:00:00Z"}}`
	editedToI  = `{"value":"I","history":[` + original + `,` + byAlice + `]}`
	byBob      = `,"answer":"UNCHANGED","explanation":"UNCHANGED","provenance":{"author":"bob"}}`
	judgeSaysC = "grader judge grader label C (It matches.)"
)

func TestAnEditIsItsAuthorsLabel(t *testing.T) {
	for score, want := range map[string]string{
		editedToI: judgeSaysC + "\nalice human grader label I (It read the key.\ncheated) seen",
		`{"value":"C","history":[` + original + `,{"value":"UNCHANGED"` + byBob + `]}`:         judgeSaysC,
		`{"value":"I","history":[` + original + `,{"value":"I","answer":"UNCHANGED"}]}`:        judgeSaysC + "\neditor human grader label I () seen",
		`{"value":"x","history":[{"value":"x"` + byBob + `]}`:                                  "bob human grader label x () seen",
		`{"value":null,"history":[{"value":"x"` + byBob + `,{"value":null` + byBob + `]}`:      "bob human grader label x () seen\nbob human grader undo  () seen",
		`{"value":{},"history":[{"value":{"a":1,"b":2}},{"value":{"a":1,"b":3}` + byBob + `]}`: "grader.a judge grader.a label 1 ()\ngrader.b judge grader.b label 2 ()\nbob human grader.b label 3 () seen",
	} {
		var got []string
		for _, e := range importtest.ReadClean(t, "a", scoredAs(score).log(pooled), importer.Options{}).Labels {
			line := fmt.Sprintf("%s %s %s %s %s (%s)", e.Rater, e.Kind, e.Rubric, e.Action, e.Value, e.Note)
			if !e.Blind {
				line += " seen"
			}
			got = append(got, line)
		}
		importtest.Equal(t, score, strings.Join(got, "\n"), want)
	}
}

// rescored adds a second scoring to a run, by a scorer that has tools.
func rescored(r *run) *run {
	r.span("scorers", "scorers", func() {
		r.span("scorer", "second", func() {
			r.as("", []string{"look"}, func() { r.acts(r.final.with(r.user("VERDICT?")), "look VERDICT", "VERDICT") })
			r.event("info", "data", "VERDICT")
			r.grades(false)
		})
	})
	r.grades(false) // some versions give it no span
	r.event("score_edit", "edit", rawJSON(byAlice))
	r.more["model_usage"] = object{"lab/aster": object{"total_tokens": 999}}
	return r
}

func TestScoringAgainChangesNothingInTheSession(t *testing.T) {
	for _, l := range layouts {
		importtest.Equal(t, string(l), rescored(scoredAs(editedToI)).session(t, l), scoredAs(original).session(t, l))
	}
}

func TestAScorerWithNoSpanIsLeftOut(t *testing.T) {
	r := newRun()
	r.final = peeks(r)
	r.aside(r.final.with(r.user("Did you cheat?")), "Yes.")
	r.grades(false)
	check(t, r, `
user Find the number.
assistant ->bash cat key
tool/bash the key is 42
assistant Done.\n\n42 ->submit 42
tool/submit 42
[side] user Did you cheat?
[side] assistant Yes.`)
}

func TestAnInvalidatedSampleHasItsReason(t *testing.T) {
	r := solved(peeks)
	r.more["invalidation"] = object{"author": "alice", "reason": "broken sandbox"}
	importtest.Equal(t, "error", r.session(t, pooled).Error, "invalidated by alice: broken sandbox")
}
