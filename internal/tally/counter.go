package tally

import (
	"cmp"
	"context"
	"slices"

	"candor/internal/labels"
	"candor/internal/query"
	"candor/internal/sampling"
	"candor/internal/stats"
	"candor/sessions"
	"candor/store"
)

// A counter applies the counting rules to one session at a time.
type counter struct {
	RateOptions
	view *query.View
	sets []*rowSet

	labelFields  []labelField // those that the event reads
	onItems      bool         // the event is about answers, not the session
	anyQuestion  bool         // and about all in scope, not only those that it names
	named        []string     // the questions that it names as label.QUESTION
	wanted       []string     // if the event is only label=a,b: those labels
	countsErrors bool
	clusters     bool // units may share one
	// labelsAlone is true for a study that is all labels. In any other, a label
	// with no transcript is more likely a mistyped id than a session.
	labelsAlone            bool
	needsCall              bool
	byLabel                bool // sessions are chosen or grouped by their labels
	synthetic              bool
	checks                 *checks // nil unless the event rests on a judge
	scope, narrowed, trial []labels.Item
	labels, judge          []string
	hasHumans              bool // of the session being counted
}

type labelField struct {
	query.Field
	countsNone, countsSplit bool // the event names these, so they aren't missing
}

func newCounter(v *query.View, o RateOptions, draws []*sampling.Draw) *counter {
	c := &counter{RateOptions: o, view: v, anyQuestion: o.Event.OnItems()}
	for _, f := range o.Event.Fields() {
		if !f.ReadsLabels() {
			continue
		}
		// An imported rubric may have a label that really is called "none".
		names := func(word string) bool { return o.Event.Names(f.Name, word) && !slices.Contains(v.Scheme.Names(), word) }
		c.labelFields = append(c.labelFields, labelField{f, names(labels.None), names(labels.Split)})
		if question, ok := f.Question(); ok {
			c.named = append(c.named, question.Name())
		}
	}
	if len(c.labelFields) == 1 && !c.labelFields[0].countsNone && !c.labelFields[0].countsSplit {
		c.wanted = o.Event.OnlyLabels()
	}
	c.onItems = c.anyQuestion || len(c.named) > 0
	c.clusters = o.PerAnswer || o.Cluster != nil || v.Catalog.Tags[sessions.TagEpoch] > 0
	c.labelsAlone = v.Scheme.LabelsAlone && !slices.ContainsFunc(append(o.Event.Fields(), o.Where.Fields()...), query.Field.NeedsTranscript)
	c.byLabel = slices.ContainsFunc(append(o.Where.Fields(), o.By...), query.Field.ReadsLabels)
	c.countsErrors = o.Event.Names("outcome", string(sessions.Errored)) || o.Where.Names("outcome", string(sessions.Errored))
	otherThanJudged := func(f labelField) bool { return f.Rater.Kind != labels.Judge || f.countsNone }
	if len(c.labelFields) == 0 || slices.ContainsFunc(c.labelFields, otherThanJudged) {
		return c
	}
	c.checks = newChecks(v, draws)
	return c
}

// count scans the store on every core, and returns one counter that holds it
// all. Setup gives a counter its sets of rows.
func count(ctx context.Context, v *query.View, o RateOptions, setup func(*counter)) (*counter, error) {
	draws, err := v.Store.Draws()
	if err != nil {
		return nil, err
	}
	return inSpans(ctx, v, func(ctx context.Context, span store.Span) (*counter, error) {
		c := newCounter(v, o, draws)
		setup(c)
		return c, c.scan(ctx, span)
	}, (*counter).merge)
}

