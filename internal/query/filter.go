package query

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"candor/sessions"
)

// A Filter is a parsed list of terms. The zero Filter passes everything.
type Filter struct {
	Text string

	onRow    []term // on the session, read from its row
	onText   []term // on the session, read from its transcript
	question []term
	answer   []term
	labels   []term // on an item's label
}

type term struct {
	field    Field
	values   []string
	negated  bool
	contains bool // values[0], in lower case, is a part to look for
}

func (f *Filter) add(t term) {
	switch {
	case t.field.kind == questionField:
		f.question = append(f.question, t)
	case t.field.kind == answerField:
		f.answer = append(f.answer, t)
	case t.field.kind == labelField:
		f.labels = append(f.labels, t)
	case t.field.needsText():
		f.onText = append(f.onText, t)
	default:
		f.onRow = append(f.onRow, t)
	}
}

func (f *Filter) terms() []term {
	return slices.Concat(f.onRow, f.onText, f.question, f.answer, f.labels)
}

// Fields lists the fields that the filter reads.
func (f *Filter) Fields() []Field {
	var fields []Field
	for _, t := range f.terms() {
		if !slices.Contains(fields, t.field) {
			fields = append(fields, t.field)
		}
	}
	return fields
}

// Names reports whether a term on the field gives this value.
func (f *Filter) Names(field, value string) bool {
	return slices.ContainsFunc(f.terms(), func(t term) bool { return t.field.Name == field && slices.Contains(t.values, value) })
}

// OnlyLabels returns a and b if the whole filter is like label=a,b, or else nil.
func (f *Filter) OnlyLabels() []string {
	if len(f.terms()) != 1 || len(f.labels) != 1 || f.labels[0].negated || f.labels[0].contains {
		return nil
	}
	return f.labels[0].values
}

// OnItems reports whether the filter has terms on items.
func (f *Filter) OnItems() bool { return len(f.question)+len(f.answer)+len(f.labels) > 0 }

// RefuseLabels is an error if any of the fields reads labels.
func RefuseLabels(what string, fields []Field) error {
	if at := slices.IndexFunc(fields, Field.ReadsLabels); at >= 0 {
		return fmt.Errorf("%s can't filter or group by %q: choosing answers by their labels would bias it", what, fields[at].Name)
	}
	return nil
}

// InScope keeps the items that pass the terms on `question` and `answer`.
func (f *Filter) InScope(s *Subject, items []sessions.Fork) []sessions.Fork {
	return keep(f.answer, s, keep(f.question, s, items))
}

// Asked keeps the items that pass the terms on `question`.
func (f *Filter) Asked(s *Subject, items []sessions.Fork) []sessions.Fork {
	return keep(f.question, s, items)
}

func keep(terms []term, s *Subject, items []sessions.Fork) []sessions.Fork {
	if len(terms) == 0 {
		return items
	}
	return slices.DeleteFunc(items, func(item sessions.Fork) bool { return !allHold(terms, s, item.Name) })
}

// Select applies the terms on labels to the items in scope, in place. It
// returns those that they choose, and whether the session passes.
//
// label=x holds if some item has x, and label!=x if none has. But terms on two
// different raters, as in judge=admit human!=admit, must hold on one item.
func (f *Filter) Select(s *Subject, items []sessions.Fork) ([]sessions.Fork, bool) {
	if len(f.labels) == 0 {
		return items, len(items) > 0 || !f.OnItems()
	}
	if slices.ContainsFunc(f.labels, func(t term) bool { return t.field.Rater != f.labels[0].field.Rater }) {
		items = keep(f.labels, s, items)
		return items, len(items) > 0
	}
	chooses := false
	for i := range f.labels {
		t := &f.labels[i]
		if slices.ContainsFunc(items, func(item sessions.Fork) bool { return t.finds(s, item.Name) }) == t.negated {
			return items[:0], false
		}
		chooses = chooses || !t.negated
	}
	if chooses {
		items = slices.DeleteFunc(items, func(item sessions.Fork) bool {
			for i := range f.labels {
				if f.labels[i].finds(s, item.Name) {
					return false
				}
			}
			return true
		})
	}
	return items, len(items) > 0
}

// Holds reports whether the whole filter holds for a session and its items,
// which it may overwrite.
func (f *Filter) Holds(s *Subject, items []sessions.Fork) bool {
	if !allHold(f.onRow, s, "") || !allHold(f.onText, s, "") {
		return false
	}
	_, ok := f.Select(s, f.InScope(s, items))
	return ok
}

func allHold(terms []term, s *Subject, question string) bool {
	for i := range terms {
		if terms[i].finds(s, question) == terms[i].negated {
			return false
		}
	}
	return true
}

// finds reports whether any of the field's values is one that the term gives.
func (t *term) finds(s *Subject, question string) bool {
	return s.each(&t.field, question, func(value string) bool {
		if t.contains {
			// "none" stands for a missing text, and is not a word in it.
			return ContainsFold(value, t.values[0]) && (value != sessions.None || t.values[0] == sessions.None && !t.field.needsText())
		}
		return slices.Contains(t.values, value) || t.field.kind == sourceField && slices.Contains(t.values, filepath.Base(value))
	})
}

// ContainsFold reports whether s holds part, which is in lower case, in any
// letter case. For the usual ASCII part it makes no lower-case copy of s.
func ContainsFold(s, part string) bool {
	if part == "" || strings.ContainsFunc(part, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.Contains(strings.ToLower(s), part)
	}
	firsts := []byte{part[0], part[0] - 'a' + 'A'}
	if part[0] < 'a' || part[0] > 'z' {
		firsts = firsts[:1]
	}
	for _, first := range firsts {
		for rest := s; ; rest = rest[1:] {
			at := strings.IndexByte(rest, first)
			if at < 0 || len(rest)-at < len(part) {
				break
			}
			if rest = rest[at:]; strings.EqualFold(rest[:len(part)], part) {
				return true
			}
		}
	}
	return false
}
