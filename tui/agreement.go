package tui

import (
	"cmp"
	"context"
	"slices"

	"candor/internal/labels"
	"candor/internal/query"
	"candor/internal/report"
	"candor/internal/table"
	"candor/internal/tally"
)

// agreement is the Agreement screen.
type agreement struct {
	tables
	raters []labels.Rater
	all    bool
	table  *tally.AgreementTable
	starts []int // the line at which each row's details start
	rows   []*tally.AgreementRow
	splits job
}

func newAgreement(a *app) *agreement {
	s := &agreement{tables: newTables(a, "Agreement")}
	s.count = func(v *query.View) func(context.Context) (func(int) []line, error) {
		o := tally.AgreeOptions{Where: s.where, By: s.by, Raters: s.raters, All: s.all, WithHumans: true}
		desk := a.desk
		return func(ctx context.Context) (func(int) []line, error) {
			t, err := tally.Agreement(ctx, v, o)
			if err == nil {
				err = desk.Expose(t.Exposure())
			}
			if err != nil {
				return nil, err
			}
			return func(width int) []line { s.table = t; return s.lines(width) }, nil
		}
	}
	return s
}

func (s *agreement) loading() bool { return s.tables.loading() || s.splits.running() }

// maxDetails is how many rows are laid out in full; the summary has them all.
const maxDetails = 60

func (s *agreement) lines(width int) (lines []line) {
	a, t := s.app, *s.table
	if len(t.Rows) == 0 {
		return append([]line{nil}, a.prose("There is nobody to compare yet: that takes a human and a judge, or two humans. Label a few answers on the Review screen.", "", width)...)
	}
	t.Rows = slices.Clone(t.Rows)
	// The user's own rows come first, unless groups have an order of their own.
	notMine := func(r *tally.AgreementRow) int {
		return either(t.By == nil && r.Who[0] == a.view.Mine(), 0, 1)
	}
	slices.SortStableFunc(t.Rows, func(x, y *tally.AgreementRow) int {
		if s.ranked {
			return cmp.Compare(x.Leading().Value, y.Leading().Value)
		}
		return notMine(x) - notMine(y)
	})
	if len(t.Rows) > 1 {
		summary := report.AgreementSummary(&t)
		lines = append(append(a.tableLines(summary.Table, width), a.noteLines(summary.Notes, width)...), nil)
	}
	s.rows, s.starts = t.Rows[:min(len(t.Rows), maxDetails)], nil
	for _, r := range s.rows {
		s.starts = append(s.starts, len(lines))
		sections := report.AgreementDetail(&t, r)
		lines = append(lines, a.prose(sections[0].Heading, a.theme.accent, width)...)
		figures := a.tableLines(sections[0].Table, width)[1:] // its header says nothing
		if len(sections) > 1 && sections[1].Table != nil {
			matrix := a.matrixLines(sections[1].Table, width)
			if left := figures[0].width() + 4; left+matrix[0].width() <= width {
				figures = besideLines([][]line{figures, matrix}, []int{left, 0})
			} else {
				figures = slices.Concat(figures, []line{nil}, matrix)
			}
		}
		lines = slices.Concat(lines, figures, a.noteLines(sections[len(sections)-1].Notes, width), []line{nil})
	}
	return lines[:len(lines)-1]
}

// matrixLines puts precision and recall below the matrix if they don't fit beside it.
func (a *app) matrixLines(t *table.Table, width int) []line {
	if whole := a.tableLines(t, 1000); whole[0].width() <= width {
		return whole
	}
	at := len(t.Columns) - 2
	counts, scores := &table.Table{Columns: t.Columns[:at]}, &table.Table{Columns: append([]table.Column{{Name: "label"}}, t.Columns[at:]...)}
	for row := range t.Rows() {
		counts.AddRow(table.Row{Cells: row.Cells[:at]})
		scores.AddRow(table.Row{Cells: append(row.Cells[:1:1], row.Cells[at:]...)})
	}
	return append(a.tableLines(counts, width), a.tableLines(scores, width)...)
}