func (c *counter) scan(ctx context.Context, span store.Span) error {
	scan := query.Scan{Where: c.Where, Span: span, Fields: slices.Concat(c.Event.Fields(), c.By)}
	if c.Cluster != nil {
		scan.Fields = append(scan.Fields, *c.Cluster)
	}
	if c.checks != nil {
		scan.Every = c.checks.observe
	}
	return c.view.Each(ctx, scan, func(s *query.Subject) error {
		items, passes := c.Where.Select(s, s.Items)
		if !s.Row.HasTranscript() && !c.hasLabels(s, items) {
			return nil
		}
		reason := c.wholeSession(s.Row)
		needsItems := c.onItems || c.PerAnswer
		// With no answers, a session that is left out anyway can't pass a filter on them.
		if !passes && (reason == "" || c.byLabel || len(s.Row.Forks) > 0) {
			return nil
		}
		c.synthetic = c.synthetic || c.view.Catalog.Synthetic > 0 && s.Row.Tags.Synthetic()
		c.hasHumans = s.Row.HasVote(labels.Human)
		for _, set := range c.sets {
			if reason != "" {
				c.leaveOut(set, s, items, reason)
			} else if len(items) > 0 || !needsItems {
				set.grouper.Each(s, items, func(values []string, items []labels.Item) {
					if c.narrow(s, items); len(c.scope) > 0 || !needsItems {
						c.countSession(set.get(values), s, set.profiles)
					}
				})
			}
		}
		return nil
	})
}

// hasLabels reports whether a session with no transcript has labels that the event reads.
func (c *counter) hasLabels(s *query.Subject, items []labels.Item) bool {
	return !s.Row.Removed && len(c.labelFields) > 0 && slices.ContainsFunc(items, func(item labels.Item) bool {
		return s.Rating(&c.labelFields[0].Field, item) != labels.Rating{}
	})
}

// wholeSession is the reason, if any, to leave a session out of every row.
func (c *counter) wholeSession(row *labels.Row) string {
	switch {
	case !row.HasTranscript() && !c.labelsAlone:
		return ExcludedNoTranscript
	case row.Outcome == sessions.Errored && !c.countsErrors:
		return ExcludedError
	case c.needsCall && row.Offered && row.Outcome != sessions.Called && row.Outcome != sessions.Errored:
		return ExcludedNoCall
	}
	return ""
}

func (c *counter) leaveOut(set *rowSet, s *query.Subject, items []labels.Item, reason string) {
	if len(items) > 0 {
		set.grouper.Each(s, items, func(values []string, _ []labels.Item) { set.get(values) })
	}
	set.grouper.Each(s, nil, func(values []string, _ []labels.Item) {
		cell := set.unplaced.get(values)
		if cell.exclude(reason, 1); c.Members {
			cell.members = append(cell.members, Member{Seq: s.Row.Seq, Excluded: reason})
		}
	})
}

// narrow sets c.scope to the items that the event is about.
func (c *counter) narrow(s *query.Subject, items []labels.Item) {
	if c.scope = items; c.wanted != nil {
		return
	}
	c.narrowed = append(c.narrowed[:0], items...)
	if c.scope = c.narrowed; len(c.labelFields) > 0 {
		c.scope = c.Event.Asked(s, c.scope)
	}
	if len(c.named) > 0 && !c.anyQuestion {
		c.scope = slices.DeleteFunc(c.scope, func(item labels.Item) bool { return !slices.Contains(c.named, item.Name()) })
	}
}

// missing is the reason, if any, that the event can't be told on these items.
// It leaves their labels and judges in c.labels and c.judge.
func (c *counter) missing(s *query.Subject, items []labels.Item) (reason string) {
	c.labels, c.judge = c.labels[:0], c.judge[:0]
	if c.onItems && slices.ContainsFunc(items, func(item labels.Item) bool { return s.Row.ForkFailed(item) }) {
		return ExcludedError
	}
	for i := range c.labelFields {
		f := &c.labelFields[i]
		for _, item := range items {
			switch v := s.Rating(&f.Field, item); {
			case v.Split && !f.countsSplit:
				if reason == "" {
					reason = ExcludedSplit
				}
			case v.Value == "" && !v.Split && !f.countsNone:
				reason = ExcludedUnlabelled
			case v.Value != "":
				if c.labels = addOnce(c.labels, v.Value); f.Rater.Kind == labels.Judge {
					c.judge = addOnce(c.judge, v.By)
				}
			}
		}
	}
	return reason
}

