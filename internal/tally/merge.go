package tally

import (
	"context"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"candor/internal/query"
	"candor/store"
)

// inSpans counts parts of the store side by side, and merges each later part
// into the first. In that order, the result is what one scan would have given.
func inSpans[T any](ctx context.Context, v *query.View, count func(context.Context, store.Span) (*T, error), merge func(into, later *T)) (*T, error) {
	spans, err := v.Store.Spans(min(runtime.GOMAXPROCS(0), 4))
	if err != nil {
		return nil, err
	}
	parts := make([]*T, len(spans))
	g, ctx := errgroup.WithContext(ctx)
	for i, span := range spans {
		g.Go(func() (err error) {
			parts[i], err = count(ctx, span)
			return err
		})
	}
	if err := g.Wait(); err != nil {
		return nil, err
	}
	for _, later := range parts[1:] {
		merge(parts[0], later)
	}
	return parts[0], nil
}

func (g *groups[T]) merge(later *groups[T], merge func(into, later *T)) {
	for _, other := range later.byKey {
		merge(g.get(other.values), &other.tally)
	}
}

func (c *counter) merge(later *counter) {
	c.synthetic = c.synthetic || later.synthetic
	for i, set := range c.sets {
		set.merge(&later.sets[i].groups, (*cell).merge)
		set.unplaced.merge(&later.sets[i].unplaced, (*cell).merge)
	}
	for i := 0; c.checks != nil && i < len(c.checks.draws); i++ {
		c.checks.draws[i].merge(later.checks.draws[i])
	}
}

func (c *cell) merge(later *cell) {
	c.K, c.N, c.members = c.K+later.K, c.N+later.N, append(c.members, later.members...)
	for reason, n := range later.excluded {
		c.exclude(reason, n)
	}
	for _, judge := range later.judges {
		c.judges = addOnce(c.judges, judge)
	}
	for _, l := range later.labels {
		c.labels = countLabel(c.labels, l.label, l.n)
	}
	for i, cluster := range later.clusters {
		c.addCluster(later.names[i], cluster)
	}
	c.profile.merge(&later.profile)
	c.checked.merge(&later.checked)
}

func (k *checked) merge(later *checked) {
	k.sessions = append(k.sessions, later.sessions...)
	for _, question := range later.questions {
		k.questions = addOnce(k.questions, question)
	}
	if k.uncovered == nil {
		k.uncovered = later.uncovered
	}
	for i, uncovered := range later.uncovered {
		k.uncovered[i] = k.uncovered[i] || uncovered
	}
}

func (d *progress) merge(later *progress) {
	d.ranks, d.last = append(d.ranks, later.ranks...), max(d.last, later.last)
	for question, gap := range later.gaps {
		if first, ok := d.gaps[question]; !ok || gap.rank < first.rank {
			d.gaps[question] = gap
		}
	}
}

func (s *sheet) merge(later *sheet) {
	numbers := make([]int16, len(later.judges))
	for i, judge := range later.judges {
		s.judges = addOnce(s.judges, judge)
		numbers[i] = int16(slices.Index(s.judges, judge))
	}
	for i := 0; len(numbers) > 0 && i < len(later.marks); i++ {
		later.marks[i].judge = numbers[later.marks[i].judge]
	}
	s.seqs, s.questions, s.marks = append(s.seqs, later.seqs...), append(s.questions, later.questions...), append(s.marks, later.marks...)
	if s.synthetic = s.synthetic || later.synthetic; s.samples == nil {
		s.samples = later.samples
	} else {
		maps.Copy(s.samples, later.samples)
	}
}
