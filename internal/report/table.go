// Package report words and lays out what tally counts, and writes it as text,
// JSON, CSV, Markdown or HTML. Tables hold text as it is; each writer makes it
// safe for its own medium.
package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"candor/internal/labels"
	"candor/internal/stats"
	"candor/internal/table"
	"candor/internal/tally"
)

func revealing(b *table.Behind, raters ...labels.Rater) *table.Behind {
	b.Reveals, b.Raters = true, raters
	return b
}

func behind(about string, members []tally.Member, keep func(*tally.Member) bool) *table.Behind {
	return &table.Behind{About: about, Members: func() (kept []tally.Member) {
		for i := range members {
			if keep(&members[i]) {
				kept = append(kept, members[i])
			}
		}
		return kept
	}}
}

func byColumns(by []string) (list []table.Column) {
	for _, name := range by {
		list = append(list, table.Column{Name: name})
	}
	return list
}

func cells(texts ...string) []table.Cell {
	list := make([]table.Cell, len(texts))
	for i, text := range texts {
		list[i].Text = text
	}
	return list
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

func columns(names ...string) []table.Column { return table.New(names...).Columns }
