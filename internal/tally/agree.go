package tally

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"candor/internal/labels"
	"candor/internal/query"
	"candor/internal/stats"
)

// maxLabels bounds a confusion matrix. A scorer with more gives numbers, not categories.
const maxLabels = 100

// NotAPair is why a row on three or more raters has no two-rater figures.
const NotAPair = "not_a_pair"

// AgreeOptions say whom to compare.
type AgreeOptions struct {
	Where *query.Filter
	By    []query.Field
	// Raters, if given, are the reference and then each rater to set beside it.
	Raters []labels.Rater
	// All compares every pair of the raters, and all of them together.
	All bool
	// WithHumans adds, where there are several humans, their settled or shared label against the judge.
	WithHumans bool
	Members    bool
}

// An AgreementRow is how far two raters agree or, with Raters, several.
type AgreementRow struct {
	Group
	A         string       `json:"a"`
	B         string       `json:"b"`
	Raters    []string     `json:"raters,omitempty"`
	Basis     labels.Basis `json:"basis"`
	Sessions  int          `json:"sessions"`
	Clusters  int          `json:"clusters,omitempty"` // if epochs make them fewer than the sessions
	N         int          `json:"n"`
	Agree     int          `json:"agree"`
	Percent   stats.Figure `json:"percent"`
	Kappa     stats.Figure `json:"kappa"`
	AC1       stats.Figure `json:"ac1"`
	Alpha     stats.Figure `json:"alpha"`
	Fleiss    *Fleiss      `json:"fleiss,omitempty"`
	Labels    []string     `json:"labels"`
	Confusion [][]int      `json:"confusion"`
	PerLabel  []LabelScore `json:"per_label"`
	Excluded  Excluded     `json:"excluded"`
	Judges    []string     `json:"judges"`

	Who     []labels.Rater `json:"-"`
	Members []Member       `json:"-"` // one for each item, counted or excluded
}

// Fleiss is Fleiss' kappa over the N items that every rater labelled.
type Fleiss struct {
	Value  *float64 `json:"value"`
	Reason string   `json:"reason,omitempty"`
	N      int      `json:"n"`
}

// A LabelScore says how well B finds one label, with A as the reference.
type LabelScore struct {
	Label     string       `json:"label"`
	Precision stats.Figure `json:"precision"`
	Recall    stats.Figure `json:"recall"`
}

// An AgreementTable is the result of Agreement.
type AgreementTable struct {
	Rubric, Where string
	By            []string
	Synthetic     bool
	Rows          []*AgreementRow
}

// Agreement compares raters: by default each human with the judge, and then
// each pair of humans.
func Agreement(ctx context.Context, v *query.View, o AgreeOptions) (*AgreementTable, error) {
	if err := cmp.Or(v.Unchosen, v.RefuseLabels("agree", append(o.Where.Fields(), o.By...))); err != nil {
		return nil, err
	}
	if labels := v.Scheme.Values; len(labels) > maxLabels {
		return nil, fmt.Errorf("the rubric %s has %d values; agreement is measured on categories, at most %d", v.Scheme.Name, len(labels), maxLabels)
	}
	humans, judges := v.Catalog.Raters(v.Scheme.Name, labels.Human), v.Catalog.Raters(v.Scheme.Name, labels.Judge)
	raters, together := o.Raters, false
	if raters == nil {
		if raters = slices.Clone(humans); len(judges) > 0 || v.Rater != v.Judges() && v.Rater.Kind == labels.Judge {
			raters = append(raters, judgeOf(v))
		}
		if o.All && len(judges) > 1 {
			raters = append(raters, judges...)
		}
		if together = o.WithHumans && len(humans) > 1 && len(raters) > len(humans); together {
			raters = append(raters, v.Humans())
		}
	}

	t := &AgreementTable{Rubric: v.Scheme.Name, Where: o.Where.Text, By: FieldNames(o.By), Rows: []*AgreementRow{}}
	sheets, err := fillSheets(ctx, v, o, raters)
	if err != nil {
		return nil, err
	}
	if len(o.By) == 0 {
		sheets.get(nil)
	}
	groups := sheets.sorted()
	t.Synthetic = slices.ContainsFunc(groups, func(g *group[sheet]) bool { return g.tally.synthetic })

	inPlay := numbers(len(raters))
	if together {
		inPlay = inPlay[:len(raters)-1]
	}
	if o.Raters == nil && o.All && len(judges) > 1 {
		// Judges who shared out the items are one rater. Those who overlap are each their own.
		if anyOverlap(groups, len(raters), inPlay[len(humans)+1:]) {
			inPlay = slices.Delete(inPlay, len(humans), len(humans)+1)
		} else {
			inPlay = inPlay[:len(humans)+1]
		}
	}
	rows := panels(raters, inPlay, o)
	if together {
		rows = append(rows, []int{len(raters) - 1, len(humans)})
	}
	for _, g := range groups {
		for _, panel := range rows {
			blind := g.tally.row(v, raters, panel, labels.Blind, o.Members)
			latest := blind
			if g.tally.revised(len(raters), panel) {
				latest = g.tally.row(v, raters, panel, labels.Latest, o.Members)
			}
			blind.Group = newGroup(o.By, g.values, t.Synthetic)
			latest.Group = blind.Group
			if blind.N+latest.N > 0 || len(o.By) == 0 {
				t.Rows = append(t.Rows, blind)
			}
			if latest.N != blind.N || latest.Alpha != blind.Alpha || !slices.EqualFunc(latest.Confusion, blind.Confusion, slices.Equal) {
				t.Rows = append(t.Rows, latest)
			}
		}
	}
	return t, nil
}

// judgeOf is the judge that --rater names, or else the group.
func judgeOf(v *query.View) labels.Rater {
	if v.Rater.Kind == labels.Judge {
		return v.Rater
	}
	return v.Judges()
}

func numbers(n int) []int {
	list := make([]int, n)
	for i := range list {
		list[i] = i
	}
	return list
}

// panels lists the sets of raters that get a row, as places in raters.
func panels(raters []labels.Rater, inPlay []int, o AgreeOptions) (list [][]int) {
	var humans []int
	for n, a := range inPlay {
		if raters[a].Kind == labels.Human {
			humans = append(humans, a)
		}
		for _, b := range inPlay[n+1:] {
			if o.Raters == nil || o.All || n == 0 {
				list = append(list, []int{a, b})
			}
		}
	}
	if o.Raters == nil {
		mixed := func(p []int) bool { return raters[p[0]].Kind != raters[p[1]].Kind }
		list = append(slices.DeleteFunc(slices.Clone(list), func(p []int) bool { return !mixed(p) }), slices.DeleteFunc(list, mixed)...)
	}
	if o.All && len(humans) > 2 && len(humans) < len(inPlay) {
		list = append(list, humans)
	}
	if o.All && len(inPlay) > 2 {
		list = append(list, inPlay)
	}
	return list
}
