package tally

import (
	"fmt"
	"slices"
	"strings"

	"candor/internal/labels"
	"candor/internal/query"
	"candor/internal/sampling"
)

// checks follows how far humans have got through each stored draw.
type checks struct {
	humans labels.Rater
	draws  []*progress
}

type progress struct {
	*sampling.Draw
	observed, counted cursor
	ranks             []uint64       // of the members so far, if the draw has a size
	cutoff            uint64         // if not 0, no higher rank is in the sample
	last              uint64         // the highest rank that was labelled through this draw
	gaps              map[string]gap // by question, the first session with no human label
}

// A cursor finds members for a scan, which only goes forward.
type cursor int

func (c *cursor) member(members []sampling.Member, seq uint64) *sampling.Member {
	for int(*c) < len(members) && members[*c].Seq < seq {
		*c++
	}
	if int(*c) == len(members) || members[*c].Seq != seq {
		return nil
	}
	return &members[*c]
}

type gap struct {
	rank         uint64
	id, question string
	split        bool
}

func newChecks(v *query.View, draws []*sampling.Draw) *checks {
	c := &checks{humans: v.Humans()}
	for _, d := range draws {
		c.draws = append(c.draws, &progress{Draw: d, gaps: map[string]gap{}})
	}
	return c
}

// observe sees every row, because a session skipped anywhere in a draw ends
// its random prefix, even one that is not in the table.
func (c *checks) observe(row *labels.Row) {
	for _, d := range c.draws {
		m := d.observed.member(d.Members, row.Seq)
		if m == nil {
			continue
		}
		rank := sampling.Rank(d.Seed, row.ID)
		if d.cutoff > 0 && rank > d.cutoff {
			continue
		}
		if d.Size > 0 {
			d.ranks = append(d.ranks, rank)
			if len(d.ranks) > 2*d.Size+1000 { // only the lowest matter
				slices.Sort(d.ranks)
				d.ranks = d.ranks[:d.Size]
				d.cutoff = d.ranks[d.Size-1]
			}
		}
		for i := range row.Votes {
			if v := &row.Votes[i]; v.Draw == d.ID && v.Stands() {
				d.last = max(d.last, rank)
			}
		}
		for _, question := range m.Items {
			if first, ok := d.gaps[question.Name()]; ok && first.rank < rank || row.Removed {
				continue
			}
			if v := row.Rating(question, c.humans, labels.BlindFirst); v.Value == "" {
				d.gaps[question.Name()] = gap{rank, row.ID, question.Name(), v.Split}
			}
		}
	}
}

// prefix returns the highest rank that counts for rows on these questions, and
// the gap that ends it, if one does. Short of a whole sample, it also ends at
// the last label given through the draw, so hand-picked labels can't start one.
func (d *progress) prefix(questions []string) (end uint64, first *gap) {
	if end = d.last; d.Size > 0 && len(d.ranks) > 0 {
		if !slices.IsSorted(d.ranks) {
			slices.Sort(d.ranks)
		}
		end = d.ranks[min(d.Size, len(d.ranks))-1]
	}
	for _, question := range questions {
		if gap, ok := d.gaps[question]; ok && gap.rank <= end && (first == nil || gap.rank < first.rank || gap.rank == first.rank && question < first.question) {
			first = &gap
		}
	}
	if first != nil {
		end = min(first.rank-1, d.last)
	}
	return end, first
}

// further is the command that takes the draw past a gap, or on from its end.
func (d *progress) further(g *gap) string {
	switch {
	case g != nil && g.split:
		return fmt.Sprintf("candor label %s VALUE --question %s --settle", ShellQuote(g.id), ShellQuote(g.question))
	case g != nil || d.Size == 0:
		return "candor review --draw " + d.ID
	}
	return ""
}

// describe names a skipped answer by its handle, which keeps it blind.
func (d *progress) describe(g *gap) string {
	switch {
	case g == nil || g.rank > d.last:
		return ""
	case g.split:
		return "humans differ on " + strings.TrimSpace(g.id+" "+g.question) + " (" + d.further(g) + ")"
	}
	return strings.TrimSpace(sampling.Token(d.ID, g.id)+" "+g.question) + " has no label (" + d.further(g) + ")"
}
