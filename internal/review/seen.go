package review

import (
	"slices"

	"candor/sessions"
	"candor/store"
)

// Blind reports whether a label that me gave the item now, in the TUI, would be blind.
func (c *Case) Blind(me, question, rubric string) bool {
	return blind(c.Entries, c.Seen, &sessions.Entry{Rater: me, Question: question, Rubric: rubric}, Watched)
}

// blind reports whether e's rater has not seen the item's other labels. A
// settlement is made with the humans' labels in view, so for one only a
// judge's count.
func blind(entries []sessions.Entry, seen []sessions.Seen, e *sessions.Entry, claim Claim) bool {
	settling := e.Action == sessions.Settle
	if claim == Undeclared || slices.ContainsFunc(seen, func(s sessions.Seen) bool { return s.Tells(e.Rater, e.Question, e.Rubric) && (s.Judge || !settling) }) {
		return false
	}
	// A label that wasn't blind tells of a sight that this store didn't record.
	return claim == Declared || settling || !slices.ContainsFunc(entries, func(old sessions.Entry) bool {
		return old.Rater == e.Rater && old.Kind == sessions.Human && old.Question == e.Question && old.Rubric == e.Rubric && old.Action == sessions.Label && !old.Blind
	})
}

// unseen is the record to add if the item's other labels are shown now. There
// is none if it has no such labels, or they have been seen already.
func (d *Desk) unseen(entries []sessions.Entry, seen []sessions.Seen, question string, withJudges bool) (s sessions.Seen, needed bool) {
	for _, e := range entries {
		if e.Question == question && e.HasValue() && (e.Kind == sessions.Judge && withJudges || e.Kind == sessions.Human && e.Rater != d.Me) {
			s, needed = sessions.Seen{Session: e.Session, Question: question, Rater: d.Me, Judge: s.Judge || e.Kind == sessions.Judge}, true
		}
	}
	return s, needed && !slices.ContainsFunc(seen, func(old sessions.Seen) bool {
		return old.Tells(d.Me, question, "") && (old.Judge || !s.Judge)
	})
}

func (d *Desk) see(l *store.Log, question string, withJudges bool) {
	if s, needed := d.unseen(l.Entries, l.Seen, question, withJudges); needed {
		l.Seen = append(l.Seen, s)
	}
}

// See records that the others' labels on these items are about to be shown.
// If it fails they must not be.
func (d *Desk) See(items []Item) error {
	return d.eachItem(items, func(l *store.Log, question string) { d.see(l, question, true) })
}

// SeeCounted records that the reviewer's own labels on these items are about to
// be shown counted against others'. A small table gives those away, so from
// then on her blind labels stand. It doesn't count as seeing a judge's label.
func (d *Desk) SeeCounted(items []Item, rubric string) error {
	return d.eachItem(items, func(l *store.Log, question string) {
		mine := slices.ContainsFunc(l.Entries, func(e sessions.Entry) bool { return e.Rater == d.Me && e.Question == question })
		if mine && !slices.ContainsFunc(l.Seen, func(s sessions.Seen) bool { return s.Tells(d.Me, question, rubric) }) {
			l.Seen = append(l.Seen, sessions.Seen{Session: l.ID, Question: question, Rater: d.Me, Rubric: rubric})
		}
	})
}

func (d *Desk) eachItem(items []Item, change func(l *store.Log, question string)) error {
	for batch := range slices.Chunk(items, 5000) {
		if err := d.Store.Update(func(tx *store.Tx) error {
			for _, item := range batch {
				l, err := tx.Log(item.Seq)
				if err != nil {
					return err
				}
				change(l, item.Question)
			}
			return nil
		}); err != nil {
			return err
		}
	}
	return nil
}

// Show is See for items of one open session. Without judges, only the other
// humans' labels are shown. It writes nothing if that tells nothing new.
func (d *Desk) Show(c *Case, questions []string, withJudges bool) error {
	if !slices.ContainsFunc(questions, func(q string) bool { _, needed := d.unseen(c.Entries, c.Seen, q, withJudges); return needed }) {
		return nil
	}
	return d.update(c, c.Row.Seq, func(_ *store.Tx, l *store.Log) error {
		for _, question := range questions {
			d.see(l, question, withJudges)
		}
		return nil
	})
}

// Labelled lists the items of the session that have any entry.
func (c *Case) Labelled() (questions []string) {
	for _, e := range c.Entries {
		if !slices.Contains(questions, e.Question) {
			questions = append(questions, e.Question)
		}
	}
	return questions
}

// Items gives a session's items their sequence number.
func Items(seq uint64, forks []sessions.Fork) []Item {
	items := make([]Item, len(forks))
	for i, f := range forks {
		items[i] = Item{seq, f.Name}
	}
	return items
}
