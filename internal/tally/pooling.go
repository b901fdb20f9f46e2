package tally

import (
	"cmp"
	"context"
	"math/bits"
	"slices"

	"candor/internal/labels"
	"candor/internal/query"
	"candor/internal/sampling"
)

// A stratified draw favours what the judge flagged, so the sessions that humans
// labelled through one don't stand for the rest. A table that counts or chooses by
// the humans' labels must not pool its strata.

// pooling watches for that.
type pooling struct {
	humans []labels.Rater   // whose labels the table reads
	draws  []*sampling.Draw // the stratified ones that humans have not finished
}

func newPooling(ctx context.Context, v *query.View, fields []query.Field) (pooling, error) {
	var p pooling
	for _, f := range fields {
		if f.ReadsLabels() && f.Rater.Kind == labels.Human {
			p.humans = append(p.humans, f.Rater)
		}
	}
	if p.humans == nil {
		return p, nil
	}
	draws, err := v.Store.Draws()
	for _, d := range draws {
		if !d.IsStratified() || err != nil {
			continue
		}
		var isUnfinished bool
		isUnfinished, err = v.Any(ctx, &query.Filter{}, func(row *labels.Row) bool {
			lacks := func(human labels.Rater) bool { return !row.LabelledBy(human) }
			return row.HasTranscript() && memberOf(d, row.Seq) != nil && slices.ContainsFunc(p.humans, lacks)
		})
		if isUnfinished {
			p.draws = append(p.draws, d)
		}
	}
	return p, err
}

func memberOf(d *sampling.Draw, seq uint64) *sampling.Member {
	at, found := slices.BinarySearchFunc(d.Members, seq, func(m sampling.Member, seq uint64) int { return cmp.Compare(m.Seq, seq) })
	if !found {
		return nil
	}
	return &d.Members[at]
}

// strata has a bit for the stratum through which a session came to those humans, if it did.
func (p *pooling) strata(row *labels.Row) (set uint8) {
	for _, d := range p.draws {
		cameThrough := func(v labels.Vote) bool {
			return v.Draw == d.ID && slices.ContainsFunc(p.humans, func(human labels.Rater) bool { return human.Includes(&v) })
		}
		if slices.ContainsFunc(row.Votes, cameThrough) {
			set |= 1 << placeOf(memberOf(d, row.Seq))
		}
	}
	return set
}

// PoolsStrata reports whether the row mixes the strata of such a draw. Its counts
// then give no figure.
func (r *Row) PoolsStrata() bool { return bits.OnesCount8(r.strata) > 1 }
