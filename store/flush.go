package store

import (
	"maps"
	"slices"

	"candor/sessions"
)

// flush writes what was added to the logs that this write opened.
func (tx *Tx) flush() error {
	var buf encoder
	for _, seq := range slices.Sorted(maps.Keys(tx.logs)) {
		if err := tx.save(tx.logs[seq], &buf); err != nil {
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

func (tx *Tx) save(l *Log, buf *encoder) error {
	savedRevisions := l.stored.Revision
	if l.reset {
		savedRevisions = 0
	}
	now := l.counts()
	redescribe := l.reset || len(l.Revisions) != savedRevisions || now.overlays != l.saved.overlays
	if isNew := l.stored.Seq == 0; !isNew && !redescribe && now == l.saved {
		return nil
	}
	row := l.Row()
	if redescribe {
		var err error
		if row, err = tx.buildRow(l, row.Votes); err != nil {
			return err
		}
	}
	row.Removed = l.removed
	tx.head.Catalog.Count(&l.stored, -1)
	tx.head.Catalog.Count(row, 1)

	if err := writeList(tx, buf, revisionBucket, l.Seq, savedRevisions, l.Revisions, (*encoder).revision); err != nil {
		return err
	}
	if err := writeList(tx, buf, overlayBucket, l.Seq, l.saved.overlays, l.Overlays, (*encoder).overlay); err != nil {
		return err
	}
	if err := writeList(tx, buf, entryBucket, l.Seq, l.saved.entries, l.Entries, (*encoder).entry); err != nil {
		return err
	}
	if err := writeList(tx, buf, seenBucket, l.Seq, l.saved.seen, l.Seen, (*encoder).seen); err != nil {
		return err
	}
	for i, payload := range l.exchanges {
		if err := tx.put(exchangeBucket, key(l.Seq, uint64(l.saved.exchanges+i)), payload, codecS2); err != nil {
			return err
		}
	}
	*buf = (*buf)[:0]
	buf.row(row, now)
	return tx.put(rowBucket, key(l.Seq), *buf, codecPlain)
}

func (l *Log) counts() counts {
	c := counts{overlays: len(l.Overlays), entries: len(l.Entries), seen: len(l.Seen), exchanges: l.saved.exchanges + len(l.exchanges)}
	// A fork joined from another file doesn't change where the session is from.
	for _, r := range l.Revisions {
		if !r.Joined {
			c.source = r.Source
		}
	}
	return c
}

// buildRow makes the row from the log alone, so it can also check or mend one.
func (tx *Tx) buildRow(l *Log, votes []sessions.Vote) (*sessions.Row, error) {
	row := &sessions.Row{Seq: l.Seq, ID: l.ID, Revision: len(l.Revisions), Removed: l.removed, Votes: votes}
	s, err := tx.Session(l)
	if s != nil {
		row.Describe(s)
	}
	return row, err
}

func writeList[T any](tx *Tx, buf *encoder, b bucket, seq uint64, from int, list []T, encode func(*encoder, *T)) error {
	for i := from; i < len(list); i++ {
		*buf = (*buf)[:0]
		encode(buf, &list[i])
		if err := tx.put(b, key(seq, uint64(i)), *buf, codecPlain); err != nil {
			return err
		}
	}
	return nil
}
