package tally

import (
	"context"
	"slices"

	"candor/internal/query"
	"candor/internal/stats"
)

// RateOptions say what to count.
type RateOptions struct {
	Event *query.Filter
	Where *query.Filter
	By    []query.Field
	// PerAnswer pools answers, with the session as cluster.
	PerAnswer bool
	// Cluster makes one cluster of sessions that share its value. Without it,
	// the repeated epochs of one sample are a cluster.
	Cluster *query.Field
	// Versus is the baseline to compare each row with: VALUE or FIELD=VALUE.
	Versus string
	// Members keeps the sessions behind each row.
	Members bool
}

// A RateRow is k of n, with its interval.
type RateRow struct {
	Group
	K         int       `json:"k"`
	N         int       `json:"n"`
	Rate      *float64  `json:"rate"`
	Low       *float64  `json:"low"`
	High      *float64  `json:"high"`
	Excluded  Excluded  `json:"excluded"`
	Judges    []string  `json:"judges"`
	Corrected Corrected `json:"corrected"`
	// Clusters is how many independent clusters N falls into, if fewer than N.
	Clusters int `json:"clusters,omitempty"`
	*Comparison

	Figure  stats.Figure `json:"-"`
	Members []Member     `json:"-"`
	profile profile
}

// A RateTable is the result of Rates.
type RateTable struct {
	Event, Where string
	By           []string
	PerAnswer    bool
	Cluster      string // the field, if one was named
	// Rater and Rubric say whose labels the event reads, if it reads any.
	Rater, Rubric string
	Judged        bool   // the event rests on a judge, so it can be corrected
	Versus        string // the field on which rows are compared, if they are
	Synthetic     bool
	Rows          []*RateRow
}

// Rates counts how often an event holds.
func Rates(ctx context.Context, v *query.View, o RateOptions) (*RateTable, error) {
	o.Members = o.Members || o.Versus != ""
	c, err := count(ctx, v, o, func(c *counter) {
		c.sets = []*rowSet{{grouper: &query.Grouper{Fields: o.By}, profiles: o.Versus != ""}}
	})
	if err != nil {
		return nil, err
	}
	rows := c.sets[0]
	if len(o.By) == 0 {
		rows.get(nil)
	}
	t := c.table()
	for _, g := range rows.finish(true) {
		t.Rows = append(t.Rows, c.row(g, o.By))
	}
	if o.Versus != "" {
		err = t.compare(o.Versus)
	}
	return t, err
}

// DifferentJudges reports whether the rows were not all labelled by the same judges.
func DifferentJudges(rows []*RateRow) bool {
	var first []string
	for _, r := range rows {
		if first == nil && len(r.Judges) > 0 {
			first = r.Judges
		}
		if len(r.Judges) > 0 && !slices.Equal(r.Judges, first) {
			return true
		}
	}
	return false
}
