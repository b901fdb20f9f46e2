// Package boltfile checks a bbolt file from outside, before bbolt is trusted
// with it, and wipes its free pages.
package boltfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
)

// bbolt takes an empty file for a new database and faults on a truncated one,
// so we read its two headers ourselves first. These are offsets in its format.
const (
	boltMagic      = 0xED0CDAED
	headerStart    = 16
	headerFreelist = 32
	headerPages    = 40
	headerWrite    = 48
	headerChecksum = 56
)

// Headers is what the two headers at the start of a file say.
type Headers struct {
	Magic bool // either has bbolt's mark
	Sound int  // how many pass their checksum
	// From the newer sound one: the bytes that the file has, and where its free pages are listed.
	Size            int64
	freelist, write uint64
}

// ReadHeaders reads them. A file that has none gives the zero Headers.
func ReadHeaders(f io.ReaderAt) Headers {
	var h Headers
	step := int64(PageSize)
	for page := range int64(2) {
		var b [headerChecksum + 8]byte
		if _, err := f.ReadAt(b[:], page*step+headerStart); err != nil {
			break
		}
		h.Magic = h.Magic || binary.NativeEndian.Uint32(b[:]) == boltMagic
		sum := fnv.New64a()
		_, _ = sum.Write(b[:headerChecksum]) // a hash never fails
		if sum.Sum64() == binary.NativeEndian.Uint64(b[headerChecksum:]) {
			step = int64(binary.NativeEndian.Uint32(b[8:]))
			h.Sound++
			if binary.NativeEndian.Uint64(b[headerWrite:]) >= h.write {
				h.write, h.freelist = binary.NativeEndian.Uint64(b[headerWrite:]), binary.NativeEndian.Uint64(b[headerFreelist:])
				h.Size = step * int64(binary.NativeEndian.Uint64(b[headerPages:]))
			}
		}
	}
	return h
}

// PageSize is small enough that a label's write is quick, and large enough that
// an import's writes are few.
const PageSize = 16 << 10

// ErrDamaged marks every report of damage.
var ErrDamaged = errors.New("the store is damaged")

// Damaged returns an ErrDamaged that says what is wrong.
func Damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrDamaged, fmt.Sprintf(format, args...))
}
