package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"
)

// bbolt trusts its own pages. One flipped bit in a page's links can send it
// round in a circle until memory runs out, or have it write over live data, and
// its own check has no bounds either. So we walk the pages ourselves first.
const (
	pageHeader   = 16 // id, flags, count, overflow
	elementSize  = 16
	branchPage   = 0x01
	leafPage     = 0x02
	freelistPage = 0x10
)

// Opening a store of up to this many pages looks at every one. A larger one has
// only its branches walked, which is enough to rule out a circle.
const smallStore = 1024

var errCircle = damaged("its pages lead round in a circle")

type pageWalk struct {
	file   io.ReaderAt
	leaves bool
	taken  []bool // by page
}

// checkPages sees that each page is well formed and has one use.
func (tx *Tx) checkPages(everyPage bool) error {
	h := readHeaders(tx.file)
	w := &pageWalk{file: tx.file, taken: make([]bool, h.size/pageSize)}
	w.leaves = everyPage || len(w.taken) <= smallStore
	if err := w.tree(uint64(tx.bolt.Cursor().Bucket().RootPage()), nil, nil, new(int)); err != nil {
		return err
	}
	var problems error
	for b := range bucketCount {
		if bucket := tx.bucket(b); bucket != nil && bucket.RootPage() != 0 { // 0 is inside its parent's page
			problems = errors.Join(problems, w.tree(uint64(bucket.RootPage()), nil, nil, new(int)))
		}
	}
	if problems != nil {
		return problems
	}
	return w.freelist(h.freelist)
}

func (w *pageWalk) take(id, overflow uint64) error {
	if id < 2 || id >= uint64(len(w.taken)) || overflow >= uint64(len(w.taken))-id {
		return damaged("page %d lies outside the file", id)
	}
	for n := id; n <= id+overflow; n++ {
		if w.taken[n] {
			return damaged("page %d has two uses", n)
		}
		w.taken[n] = true
	}
	return nil
}

// read returns a page's first bytes, and its length with its overflow.
func (w *pageWalk) read(id uint64, flags ...uint16) (page []byte, length uint64, err error) {
	page = make([]byte, pageSize)
	if id < uint64(len(w.taken)) {
		_, err = w.file.ReadAt(page, int64(id)*pageSize)
	}
	if err != nil || binary.NativeEndian.Uint64(page) != id || !slices.Contains(flags, binary.NativeEndian.Uint16(page[8:])) {
		return nil, 0, damaged("page %d is not what its link says", id)
	}
	overflow := uint64(binary.NativeEndian.Uint32(page[12:]))
	return page, (1 + overflow) * pageSize, w.take(id, overflow)
}

// tree walks from a page that path leads to, and whose parent says that it
// starts with firstKey. All leaves lie at one depth, which the first sets.
func (w *pageWalk) tree(id uint64, path []uint64, firstKey []byte, leafDepth *int) error {
	if slices.Contains(path, id) {
		return errCircle
	}
	if !w.leaves && *leafDepth > 0 && len(path) == *leafDepth {
		return w.take(id, 0)
	}
	page, length, err := w.read(id, branchPage, leafPage)
	if err != nil {
		return err
	}
	isLeaf, count := binary.NativeEndian.Uint16(page[8:]) == leafPage, int(binary.NativeEndian.Uint16(page[10:]))
	if pageHeader+count*elementSize > pageSize {
		return damaged("page %d counts too many keys", id)
	}
	for at := pageHeader; at < pageHeader+count*elementSize; at += elementSize {
		field := func(n int) uint64 { return uint64(binary.NativeEndian.Uint32(page[at+4*n:])) }
		keyAt, keySize, valueSize := field(0), field(1), uint64(0) // in a branch, the child comes next
		if isLeaf {
			keyAt, keySize, valueSize, *leafDepth = field(1), field(2), field(3), len(path)
		}
		if keyAt += uint64(at); keyAt+keySize+valueSize > length {
			return damaged("a key of page %d lies outside it", id)
		}
		key := page[min(keyAt, pageSize):min(keyAt+keySize, pageSize)]
		if at == pageHeader && firstKey != nil && !bytes.Equal(key, firstKey) {
			err = damaged("page %d starts with another key than its link says", id)
		}
		if !isLeaf {
			// A circle matters most, since even salvage can't enter one.
			if failed := w.tree(binary.NativeEndian.Uint64(page[at+8:]), append(path, id), key, leafDepth); err == nil || errors.Is(failed, errCircle) {
				err = failed
			}
		}
	}
	return err
}

func (w *pageWalk) freelist(id uint64) error {
	page, length, err := w.read(id, freelistPage)
	if err != nil {
		return err
	}
	first, count := uint64(pageHeader), uint64(binary.NativeEndian.Uint16(page[10:]))
	if count == 0xFFFF { // too many for the header, so the first entry counts the rest
		first, count = first+8, binary.NativeEndian.Uint64(page[pageHeader:])
	}
	if count > (length-first)/8 {
		return damaged("the list of free pages is too long")
	}
	ids := make([]byte, 8*count)
	_, err = w.file.ReadAt(ids, int64(id*pageSize+first))
	for ; err == nil && len(ids) > 0; ids = ids[8:] {
		err = w.take(binary.NativeEndian.Uint64(ids), 0)
	}
	return err
}
