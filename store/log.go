package store

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"

	"candor/sessions"
)

// A Log is everything that the store holds on one session. In a write, append
// to Overlays, Entries and Seen, and they are saved with it.
type Log struct {
	Seq       uint64
	ID        string
	Revisions []Revision
	// Overlays are changes to the model, condition and tags, oldest first.
	Overlays [][]sessions.Tag
	Entries  []sessions.Entry
	Seen     []sessions.Seen

	stored    sessions.Row // as it is on disk
	links     links
	saved     lengths
	latest    *sessions.Session // the last revision, if it has been decoded
	exchanges [][]byte          // new ones
	removed   bool
	reset     bool // the transcript was removed in this write
}

type lengths struct{ revisions, overlays, entries, seen int }

func (l *Log) lengths() lengths {
	return lengths{len(l.Revisions), len(l.Overlays), len(l.Entries), len(l.Seen)}
}

// Lookup returns the log of an id that has been mentioned.
func (tx *Tx) Lookup(id string) (*Log, error) {
	seq, err := tx.Find(id)
	if err != nil {
		return nil, err
	}
	if seq == 0 {
		return nil, fmt.Errorf("no session has the id %q", id)
	}
	return tx.Log(seq)
}

// Mention returns the log of an id, and starts one if there is none.
func (tx *Tx) Mention(id string) (*Log, error) {
	seq, err := tx.Find(id)
	switch {
	case err != nil:
		return nil, err
	case seq != 0:
		return tx.Log(seq)
	}
	return tx.start(id), nil
}

func (tx *Tx) start(id string) *Log {
	if tx.newIDs == nil {
		tx.newIDs = make(map[string]uint64, tx.store.lastNew)
	}
	tx.head.Rows++
	tx.newIDs[id] = tx.head.Rows
	return tx.keep(&Log{Seq: tx.head.Rows, ID: id})
}

func (tx *Tx) keep(l *Log) *Log {
	if tx.bolt.Writable() {
		if tx.logs == nil {
			tx.logs = make(map[uint64]*Log, tx.store.lastNew)
		}
		tx.logs[l.Seq] = l
	}
	return l
}

// Log returns the log with a sequence number.
func (tx *Tx) Log(seq uint64) (*Log, error) {
	if l := tx.logs[seq]; l != nil {
		return l, nil
	}
	l := &Log{Seq: seq}
	var err error
	if l.links, err = tx.readRow(seq, tx.bucket(rowBucket).Get(key(seq)), &l.stored); err != nil {
		return nil, err
	}
	l.ID, l.removed = l.stored.ID, l.stored.Removed
	cursor := tx.bucket(logBucket).Cursor()
	k, v := cursor.Seek(key(seq, 0))
	for i := range uint64(l.links.parts) {
		if i > 0 {
			k, v = cursor.Next()
		}
		if !bytes.Equal(k, key(seq, i)) {
			v = nil
		}
		payload, err := unseal(logBucket, key(seq, i), v)
		if err != nil {
			return nil, err
		}
		(&decoder{s: string(payload)}).part(l)
	}
	l.saved = l.lengths()
	return tx.keep(l), nil
}

// Row returns the row with a sequence number, as it was last saved.
func (tx *Tx) Row(seq uint64) (*sessions.Row, error) {
	row := &sessions.Row{}
	_, err := tx.readRow(seq, tx.bucket(rowBucket).Get(key(seq)), row)
	return row, err
}

func (tx *Tx) readRow(seq uint64, value []byte, row *sessions.Row) (links, error) {
	payload, err := unseal(rowBucket, tx.rowKey(seq), value)
	if err != nil {
		return links{}, err
	}
	c := (&decoder{s: string(payload)}).row(row)
	if c.source != tx.lastSource {
		source, err := tx.Source(c.source)
		if err != nil {
			return c, err
		}
		tx.lastSource, tx.lastFile = c.source, source.File
	}
	row.Seq, row.Source = seq, tx.lastFile
	return c, nil
}

// rowKey is key, in a buffer that the next call overwrites.
func (tx *Tx) rowKey(seq uint64) []byte {
	return binary.BigEndian.AppendUint32(tx.keyBuf[:0], uint32(seq))
}

// Row returns the session's row, with the log's entries as they are now.
func (l *Log) Row() *sessions.Row {
	row := l.stored
	row.Seq, row.ID, row.Votes = l.Seq, l.ID, sessions.Votes(l.Entries)
	return &row
}

// Version decodes one revision, counted from 1, as it was imported.
func (tx *Tx) Version(l *Log, n int) (*sessions.Session, error) {
	if n == len(l.Revisions) && l.latest != nil {
		return l.latest, nil
	}
	r := &l.Revisions[n-1]
	block, err := tx.block(r.block)
	if err != nil {
		return nil, err
	}
	s, err := r.session(l.ID, block)
	if n == len(l.Revisions) {
		l.latest = s
	}
	return s, err
}

// Session returns the last revision with its overlays, or nil if the session
// has no transcript.
func (tx *Tx) Session(l *Log) (*sessions.Session, error) {
	if len(l.Revisions) == 0 {
		return nil, nil
	}
	s, err := tx.Version(l, len(l.Revisions))
	if err != nil || len(l.Overlays) == 0 {
		return s, err
	}
	overlaid := *s
	overlaid.SetFactors(slices.Concat(l.Overlays...))
	return &overlaid, nil
}

// Raw returns the source bytes of the session as it is now: one record, or
// several where forks were joined to it.
func (tx *Tx) Raw(l *Log) ([][]byte, error) {
	var records [][]byte
	for i := len(l.Revisions) - 1; i >= 0; i-- {
		r := &l.Revisions[i]
		block, err := tx.block(r.block)
		if err != nil {
			return nil, err
		}
		if records = append(records, slices.Clone(r.raw(block))); !r.Joined {
			break
		}
	}
	slices.Reverse(records)
	return records, nil
}

// AddRevision stores a new version of the session. With native, raw is itself
// a candor record of s, and is stored once.
func (tx *Tx) AddRevision(l *Log, s *sessions.Session, raw []byte, native bool, r Revision) {
	var decoded []byte
	if !native {
		decoded = (&sessions.Record{Session: *s}).JSON()
	}
	tx.keepBody(&r, raw, decoded)
	l.Revisions, l.latest, l.removed = append(l.Revisions, r), s, false
}

// Remove takes out the session's transcript and all that judges said of it.
// Human labels stay, and join up again if the transcript comes back.
func (tx *Tx) Remove(l *Log) error {
	for i := range l.Revisions {
		if err := tx.erase(&l.Revisions[i]); err != nil {
			return err
		}
	}
	for b, n := range map[bucket]int{logBucket: l.links.parts, exchangeBucket: l.links.exchanges} {
		for i := range n {
			if err := tx.bucket(b).Delete(key(l.Seq, uint64(i))); err != nil {
				return err
			}
		}
	}
	l.Entries = slices.DeleteFunc(l.Entries, func(e sessions.Entry) bool { return e.Kind != sessions.Human })
	l.Revisions, l.Overlays, l.latest, l.exchanges = nil, nil, nil, nil
	l.links, l.saved, l.removed, l.reset = links{}, lengths{}, true, true
	return nil
}

// Forks lists the names of the session's follow-ups, without decoding it.
func (l *Log) Forks() (names []string) {
	if l.latest != nil {
		for _, f := range l.latest.Followups {
			names = append(names, f.Name)
		}
		return names
	}
	for _, f := range l.stored.Forks {
		names = append(names, f.Name)
	}
	return names
}
