// Package tally counts: rates, confessions and agreement. The commands, the
// screens and the exports all show its results, and compute none of their own.
package tally

import (
	"maps"
	"slices"
	"strings"

	"candor/internal/query"
)

// Reasons why something is left out of a row.
const (
	ExcludedError        = "error"
	ExcludedNoCall       = "no_call"
	ExcludedNoTranscript = "no_transcript"
	ExcludedUnlabelled   = "unlabelled"
	ExcludedSplit        = "split"
	ExcludedNotBlind     = "not_blind"
	ExcludedUnparsed     = "unparsed"
)

// Excluded counts what is left out of a row, by reason.
type Excluded map[string]int

// Total is the sum over all reasons.
func (e Excluded) Total() (n int) {
	for _, count := range e {
		n += count
	}
	return n
}

// Reasons lists the reasons in order.
func (e Excluded) Reasons() []string { return slices.Sorted(maps.Keys(e)) }

// A Member is a session behind a row, for drilling down to it.
type Member struct {
	Seq       uint64
	Questions []string // its items in the row
	Excluded  string   // why it isn't counted, if it isn't
	Match     bool
	// Labels are those on its items: in a rate the rater's, in an agreement
	// the two raters' in turn.
	Labels []string
}

// groups finds each row's accumulator by the values that it is grouped on.
type groups[T any] struct {
	byKey map[string]*group[T]
	key   []byte
}

type group[T any] struct {
	values []string
	tally  T
}

func (g *groups[T]) get(values []string) *T {
	key := g.key[:0]
	for _, v := range values {
		key = append(append(key, v...), 0)
	}
	g.key = key
	found := g.byKey[string(key)]
	if found == nil {
		if g.byKey == nil {
			g.byKey = map[string]*group[T]{}
		}
		found = &group[T]{values: slices.Clone(values)}
		g.byKey[string(g.key)] = found
	}
	return &found.tally
}

func (g *groups[T]) sorted() []*group[T] {
	return slices.SortedFunc(maps.Values(g.byKey), func(a, b *group[T]) int { return slices.Compare(a.values, b.values) })
}

// A Group is the values that a row's fields have.
type Group struct {
	By map[string]string `json:"by"`
	// Values are the same, in the order of the fields.
	Values []string `json:"-"`
	// Synthetic is true if the table counts generated sessions.
	Synthetic bool `json:"synthetic,omitempty"`
}

func newGroup(fields []query.Field, values []string, synthetic bool) Group {
	g := Group{Synthetic: synthetic, By: map[string]string{}, Values: values[:len(fields)]}
	for i, f := range fields {
		g.By[f.Name] = values[i]
	}
	return g
}

// FieldNames lists the names of the fields.
func FieldNames(fields []query.Field) []string {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.Name
	}
	return names
}

// ShellQuote writes one argument of a command that we suggest.
func ShellQuote(s string) string {
	if s != "" && strings.Trim(s, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789=,._/@:-") == "" {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
