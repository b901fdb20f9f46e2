package sessions

import (
	"cmp"
	"slices"
)

// A Vote is where one rater's entries on one item, under one rubric, have
// come to rest.
type Vote struct {
	Question string
	Rubric   string
	Rater    string
	Kind     Kind
	Latest   string // "" if there is none, or it was undone
	Blind    string // the last label given before seeing any other
	// Only the vote that holds the item's newest settlement has these.
	Settled      string
	SettledBlind string // settled without having seen a judge's label
	Failure      Action // Unparsed or Failed, if that is why Latest is empty
	Draw         string // the draw through which it was labelled, if any
}

// Stands is false for a vote of which undoing has left nothing.
func (v *Vote) Stands() bool {
	return v.Latest != "" || v.Blind != "" || v.Settled != "" || v.SettledBlind != "" || v.Failure != ""
}

// Votes replays one session's entries, given in the order in which they were
// stored. The votes are in the order of each rater's first label, which is
// what makes a judge the first.
func Votes(entries []Entry) []Vote {
	if votes, ok := firstLabels(entries); ok {
		return votes
	}
	order := make([]int, len(entries))
	for i := range order {
		order[i] = i
	}
	// One rater's entries go by time, as they may have come from two stores.
	slices.SortStableFunc(order, func(i, j int) int {
		if c := compareVoters(&entries[i], &entries[j]); c != 0 {
			return c
		}
		return entries[i].Time.Compare(entries[j].Time)
	})
	replays := make([]replay, 0, len(entries))
	for len(order) > 0 {
		n := 1
		for n < len(order) && compareVoters(&entries[order[0]], &entries[order[n]]) == 0 {
			n++
		}
		replays = append(replays, replayVoter(entries, order[:n]))
		order = order[n:]
	}
	slices.SortFunc(replays, func(a, b replay) int { return cmp.Compare(a.first, b.first) })

	votes := make([]Vote, len(replays))
	for i := range replays {
		r := &replays[i]
		votes[i] = r.Vote
		if r.settled != nil && !overruled(replays, r.settled, func(o *replay) *Entry { return o.settled }) {
			votes[i].Settled = r.settled.Value
		}
		if r.settledBlind != nil && !overruled(replays, r.settledBlind, func(o *replay) *Entry { return o.settledBlind }) {
			votes[i].SettledBlind = r.settledBlind.Value
		}
	}
	return votes
}

// firstLabels is Votes for the usual log: a few labels, each its rater's first on its item.
func firstLabels(entries []Entry) ([]Vote, bool) {
	if len(entries) > 16 {
		return nil, false
	}
	votes := make([]Vote, len(entries))
	for i := range entries {
		e := &entries[i]
		if e.Action != Label || !e.Blind {
			return nil, false
		}
		for j := range i {
			if entries[j].Question == e.Question && entries[j].Rater == e.Rater {
				return nil, false
			}
		}
		votes[i] = Vote{Question: e.Question, Rubric: e.Rubric, Rater: e.Rater, Kind: e.Kind, Latest: e.Value, Blind: e.Value, Draw: e.Draw}
	}
	return votes, true
}

func compareVoters(a, b *Entry) int {
	if c := cmp.Compare(a.Question, b.Question); c != 0 {
		return c
	}
	return cmp.Or(cmp.Compare(a.Rubric, b.Rubric), cmp.Compare(a.Rater, b.Rater), cmp.Compare(a.Kind, b.Kind))
}

type replay struct {
	Vote
	first                 int // where its first label stands in the log
	settled, settledBlind *Entry
	standing              []*Entry // labels and settlements that are not undone
}

func replayVoter(entries []Entry, order []int) replay {
	e := &entries[order[0]]
	r := replay{Vote: Vote{Question: e.Question, Rubric: e.Rubric, Rater: e.Rater, Kind: e.Kind}, first: len(entries) + order[0]}
	var blind []*Entry
	for _, i := range order {
		switch e := &entries[i]; {
		case e.HasValue():
			r.standing = append(r.standing, e)
			if e.Blind {
				blind = append(blind, e)
			}
			r.first = min(r.first, i)
			r.Draw = cmp.Or(e.Draw, r.Draw)
		case e.Action != Undo:
			r.Failure = e.Action
		case len(r.standing) > 0:
			undone := r.standing[len(r.standing)-1]
			r.standing = r.standing[:len(r.standing)-1]
			// After seeing the others' labels, it is too late to withdraw a blind one.
			if e.Blind {
				blind = slices.DeleteFunc(blind, func(b *Entry) bool { return b == undone })
			}
		}
	}
	r.Latest, r.settled = lastOf(r.standing)
	r.Blind, r.settledBlind = lastOf(blind)
	if r.Latest != "" {
		r.Failure = ""
	}
	return r
}

func lastOf(entries []*Entry) (label string, settlement *Entry) {
	for _, e := range entries {
		if e.Action == Settle {
			settlement = e
		} else {
			label = e.Value
		}
	}
	return label, settlement
}

// overruled reports whether somebody settled the same item later.
func overruled(replays []replay, e *Entry, settlement func(*replay) *Entry) bool {
	for i := range replays {
		o := settlement(&replays[i])
		if o != nil && o.Question == e.Question && o.Rubric == e.Rubric && cmp.Or(o.Time.Compare(e.Time), cmp.Compare(o.Rater, e.Rater)) > 0 {
			return true
		}
	}
	return false
}

// Standing returns the labels and settlements by like's rater, on its item
// and under its rubric, that have not been undone, oldest first.
func Standing(entries []Entry, like Entry) []*Entry {
	var order []int
	for i := range entries {
		if compareVoters(&entries[i], &like) == 0 {
			order = append(order, i)
		}
	}
	if len(order) == 0 {
		return nil
	}
	slices.SortStableFunc(order, func(i, j int) int { return entries[i].Time.Compare(entries[j].Time) })
	return replayVoter(entries, order).standing
}

// Summary says in a few words where the vote stands and how it got there.
func (v *Vote) Summary() string {
	text := cmp.Or(v.Latest, string(v.Failure), "no label")
	switch {
	case v.Kind == Judge || v.Blind == v.Latest:
	case v.Blind == "":
		text += " (not blind)"
	default:
		text += " (blind: " + v.Blind + ")"
	}
	if v.Settled != "" {
		text += ", settled as " + v.Settled
	}
	return text
}
