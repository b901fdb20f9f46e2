// Package report words and lays out what tally counts, and writes it as text,
// JSON, CSV, Markdown or HTML. Tables hold text as it is; each writer makes it
// safe for its own medium.
package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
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

func (b *Behind) revealing(raters ...labels.Rater) *Behind {
	b.Reveals, b.Raters = true, raters
	return b
}

func behind(about string, members []tally.Member, keep func(*tally.Member) bool) *Behind {
	return &Behind{About: about, Members: func() (kept []tally.Member) {
		for i := range members {
			if keep(&members[i]) {
				kept = append(kept, members[i])
			}
		}
		return kept
	}}
}

func columns(names ...string) []Column {
	list := make([]Column, len(names))
	for i, name := range names {
		list[i].Name, list[i].Right = strings.CutPrefix(name, ">")
	}
	return list
}

// NewTable starts a table. A name that starts with > is aligned right.
func NewTable(names ...string) *Table { return &Table{Columns: columns(names...)} }

// Add appends a row of plain cells.
func (t *Table) Add(values ...any) {
	row := make([]Cell, len(values))
	for i, v := range values {
		row[i].Text = fmt.Sprint(v)
	}
	t.Rows = append(t.Rows, row)
}

func byColumns(by []string) (list []Column) {
	for _, name := range by {
		list = append(list, Column{Name: name})
	}
	return list
}

func cells(texts ...string) []Cell {
	list := make([]Cell, len(texts))
	for i, text := range texts {
		list[i].Text = text
	}
	return list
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

var reasons = map[string]string{
	stats.NoData:           "no data",
	stats.OneLabel:         "one label only",
	stats.UncheckedStratum: "too few checks",
	stats.Unreachable:      "out of reach",
	tally.NotIndependent:   "not independent",
	tally.ChosenByLabel:    "chosen by label",
	tally.NoBaseline:       "no baseline",
}

func undefined(reason string) string { return "undefined (" + reasons[reason] + ")" }

func number(x float64, digits int) string {
	s := strconv.FormatFloat(x, 'f', digits, 64)
	if strings.Trim(s, "-0.") == "" {
		return strings.TrimPrefix(s, "-")
	}
	return s
}

func interval(f stats.Figure, digits int) string {
	return "[" + number(f.Low, digits) + ", " + number(f.High, digits) + "]"
}

// figure writes a value and its interval. A value is never rounded to a 0 or 1
// that it isn't: 1 in 300 is not "never".
func figure(f stats.Figure, digits int) string {
	if !f.Defined() {
		return undefined(f.Reason)
	}
	own := digits
	for gap := min(math.Abs(f.Value), math.Abs(1-f.Value)); gap > 1e-9 && gap < 0.5*math.Pow10(-own); {
		own++
	}
	if own > 6 {
		return "about " + number(f.Value, 0) + " " + interval(f, digits)
	}
	return number(f.Value, own) + " " + interval(f, digits)
}

// rateDigits is as many as that many observations can support.
func rateDigits(n int) int {
	if n >= 1000 {
		return 3
	}
	return 2
}

// Rate writes a rate on n observations, with its interval.
func Rate(f stats.Figure, n int) string { return figure(f, rateDigits(n)) }

// Coefficient writes kappa or one of its kin, with its interval.
func Coefficient(f stats.Figure) string { return figure(f, 3) }

func fraction(k, n int) string { return strconv.Itoa(k) + "/" + strconv.Itoa(n) }

// Count writes a number with its noun.
func Count(n int, noun string) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	if n == 1 {
		return "1 " + noun
	}
	return digits + " " + noun + "s"
}

func excluded(e tally.Excluded) string {
	var parts []string
	for _, reason := range e.Reasons() {
		parts = append(parts, fmt.Sprint(e[reason], " ", reason))
	}
	return strings.Join(parts, ", ")
}

// And joins words as a list in a sentence.
func And(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " and " + words[len(words)-1]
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
