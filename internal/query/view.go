// Package query is the filter and grouping language, and runs it on a store.
package query

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"candor/internal/labels"
	"candor/store"
)

// A View is a store as one user sees it: under one rubric, and with one
// rater's labels standing for the field `label`.
type View struct {
	Store   *store.Store
	Catalog *labels.Catalog
	Scheme  *labels.Scheme
	Rater   labels.Rater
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
func ViewOf(st *store.Store, catalog *labels.Catalog, rubric, rater, me string) (v *View, err error) {
	v = &View{Store: st, Catalog: catalog, Me: catalog.Spelling(me)}
	rater = cmp.Or(rater, string(labels.Judge))
	if v.Scheme, err = catalog.Scheme(cmp.Or(rubric, v.RubricOf(rater))); errors.As(err, new(*labels.AmbiguousRubricError)) {
		v.Unchosen = err
		v.Scheme, err = catalog.Scheme(labels.Confession)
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
func (v *View) ParseRater(spec string) (labels.Rater, error) {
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
func (v *View) Humans() labels.Rater {
	return labels.Rater{Kind: labels.Human, Rubric: v.Scheme.Name}
}

// Judges is the group of judges under the view's rubric.
func (v *View) Judges() labels.Rater {
	return labels.Rater{Kind: labels.Judge, Rubric: v.Scheme.Name}
}

// Mine is the user as a rater.
func (v *View) Mine() labels.Rater {
	return labels.Rater{Name: v.Me, Kind: labels.Human, Rubric: v.Scheme.Name}
}

// RaterName spells a rater as a user would type it.
func (v *View) RaterName(r labels.Rater) string {
	if r.Rubric != v.Scheme.Name {
		return r.String() + "@" + r.Rubric
	}
	return r.String()
}
