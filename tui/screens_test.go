package tui

import (
	"context"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"candor/internal/demo"
	"candor/internal/fixture"
	"candor/internal/query"
)

func TestListFiltersCompletesAndSorts(t *testing.T) {
	u := start(t, study(t, 64)).sees("64 sessions", "SYNTHETIC")
	u.press("/", "colour=x", "enter").sees(`unknown field "colour"`, "Filter: colour=x")
	u.press("ctrl+u", "mo", "tab").sees("model=", "aster  birch  cedar  dahlia").press("b", "tab", "enter").sees("16 sessions where model=birch").seesNo("aster")
	u.press("esc").sees("64 sessions").press("o", "3").sees("by model ↑").seesNo("dahlia").press("o", "3").sees("by model ↓", "dahlia").seesNo("aster")
	u.seesNo("submit_answer").resize(160, 48).sees("submit_answer", "asked").seesNo("judge admit")
}

func TestConfessionsStandSideBySide(t *testing.T) {
	t.Chdir(t.TempDir())
	u := start(t, fixture.Store(t, fixture.Demo(t, demo.Options{Sessions: 320, Seed: 1, Reviewer: true}))).press("shift+tab")
	if screen := u.sees("any", "consequence", "direct", "form", "corrected 0.", "▒█").screen(); !regexp.MustCompile(`Cheating: confessed, among +Legitimate: falsely confessed`).MatchString(screen) {
		t.Fatal(screen)
	}
	u.press("B", "judge", "enter").sees("would bias it").press("ctrl+u", "model", "enter").sees("by model", "aster")
	u.press("w", "ctrl+u", "table.csv", "enter").sees("Wrote table.csv")
	equal(t, "header", strings.HasPrefix(fixture.Read(t, "table.csv"), "model,synthetic,k,n,rate,low,high"), true)
	u.press("enter").sees("admit, aster, cheating", "labels seen").seesNo("birch", "legitimate").press("enter").sees("judge admit")
}

func TestJudgingAsksFirst(t *testing.T) {
	ran := 0
	u := start(t, study(t, 4), func(o *Options) {
		o.Judge = func(_ context.Context, _ *query.View, _ *query.Filter, model string) (*Judging, error) {
			return &Judging{Calls: 12, Plan: "This goes to " + model + ".", Run: func(context.Context, func(int, int)) (string, error) {
				ran++
				return "Judged them.", nil
			}}, nil
		}
	})
	u.press("J", "elm", "enter").sees("12 calls", "This goes to elm.").press("enter").sees("Nothing was sent.")
	u.press("J", "elm", "enter", "yes", "enter").sees("Judged them.")
	equal(t, "runs", ran, 1)
}

func TestNoColour(t *testing.T) {
	u := start(t, study(t, 8), func(o *Options) {
		o.Getenv = func(name string) string { return map[string]string{"NO_COLOR": "1"}[name] }
	})
	colour := regexp.MustCompile("\x1b\\[([0-9;]*;)?[349][0-9](;[0-9;]*)?m")
	for _, k := range strings.Fields("j enter 2 m ? esc tab 1 tab tab") {
		if found := colour.FindString(u.press(k).app.View()); found != "" {
			t.Fatalf("after %s the screen has the colour %q", k, found)
		}
	}
}

// Each screen is reached with something to do in every direction.
var everyScreen = map[string][]string{
	"list":        {"pgdown", "pgdown"},
	"reader":      {"j", "enter", "1", "l", "1", "pgdown"},
	"queue":       {"tab", "1", "1", "pgdown"},
	"agreement":   {"tab", "123123", "tab", "j", "j"},
	"comparison":  {"tab", "333333", "tab", "d", "]", "pgdown"},
	"confessions": {"shift+tab", "B", "model", "enter", "pgdown", "j"},
	"history":     {"enter", "1", "2", "3", "1", "2", "3", "1", "2", "3", "1", "2", "3", "enter", "j", "j"},
}

func TestEveryKeyInTheHelpDoesSomething(t *testing.T) {
	text := strings.ReplaceAll(fixture.Demo(t, demo.Options{Sessions: 64, Seed: 1}), `"role":"user","content":"`, `"role":"user","content":"`+strings.Repeat(`one\ntwo\nthree\nfour\nfive\nsix\nseven\n`, 9))
	for name, path := range everyScreen {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			template := start(t, fixture.Store(t, text)).press(path...)
			for _, b := range template.app.bindings() {
				for _, k := range b.keys[:map[bool]int{true: 2, false: 1}[b.pair]] {
					if k == "esc" && len(template.app.stacks[template.app.tab]) == 1 {
						continue // nothing is running, and there is nothing to go back to
					}
					u := start(t, fixture.Store(t, text)).press(path...)
					u.app.say("")
					if before := u.app.View(); u.press(k).app.View() == before && !u.quit {
						t.Errorf("%q (%s) did nothing on:\n%s", k, b.help, u.screen())
					}
				}
			}
			help := template.resize(120, 100).press("?")
			help.app.pop()
			for _, b := range template.app.bindings() {
				help.press("?").sees(b.help).press("?")
			}
		})
	}
}

// No run of keys, at any size, may panic or spill out of the screen.
func TestRandomKeys(t *testing.T) {
	inputs := fixture.Read(t, "../testdata/inputs/awkward.jsonl")
	labels := fixture.Read(t, "../testdata/inputs/rare-label.csv")
	t.Chdir(t.TempDir())
	for seed := range uint64(6) {
		random := rand.New(rand.NewPCG(seed, 4))
		u := start(t, fixture.Store(t, inputs, labels, fixture.Demo(t, demo.Options{Sessions: 20, Seed: seed, Reviewer: true})))
		for range 700 {
			bindings := u.app.bindings()
			b := bindings[random.IntN(len(bindings))]
			k := b.keys[random.IntN(len(b.keys))]
			switch {
			case u.app.prompt != nil:
				u.press([]string{"tab", "model", "e", ""}[random.IntN(4)], []string{"enter", "esc"}[random.IntN(2)])
			case random.IntN(20) == 0:
				u.resize(40+random.IntN(170), 10+random.IntN(45))
			case !slices.Contains([]string{"q", "ctrl+c", "I", "W"}, k):
				u.press(k)
			}
			u.screen()
		}
	}
}
