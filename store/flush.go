package store

import (
	"maps"
	"slices"

	"candor/sessions"
)

// flush writes what was added to the logs that this write opened.
func (tx *Tx) flush() error {
	for _, seq := range slices.Sorted(maps.Keys(tx.logs)) {
		if err := tx.Save(tx.logs[seq]); err != nil {
			return err
		}
	}
	if err := tx.flushIDs(); err != nil {
		return err
	}
	if err := tx.flushRubrics(); err != nil {
		return err
	}
	if err := tx.flushBlocks(); err != nil || !tx.dirty {
		return err
	}
	return tx.putJSON(metaBucket, headKey, &tx.head)
}

// Save writes what has been added to a log. The end of the write does so
// anyway; an import is quicker if it saves each session while that is in cache.
func (tx *Tx) Save(l *Log) (err error) {
	now, buf := l.lengths(), &tx.scratch
	if isNew := l.stored.Seq == 0; !isNew && !l.reset && now == l.saved && len(l.exchanges) == 0 {
		return nil
	}
	var row *sessions.Row
	if !l.reset && now.revisions == l.saved.revisions && now.overlays == l.saved.overlays {
		row = l.Row() // a label needn't decode its transcript
		row.Removed = l.removed
	} else if row, err = tx.buildRow(l); err != nil {
		return err
	}
	if l.stored.Seq != 0 {
		tx.head.Catalog.Count(&l.stored, -1)
	}
	tx.head.Catalog.Count(row, 1)

	if now != l.saved {
		*buf = (*buf)[:0]
		buf.part(l, l.saved)
		if err := tx.put(logBucket, key(l.Seq, uint64(l.links.parts)), *buf, codecPlain); err != nil {
			return err
		}
		l.links.parts++
	}
	for _, payload := range l.exchanges {
		if err := tx.put(exchangeBucket, key(l.Seq, uint64(l.links.exchanges)), payload, codecS2); err != nil {
			return err
		}
		l.links.exchanges++
	}
	*buf = (*buf)[:0]
	l.stored, l.links, l.saved, l.exchanges, l.reset = *row, l.newLinks(), now, nil, false
	buf.row(row, l.links)
	return tx.put(rowBucket, key(l.Seq), *buf, codecPlain)
}

func (l *Log) newLinks() links {
	c := links{parts: l.links.parts, exchanges: l.links.exchanges}
	for _, r := range l.Revisions {
		// A fork joined from another file doesn't change where the session is from.
		if c.body = r.place; !r.Joined {
			c.source = r.Source
		}
	}
	return c
}

// buildRow makes the row from the log alone, so it can also check or mend one.
func (tx *Tx) buildRow(l *Log) (*sessions.Row, error) {
	row := &sessions.Row{Seq: l.Seq, ID: l.ID, Revision: len(l.Revisions), Removed: l.removed, Votes: sessions.Votes(l.Entries)}
	s, err := tx.Session(l)
	if s != nil {
		row.Describe(s)
	}
	return row, err
}
