package store

import (
	"maps"
	"slices"
	"sync"
)

// Records are compressed in blocks of about this size: neighbours share most
// of their text, and one block still unpacks in well under a millisecond.
const blockSize = 128 << 10

type blockCache struct {
	changed map[uint64][]byte
	sealed  map[uint64]chan []byte // those being compressed already
	open    uint64                 // the changed block that still has room
	used    [][]byte
	last    uint64 // the block that was read last
	data    []byte
}

// block returns a block's bytes, which the caller must copy to keep.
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

// keepBytes puts bytes in a block of this write.
func (tx *Tx) keepBytes(data []byte) extent {
	if len(data) == 0 {
		return extent{}
	}
	c := &tx.blocks
	if c.open == 0 || len(c.changed[c.open])+len(data) > blockSize {
		c.seal(c.open) // on another core, while this write goes on
		tx.head.Blocks++
		c.open = tx.head.Blocks
		c.set(c.open, slices.Grow(spare(), len(data)))
	}
	block := c.changed[c.open]
	c.set(c.open, append(block, data...))
	return extent{c.open, len(block), len(data)}
}

// erase blanks some bytes, and leaves their neighbours where they are.
func (tx *Tx) erase(x extent) error {
	if x.size == 0 {
		return nil
	}
	data, err := tx.block(x.block)
	if err != nil {
		return err
	}
	delete(tx.blocks.sealed, x.block)
	clear(x.in(data))
	tx.blocks.set(x.block, data)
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
		c.used = append(c.used, value, c.changed[n])
	}
	return nil
}
