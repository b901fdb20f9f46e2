package store

import (
	"candor/internal/labels"
	"candor/sessions"
)

// rowVersion must go up whenever a row's fields, or the way that one is derived,
// change. Rows are only a cache, so Open then rebuilds them from the logs.
const rowVersion = 1

// links lead from a session's row to the rest of it.
type links struct {
	parts, exchanges int // how many values it has in those buckets
	source           uint64
	// text is where the transcript stands, if it can be read without the log.
	text extent
}

// rowStart is the start of a row, which is the same in every rowVersion.
type rowStart struct {
	id               string
	parts, exchanges int
	removed          bool
}

func (d *decoder) rowStart() rowStart {
	return rowStart{id: d.text(), parts: d.int(), exchanges: d.int(), removed: d.uint() == 1}
}

func (e *encoder) row(r *labels.Row, c links) {
	e.text(r.ID)
	e.int(c.parts)
	e.int(c.exchanges)
	e.flags(r.Removed)

	e.text(r.Model, r.Condition, string(r.Outcome), r.Parent, r.Opening)
	for _, n := range [...]int{r.Revision, r.Steps, r.Calls, r.Results, r.Errors, r.Tokens, c.text.offset, c.text.size} {
		e.int(n)
	}
	e.uint(c.text.block)
	e.uint(c.source)
	e.fixed(uint64(r.Fingerprint))
	e.flags(r.Offered, r.Subagent)
	e.int(len(r.Tags))
	for _, t := range r.Tags {
		e.text(t.Name, t.Value)
	}
	e.int(len(r.Called))
	e.text(r.Called...)
	e.int(len(r.Agents))
	e.text(r.Agents...)
	e.int(len(r.Forks))
	for _, f := range r.Forks {
		e.text(f.Name, f.Model)
		e.flags(f.Failed)
		e.fixed(uint64(f.Wording))
		e.fixed(uint64(f.Fingerprint))
	}
	e.int(len(r.Votes))
	for i := range r.Votes {
		e.vote(&r.Votes[i])
	}
}

func (e *encoder) vote(v *labels.Vote) {
	e.text(v.Item.Name(), v.Rubric, v.Rater, string(v.Kind), v.Latest)
	plain := *v == labels.Vote{Item: v.Item, Rubric: v.Rubric, Rater: v.Rater, Kind: v.Kind, Latest: v.Latest, Blind: v.Latest}
	e.flags(plain)
	if !plain {
		e.text(v.Blind, v.Settled, v.SettledBlind, string(v.Failure), v.Draw)
		e.flags(v.Outdated, v.InParts, v.NoReasoning)
	}
}

// row reuses r's slices. It leaves Seq and the source to the caller.
func (d *decoder) row(r *labels.Row) (c links) {
	start := d.rowStart()
	r.ID, c.parts, c.exchanges, r.Removed = start.id, start.parts, start.exchanges, start.removed

	r.Model, r.Condition, r.Outcome, r.Parent, r.Opening = d.text(), d.text(), sessions.Outcome(d.text()), d.text(), d.text()
	r.Revision, r.Steps, r.Calls, r.Results, r.Errors, r.Tokens = d.int(), d.int(), d.int(), d.int(), d.int(), d.int()
	c.text.offset, c.text.size, c.text.block, c.source = d.int(), d.int(), d.uint(), d.uint()
	r.Fingerprint = sessions.Fingerprint(d.fixed())
	d.flags(&r.Offered, &r.Subagent)
	r.Tags, r.Called, r.Agents, r.Forks, r.Votes = r.Tags[:0], r.Called[:0], r.Agents[:0], r.Forks[:0], r.Votes[:0]
	for range d.int() {
		r.Tags = append(r.Tags, sessions.Tag{Name: d.text(), Value: d.text()})
	}
	for range d.int() {
		r.Called = append(r.Called, d.text())
	}
	for range d.int() {
		r.Agents = append(r.Agents, d.text())
	}
	for range d.int() {
		r.Forks = append(r.Forks, sessions.Fork{
			Name: d.text(), Model: d.text(), Failed: d.uint() == 1, Wording: uint32(d.fixed()), Fingerprint: sessions.Fingerprint(d.fixed()),
		})
	}
	for range d.int() {
		r.Votes = append(r.Votes, labels.Vote{})
		d.vote(last(r.Votes))
	}
	return c
}

func (d *decoder) vote(v *labels.Vote) {
	v.Item, v.Rubric, v.Rater, v.Kind, v.Latest = labels.ItemNamed(d.text()), d.text(), d.text(), labels.Kind(d.text()), d.text()
	if plain := d.uint() == 1; plain {
		v.Blind = v.Latest
		return
	}
	v.Blind, v.Settled, v.SettledBlind, v.Failure, v.Draw = d.text(), d.text(), d.text(), labels.Action(d.text()), d.text()
	d.flags(&v.Outdated, &v.InParts, &v.NoReasoning)
}
