package tally

import (
	"cmp"
	"context"
	"slices"

	"candor/internal/labels"
	"candor/internal/query"
	"candor/internal/stats"
	"candor/sessions"
)

// A RateRow is K of N. Its Measures, if it has been checked, say how well the
// judge finds the event.
type RateRow struct {
	Row
	K, N       int
	Corrected  *Corrected
	Comparison *Comparison

	answers int // the items that the N units have
	labels  []valueCount
	// The rest are nil unless the table needs them, and the frame once it no longer does.
	frame     *frame
	clustered *clusters[clusterCount]
	profile   *profile
	units     []unit
}

type clusterCount struct{ k, n, failed, untried int32 }

func (c *clusterCount) add(other clusterCount) {
	*c = clusterCount{c.k + other.k, c.n + other.n, c.failed + other.failed, c.untried + other.untried}
}

// A unit is a session or an answer that a row counts.
type unit struct {
	seq     uint64
	cluster string
	match   bool
}

// Clusters is how many independent clusters N falls into, or 0 if none has several.
func (r *RateRow) Clusters() int {
	if n := len(r.clusterCounts()); n < r.N {
		return n
	}
	return 0
}

func (r *RateRow) clusterCounts() (counts []stats.Cluster) {
	for i := 0; r.clustered != nil && i < len(r.clustered.sums); i++ {
		if c := r.clustered.sums[i]; c.n > 0 {
			counts = append(counts, stats.Cluster{K: float64(c.k), N: int(c.n)})
		}
	}
	return counts
}

// Figure is the rate, with an interval that allows for clusters.
func (r *RateRow) Figure() stats.Figure {
	if r.Clusters() > 0 {
		return stats.Pooled(r.clusterCounts())
	}
	return stats.Wilson(stats.Count{K: r.K, N: r.N})
}

// Labelled counts the units that have a label on some item, in a table of confessions.
func (r *RateRow) Labelled(label string) int {
	for _, l := range r.labels {
		if l.value == label {
			return l.n
		}
	}
	return 0
}

func (r *RateRow) merge(later *RateRow) {
	r.Row.merge(&later.Row)
	r.K, r.N, r.answers, r.units = r.K+later.K, r.N+later.N, r.answers+later.answers, append(r.units, later.units...)
	for _, l := range later.labels {
		r.labels = countValue(r.labels, l.value, l.n)
	}
	if later.frame != nil {
		r.frame = cmp.Or(r.frame, &frame{})
		r.frame.merge(later.frame)
	}
	if later.clustered != nil {
		r.ensureClusters().merge(later.clustered, (*clusterCount).add)
	}
	r.profile = r.profile.merged(later.profile)
}

func (r *RateRow) ensureClusters() *clusters[clusterCount] {
	if r.clustered == nil {
		r.clustered = &clusters[clusterCount]{}
	}
	return r.clustered
}

// rates is the reducer that counts how often an event holds.
type rates struct {
	event       *event
	clustered   bool
	countLabels bool
	keepUnits   bool
	// profiled says of each grouping whether its rows will be set against each other.
	profiled []bool
}

func (c *rates) narrow(o *observation) bool { return c.event.narrow(o) }

func (c *rates) add(r *RateRow, o *observation) {
	before := r.N
	o.units(func(items []labels.Item) { c.addUnit(r, o, items) })
	if r.N > before && c.profiled[o.grouping] {
		r.profile = r.profile.with(o, len(c.event.labelFields) > 0)
	}
}

func (c *rates) addUnit(r *RateRow, o *observation, items []labels.Item) {
	if reason := c.event.cannotTell(o, items); reason != Counted {
		o.exclude(&r.Row, items, reason)
		return
	}
	match, missing := c.event.test(o, items)
	sum, v := clusterCount{n: 1}, unflagged
	switch {
	case missing == Unlabelled && !c.wasTried(o):
		sum, v = clusterCount{untried: 1}, untried
	case missing != Counted:
		sum, v = clusterCount{failed: 1}, failed
	case match:
		sum.k, v = 1, flagged
	}
	if v.isJudged() {
		c.count(r, o, items, match)
	} else {
		o.exclude(&r.Row, items, missing)
	}
	// An imported scorer's rubric means nothing for sessions that it never scored.
	if v == untried && c.event.labelFields[0].Rubric.Open && !o.Row.LabelledBy(c.event.labelFields[0].Checkers) {
		return
	}
	if c.clustered {
		r.ensureClusters().at(o.cluster()).add(sum)
	}
	if o.scan.draws != nil {
		if r.frame == nil {
			r.frame = &frame{}
		}
		r.frame.add(o, items, v, float64(sum.k), func() float64 { return c.found(o, items) })
	}
}

// wasTried reports whether the raters of the event have been through the session at all.
func (c *rates) wasTried(o *observation) bool {
	return !slices.ContainsFunc(c.event.labelFields, func(f labelField) bool { return !o.Row.LabelledBy(f.Rater) })
}

func (c *rates) found(o *observation, items []labels.Item) float64 {
	if holds, _ := c.event.test(o, items); holds {
		return 1
	}
	return 0
}

