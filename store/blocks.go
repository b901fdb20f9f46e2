package store

import (
	"fmt"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"candor/sessions"
)

// Records are compressed in blocks of about this size: neighbours share most
// of their text, and one block still unpacks in well under a millisecond.
const blockSize = 128 << 10

// A Revision is one version of a session, and where it came from.
type Revision struct {
	Source uint64 // see Tx.Source; 0 for none
	Line   int
	// Joined is true if its raw bytes only add a fork to the revision before.
	Joined bool

	id    string
	block uint64
	// The raw bytes stand at offset. Unless they are a candor record, the
	// decoded session follows them.
	offset, rawSize, decodedSize int
}

type blockCache struct {
	changed map[uint64][]byte
	open    uint64 // the changed block that still has room
	last    uint64 // the block that was read last
	data    []byte
}

func (tx *Tx) block(n uint64) ([]byte, error) {
	c := &tx.blocks
	if data, ok := c.changed[n]; ok {
		return data, nil
	}
	if c.last != n {
		data, err := tx.get(blockBucket, key(n))
		if err != nil {
			return nil, err
		}
		c.last, c.data = n, data
	}
	return c.data, nil
}

func (c *blockCache) set(n uint64, data []byte) {
	if c.changed == nil {
		c.changed = map[uint64][]byte{}
	}
	c.changed[n] = data
}

// place puts a revision's bytes in a block of this write.
func (tx *Tx) place(r *Revision, raw, decoded []byte) {
	c := &tx.blocks
	size := len(raw) + len(decoded)
	if c.open == 0 || len(c.changed[c.open])+size > blockSize {
		tx.head.Blocks++
		c.open = tx.head.Blocks
		c.set(c.open, make([]byte, 0, max(blockSize, size)))
	}
	data := c.changed[c.open]
	r.block, r.offset, r.rawSize, r.decodedSize = c.open, len(data), len(raw), len(decoded)
	c.set(c.open, append(append(data, raw...), decoded...))
}

// erase blanks a revision's bytes, and leaves its neighbours where they are.
func (tx *Tx) erase(r *Revision) error {
	data, err := tx.block(r.block)
	if err != nil {
		return err
	}
	clear(data[r.offset:][:r.rawSize+r.decodedSize])
	tx.blocks.set(r.block, data)
	return nil
}

func (tx *Tx) flushBlocks() error {
	numbers := slices.Sorted(maps.Keys(tx.blocks.changed))
	values := make([][]byte, len(numbers))
	var g errgroup.Group
	g.SetLimit(runtime.GOMAXPROCS(0))
	for i, n := range numbers {
		g.Go(func() error {
			values[i] = seal(key(n), tx.blocks.changed[n], codecS2)
			return nil
		})
	}
	if err := g.Wait(); err != nil {
		return err
	}
	for i, n := range numbers {
		tx.dirty = true
		if err := tx.bucket(blockBucket).Put(key(n), values[i]); err != nil {
			return err
		}
	}
	return nil
}

func (r *Revision) raw(block []byte) []byte { return block[r.offset:][:r.rawSize] }

func (r *Revision) decoded(block []byte) []byte {
	return block[r.offset+r.rawSize:][:r.decodedSize]
}

func (r *Revision) session(block []byte) (*sessions.Session, error) {
	body := r.raw(block)
	if r.decodedSize > 0 {
		body = r.decoded(block)
	}
	record, err := sessions.ParseRecord(body)
	if err != nil {
		return nil, fmt.Errorf("session %s: %w", r.id, err)
	}
	record.ID = r.id
	return &record.Session, nil
}
