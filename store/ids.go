package store

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/cespare/xxhash/v2"
)

// The id index is a column of 8-byte hashes in sequence order. A tree keyed by
// id would have most of its pages rewritten by every batch of a large import;
// a column only grows at its end, and a million ids are searched in 2 ms.
const idsPerChunk = 1024

// idIndex is the column as a map, for writes that look up many ids.
type idIndex struct {
	seqs map[uint64]uint32
	upTo uint64
}

func (tx *Tx) idChunk(n uint64) ([]byte, error) { return tx.get(idBucket, key(n)) }

// Find returns the sequence number of an id, or 0 if nothing has mentioned it.
func (tx *Tx) Find(id string) (uint64, error) {
	if seq, ok := tx.newIDs[id]; ok {
		return seq, nil
	}
	stored := tx.head.Rows - uint64(len(tx.newIDs))
	hash := xxhash.Sum64String(id)
	tx.lookups++
	if tx.bolt.Writable() && (tx.lookups > 4 || tx.store.index.seqs != nil) {
		if err := tx.catchUp(stored); err != nil {
			return 0, err
		}
		seq, ok := tx.store.index.seqs[hash]
		if !ok {
			return 0, nil
		}
		if ok, err := tx.hasID(uint64(seq), id); ok || err != nil {
			return uint64(seq), err
		}
		// Two ids share a hash; the column has both.
	}
	want := binary.LittleEndian.AppendUint64(nil, hash)
	for n := uint64(0); n*idsPerChunk < stored; n++ {
		chunk, err := tx.idChunk(n)
		if err != nil {
			return 0, err
		}
		if !bytes.Contains(chunk, want) {
			continue
		}
		for i := 0; i < len(chunk); i += 8 {
			if binary.LittleEndian.Uint64(chunk[i:]) != hash {
				continue
			}
			seq := n*idsPerChunk + uint64(i/8) + 1
			if ok, err := tx.hasID(seq, id); ok || err != nil {
				return seq, err
			}
		}
	}
	return 0, nil
}

func (tx *Tx) hasID(seq uint64, id string) (bool, error) {
	payload, err := tx.get(rowBucket, key(seq))
	if err != nil {
		return false, err
	}
	return (&decoder{s: string(payload)}).text() == id, nil
}

// catchUp adds the ids that any process has stored since the last write.
func (tx *Tx) catchUp(stored uint64) error {
	index := &tx.store.index
	if index.seqs == nil || index.upTo > stored {
		*index = idIndex{seqs: make(map[uint64]uint32, stored)}
	}
	for index.upTo < stored {
		chunk, err := tx.idChunk(index.upTo / idsPerChunk)
		if err != nil {
			return err
		}
		at := int(index.upTo%idsPerChunk) * 8
		if at >= len(chunk) {
			return damaged("the id index ends at %d of %d", index.upTo, stored)
		}
		for ; at < len(chunk); at += 8 {
			index.upTo++
			index.seqs[binary.LittleEndian.Uint64(chunk[at:])] = uint32(index.upTo)
		}
	}
	return nil
}

func (tx *Tx) flushIDs() error {
	stored := tx.head.Rows - uint64(len(tx.newIDs))
	next := stored
	tx.store.lastNew = len(tx.newIDs)
	for next < tx.head.Rows {
		n := next / idsPerChunk
		var chunk []byte
		if next%idsPerChunk > 0 {
			old, err := tx.idChunk(n)
			if err != nil {
				return err
			}
			chunk = slices.Clone(old)
		}
		for ; next < tx.head.Rows && next/idsPerChunk == n; next++ {
			chunk = binary.LittleEndian.AppendUint64(chunk, tx.newHashes[next-stored])
		}
		if err := tx.put(idBucket, key(n), chunk, codecPlain); err != nil {
			return err
		}
	}
	return nil
}
