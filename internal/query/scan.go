package query

import (
	"context"
	"slices"
	"strings"

	"candor/internal/labels"
	"candor/sessions"
	"candor/store"
)

// A Scan says which sessions to visit.
type Scan struct {
	Where *Filter
	Span  store.Span
	// Fields are the others that the visitor will read.
	Fields []Field
	// Text has each subject's Session read, whether or not a field needs it.
	Text bool
	// Borrow is for a visitor that copies what it keeps: see store.Store.ScanBorrowed.
	Borrow bool
	// Every, if set, sees every row, whether or not it passes the filter.
	Every func(*labels.Row)
}

// Each visits, in order, the sessions that pass the filter's terms on whole
// sessions. The visitor deals with the terms on items: see Filter.Select.
func (v *View) Each(ctx context.Context, scan Scan, visit func(*Subject) error) error {
	f := scan.Where
	fields := append(f.Fields(), scan.Fields...)
	var notes map[uint64][]string
	if slices.ContainsFunc(fields, Field.ReadsNotes) {
		var err error
		if notes, err = v.notes(ctx, scan.Span); err != nil {
			return err
		}
	}
	rubric, err := v.rubricFor(ctx, f)
	if err != nil {
		return err
	}
	var s Subject
	want := func(row *labels.Row) bool {
		if scan.Every != nil {
			scan.Every(row)
		}
		s.Row, s.Session, s.notes = row, nil, notes[row.Seq]
		return allHold(f.onRow, &s, labels.WholeSession)
	}
	enter := func(row *labels.Row, session *sessions.Session) error {
		s.Row, s.Session, s.notes = row, session, notes[row.Seq]
		s.Items = f.InScope(&s, row.Items(rubric, s.Items[:0]))
		return visit(&s)
	}
	if !scan.Text && !f.hasCallTerm() && !slices.ContainsFunc(fields, func(f Field) bool { return f.needsText() }) {
		scanRows := v.Store.ScanSpan
		if scan.Borrow {
			scanRows = v.Store.ScanBorrowed
		}
		return scanRows(ctx, scan.Span, func(row *labels.Row) error {
			if !want(row) {
				return nil
			}
			return enter(row, nil)
		})
	}
	return store.ScanText(ctx, v.Store, store.TextScan[*sessions.Session]{
		Span: scan.Span, Want: want, Sift: f.sift(), Visit: enter,
		Read: func(row *labels.Row, session *sessions.Session) (*sessions.Session, bool) {
			return session, allHold(f.onText, &Subject{Row: row, Session: session, notes: notes[row.Seq]}, labels.WholeSession)
		},
	})
}

// notes returns each session's notes, those on its raters' latest labels included.
func (v *View) notes(ctx context.Context, span store.Span) (map[uint64][]string, error) {
	notes := map[uint64][]string{}
	return notes, v.Store.ScanLogs(ctx, span, func(_ *store.Tx, l *store.Log) error {
		for _, e := range l.History().Remarks() {
			if e.Note != "" {
				notes[l.Seq] = append(notes[l.Seq], strings.Clone(e.Note)) // not to keep the whole log
			}
		}
		return nil
	})
}

// List visits the sessions with a transcript that pass the whole filter.
func (v *View) List(ctx context.Context, scan Scan, visit func(*Subject) error) error {
	return v.Each(ctx, scan, func(s *Subject) error {
		var ok bool
		if s.Items, ok = scan.Where.Select(s, s.Items); !ok || !s.Row.HasTranscript() {
			return nil
		}
		return visit(s)
	})
}

// Any reports whether a session passes both the filter and the test. It reads
// only as far as the first that does.
func (v *View) Any(ctx context.Context, where *Filter, test func(*labels.Row) bool) (found bool, err error) {
	err = v.Each(ctx, Scan{Where: where}, func(s *Subject) error {
		if _, passes := where.Select(s, s.Items); passes && test(s.Row) {
			found = true
			return store.ErrStop
		}
		return nil
	})
	return found, err
}
