package review

import (
	"slices"

	"candor/sessions"
	"candor/store"
)

// blind reports whether the reviewer has not seen the item's other labels. A
// settlement is made with the humans' labels in view, so for one only a
// judge's count.
func (d *Desk) blind(l *store.Log, question string, settling bool, claim Claim) bool {
	return (&Case{Entries: l.Entries, Seen: l.Seen}).blind(d.Me, question, settling, claim)
}

// Blind reports whether a label that me gave the item now, in the TUI, would be blind.
func (c *Case) Blind(me, question string) bool { return c.blind(me, question, false, Watched) }

func (c *Case) blind(me, question string, settling bool, claim Claim) bool {
	if slices.ContainsFunc(c.Seen, func(s sessions.Seen) bool { return s.Rater == me && s.Question == question && (s.Judge || !settling) }) {
		return false
	}
	// A label that wasn't blind tells of a sight that this store didn't record.
	return claim == Declared || settling || !slices.ContainsFunc(c.Entries, func(e sessions.Entry) bool {
		return e.Rater == me && e.Kind == sessions.Human && e.Question == question && e.Action == sessions.Label && !e.Blind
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
		return old.Rater == d.Me && old.Question == question && (old.Judge || !s.Judge)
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
	for batch := range slices.Chunk(items, 5000) {
		if err := d.Store.Update(func(tx *store.Tx) error {
			for _, item := range batch {
				l, err := tx.Log(item.Seq)
				if err != nil {
					return err
				}
				d.see(l, item.Question, true)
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
