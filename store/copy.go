package store

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"candor/sessions"
)

// A copier makes a new store from the logs of another. It trusts no count and
// no row further than it must, so that one bad value costs only itself.
type copier struct {
	Report
	from   *Store
	strict bool // fail on damage, rather than leave it behind
	// What the logs refer to, in case the rubric or the source itself is lost.
	values     map[string][]sessions.Value
	lastSource uint64
}

// A copied log is on its way between the two stores.
type copied struct {
	Log
	bodies [][2][]byte // each revision's raw and decoded bytes
}

func (c *copier) run(ctx context.Context, path string) error {
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("cannot create %s: %w", path, fs.ErrExist)
	}
	c.Problems, c.values = []string{}, map[string][]sessions.Value{}
	if f, err := os.Open(c.from.path); err == nil && !c.strict { // if not, the first read says why
		if readHeaders(f).sound == 1 {
			c.Problems = append(c.Problems, "one of the file's two headers is damaged, so its last write may be missing")
		}
		_ = f.Close()
	}
	return create(path, func(to *Store) error {
		for seq, done := uint64(1), false; !done; {
			var batch []*copied
			var shared func(*Tx) error
			err := c.from.transact(access{long: true}, func(tx *Tx) error {
				last := c.lastSeq(tx)
				for size, end := 0, time.Now().Add(turn/2); seq <= last && size < 16<<20 && time.Now().Before(end); seq++ {
					l := c.read(tx, seq)
					batch = append(batch, l)
					for _, body := range l.bodies {
						size += len(body[0]) + len(body[1])
					}
				}
				if done = seq > last; done {
					shared = c.readShared(tx) // last, so that it covers every log copied
				}
				return ctx.Err()
			})
			if err == nil && c.strict && len(c.Problems) > 0 {
				err = c.from.explain(damaged("%s", strings.Replace(c.Problems[0], ErrDamaged.Error()+": ", "", 1)))
			}
			if err == nil {
				err = to.Update(func(tx *Tx) error { return c.write(tx, batch, shared) })
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// lastSeq is the stored count or, if that is lost, the highest sound key.
func (c *copier) lastSeq(tx *Tx) uint64 {
	if guard(func() error { return tx.getJSON(metaBucket, headKey, &tx.head) }) == nil {
		return tx.head.Rows
	}
	if lost := "the count of sessions is lost, so some may be missing unnoticed"; !slices.Contains(c.Problems, lost) {
		c.Problems = append(c.Problems, lost)
	}
	return max(highest(tx, rowBucket), highest(tx, logBucket))
}

func highest(tx *Tx, b bucket) (n uint64) {
	_ = guard(func() error { // where even this fails, there is nothing to read
		cursor := tx.bucket(b).Cursor()
		cursor.Seek(nil) // unlike Last, it checks the type of the page
		for k, v := cursor.Last(); k != nil && n == 0; k, v = cursor.Prev() {
			if _, err := unseal(b, k, v); err == nil {
				n = uint64(binary.BigEndian.Uint32(k))
			}
		}
		return nil
	})
	return n
}

func (c *copier) read(tx *Tx, seq uint64) *copied {
	l := &copied{Log: Log{Seq: seq}}
	what := fmt.Sprintf("session number %d", seq)
	rowErr := guard(func() error {
		payload, err := tx.get(rowBucket, key(seq))
		if err == nil {
			l.links = (&decoder{s: string(payload)}).row(&l.stored)
			l.ID, l.removed, what = l.stored.ID, l.stored.Removed, l.stored.ID
		}
		return err
	})
	// each reads as many values as the row counts or, without a row, as there are.
	each := func(b bucket, n int, use func(payload []byte) error) {
		if rowErr != nil {
			n = 0
			c.attempt(what, func() error {
				cursor := tx.bucket(b).Cursor()
				for k, _ := cursor.Seek(key(seq)); bytes.HasPrefix(k, key(seq)); k, _ = cursor.Next() {
					n++
				}
				return nil
			})
		}
		for i := range n {
			c.attempt(what, func() error {
				payload, err := tx.get(b, key(seq, uint64(i)))
				if err != nil {
					return err
				}
				return use(payload)
			})
		}
	}
	each(logBucket, l.links.parts, func(payload []byte) error {
		(&decoder{s: string(payload)}).part(&l.Log)
		return nil
	})
	l.Revisions = slices.DeleteFunc(l.Revisions, func(r Revision) (lost bool) {
		lost = true
		c.attempt(l.ID, func() error {
			block, err := tx.block(r.block)
			if lost = err != nil; !lost {
				l.bodies = append(l.bodies, [2][]byte{r.raw(block), r.decoded(block)})
			}
			return err
		})
		return lost
	})
	for _, e := range l.Entries {
		v := sessions.Value{Name: e.Value}
		if known := c.values[e.Rubric]; e.HasValue() && len(known) < 1000 && !slices.Contains(known, v) {
			c.values[e.Rubric] = append(known, v)
		}
	}
	each(exchangeBucket, l.links.exchanges, func(payload []byte) error {
		l.exchanges = append(l.exchanges, payload)
		return nil
	})
	// A row is only a cache: losing it is a loss only if nothing else is left.
	if rowErr != nil && (c.strict || l.ID == "") {
		c.attempt(what, func() error { return rowErr })
	}
	if l.ID == "" {
		l.ID, l.removed = fmt.Sprintf("lost-%d", seq), true // keeps the numbering, which draws rest on
	}
	return l
}

// readShared reads what belongs to no one session, and returns its writer.
func (c *copier) readShared(tx *Tx) func(*Tx) error {
	rubrics := make([]sessions.Rubric, max(tx.head.Rubrics, highest(tx, rubricBucket)))
	for i := range rubrics {
		c.attempt("a rubric", func() error { return tx.getJSON(rubricBucket, key(uint64(i+1)), &rubrics[i]) })
	}
	sources := make([]Source, max(tx.head.Sources, highest(tx, sourceBucket)))
	for i := range sources {
		c.attempt("a source file's name", func() error { return tx.getJSON(sourceBucket, key(uint64(i+1)), &sources[i]) })
	}
	var draws []*sessions.Draw
	for n := range max(tx.head.Draws, highest(tx, drawBucket)) {
		c.attempt("a draw", func() error {
			payload, err := tx.get(drawBucket, key(n+1))
			if err == nil {
				draws = append(draws, (&decoder{s: string(payload)}).draw())
			}
			return err
		})
	}
	for name, values := range c.values { // a lost rubric is remade from its labels
		if !slices.ContainsFunc(rubrics, func(r sessions.Rubric) bool { return r.Name == name }) {
			rubrics = append(rubrics, sessions.Rubric{Name: name, Values: values, Open: true})
		}
	}
	return func(tx *Tx) (err error) {
		for _, r := range rubrics {
			if r.Name != "" {
				_, failed := tx.AddRubric(r)
				err = errors.Join(err, failed)
			}
		}
		for i := range max(uint64(len(sources)), c.lastSource) {
			var s Source
			if i < uint64(len(sources)) {
				s = sources[i]
			}
			_, failed := tx.AddSource(s)
			err = errors.Join(err, failed)
		}
		for _, d := range draws {
			err = errors.Join(err, tx.AddDraw(d))
		}
		return err
	}
}

func (c *copier) write(tx *Tx, batch []*copied, shared func(*Tx) error) error {
	for _, old := range batch {
		l := tx.start(old.ID)
		for i, r := range old.Revisions {
			tx.keepBody(&r, old.bodies[i][0], old.bodies[i][1])
			l.Revisions = append(l.Revisions, r)
			c.lastSource = max(c.lastSource, r.Source)
		}
		l.Overlays, l.Entries, l.Seen, l.exchanges, l.removed = old.Overlays, old.Entries, old.Seen, old.exchanges, old.removed
		if len(l.Revisions) > 0 {
			c.Sessions++
		}
		c.Labels += len(l.Entries)
	}
	if shared == nil {
		return nil
	}
	return shared(tx)
}
