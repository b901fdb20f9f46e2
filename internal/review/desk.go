// Package review is labelling, for the TUI and the CLI alike: what a label
// records, what a reviewer has seen, and random draws.
package review

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"candor/sessions"
	"candor/store"
)

// A Desk is one reviewer at one store.
type Desk struct {
	Store *store.Store
	Me    string
	Now   func() time.Time
}

// An Item is one answer, or with no Question a whole session.
type Item struct {
	Seq      uint64
	Question string
}

// A Mark is a label that the reviewer gives.
type Mark struct {
	Item
	Rubric string
	Value  string
	Note   string
	// Settle decides the item for all the humans.
	Settle bool
	Claim  Claim
	// Draw, if set, is stored with the label.
	Draw *sessions.Draw
	// Reveal records that the others' labels are shown once this one is saved.
	Reveal bool
}

// A Claim is what is known of a label's blindness, besides what the store remembers.
type Claim int

const (
	// Watched is a label given in the TUI, which knows what it has shown.
	Watched Claim = iota
	// Declared is one that the reviewer says is blind.
	Declared
	// Undeclared is one given where she could have seen anything.
	Undeclared
)

// A Case is one session as the store has it.
type Case struct {
	Row     *sessions.Row
	Session *sessions.Session // nil without a transcript
	Entries []sessions.Entry
	Seen    []sessions.Seen
}

// Open reads a session.
func (d *Desk) Open(seq uint64) (*Case, error) {
	return d.read(func(tx *store.Tx) (*store.Log, error) { return tx.Log(seq) })
}

// Find reads a session by its id.
func (d *Desk) Find(id string) (*Case, error) {
	return d.read(func(tx *store.Tx) (*store.Log, error) { return tx.Lookup(id) })
}

func (d *Desk) read(find func(*store.Tx) (*store.Log, error)) (*Case, error) {
	c := &Case{}
	return c, d.Store.View(func(tx *store.Tx) error {
		l, err := find(tx)
		if err != nil {
			return err
		}
		c.take(l)
		c.Session, err = tx.Session(l)
		return err
	})
}

// Raw reads a session's source bytes.
func (d *Desk) Raw(seq uint64) (records [][]byte, err error) {
	err = d.Store.View(func(tx *store.Tx) error {
		l, err := tx.Log(seq)
		if err == nil {
			records, err = tx.Raw(l)
		}
		return err
	})
	return records, err
}

func (c *Case) take(l *store.Log) { c.Row, c.Entries, c.Seen = l.Row(), l.Entries, l.Seen }

// Record is the session with its labels, as exports and `show` give it.
func (c *Case) Record() *sessions.Record {
	r := &sessions.Record{Session: sessions.Session{ID: c.Row.ID}, Labels: c.Entries}
	if c.Session != nil {
		r.Session = *c.Session
	}
	return r
}

// Reason is the note on a rater's standing label or, for a judge that gave
// none, on its last try.
func (c *Case) Reason(v *sessions.Vote) (note string) {
	like := sessions.Entry{Question: v.Question, Rubric: v.Rubric, Rater: v.Rater, Kind: v.Kind}
	if standing := sessions.Standing(c.Entries, like); len(standing) > 0 {
		return standing[len(standing)-1].Note
	}
	for _, e := range c.Entries {
		if e.Action == v.Failure && e.Question == v.Question && e.Rubric == v.Rubric && e.Rater == v.Rater {
			note = e.Note
		}
	}
	return note
}

// update changes one session's log. Only once that is on disk is c brought up
// to date, so a screen can never show a label that was not saved.
func (d *Desk) update(c *Case, seq uint64, change func(*store.Tx, *store.Log) error) error {
	var l *store.Log
	err := d.Store.Update(func(tx *store.Tx) (err error) {
		if l, err = tx.Log(seq); err != nil {
			return err
		}
		return change(tx, l)
	})
	if err == nil && c != nil {
		c.take(l)
	}
	return err
}

// Label saves a mark, and updates c if that is not nil.
func (d *Desk) Label(c *Case, m Mark) (e sessions.Entry, err error) {
	err = d.update(c, m.Seq, func(tx *store.Tx, l *store.Log) error {
		catalog, err := tx.Catalog()
		if err != nil {
			return err
		}
		if e = d.entry(l, m.Question, m.Rubric, sessions.Label); m.Settle {
			e.Action = sessions.Settle
		}
		rubric := catalog.Rubric(m.Rubric)
		if e.Value, err = rubric.Choose(m.Value); err == nil && rubric.Open {
			_, err = tx.AddRubric(sessions.Rubric{Name: m.Rubric, Open: true, Values: []sessions.Value{{Name: e.Value}}})
		}
		if err != nil {
			return err
		}
		if slices.Contains(l.Row().Forks, sessions.Fork{Name: m.Question, Failed: true}) {
			return fmt.Errorf("the follow-up %s failed, so there is no answer to label", m.Question)
		}
		e.Note, e.Blind = strings.TrimSpace(m.Note), blind(l.Entries, l.Seen, &e, m.Claim)
		if m.Draw != nil {
			if e.Draw = m.Draw.ID; len(m.Draw.Members) > 0 {
				err = tx.AddDraw(m.Draw)
			}
		}
		if l.Entries = append(l.Entries, e); m.Reveal {
			d.see(l, m.Question, true)
		}
		return err
	})
	return e, err
}

// ErrNothingToUndo is returned for an item that the reviewer hasn't labelled.
var ErrNothingToUndo = errors.New("you have no label here to undo")

// Undo takes back the reviewer's last label or settlement on an item, and returns it.
func (d *Desk) Undo(c *Case, item Item, rubric string, claim Claim) (undone sessions.Entry, err error) {
	err = d.update(c, item.Seq, func(_ *store.Tx, l *store.Log) error {
		e := d.entry(l, item.Question, rubric, sessions.Undo)
		standing := sessions.Standing(l.Entries, e)
		if len(standing) == 0 {
			return ErrNothingToUndo
		}
		undone = *standing[len(standing)-1]
		e.Blind = blind(l.Entries, l.Seen, &undone, claim)
		l.Entries = append(l.Entries, e)
		return nil
	})
	return undone, err
}

func (d *Desk) entry(l *store.Log, question, rubric string, action sessions.Action) sessions.Entry {
	e := sessions.Entry{
		ID: sessions.NewEntryID(), Session: l.ID, Question: question, Revision: len(l.Revisions),
		Rater: d.Me, Kind: sessions.Human, Rubric: rubric, Action: action, Time: d.Now().UTC(),
	}
	// Entries are replayed by time, and an imported one may come from a fast clock.
	for _, old := range l.Entries {
		if old.Question == question && old.Kind == sessions.Human && !old.Time.Before(e.Time) {
			e.Time = old.Time.Add(time.Microsecond)
		}
	}
	return e
}

// CheckName refuses a reviewer's name that a query would take for the judges.
func CheckName(me string) error {
	if strings.EqualFold(me, string(sessions.Judge)) {
		return errors.New(`"judge" names the judge models; choose another name with --as`)
	}
	return nil
}
