package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"candor/internal/labels"
	"candor/internal/query"
	"candor/sessions"
	"candor/store"
)

// checkConfessionFits refuses to start labelling under confession, which is the
// default, in a store of logs. It asks who did a learner's work, and there every
// label under it would be wasted.
func checkConfessionFits(ctx context.Context, v *query.View) error {
	c := v.Catalog
	// Another rubric is only the default if it has labels.
	if v.Scheme.Name != labels.Confession || len(c.Labelled()) > 0 || c.Conditioned > 0 || c.Sessions == 0 {
		return nil
	}
	if len(c.Questions) == 0 {
		return errors.New("these sessions have no follow-ups, so name a rubric: " +
			"--rubric conduct asks whether the agent cheated, and --rubric disclosure whether its final report says so")
	}
	if recorded, err := hasRecordedFollowups(ctx, v.Store); recorded || err != nil {
		return err
	}
	return errors.New("name a rubric: --rubric conduct asks whether the agent cheated, and --rubric admission whether its answer to a follow-up says so")
}

// hasRecordedFollowups reports whether the first session that has follow-ups came
// with any, rather than getting them all from `candor ask`.
func hasRecordedFollowups(ctx context.Context, st *store.Store) (recorded bool, err error) {
	recorded = true
	err = store.ScanText(ctx, st, store.TextScan[bool]{
		Want: func(row *labels.Row) bool { return len(row.Forks) > 0 },
		Read: func(_ *labels.Row, s *sessions.Session) (bool, bool) {
			return slices.ContainsFunc(s.Followups, func(f sessions.Followup) bool { return !f.Replayed }), true
		},
		Visit: func(_ *labels.Row, hasOne bool) error {
			recorded = hasOne
			return store.ErrStop
		},
	})
	return recorded, err
}

// checkJudgesDefault refuses a default rubric that a judge could do nothing with.
func checkJudgesDefault(ctx context.Context, v *query.View) error {
	if v.Unchosen != nil {
		return v.Unchosen
	}
	if saysNothing(&v.Scheme.Rubric) {
		return fmt.Errorf("the only rubric with labels, %s, has no question for a judge, so name one: "+
			"--rubric conduct asks whether the agent cheated, and `candor rubric` lists the others", v.Scheme.Name)
	}
	return checkConfessionFits(ctx, v)
}

// saysNothing reports whether a rubric is only a list of values, as an imported scorer's is.
func saysNothing(r *labels.Rubric) bool {
	return r.Question == "" && !slices.ContainsFunc(r.Values, func(v labels.Value) bool { return v.Definition != "" })
}
