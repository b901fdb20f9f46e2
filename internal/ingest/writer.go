package ingest

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"candor/internal/labels"
	"candor/store"
)

// A writer stores batches.
type writer struct {
	Options
	open  func() (*store.Store, error)
	store *store.Store
	done  Result // what is on disk

	// For the batch being written.
	tx       *store.Tx
	catalog  *labels.Catalog
	result   Result
	messages []string
	now      time.Time

	sources   *sources
	unhashed  map[*file]uint64  // sources that were stored before their file's hash was ready
	founded   map[uint64]bool   // the sources from which this import made sessions
	waiting   []item            // forks whose parent hasn't come yet
	ending    bool              // no parent is going to come
	unmatched map[uint64]int    // by session, new labels that have no transcript
	raters    map[string]string // each rater's spelling, by its lower case
	handles   map[string]string // the session behind each handle on a blind sheet
	draws     map[string]string // the rubric of each draw whose handles are known
}

func (w *writer) write(batch []item) error {
	if len(w.waiting) > 0 && batch[0].Sheet { // its labels may be on those forks
		if err := w.finish(); err != nil {
			return err
		}
	}
	storable := false
	for _, it := range batch {
		if it.Session != nil || len(it.Labels)+len(it.Rubrics) > 0 || it.Draw != nil || it.Seen != nil || it.Removed != "" {
			if storable = true; it.Session == nil {
				<-it.file.hash.done // labels need it, and now the store is free
			}
		}
	}
	w.result, w.messages, w.now = w.done, nil, w.Now().UTC()
	addAll := func() error {
		for _, it := range batch {
			if err := w.add(it); err != nil {
				return err
			}
		}
		return nil
	}
	if err := w.inStore(storable, addAll); err != nil {
		return err
	}
	w.done = w.result
	for _, message := range w.messages {
		w.Say(message)
	}
	return nil
}

func (w *writer) inStore(needed bool, fn func() error) (err error) {
	if !needed {
		return fn()
	}
	if w.store == nil {
		if w.store, err = w.open(); err != nil {
			return err
		}
		w.unhashed = map[*file]uint64{}
		w.founded, w.unmatched, w.raters = map[uint64]bool{}, map[uint64]int{}, map[string]string{}
	}
	return w.store.Batch(func(tx *store.Tx) (err error) {
		w.tx = tx
		if w.catalog, err = tx.Catalog(); err != nil {
			return err
		}
		if w.sources == nil {
			if w.sources, err = loadSources(tx); err != nil {
				return err
			}
		}
		if err := fn(); err != nil {
			return err
		}
		return w.addHashes()
	})
}

// finish stores the forks that were waiting for their parents.
func (w *writer) finish() error {
	waiting := w.waiting
	w.waiting, w.ending = nil, true
	for batch := range slices.Chunk(waiting, batchItems/4) {
		if err := w.write(batch); err != nil {
			return err
		}
	}
	if len(w.unhashed) == 0 {
		return nil
	}
	for f := range w.unhashed {
		<-f.hash.done
	}
	return w.inStore(true, func() error { return nil })
}

// A refusal is a fault of one record, as opposed to one of the store.
type refusal struct{ error }

func refuse(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }

// report counts a refusal and carries on. Any other error ends the import.
func (w *writer) report(it item, err error) error {
	if !errors.As(err, new(refusal)) {
		return err
	}
	w.result.Rejected++
	w.notice(it, err)
	return nil
}

func (w *writer) notice(it item, text any) { w.messages = append(w.messages, it.say(text)) }

func (w *writer) add(it item) error {
	if it.Notice != "" {
		w.notice(it, it.Notice)
		it.Notice = ""
	}
	if it.Err != nil {
		return w.report(it, refusal{it.Err})
	}
	for _, rubric := range it.Rubrics {
		if err := w.report(it, w.addRubric(it, rubric)); err != nil {
			return err
		}
	}
	var l *store.Log
	var err error
	switch {
	case it.Session != nil:
		if l, err = w.addSession(it); l == nil || err != nil {
			return w.report(it, err)
		}
	case it.Draw != nil:
		return w.addDraw(it)
	case it.Seen != nil:
		return w.addSeen(*it.Seen)
	case it.Removed != "":
		// It is only a mark: an export never takes a transcript out.
		if l, err = w.tx.Mention(w.Prefix + it.Removed); err == nil && len(l.Revisions) == 0 && !l.Row().Removed {
			err = w.tx.Remove(l)
		}
		return err
	}
	for _, e := range it.Labels {
		if err := w.report(it, w.addLabel(it, l, e)); err != nil {
			return err
		}
	}
	if l != nil {
		return w.tx.Save(l)
	}
	return nil
}

func (w *writer) addSeen(seen labels.Seen) error {
	seen.Session = w.Prefix + seen.Session
	l, err := w.tx.Mention(seen.Session)
	if err == nil && !slices.Contains(l.Seen, seen) {
		l.Seen = append(l.Seen, seen)
	}
	return err
}

func (w *writer) addDraw(it item) error {
	if w.Prefix != "" {
		w.notice(it, "the draw "+it.Draw.ID+" is left out: its order rests on the ids, which --prefix changes")
		return nil
	}
	for i := range it.Draw.Members {
		m := &it.Draw.Members[i]
		var err error
		if m.Seq, err = w.tx.Find(m.Session); err != nil {
			return err
		} else if m.Seq != 0 {
			continue
		}
		l, err := w.tx.Mention(m.Session)
		if err != nil {
			return err
		}
		m.Seq = l.Seq
	}
	return w.tx.AddDraw(it.Draw)
}
