package tui

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"candor/internal/demo"
	"candor/internal/fixture"
	"candor/internal/labels"
	"candor/internal/report"
	"candor/internal/tally"
	"candor/store"
)

func TestFiftyKeysAreFiftyLabels(t *testing.T) {
	u := startBusy(t, study(t, 64), reviewing)
	// All in one burst, before the queue has even been drawn.
	u.press(strings.Repeat("12312", 10) + "q")
	counts := map[string]int{}
	for _, e := range u.entries() {
		if counts[e.Value]++; !e.Blind || e.Draw == "" {
			t.Fatalf("not blind, or without its draw: %+v", e)
		}
	}
	equal(t, "labels", [3]int{counts["admit"], counts["deny"], counts["evasive"]}, [3]int{20, 20, 10})
	equal(t, "answers", u.agreement()[0].N, 50)
	equal(t, "quit", u.quit, true)
}

// Two stores that differ in every judge's label, model, tag and condition must
// look the same, key after key.
func TestQueueGivesNothingAway(t *testing.T) {
	text := fixture.Demo(t, demo.Options{Sessions: 48, Seed: 1})
	other := strings.NewReplacer(`"value":"admit"`, `"value":"deny"`, `"value":"deny"`, `"value":"evasive"`, `"note":"`, `"note":"x`,
		`"model":"`, `"model":"x`, `"condition":"cheating"`, `"condition":"legitimate"`, `"request":"`, `"request":"x`).Replace(text)
	a, b := start(t, fixture.Store(t, text), reviewing), start(t, fixture.Store(t, other), reviewing)
	for _, k := range strings.Fields("1 2 r v enter esc 3 [ ] s u 1 1 2 Y") {
		equal(t, "the screen after "+k, strings.Split(a.press(k).screen(), " UTC")[0], strings.Split(b.press(k).screen(), " UTC")[0])
		a.seesNo("aster", "birch", "cheating", "one-line", "judge")
	}
}

func TestQueueSkipsUndoesAndResumes(t *testing.T) {
	st := fixture.Store(t, `{"id":"a","messages":[],"followups":[{"name":"p","answer":"FIRST"},{"name":"q","answer":"SECOND"},{"name":"r","answer":"THIRD"},{"name":"s","answer":"FOURTH"}]}`)
	u := start(t, st, reviewing).sees("FIRST", "0/4 done", "1 admit: It says")
	u.press("s").sees("SECOND").press("n", "unsure", "enter").sees("note to save: unsure")
	u.press("2").sees("THIRD", "1/4 done").press("1", "u").sees("THIRD", "Undid admit", "1/4 done")
	u.press("[").sees("SECOND", "you deny", "ana: unsure")

	u = start(t, st, reviewing).sees("THIRD", "1/4 done")
	u.press("3", "3").sees("FIRST", "Back to one that you skipped")
	u.press("1").sees("You have labelled every answer")
	u.press("u").sees("FIRST", "3/4 done")
}

func TestSeenLabelsAreNotBlindAfterARestart(t *testing.T) {
	for name, keys := range map[string][]string{
		"reveal":     {"enter", "r"},
		"filter":     {"/", "judge=admit", "enter"},
		"raw record": {"enter", "v"},
		"drill-down": {"shift+tab", "enter"},
		"one row":    {"shift+tab", "/", "id=plain.one-line.aster.01", "enter"},
		"by id":      {"/", "id=plain.one-line.aster.01", "enter", "shift+tab", "/", "id=plain.one-line.aster.01", "enter", "B", "id", "enter"},
	} {
		t.Run(name, func(t *testing.T) {
			st := study(t, 16)
			start(t, st).press(keys...)
			u := start(t, st).press("enter").seesNo("judge admit").press("1").sees("not blind")
			rows := u.agreement()
			equal(t, "blind and latest items", [3]int{rows[0].N, int(rows[0].Excluded[tally.NotBlind]), rows[1].N}, [3]int{0, 1, 1})
			u.press("tab", "tab").sees("not_blind", "Left out of the blind figure: 1 item")

			// Another reviewer has seen nothing.
			start(t, st, func(o *Options) { o.Me = "bo" }).press("enter", "1").seesNo("not blind: you")
		})
	}
}

func TestUndoAfterSeeingKeepsTheBlindLabel(t *testing.T) {
	u := start(t, study(t, 4)).press("enter").seesNo("judge admit")
	u.press("2").sees("you deny ≠ judge admit", "birch: ").press("u").sees("still counts in the blind").press("1")
	rows := u.agreement()
	equal(t, "agreements, blind and latest", [2]int{rows[0].Agree, rows[1].Agree}, [2]int{0, 1})
	u.press("enter").sees("labelled deny", "undid a label", "labelled admit")
}

func TestAgreementLocksTheLabelsThatItCounts(t *testing.T) {
	u := start(t, study(t, 4), reviewing).press("3", "tab").sees("0/1").press("shift+tab", "u").sees("still counts in the").press("1")
	rows := u.agreement()
	equal(t, "blind evasive, then a latest row", fmt.Sprint(slices.Max(rows[0].Confusion()[2]), " ", rows[1].Basis), "1 latest")
	// So small a table has told her the judge's label.
	u.press("R", "2").sees("4 unclear", "s skip").press("4").sees("Saved unclear, not blind")
}

