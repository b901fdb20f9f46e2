package store

import (
	"fmt"
	"maps"
	"slices"
	"sync"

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
	place
}

// A place is where a record's raw bytes stand. Unless they are a candor
// record, the decoded session follows them.
type place struct {
	block                        uint64
	offset, rawSize, decodedSize int
}

type blockCache struct {
	changed map[uint64][]byte
	sealed  map[uint64]chan []byte // those being compressed already
	read    bool                   // something may point into them, so they can't be reused
	open    uint64                 // the changed block that still has room
	used    [][]byte
	last    uint64 // the block that was read last
	data    []byte
}

func (tx *Tx) block(n uint64) ([]byte, error) {
	c := &tx.blocks
	if data, ok := c.changed[n]; ok {
		c.read = true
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

// keepBody puts a revision's bytes in a block of this write.
func (tx *Tx) keepBody(r *Revision, raw, decoded []byte) {
	c := &tx.blocks
	size := len(raw) + len(decoded)
	if c.open == 0 || len(c.changed[c.open])+size > blockSize {
		c.seal(c.open) // on another core, while this write goes on
		tx.head.Blocks++
		c.open = tx.head.Blocks
		c.set(c.open, slices.Grow(spare(), size))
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
	if _, ok := tx.blocks.changed[r.block]; !ok {
		data = slices.Clone(data) // sessions decoded from it point into it
	}
	delete(tx.blocks.sealed, r.block)
	clear(data[r.offset:][:r.rawSize+r.decodedSize])
	tx.blocks.set(r.block, data)
	return nil
}

// spares saves clearing new memory for each block that an import fills or compresses.
var spares = sync.Pool{New: func() any { return new([spareSize]byte) }}

const spareSize = blockSize + 64 // room for a block that won't compress

func spare() []byte { return spares.Get().(*[spareSize]byte)[:0] }

// release gives the buffers back, once bbolt has written them.
func (c *blockCache) release() {
	for _, buf := range c.used {
		if cap(buf) == spareSize {
			spares.Put((*[spareSize]byte)(buf[:spareSize]))
		}
	}
}

func (c *blockCache) seal(n uint64) {
	data, changed := c.changed[n]
	if !changed || c.sealed[n] != nil {
		return
	}
	if c.sealed == nil {
		c.sealed = map[uint64]chan []byte{}
	}
	value := make(chan []byte, 1)
	c.sealed[n] = value
	go func() { value <- seal(spare(), key(n), data, codecS2) }()
}

func (tx *Tx) flushBlocks() error {
	c := &tx.blocks
	numbers := slices.Sorted(maps.Keys(c.changed))
	for _, n := range numbers {
		c.seal(n)
	}
	for _, n := range numbers {
		tx.dirty = true
		value := <-c.sealed[n]
		if err := tx.bucket(blockBucket).Put(key(n), value); err != nil {
			return err
		}
		if c.used = append(c.used, value); !c.read {
			c.used = append(c.used, c.changed[n])
		}
	}
	return nil
}

func (r place) raw(block []byte) []byte { return block[r.offset:][:r.rawSize] }

func (r place) decoded(block []byte) []byte {
	return block[r.offset+r.rawSize:][:r.decodedSize]
}

func (r place) session(id string, block []byte) (*sessions.Session, error) {
	body := r.raw(block)
	if r.decodedSize > 0 {
		body = r.decoded(block)
	}
	record, err := sessions.ParseRecord(body)
	if err != nil {
		return nil, fmt.Errorf("session %s: %w", id, err)
	}
	record.ID = id
	return &record.Session, nil
}
