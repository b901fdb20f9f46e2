package tally

import (
	"slices"

	"candor/internal/labels"
	"candor/internal/query"
	"candor/internal/stats"
)

// A cell accumulates one row.
type cell struct {
	stats.Count
	excluded Excluded
	judges   []string
	labels   []labelCount
	clusters []stats.Count  // only kept if sessions may share one
	names    []string       // of each cluster
	cluster  map[string]int // where in clusters each named one is
	members  []Member
	profile  profile
	checked  checked
}

type labelCount struct {
	label string
	n     int
}

func (c *cell) exclude(reason string, n int) {
	if c.excluded == nil {
		c.excluded = Excluded{}
	}
	c.excluded[reason] += n
}

func countLabel(counts []labelCount, label string, n int) []labelCount {
	for i := range counts {
		if counts[i].label == label {
			counts[i].n += n
			return counts
		}
	}
	return append(counts, labelCount{label, n})
}

// addCluster adds to the named cluster, or with "none" starts one.
func (c *cell) addCluster(name string, added stats.Count) {
	at, known := c.cluster[name]
	if !known {
		at, c.clusters, c.names = len(c.clusters), append(c.clusters, stats.Count{}), append(c.names, name)
	}
	if !known && name != labels.None {
		if c.cluster == nil {
			c.cluster = map[string]int{}
		}
		c.cluster[name] = at
	}
	c.clusters[at].K += added.K
	c.clusters[at].N += added.N
}

// A rowSet is the rows of one grouping.
type rowSet struct {
	groups[cell]
	grouper  *query.Grouper
	profiles bool
	// A session that failed or made no call has no answers to place it by, so
	// it is excluded from each row that its other fields would put it in.
	unplaced groups[cell]
}

// finish hands the unplaced sessions to their rows. With orphans, those that
// no row takes get one of their own.
func (r *rowSet) finish(orphans bool) []*group[cell] {
	taken := map[*cell]bool{}
	for _, g := range r.byKey {
		values := slices.Clone(g.values)
		for i, f := range r.grouper.Fields {
			if f.PerItem() {
				values[i] = labels.None
			}
		}
		unplaced := r.unplaced.get(values)
		for reason, n := range unplaced.excluded {
			g.tally.exclude(reason, n)
		}
		g.tally.members, taken[unplaced] = append(g.tally.members, unplaced.members...), true
	}
	for _, g := range r.unplaced.byKey {
		if orphans && !taken[&g.tally] {
			*r.get(g.values) = g.tally
		}
	}
	return r.sorted()
}
