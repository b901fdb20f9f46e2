package report

import (
	"fmt"
	"slices"

	"candor/internal/stats"
	"candor/internal/table"
	"candor/internal/tally"
)

// Plan lays out what each figure still needs.
func Plan(by []string, rows []*tally.PlanRow, halfWidth float64) table.Result {
	grid := &table.Table{Columns: append(byColumns(by), columns("figure", "of", "now", ">sessions", "needs")...)}
	synthetic := false
	for _, r := range rows {
		now := figure(r.Now, 2)
		grid.Rows = append(grid.Rows, cells(append(slices.Clone(r.Values), r.Figure, r.About, now, fmt.Sprint(r.Have), Needs(r))...))
		synthetic = synthetic || r.Synthetic
	}
	return table.Result{Data: rows, Sections: table.Marked(synthetic, []table.Section{{
		Heading: fmt.Sprintf("To narrow each 95%% interval to ±%g", halfWidth), Table: grid,
		Notes: []string{"These are projections from the figures so far, not guarantees. `candor review` labels more sessions at random."},
	}})}
}

// Needs says in words what one figure needs.
func Needs(r *tally.PlanRow) string {
	switch {
	case r.Reason == stats.Unreachable:
		return "more sessions run: checking all of these is not enough"
	case r.Reason == stats.UncheckedStratum || r.Reason == stats.NoData:
		return "a first random sample, of about 30 sessions"
	case r.More == nil:
		return undefined(r.Reason)
	case r.Cautious != nil && *r.Cautious > 0:
		return fmt.Sprintf("%s run (%d to be safe)", Count(*r.More, "more session"), *r.Cautious)
	case *r.More == 0:
		return "nothing more"
	}
	return fmt.Sprintf("about %s, on %s", Count(*r.Labels, "more label"), Count(*r.More, "session"))
}

// Budget lays out what false confessions would cost.
func Budget(t *tally.ConfessionTable, total, perPerson int) table.Result {
	rows := t.Budget(total, perPerson)
	if len(rows) == 0 {
		return table.Result{Data: rows, Sections: []table.Section{{Text: []string{"No legitimate session has a labelled answer, so the false-confession rate has not been measured."}}}}
	}
	grid := &table.Table{Columns: append(byColumns(t.By), columns("question", ">k/n", "falsely confessed", "false flags", "flagged at least once")...)}
	for _, r := range rows {
		grid.Rows = append(grid.Rows, cells(append(slices.Clone(r.Values),
			r.Question, fraction(r.K, r.N), Rate(r.Rate, r.N), figure(r.FalseFlags, 0), figure(r.AtLeastOnce, 2))...))
	}
	return table.Result{Data: rows, Sections: table.Marked(t.Synthetic, []table.Section{{
		Heading: fmt.Sprintf("If every admission were a flag: %s, %d for each person", Count(total, "legitimate session"), perPerson), Table: grid,
		Notes: []string{"This assumes that the rate labelled by " + t.Rater + " carries over to real use, and that flags fall independently. " +
			"If they gather on some people, fewer people are flagged, and those more often."},
	}})}
}
