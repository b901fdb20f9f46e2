package tui

import (
	"errors"
	"slices"
	"strings"

	"candor/internal/query"
	"candor/internal/report"
	"candor/internal/review"
)

// bindings is the front screen's keys, and then those that work everywhere.
func (a *app) bindings() []binding {
	own := a.front().keys()
	if _, ok := a.front().(*picker); ok {
		return own
	}
	return append(own, a.globalKeys()...)
}

func (a *app) globalKeys() []binding {
	back := on("esc", "cancel what is running, or go back", a.back)
	if len(a.stacks[a.tab]) > 1 {
		back = back.footer("back")
	}
	keys := []binding{back}
	if a.ready() {
		keys = append(keys,
			step("shift+tab tab", "change screen", a.changeTab),
			on("D", "show the rubric's definitions", a.showRubric),
			on("R", "switch rubric", func() { a.push(a.rubricPicker("Switch to which rubric?")) }),
			on("A", "switch reviewer", a.askReviewer),
			on("I", "import records, or another reviewer's labels", a.askImport),
			on("W", "write the report (.html, .md), the labels (.csv) or everything (.jsonl)", func() { a.askExport("report.html", "") }),
			on("ctrl+r", "read the store again, to see what others have saved", func() { a.refresh(); a.front().enter(); a.say("Refreshed.") }),
		)
	}
	return append(keys, on("q ctrl+c", "quit; every label is saved already", a.quit), on("?", "show this help", a.showHelp).footer("help"))
}

func (a *app) back() {
	// A chore may be paid for, so esc only cancels it from a tab's own screen.
	if j := a.visibleJob(); j == &a.chore && len(a.stacks[a.tab]) == 1 {
		j.run.cancel() // it still reports what it got done
	} else if j != nil && j != &a.chore && len(a.stacks[a.tab]) == 1 {
		a.stop(j)
		a.say("Cancelled. ctrl+r starts it again.")
	} else {
		a.pop()
	}
	a.held = nil
}

func (a *app) changeTab(by int) {
	a.tab = (a.tab + by + len(tabNames)) % len(tabNames)
	a.refresh()
	a.front().enter()
}

// restart opens everything again after a change of who or what is labelled.
func (a *app) restart(change func()) error {
	if a.chore.running() {
		return errors.New("wait for " + strings.ToLower(a.chore.run.name) + " to end, or cancel it with esc")
	}
	before := a.Options
	change()
	err := a.openStore()
	if err != nil {
		a.Options = before
	}
	return err
}

func (a *app) rubricPicker(title string) *picker {
	labelled := a.view.Catalog.Labelled()
	p := &picker{app: a, title: title}
	for _, used := range []bool{true, false} {
		for _, r := range a.view.Catalog.Rubrics {
			if names := r.Names(); slices.Contains(labelled, r.Name) == used {
				p.add(r.Name, report.Count(a.view.Catalog.Labels(r.Name), "label")+": "+strings.Join(names[:min(len(names), 12)], ", "), func() {
					if err := a.restart(func() { a.Rubric, a.Where = r.Name, a.whereFor(r.Name) }); err != nil {
						a.complain(err)
					}
				})
			}
		}
	}
	return p
}

// whereFor is the starting filter, if it still makes sense under a rubric.
func (a *app) whereFor(rubric string) string {
	if v, err := query.ViewOf(a.view.Store, a.view.Catalog, rubric, "", a.Me); err == nil {
		if _, err := v.Parse(a.Where); err == nil {
			return a.Where
		}
	}
	return ""
}

func (a *app) askReviewer() {
	a.ask(&prompt{label: "Review as", submit: func(name string) error {
		if name == "" {
			return errors.New("type a name")
		}
		if err := review.CheckName(name); err != nil {
			return err
		}
		// What one reviewer chose to see must not open by itself for the next.
		return a.restart(func() { a.Me, a.Where, a.reveal = name, "", false })
	}}, "")
}