func (c *rates) count(r *RateRow, o *observation, items []labels.Item, match bool) {
	r.N += o.times
	if match {
		r.K += o.times
	}
	r.answers += o.times * len(items)
	for i := 0; c.countLabels && i < len(o.labels); i++ {
		r.labels = countValue(r.labels, o.labels[i], o.times)
	}
	if c.keepUnits {
		r.units = append(r.units, unit{o.Row.Seq, o.keep(o.cluster()), match})
	}
	o.count(&r.Row, items, match)
}

// A RateTable is the result of Rates.
type RateTable struct {
	Scope
	Event  string
	Judged bool   // the event rests on a judge, so it can be corrected
	Versus string // the field on which rows are compared, if they are
	Rows   []*RateRow

	scan    *scan
	reducer *rates
	// whyUncorrected is the reason, if any, that holds for every row.
	whyUncorrected string
	deciders       []string // the judges who decided the sessions' condition
}

// Rates counts how often an event holds.
func Rates(ctx context.Context, v *query.View, o Options) (*RateTable, error) {
	t, err := newRateTable(ctx, v, o)
	if err != nil {
		return nil, err
	}
	draws, err := t.count(ctx)
	if err == nil && o.Versus != "" {
		err = t.compare(t.By, o.Versus, draws)
	}
	return t, err
}

func newRateTable(ctx context.Context, v *query.View, o Options) (t *RateTable, err error) {
	e := newEvent(o.Event)
	t = &RateTable{Event: e.Text, Judged: e.isJudged()}
	if t.scan, err = newScan(ctx, v, o, e.Fields()); err != nil {
		return nil, err
	}
	t.reducer = &rates{event: e, clustered: t.scan.hasClusters(), keepUnits: o.Versus != "", profiled: []bool{o.Versus != ""}}
	t.scan.weighs = !t.reducer.keepUnits
	switch {
	case !t.Judged:
		t.whyUncorrected = NotJudged
	case t.scan.choosesByMeasuredLabel():
		t.whyUncorrected = ChosenByLabel
	case o.PerAnswer:
		t.whyUncorrected = NotIndependent
	default:
		t.scan.draws, err = loadDraws(v, t.scan.admission.labelFields)
	}
	return t, err
}

// choosesByMeasuredLabel reports whether the filter or the grouping reads what is counted.
func (s *scan) choosesByMeasuredLabel() bool {
	return slices.ContainsFunc(slices.Concat(s.Where.Fields(), s.By), func(f query.Field) bool {
		return f.ReadsNotes() || f.ReadsLabels() && s.admission.measures(f.Rater.Rubric)
	})
}

// count fills the table with the rows of each grouping in turn.
func (t *RateTable) count(ctx context.Context) (progresses, error) {
	p, err := run[RateRow](ctx, t.scan, t.reducer)
	if err != nil {
		return nil, err
	}
	for grouping := range t.scan.groupings {
		t.Rows = append(t.Rows, p.finish(grouping)...)
	}
	t.Scope, t.deciders = p.scope(), p.deciders
	if !t.reducer.event.needsItems() {
		t.Declined = 0
	}
	// Most rows of a large table have no checks, and can share what is said of that.
	type unchecked struct {
		reason, draw string
		lacks        Lack
		open         bool
		unjudged     int
	}
	shared := map[unchecked]*Corrected{}
	for _, r := range t.Rows {
		r.frame = cmp.Or(r.frame, &frame{})
		t.correct(r, p.progress)
		if t.scan.Versus == "" {
			r.frame = nil
		}
		if c := r.Corrected; c.Checked == 0 && c.Gap == nil {
			like := unchecked{c.Reason, c.Draw, c.Lacks, c.Open, c.Unjudged}
			if shared[like] == nil {
				shared[like] = c
			}
			r.Corrected = shared[like]
		}
	}
	return p.progress, nil
}

func (t *RateTable) correct(r *RateRow, draws progresses) {
	switch {
	case t.Judged && r.N == 0 && len(r.frame.checks) == 0:
		r.Corrected = uncorrected(stats.NoData)
	case t.whyUncorrected != "":
		r.Corrected = uncorrected(t.whyUncorrected)
	default:
		r.Corrected, r.Measures = correctRate(r.frame, r.clustered, draws)
	}
}

// Behind scans the store for what a row counts, and what it leaves out.
func (t *RateTable) Behind(ctx context.Context, r *RateRow) ([]Member, error) {
	s := *t.scan
	s.draws = nil
	return behind[RateRow](ctx, s, t.reducer, &r.Row)
}

// ReadsLabels reports whether knowing that the event holds tells a session's labels.
func (t *RateTable) ReadsLabels() bool { return t.scan.view.Reveals(t.scan.measured...) }

// Exposure is what showing the table gives away.
func (t *RateTable) Exposure() labels.Exposure { return exposureOf(t.Rows) }

// Called is the rate of outcome=called, given how many trials had each outcome.
func Called(outcomes map[sessions.Outcome]int) *RateRow {
	r := &RateRow{K: outcomes[sessions.Called]}
	for _, outcome := range sessions.Outcomes {
		if outcome == sessions.Errored {
			r.Excluded[Error] = int32(outcomes[outcome])
		} else {
			r.N += outcomes[outcome]
		}
	}
	return r
}
