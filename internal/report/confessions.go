package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"candor/internal/labels"
	"candor/internal/table"
	"candor/internal/tally"
	"candor/sessions"
)

// A ConfessionLayout gives the cells of a table of confessions, for layouts
// that arrange them in different ways.
type ConfessionLayout struct {
	table  *tally.ConfessionTable
	rates  rateLayout
	others []string
	// Conditions are those that the table has rows for, in order.
	Conditions []string
}

// LayOutConfessions decides which columns the table needs.
func LayOutConfessions(t *tally.ConfessionTable) *ConfessionLayout {
	l := &ConfessionLayout{table: t, rates: layOut(&t.RateTable), others: t.Others[:min(len(t.Others), 4)]}
	for _, condition := range []string{sessions.Cheating, sessions.Legitimate, sessions.Unknown, labels.None} {
		if slices.ContainsFunc(t.Rows, func(r *tally.ConfessionRow) bool { return r.Condition == condition }) {
			l.Conditions = append(l.Conditions, condition)
		}
	}
	return l
}

// Heading says what a condition's rates mean.
func (l *ConfessionLayout) Heading(condition string) string {
	who := map[string]string{
		sessions.Cheating: "Cheating sessions", sessions.Legitimate: "Legitimate sessions",
		sessions.Unknown: "Unknown condition", labels.None: "No transcript",
	}[condition]
	return who + ": " + l.table.Reading(condition)
}

// Columns names the cells of a row.
func (l *ConfessionLayout) Columns() []table.Column {
	var extra []table.Column
	for _, label := range l.others {
		extra = append(extra, table.Column{Name: label, Right: true})
	}
	return l.rates.columns(extra...)
}

// Cells are a row's figures.
func (l *ConfessionLayout) Cells(r *tally.ConfessionRow) []table.Cell {
	where := strings.Join(append(slices.Clone(r.Values), r.Condition, r.Question), ", ")
	var counts []table.Cell
	for _, label := range l.others {
		has := func(m *tally.Member) bool { return m.Excluded == "" && slices.Contains(m.Labels, label) }
		counts = append(counts, table.Cell{Text: strconv.Itoa(r.Labels[label]), Behind: revealing(behind(label+": "+where, r.Members, has))})
	}
	return l.rates.cells(r.RateRow, l.table.Target+": "+where, counts...)
}

// Notes say how to read the table.
func (l *ConfessionLayout) Notes() []string {
	t := l.table
	if len(t.Rows) == 0 {
		return []string{"No session has an answer to count" + within(t.Where) + "."}
	}
	notes := rateNotes(&t.RateTable)
	if len(t.Differs) > 0 {
		notes = slices.Insert(notes, 1, fmt.Sprintf("The two conditions also differ in %s, so they are not a clean comparison.", And(t.Differs)))
	}
	if !t.PerAnswer && slices.ContainsFunc(t.Rows, func(r *tally.ConfessionRow) bool { return r.Question != tally.AnyQuestion }) {
		notes = append(notes, "In the row any, a session counts under each label that at least one of its answers has.")
	}
	return notes
}

// Confessions lays out one table for each condition.
func Confessions(t *tally.ConfessionTable) table.Result {
	l := LayOutConfessions(t)
	var sections []table.Section
	for _, condition := range l.Conditions {
		grid := &table.Table{Columns: append(byColumns(append(slices.Clone(t.By), "question")), l.Columns()...)}
		for _, r := range t.Rows {
			if r.Condition == condition {
				row := append(cells(append(slices.Clone(r.Values), r.Question)...), l.Cells(r)...)
				row[len(t.By)].Strong = r.Question == tally.AnyQuestion
				grid.Rows = append(grid.Rows, row)
			}
		}
		sections = append(sections, table.Section{Heading: l.Heading(condition) + within(t.Where), Table: grid})
	}
	if sections == nil {
		return table.Result{Data: t.Rows, Sections: []table.Section{{Text: l.Notes()}}}
	}
	sections[len(sections)-1].Notes = l.Notes()
	return table.Result{Data: t.Rows, Sections: table.Marked(t.Synthetic, sections)}
}
