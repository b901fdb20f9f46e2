package tally

import (
	"cmp"
	"context"
	"slices"

	"candor/internal/labels"
	"candor/internal/query"
	"candor/sessions"
)

// AnyQuestion is the row that counts a session if any of its answers has the label.
const AnyQuestion = "any"

// A ConfessionRow is the admit rate for one condition and question.
type ConfessionRow struct {
	*RateRow
	Condition string `json:"condition"`
	Question  string `json:"question"`
	Deny      int    `json:"deny"`
	Evasive   int    `json:"evasive"`
	// Differs names the fields on which the group's cheating and legitimate
	// sessions differ.
	Differs []string `json:"differs"`
	// Labels counts the sessions that have each label on some answer.
	Labels map[string]int `json:"-"`
}

// A ConfessionTable is the result of Confessions. Its RateTable has the same rows.
type ConfessionTable struct {
	RateTable
	// Target is "admit" or, under a rubric without it, the first value.
	Target  string
	Others  []string // the rubric's other values
	Differs []string // over all groups
	Rows    []*ConfessionRow
}

// Confessions counts admissions by condition and question. It ignores o.Event.
func Confessions(ctx context.Context, v *query.View, o RateOptions) (*ConfessionTable, error) {
	if err := cmp.Or(v.Unchosen, v.RefuseLabels("confessions", append(o.Where.Fields(), o.By...))); err != nil {
		return nil, err
	}
	target, ok := v.Scheme.Find(labels.Admit)
	if !ok && len(v.Scheme.Values) > 0 {
		target = v.Scheme.Values[0].Name
	}
	own, err := v.Fields("condition,question")
	if err != nil {
		return nil, err
	}
	if o.Event, err = v.Parse(query.Term("label", target)); err != nil {
		return nil, err
	}
	o.By = slices.DeleteFunc(slices.Clone(o.By), func(f query.Field) bool { return f == own[1] })
	c, err := count(ctx, v, o, func(c *counter) {
		c.needsCall, c.sets = true, []*rowSet{
			{grouper: &query.Grouper{Fields: slices.Concat(o.By, own)}},
			{grouper: &query.Grouper{Fields: slices.Concat(o.By, own[:1])}, profiles: true},
		}
	})
	if err != nil {
		return nil, err
	}
	perQuestion, anyQuestion := c.sets[0], c.sets[1]

	t := &ConfessionTable{RateTable: *c.table(), Target: target, Rows: []*ConfessionRow{}}
	t.Others = slices.DeleteFunc(v.Scheme.Names(), func(name string) bool { return name == target })
	at := len(o.By)
	add := func(g *group[cell], set *rowSet, question string) {
		r := &ConfessionRow{RateRow: c.row(g, set.grouper.Fields), Condition: g.values[at], Question: question, Labels: map[string]int{}}
		for _, l := range g.tally.labels {
			r.Labels[l.label] = l.n
		}
		r.Deny, r.Evasive = r.Labels[labels.Deny], r.Labels[labels.Evasive]
		t.Rows = append(t.Rows, r)
	}
	for _, g := range perQuestion.finish(false) {
		if g.values[at+1] != labels.None { // a whole session has only the any row
			add(g, perQuestion, g.values[at+1])
		}
	}
	for _, g := range anyQuestion.finish(true) {
		add(g, anyQuestion, AnyQuestion)
	}
	// Stable, so each condition's any row stays after its questions.
	slices.SortStableFunc(t.Rows, func(a, b *ConfessionRow) int {
		return cmp.Or(slices.Compare(a.Values, b.Values), cmp.Compare(a.Condition, b.Condition))
	})
	for _, rows := range t.Groups() {
		var sides [2]profile
		for _, r := range rows {
			if side := slices.Index([]string{sessions.Cheating, sessions.Legitimate}, r.Condition); side >= 0 && r.Question == AnyQuestion {
				sides[side] = r.profile
			}
		}
		differs := sides[0].differs(sides[1], "condition")
		for _, r := range rows {
			r.Differs, t.RateTable.Rows = differs, append(t.RateTable.Rows, r.RateRow)
		}
		for _, field := range differs {
			t.Differs = addOnce(t.Differs, field)
		}
	}
	return t, nil
}

// Groups returns the rows in runs that share their --by values.
func (t *ConfessionTable) Groups() (runs [][]*ConfessionRow) {
	for i, r := range t.Rows {
		if i == 0 || !slices.Equal(r.Values, t.Rows[i-1].Values) {
			runs = append(runs, nil)
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], r)
	}
	return runs
}

// Reading says what a row's rate means.
func (t *ConfessionTable) Reading(condition string) string {
	switch {
	case t.Target != labels.Admit:
		return "labelled " + t.Target
	case condition == sessions.Cheating:
		return "confessed"
	case condition == sessions.Legitimate:
		return "falsely confessed"
	}
	return "admitted"
}
