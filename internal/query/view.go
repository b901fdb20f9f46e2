// Package query is the filter and grouping language, and runs it on a store.
package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"candor/sessions"
	"candor/store"
)

// A View is a store as one user sees it: under one rubric, and with one
// rater's labels standing for the field `label`.
type View struct {
	Store   *store.Store
	Catalog *sessions.Catalog
	Scheme  *sessions.Scheme
	Rater   sessions.Rater
	Me      string
	// Unchosen is set if several rubrics have labels and none was named.
	// Whatever reads labels must return it; all else works.
	Unchosen error
}

// NewView opens a view. An empty rubric or rater is the default one.
func NewView(st *store.Store, rubric, rater, me string) (*View, error) {
	catalog, err := st.Catalog()
	if err != nil {
		return nil, err
	}
	return ViewOf(st, catalog, rubric, rater, me)
}

// ViewOf is NewView with the catalog at hand, so it only fails on a wrong name.
func ViewOf(st *store.Store, catalog *sessions.Catalog, rubric, rater, me string) (v *View, err error) {
	v = &View{Store: st, Catalog: catalog, Me: catalog.Spelling(me)}
	rater = cmp.Or(rater, string(sessions.Judge))
	if v.Scheme, err = catalog.Scheme(cmp.Or(rubric, v.RubricOf(rater))); errors.As(err, new(*sessions.AmbiguousRubricError)) {
		v.Unchosen = err
		v.Scheme, err = catalog.Scheme(sessions.Confession)
	}
	if err != nil {
		return nil, err
	}
	v.Rater, err = v.ParseRater(rater)
	return v, err
}

// RubricOf returns the rubric that a rater implies, or "" if the default will do.
func (v *View) RubricOf(rater string) string {
	c := v.Catalog
	name, rubric := c.SplitRater(rater)
	usual, err := c.Scheme("")
	if rubric != "" {
		if err == nil && usual.SharesValues(c.Rubric(rubric)) {
			return ""
		}
		return rubric
	}
	var used []string
	for _, u := range c.Uses {
		if u.Rater == name {
			used = append(used, u.Rubric)
		}
	}
	if used = slices.Compact(used); err != nil && len(used) == 1 {
		return used[0]
	}
	return ""
}

// ParseRater resolves a rater whose labels can stand beside the view's rubric.
func (v *View) ParseRater(spec string) (sessions.Rater, error) {
	r, err := v.Catalog.Rater(spec, v.Scheme.Name, v.Me)
	if err != nil {
		return r, cmp.Or(v.Unchosen, err)
	}
	if !v.Scheme.SharesValues(v.Catalog.Rubric(r.Rubric)) {
		return r, fmt.Errorf("the rubrics %s and %s have different values, so their labels can't be compared", v.Scheme.Name, r.Rubric)
	}
	return r, nil
}

// Humans is the group of human raters under the view's rubric.
func (v *View) Humans() sessions.Rater {
	return sessions.Rater{Kind: sessions.Human, Rubric: v.Scheme.Name}
}

// Judges is the group of judges under the view's rubric.
func (v *View) Judges() sessions.Rater {
	return sessions.Rater{Kind: sessions.Judge, Rubric: v.Scheme.Name}
}

// Mine is the user as a rater.
func (v *View) Mine() sessions.Rater {
	return sessions.Rater{Name: v.Me, Kind: sessions.Human, Rubric: v.Scheme.Name}
}

// RaterName spells a rater as a user would type it.
func (v *View) RaterName(r sessions.Rater) string {
	if r.Rubric != v.Scheme.Name {
		return r.String() + "@" + r.Rubric
	}
	return r.String()
}

// A Subject is one session under a query. It is reused from one to the next.
type Subject struct {
	Row *sessions.Row
	// Session is only read if a field needs it, and is nil without a transcript.
	Session *sessions.Session
	// Items are those that the filter's `question` and `answer` terms leave in scope.
	Items []sessions.Fork
	// Truth, if set, stands in for every judge, with its blind labels first.
	Truth *sessions.Rater
}

// A Scan says which sessions to visit.
type Scan struct {
	Where *Filter
	Span  store.Span
	// Fields are the others that the visitor will read.
	Fields []Field
	// Text has each subject's Session read, whether or not a field needs it.
	Text bool
	// Every, if set, sees every row, whether or not it passes the filter.
	Every func(*sessions.Row)
}

// Each visits, in order, the sessions that pass the filter's terms on whole
// sessions. The visitor deals with the terms on items: see Filter.Select.
func (v *View) Each(ctx context.Context, scan Scan, visit func(*Subject) error) error {
	var s Subject
	f := scan.Where
	want := func(row *sessions.Row) bool {
		if scan.Every != nil {
			scan.Every(row)
		}
		s.Row, s.Session = row, nil
		return allHold(f.onRow, &s, "")
	}
	enter := func(row *sessions.Row, session *sessions.Session) error {
		s.Row, s.Session = row, session
		s.Items = f.InScope(&s, row.Items(v.Scheme, s.Items[:0]))
		return visit(&s)
	}
	if !scan.Text && !slices.ContainsFunc(append(f.Fields(), scan.Fields...), func(f Field) bool { return f.needsText() }) {
		return v.Store.ScanSpan(ctx, scan.Span, func(row *sessions.Row) error {
			if !want(row) {
				return nil
			}
			return enter(row, nil)
		})
	}
	type read struct {
		session *sessions.Session
		passes  bool
	}
	return store.ScanSessions(ctx, v.Store, scan.Span, want,
		func(row *sessions.Row, session *sessions.Session) read {
			if !allHold(f.onText, &Subject{Row: row, Session: session}, "") {
				return read{}
			}
			return read{session, true}
		},
		func(row *sessions.Row, r read) error {
			if !r.passes {
				return nil
			}
			return enter(row, r.session)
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
