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
	"candor/internal/table"
	"candor/store"
)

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
		open := func() (*store.Store, error) { return store.OpenOrCreate(a.StorePath) }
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
		if o.Command = "candor export " + report.ShellQuote(path) + " --rubric " + report.ShellQuote(a.Rubric); where != "" {
			o.Command += " --where " + report.ShellQuote(where)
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
func (a *app) askTableExport(suggestion string, result table.Result) {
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
