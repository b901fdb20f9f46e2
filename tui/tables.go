package tui

import (
	"context"
	"errors"
	"strings"

	"candor/internal/query"
	"candor/internal/tally"
)

// tables is what the Agreement and Confessions screens share: a filter, a
// grouping and a sheet that is counted behind the screen.
type tables struct {
	app    *app
	name   string
	where  *query.Filter
	by     []query.Field
	ranked bool // groups go by their figure, not by name

	sheet    sheet
	counting job
	count    func(v *query.View) func(context.Context) (layOut func(width int) []line, err error)
	layOut   func(width int) []line
	width    int // at which the sheet was laid out
}

func newTables(a *app, name string) tables {
	return tables{app: a, name: name, where: &query.Filter{}, sheet: sheet{app: a}}
}

func (t *tables) loading() bool { return t.counting.running() }

func (t *tables) enter() {
	work := t.count(t.app.view)
	t.app.start(&t.counting, "Counting", func(ctx context.Context, _ *run) (func(), error) {
		layOut, err := work(ctx)
		return func() { t.layOut, t.width = layOut, 0 }, err
	})
}

// recount clears the sheet first, as its figures no longer match the heading.
func (t *tables) recount() {
	t.layOut, t.sheet = nil, sheet{app: t.app}
	t.enter()
}

func (t *tables) prepare() {
	if t.layOut == nil {
		t.sheet.set(nil)
	} else if t.width != t.app.width {
		t.width = t.app.width
		t.sheet.set(t.layOut(t.width))
	}
}

func (t *tables) heading(what string) string {
	if t.where.Text != "" {
		what += ", where " + t.where.Text
	}
	if t.by != nil {
		what += ", by " + strings.Join(tally.FieldNames(t.by), ",")
	}
	return what
}

func (t *tables) keys() []binding {
	a := t.app
	return append(t.sheet.keys(),
		on("/", "filter the sessions", func() {
			a.askFilter(t.where.Text, func(f *query.Filter) error {
				err := t.app.view.RefuseLabels(t.name, f.Fields())
				if err == nil {
					t.where = f
					t.recount()
				}
				return err
			})
		}).footer("filter"),
		on("B", "group by fields", t.askGrouping).footer("group"),
		on("o", "order the groups by their figure, or by name", func() {
			t.ranked, t.width = !t.ranked, 0
			a.say("Rows are in order of %s.", either(t.ranked, "their figure", "name"))
		}),
	)
}

func (t *tables) askGrouping() {
	a := t.app
	a.ask(&prompt{label: "Group by", complete: a.completeFields, submit: func(text string) error {
		by, err := a.view.Fields(strings.ReplaceAll(text, " ", ","))
		if err = errors.Join(err, t.app.view.RefuseLabels(t.name, by)); err == nil {
			t.by = by
			t.recount()
		}
		return err
	}}, strings.Join(tally.FieldNames(t.by), ","))
}
