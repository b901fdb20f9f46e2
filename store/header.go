package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"io/fs"
	"os"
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

type headers struct {
	magic bool // either has bbolt's mark
	sound int  // how many pass their checksum
	// From the newer sound one: the bytes that the file has, and where its free pages are listed.
	size            int64
	freelist, write uint64
}

func readHeaders(f io.ReaderAt) headers {
	var h headers
	step := int64(pageSize)
	for page := range int64(2) {
		var b [headerChecksum + 8]byte
		if _, err := f.ReadAt(b[:], page*step+headerStart); err != nil {
			break
		}
		h.magic = h.magic || binary.NativeEndian.Uint32(b[:]) == boltMagic
		sum := fnv.New64a()
		_, _ = sum.Write(b[:headerChecksum]) // a hash never fails
		if sum.Sum64() == binary.NativeEndian.Uint64(b[headerChecksum:]) {
			step = int64(binary.NativeEndian.Uint32(b[8:]))
			if h.sound++; binary.NativeEndian.Uint64(b[headerWrite:]) >= h.write {
				h.write, h.freelist = binary.NativeEndian.Uint64(b[headerWrite:]), binary.NativeEndian.Uint64(b[headerFreelist:])
				h.size = step * int64(binary.NativeEndian.Uint64(b[headerPages:]))
			}
		}
	}
	return h
}

// checkFile refuses a file that bbolt should not be given, and returns its size.
func checkFile(path string, allowShort bool) (int64, error) {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, fmt.Errorf("%w at %s", ErrNoStore, path)
	} else if err != nil {
		return 0, fmt.Errorf("cannot open %s: %w", path, cause(err))
	}
	defer func() { _ = f.Close() }()
	h := readHeaders(f) // before Stat: a writer grows the file before it says so
	info, err := f.Stat()
	switch {
	case err != nil:
		return 0, err
	case info.IsDir():
		return 0, fmt.Errorf("%s is a folder, not a candor store", path)
	case info.Size() == 0:
		return 0, fmt.Errorf("%s is an empty file, not a candor store; remove it or name another with --store", path)
	case !h.magic:
		return 0, fmt.Errorf("%s is not a candor store", path)
	case info.Size() < h.size && !allowShort:
		return 0, damaged("it is truncated, at %d of %d bytes", info.Size(), h.size)
	}
	return info.Size(), nil
}