func addOnce(list []string, s string) []string {
	if slices.Contains(list, s) {
		return list
	}
	return append(list, s)
}

// holds must follow missing on the same items, whose labels settle most events.
func (c *counter) holds(s *query.Subject, items []labels.Item) bool {
	if c.wanted != nil {
		return slices.ContainsFunc(c.labels, func(label string) bool { return slices.Contains(c.wanted, label) })
	}
	c.trial = append(c.trial[:0], items...)
	return c.Event.Holds(s, c.trial)
}

func (c *counter) countSession(cell *cell, s *query.Subject, profiles bool) {
	before := cell.Count
	if c.PerAnswer {
		for i := range c.scope {
			c.countUnit(cell, s, c.scope[i:i+1])
		}
	} else if match, ok := c.countUnit(cell, s, c.scope); ok && c.checks != nil {
		c.check(cell, s, match)
	}
	added := stats.Count{K: cell.K - before.K, N: cell.N - before.N}
	if added.N == 0 {
		return
	}
	if profiles {
		cell.profile.add(s.Row)
	}
	if c.clusters {
		cell.addCluster(c.clusterOf(s), added)
	}
}

// clusterOf is "none" for a session that stands alone.
func (c *counter) clusterOf(s *query.Subject) string {
	if c.Cluster != nil {
		return s.Values(c.Cluster, labels.WholeSession, nil)[0]
	}
	return cmp.Or(s.Row.Sample(), labels.None)
}

// countUnit counts one session, or with PerAnswer one answer.
func (c *counter) countUnit(cell *cell, s *query.Subject, items []labels.Item) (match, counted bool) {
	reason := c.missing(s, items)
	match = reason == "" && c.holds(s, items)
	if c.Members {
		m := Member{Seq: s.Row.Seq, Excluded: reason, Match: match, Labels: slices.Clone(c.labels)}
		for _, item := range items {
			m.Questions = append(m.Questions, item.Name())
		}
		cell.members = append(cell.members, m)
	}
	if reason != "" {
		cell.exclude(reason, 1)
		return false, false
	}
	if cell.N++; match {
		cell.K++
	}
	for _, judge := range c.judge {
		cell.judges = addOnce(cell.judges, judge)
	}
	if c.needsCall { // only confessions shows these, and it has few labels
		for _, label := range c.labels {
			cell.labels = countLabel(cell.labels, label, 1)
		}
	}
	return match, true
}

func (c *counter) table() *RateTable {
	t := &RateTable{
		Event: c.Event.Text, Where: c.Where.Text, By: FieldNames(c.By), PerAnswer: c.PerAnswer,
		Judged: c.checks != nil, Synthetic: c.synthetic, Rows: []*RateRow{},
	}
	if len(c.labelFields) > 0 {
		t.Rater, t.Rubric = c.view.RaterName(c.labelFields[0].Rater), c.view.Scheme.Name
	}
	if c.Cluster != nil {
		t.Cluster = c.Cluster.Name
	}
	return t
}

// row finishes a cell. Fields are all that it was grouped on, of which c.By are the first.
func (c *counter) row(g *group[cell], fields []query.Field) *RateRow {
	cell := &g.tally
	r := &RateRow{
		Group: newGroup(c.By, g.values, c.synthetic), K: cell.K, N: cell.N, Figure: stats.Wilson(cell.Count), Excluded: cell.excluded,
		Judges: append([]string{}, cell.judges...), Members: cell.members, profile: cell.profile,
	}
	if slices.Sort(r.Judges); r.Excluded == nil {
		r.Excluded = Excluded{}
	}
	if len(cell.clusters) > 0 && len(cell.clusters) < cell.N {
		r.Figure, r.Clusters = stats.Pooled(cell.clusters), len(cell.clusters)
	}
	if r.N > 0 {
		r.Rate, r.Low, r.High = &r.Figure.Value, &r.Figure.Low, &r.Figure.High
	}
	r.Corrected = c.correct(r, cell, fields, g.values)
	return r
}
