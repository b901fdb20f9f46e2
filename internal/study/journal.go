package study

import (
	"errors"
	"slices"
	"strings"

	"candor/import/record"
	"candor/internal/chat"
	"candor/sessions"
	"candor/store"
)

// A trial's exchanges are also its journal. Each reply is on disk before the
// next call is made, and a later run takes it from there instead of paying for
// it again. These mark a step's name.
const (
	markFailed  = " (failed)"
	markRefused = " (temperature refused)"
)

// load reads what earlier runs left of the trial.
func (t *trial) load() error {
	for {
		err := t.store.View(func(tx *store.Tx) error {
			seq, err := tx.Find(t.id)
			if seq == 0 || err != nil {
				return err
			}
			l, err := tx.Log(seq)
			if err != nil {
				return err
			}
			if len(l.Revisions) > 0 {
				if t.stored, err = tx.Version(l, len(l.Revisions)); err != nil {
					return err
				}
			}
			t.journal, err = tx.Exchanges(l)
			return err
		})
		if !errors.Is(err, store.ErrBusy) || t.run.Err() != nil {
			slices.Reverse(t.journal) // the latest attempt at a step is the one that stands
			return err
		}
	}
}

// save writes the new exchanges and, if s is set and differs from what is
// stored, a revision.
func (t *trial) save(s *sessions.Session) error {
	var raw []byte
	if s != nil {
		if raw = (&record.Record{Session: *s}).JSON(); t.stored != nil && slices.Equal(raw, (&record.Record{Session: *t.stored}).JSON()) {
			s = nil
		}
	}
	if s == nil && len(t.unsaved) == 0 {
		return nil
	}
	err := <-t.writer.Queue(func(tx *store.Tx) error {
		l, err := tx.Mention(t.id)
		if err != nil {
			return err
		}
		for _, x := range t.unsaved {
			if err := l.AddExchange(x); err != nil {
				return err
			}
		}
		if s != nil {
			return tx.AddRevision(l, s, store.Revision{Source: t.source}, raw)
		}
		return nil
	})
	if t.unsaved = nil; s != nil {
		saved := *s
		saved.Followups = slices.Clone(s.Followups)
		t.stored = &saved
	}
	return err
}

// A failure is a call that gave no usable reply. It is kept with the session,
// where any other error ends the run.
type failure struct{ reason string }

func (f failure) Error() string { return f.reason }

// ask returns one step's reply, from the journal if it has been paid for.
// Usable says what is wrong, if anything, with a reply that the model finished.
func (t *trial) ask(step string, r *chat.Request, usable func(*chat.Reply) error) (*chat.Reply, error) {
	m := t.cell.model
	r.Tools, r.Temperature, r.MaxTokens, r.Params = t.session.Tools, m.Temperature, m.MaxTokens, m.Params
	for _, x := range t.journal {
		if name, refused := strings.CutSuffix(x.Step, markRefused); name == step && m.client.Asked(r, x.Request, refused) {
			if reply, err := chat.ParseReply(x.Response); err == nil && usable(reply) == nil {
				t.noteTemperature(refused)
				return reply, nil
			}
		}
	}
	if err := t.save(nil); err != nil {
		return nil, err
	}
	if !t.concluded { // from here the conversation is a new one
		t.journal = nil
	}
	result, err := m.client.Complete(r)
	if err == nil {
		err = usable(result.Reply)
	}
	for _, a := range result.Attempts {
		x := store.Exchange{Step: step, Time: t.time(), Model: a.Model, Request: a.Request, Response: a.Response, Usage: a.Usage}
		if a.Failed || err != nil {
			x.Step += markFailed
		} else if result.WithoutTemperature {
			x.Step += markRefused
		}
		t.unsaved = append(t.unsaved, x)
	}
	if err != nil && !chat.Halted(err) {
		return nil, failure{err.Error()}
	}
	t.noteTemperature(err == nil && result.WithoutTemperature)
	return result.Reply, err
}

// noteTemperature keeps the tags true to how the trial was really run.
func (t *trial) noteTemperature(refused bool) {
	if tags := &t.session.Tags; refused && !t.concluded && tags.Get(tagRefused) == "" {
		tags.Set(tagRefused, tags.Get(tagTemperature))
		tags.Set(tagTemperature, "default")
	}
}