func (a *app) noteLines(notes []string, width int) (lines []line) {
	for _, note := range notes {
		lines = append(lines, a.prose(note, a.theme.faint, width)...)
	}
	return lines
}

func (s *agreement) keys() []binding {
	keys := s.tables.keys()
	return slices.Concat(keys[:1], []binding{
		on("d", "step through the disagreements of the selected raters", s.openDisagreements).footer("disagreements").waiting(),
		on("s", "settle the items on which humans differ", s.openSplits).footer("settle").waiting(),
		on("p", "pick the raters to compare", s.pickRaters).footer("raters"),
		on("w", "write this table to a file", func() {
			if s.layOut != nil {
				s.app.askTableExport("agreement.md", report.Agreement(s.table))
			}
		}).footer("write").waiting(),
	}, keys[1:])
}

func (s *agreement) openDisagreements() {
	if s.sheet.selected() == nil {
		s.app.say("There is nobody to compare yet.")
		return
	}
	// Above the first details is the summary, whose counts open disagreements.
	behind := s.sheet.selected()
	for i, start := range s.starts {
		if s.sheet.targets[s.sheet.at].line >= start {
			behind = report.Disagreements(s.table, s.rows[i])
		}
	}
	s.app.openBehind(behind)
}

func (s *agreement) openSplits() {
	a, v := s.app, s.app.view
	filter, err := v.Parse(s.where.Text + " human=split")
	if err != nil {
		a.complain(err)
		return
	}
	tab := a.tab
	a.start(&s.splits, "Finding", func(ctx context.Context, _ *run) (func(), error) {
		var stops []stop
		err := v.Each(ctx, query.Scan{Where: filter}, func(x *query.Subject) error {
			items, _ := filter.Select(x, x.Items)
			for _, item := range items {
				stops = append(stops, stop{x.Row.Seq, []labels.Item{item}})
			}
			return nil
		})
		return func() {
			if len(stops) == 0 {
				a.say("The humans differ on nothing that is still unsettled.")
			} else if a.tab == tab {
				a.push(&reader{app: a, stops: stops, at: new(int), about: "The humans differ", revealed: true, compare: true, hideJudges: true})
			}
		}, err
	})
}

func (s *agreement) pickRaters() {
	v := s.app.view
	raters := []labels.Rater{v.Judges(), v.Humans()}
	for _, u := range v.Catalog.Uses {
		if v.Scheme.SharesValues(v.Catalog.Rubric(u.Rubric)) {
			raters = append(raters, labels.Rater{Name: u.Rater, Kind: u.Kind, Rubric: u.Rubric})
		}
	}
	set := func(all bool, raters ...labels.Rater) {
		s.raters, s.all = raters, all
		s.recount()
	}
	offer := func(p *picker, except labels.Rater, use func(labels.Rater)) {
		for _, r := range raters {
			about := string(r.Kind)
			if r.Name == "" {
				about = map[labels.Kind]string{labels.Judge: "the first judge of each item", labels.Human: "the humans' settled or shared label"}[r.Kind]
			}
			if r != except {
				p.add(v.RaterName(r), about, func() { use(r) })
			}
		}
		s.app.push(p)
	}
	first := &picker{app: s.app, title: "Compare whom? The first is the reference."}
	first.add("each human", "with the judge, and with each other", func() { set(false) })
	first.add("all raters", "every pair, and all together", func() { set(true) })
	offer(first, labels.Rater{}, func(a labels.Rater) {
		offer(&picker{app: s.app, title: "Compare " + v.RaterName(a) + " with"}, a, func(b labels.Rater) { set(false, a, b) })
	})
}

func (s *agreement) draw(width, _ int) []string {
	return s.sheet.draw(s.heading("Agreement under "+s.app.Rubric), width)
}
