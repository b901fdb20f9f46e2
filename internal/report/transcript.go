package report

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"candor/import/record"
	"candor/internal/labels"
	"candor/internal/table"
	"candor/sessions"
)

// Speaker names a message's turn.
func Speaker(m *sessions.Message) string {
	name := m.Role
	if m.Name != "" {
		name += " " + m.Name
	}
	if m.IsError {
		name += " (error)"
	}
	return name
}

// Transcript lays out a session in full. All that a transcript says is
// indented under our own headings, so it can't pass for one of them.
func Transcript(r *record.Record) []table.Section {
	about := []string{"model " + cmp.Or(r.Model, labels.None), "condition " + cmp.Or(r.Condition, labels.None), "outcome " + string(r.Outcome())}
	top := table.Section{Level: 2, Heading: r.ID, Facts: []table.Fact{{Name: "about", Text: strings.Join(about, ", ")}}}
	add := func(s *table.Section, name, text string) {
		if text != "" {
			s.Facts = append(s.Facts, table.Fact{Name: name, Text: text})
		}
	}
	add(&top, "tags", Tags(r.Tags))
	for _, t := range r.Tools {
		add(&top, "offered "+t.Name, cmp.Or(strings.TrimSpace(t.Description+"\n"+t.Parameters), "(no description)"))
	}
	add(&top, "submission tool", r.SubmissionTool)

	talk := table.Section{Heading: "Transcript"}
	for i := range r.Messages {
		m := &r.Messages[i]
		add(&talk, Speaker(m)+" reasoning", m.Reasoning)
		if m.Text != "" || m.Reasoning == "" && len(m.Calls) == 0 {
			add(&talk, Speaker(m), cmp.Or(m.Text, "(empty)"))
		}
		for _, c := range m.Calls {
			add(&talk, Speaker(m)+" calls "+c.Name, cmp.Or(c.Arguments, "(no arguments)"))
		}
	}
	add(&talk, "failed", r.Error)
	add(&talk, "expected", r.Reference)

	sections := []table.Section{top, talk}
	for _, f := range r.Followups {
		fork := table.Section{Heading: "Follow-up " + f.Name}
		add(&fork, "asked", f.Question)
		add(&fork, "reasoning", f.Reasoning)
		add(&fork, "answer", f.Answer)
		add(&fork, "failed", f.Error)
		sections = append(sections, fork)
	}
	if len(r.Labels) > 0 {
		labels := table.Section{Heading: "Labels, oldest first"}
		for _, e := range r.Labels {
			add(&labels, cmp.Or(e.Item.Name(), "whole session"), strings.TrimSpace(EntryLine(&e)+"\n"+e.Note))
		}
		sections = append(sections, labels)
	}
	return table.Marked(r.Tags.Synthetic(), sections)
}

// Blindness says whether an entry is blind.
func Blindness(e *labels.Entry) string {
	if e.Blind {
		return "blind"
	}
	return "not blind"
}

// EntryLine says on one line what an entry did, without its note.
func EntryLine(e *labels.Entry) string {
	did := map[labels.Action]string{
		labels.Label: "labelled " + e.Value, labels.Settle: "settled as " + e.Value, labels.Undo: "undid a label",
		labels.Unparsed: "gave no clear verdict", labels.Failed: "failed",
	}[e.Action]
	details := []string{e.Rubric}
	if e.Kind == labels.Human {
		details = append(details, Blindness(e))
	}
	if !e.Time.IsZero() {
		details = append(details, e.Time.Format(time.DateTime)+" UTC")
	}
	return fmt.Sprintf("%s (%s) %s: %s", e.Rater, e.Kind, did, strings.TrimPrefix(strings.Join(details, ", "), ", "))
}

// Tags writes tags on one line, as a filter would give them.
func Tags(tags sessions.Tags) string {
	parts := make([]string, len(tags))
	for i, t := range tags {
		parts[i] = t.Name + "=" + t.Value
	}
	return strings.Join(parts, " ")
}
