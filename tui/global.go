package tui

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"candor/internal/export"
	"candor/internal/ingest"
	"candor/internal/query"
	"candor/internal/report"
	"candor/internal/review"
	"candor/internal/tally"
	"candor/judge"
	"candor/store"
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

// startChore runs work that ends in a sentence, and then shows its effects.
func (a *app) startChore(name string, work func(ctx context.Context, r *run) (string, error)) error {
	if a.chore.running() {
		return errors.New("wait for " + strings.ToLower(a.chore.run.name) + " to end")
	}
	a.start(&a.chore, name, func(ctx context.Context, r *run) (func(), error) {
		summary, err := work(ctx, r)
		if errors.Is(err, context.Canceled) {
			summary, err = strings.TrimSpace("Cancelled. "+summary), nil
		} else if err != nil && summary != "" {
			err = fmt.Errorf("%s %w", summary, err)
		}
		return func() {
			if a.say("%s", summary); a.ready() && a.prompt == nil { // a prompt is about what is on screen
				a.refresh()
				a.front().enter()
			}
		}, err
	})
	return nil
}

func (a *app) askImport() {
	a.ask(&prompt{label: "Import the file or folder", complete: completePath, submit: func(path string) error {
		if path == "" || path == "-" {
			return errors.New("type a path")
		}
		o := ingest.Options{Rater: a.Me, Now: a.Now}
		open := func() (*store.Store, error) { return store.OpenOrCreate(a.StorePath, judge.Rubrics()) }
		return a.startChore("Importing", func(ctx context.Context, r *run) (string, error) {
			var said []string
			o.Say = func(message string) { said = append(said[:min(len(said), 2)], message) }
			o.Progress = func(done, total int64) { r.progress.Store(new(fmt.Sprintf("%d%%", 100*done/max(1, total)))) }
			result, err := ingest.Import(ctx, open, []string{fromHome(path)}, o)
			return strings.Join(append([]string{result.String()}, said...), " "), err
		})
	}}, "")
}

// askExport writes the report, the labels or everything, for the sessions that pass a filter.
func (a *app) askExport(suggestion, where string) {
	a.askFile("Write .html, .md, .csv or .jsonl to", suggestion, func(path string) error {
		filter, err := a.view.Parse(where)
		if err != nil {
			return err
		}
		if !slices.Contains(export.Formats, export.Format(path)) {
			return export.ErrExtension
		}
		v, o := a.view, export.Options{Where: filter, Version: a.Version}
		if o.Command = "candor export " + tally.ShellQuote(path) + " --rubric " + tally.ShellQuote(a.Rubric); where != "" {
			o.Command += " --where " + tally.ShellQuote(where)
		}
		return a.startChore("Writing", func(ctx context.Context, _ *run) (string, error) {
			return wrote(path, export.File(ctx, v, path, o))
		})
	})
}

// askFile asks where to write, and asks again before a file is replaced.
func (a *app) askFile(label, suggestion string, write func(path string) error) {
	var warned string
	a.ask(&prompt{label: label, complete: completePath, submit: func(path string) error {
		path = fromHome(path)
		if _, err := os.Stat(path); err == nil && warned != path {
			warned = path
			return errors.New("that file exists; enter again replaces it")
		}
		return write(path)
	}}, suggestion)
}

func wrote(path string, err error) (string, error) {
	if err != nil {
		return "", err
	}
	return "Wrote " + path + ".", nil
}

// askTableExport writes the table that is on screen.
func (a *app) askTableExport(suggestion string, result report.Result) {
	a.askFile("Write this table (.md, .csv, .json, .html) to", suggestion, func(path string) error {
		if !slices.Contains([]string{"md", "csv", "json", "html"}, export.Format(path)) {
			return errors.New("the name must end in .md, .csv, .json or .html")
		}
		summary, err := wrote(path, export.Result(a.view.Store, path, result))
		a.say("%s", summary)
		return err
	})
}

// askJudge plans a judging run, and asks before it calls anything.
func (a *app) askJudge(where *query.Filter) {
	a.ask(&prompt{label: "Judge with the model", submit: func(model string) error {
		v := a.view
		a.start(&a.planning, "Counting the calls", func(ctx context.Context, _ *run) (func(), error) {
			plan, err := a.Judge(ctx, v, where, model)
			if err != nil {
				return nil, err
			}
			return func() { a.confirmJudging(plan) }, nil
		})
		return nil
	}}, "")
}

func (a *app) confirmJudging(plan *Judging) {
	if plan.Calls == 0 {
		a.say("%s", plan.Plan)
		return
	}
	// A typed word, so that no key meant for something else can spend money.
	a.ask(&prompt{label: "Type yes to make " + report.Count(plan.Calls, "call"), hint: plan.Plan, submit: func(answer string) error {
		if !strings.EqualFold(answer, "yes") {
			a.say("Nothing was sent.")
			return nil
		}
		return a.startChore("Judging", func(ctx context.Context, r *run) (string, error) {
			return plan.Run(ctx, func(done, total int) { r.progress.Store(new(fmt.Sprintf("%d of %d", done, total))) })
		})
	}}, "")
}
