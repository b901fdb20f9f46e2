// Package table holds results and their writers.
package table

import (
	"fmt"
	"slices"
	"strings"

	"candor/internal/labels"
	"candor/internal/stats"
	"candor/internal/tally"
)

// A Result is one command's output: Data for scripts, and Sections for people.
type Result struct {
	Data     any
	Sections []Section
}

// A Section is a heading and what stands under it, in this order.
type Section struct {
	Heading string
	Level   int // 1 for a document's title; 0 is a table's caption
	Warning string
	Text    []string
	Table   *Table
	Facts   []Fact
	Notes   []string
}

// A Fact is a named piece of text, which may be long.
type Fact struct{ Name, Text string }

// A Table is rows of cells under named columns.
type Table struct {
	Columns []Column
	Rows    [][]Cell
}

// A Column is a table's column.
type Column struct {
	Name  string
	Right bool // its cells are aligned right
	Plot  bool // it is drawn, and left out where nothing can be
	// Spare orders the columns that a narrow screen drops; 0 is never.
	Spare int
}

// A Cell is a table's cell.
type Cell struct {
	Text string
	// Plot is a rate and, if there is one, its corrected rate.
	Plot []stats.Figure
	// Behind, on a count, lists the sessions that it counts.
	Behind *Behind
	Strong bool
}

// Behind is the sessions behind a count.
type Behind struct {
	About   string
	Members func() []tally.Member
	// Reveals is true if being among them tells a session's labels.
	Reveals bool
	// Raters are those compared, if the count is of an agreement.
	Raters []labels.Rater
}

func columns(names ...string) []Column {
	list := make([]Column, len(names))
	for i, name := range names {
		list[i].Name, list[i].Right = strings.CutPrefix(name, ">")
	}
	return list
}

// New starts a table. A name that starts with > is aligned right.
func New(names ...string) *Table { return &Table{Columns: columns(names...)} }

// Add appends a row of plain cells.
func (t *Table) Add(values ...any) {
	row := make([]Cell, len(values))
	for i, v := range values {
		row[i].Text = fmt.Sprint(v)
	}
	t.Rows = append(t.Rows, row)
}

// Synthetic is said wherever generated data is shown.
const Synthetic = "SYNTHETIC DATA: these sessions and labels were generated, not observed."

// Marked puts the warning on the first section if the data are synthetic.
func Marked(synthetic bool, sections []Section) []Section {
	if synthetic && len(sections) > 0 {
		sections[0].Warning = Synthetic
	}
	return sections
}

// Mapped returns the result with its headings and facts put through fn.
func (r Result) Mapped(fn func(string) string) Result {
	r.Sections = slices.Clone(r.Sections)
	for i := range r.Sections {
		s := &r.Sections[i]
		s.Heading, s.Text, s.Facts = fn(s.Heading), slices.Clone(s.Text), slices.Clone(s.Facts)
		for n := range s.Text {
			s.Text[n] = fn(s.Text[n])
		}
		for n, f := range s.Facts {
			s.Facts[n] = Fact{fn(f.Name), fn(f.Text)}
		}
	}
	return r
}