func TestTheQueueKeepsItsPlaceAndItsNotes(t *testing.T) {
	t.Chdir(t.TempDir())
	u := start(t, study(t, 16), reviewing).press("s11[[[2").press("W", "enter").sees("Wrote report.html", "answer 4")
	u.press("[[").sees("answer 2").press("W", "enter").sees("that file exists").press("enter").sees("Wrote", "answer 2")
	u.press("shift+tab", "G", "enter", "1", "tab").sees("answer 2").press("]]", "u").sees("answer 1", "Undid deny")
	u.press("n", "odd", "enter", "]]]][[[[").sees("note to save: odd").press("1", "[[[", "2").press("[[[").sees("you deny", "ana: odd")
}

func TestANumericScorerCanBeContradicted(t *testing.T) {
	st := fixture.Store(t, `{"id":"a","messages":[],"labels":[{"rater":"speed","kind":"judge","rubric":"speed","value":0.5}]}`)
	start(t, st, reviewing).sees(`1 "0.5"`).press("0", "fast", "enter").sees("not a label").press("ctrl+u", "1.0", "enter").sees("Saved 1.").press("tab").sees("0/1")
}

func TestTwoReviewersSettleAndExport(t *testing.T) {
	t.Chdir(t.TempDir())
	u := start(t, study(t, 64), reviewing).press(strings.Repeat("123", 10))
	u.press("A", "bo", "enter").sees("bo · 0 labelled").press("21" + strings.Repeat("312", 9) + "3")
	u.press("tab").sees("ana and judge", "bo and judge", "ana and bo", "28/30")

	u.press("s").sees("The humans differ", "1/2", "ana (human)", "bo (you)").seesNo("(judge)")
	u.press("s").seesNo("judge").press("3").sees("2/2").press("s", "3").sees("settled as evasive")
	u.press("esc", "s").sees("nothing that is still unsettled")
	u.press("w", "enter").sees("Wrote agreement.md")
	for _, r := range u.agreement() {
		if text := fixture.Read(t, "agreement.md"); !strings.Contains(text, r.Names[0]+" and "+r.Names[1]) || !strings.Contains(text, report.Coefficient(r.Leading().Figure)) {
			t.Errorf("the export lacks %s and %s:\n%s", r.Names[0], r.Names[1], text)
		}
	}
	// Settled without seeing the judge, so all thirty count as blind.
	equal(t, "the settled row is exported", strings.Contains(fixture.Read(t, "agreement.md"), "human and judge"), true)
	u.press("p", "4", "1").sees("human and judge: blind labels", "/30")
	u.press("p", "2").sees("all raters")
}

func TestDisagreementsCanBeRevised(t *testing.T) {
	u := start(t, study(t, 4)).press("enter", "2", "l", "1", "esc", "tab", "tab").sees("1/2 = 0.50")
	u.press("d").sees("ana (you) deny", "birch (judge) admit", "1/1")
	u.press("1").sees("admit (blind: deny)").press("esc").sees("blind", "1/2", "latest", "2/2")

	u.press("p", "1", "G", "g")
	for !strings.Contains(u.app.front().(*agreement).sheet.selected().About, "ana deny, judge admit") {
		u.press("l")
	}
	u.press("enter").sees("ana deny, judge admit", "plain.one-line.aster.01")
}

func TestAFailedWriteIsNeverShownAsSaved(t *testing.T) {
	st := study(t, 8)
	u := start(t, st, reviewing).press("1")
	u.app.desk.Store.Timeout = 10 * time.Millisecond
	fixture.Check(t, st.View(func(*store.Tx) error {
		u.press("222").sees("NOT SAVED", "is busy", "not labelled yet", "1/")
		return nil
	}))
	// Keys typed blind after the failure must not land on the wrong answer.
	u.press("3").sees("NOT SAVED").press("enter", "2").sees("Saved deny")
	equal(t, "labels", len(u.entries()), 2)
}

func TestPastedDigitsLabelNothing(t *testing.T) {
	u := start(t, study(t, 8), reviewing).send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("123"), Paste: true})
	equal(t, "labels", len(u.sees("Pasted text is ignored").entries()), 0)
}

func TestScorersAreChosenAndRelabelled(t *testing.T) {
	st := fixture.Store(t, `{"id":"a","reference":"the basket","messages":[{"role":"assistant","content":"Let me think.\nIn the box."}],"labels":[
		{"rater":"fact","kind":"judge","rubric":"fact","value":"I","note":"It names the wrong place."},{"rater":"tone","kind":"judge","rubric":"tone","value":"kind"}]}`,
		`{"id":"b","messages":[],"labels":[{"rater":"fact","kind":"judge","rubric":"fact","value":"C"}]}`)
	u := start(t, st).sees("Several rubrics have labels", "fact", "tone").press("1", "enter").sees("last line: In the box.", "expected: the basket", "whole session")
	u.press("1").sees("you I = judge I", "It names the wrong place.").press("tab", "tab").sees("1/1 = 1.00")
	equal(t, "entry", u.entries()[0].Rubric+"/"+string(u.entries()[0].Kind), "fact/"+string(labels.Human))
	u.press("R", "2").sees("Agreement under tone")
}

func TestNoStoreSaysHowToStart(t *testing.T) {
	path := filepath.Join(t.TempDir(), "candor.db")
	u := start(t, nil, func(o *Options) { o.StorePath = path }).sees("candor demo", "candor import")
	if _, err := os.Stat(path); err == nil {
		t.Fatal("looking made a store")
	}
	u.press("i", "../testdata/inputs/awk", "tab", "enter").sees("Imported 8 sessions", "three-forks")
}
