package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"candor/import/jsonscan"
)

// A file may expand to freeUnpacked bytes, plus maxRatio times what has been
// read of it.
const (
	freeUnpacked = 512 << 20
	maxRatio     = 200
)

// ErrExpands is the error of a file that unpacks to more than any real one does.
var ErrExpands = errors.New("the file expands beyond the limit")

// Expand accounts for n bytes made by decompression or by following references.
func (in *Input) Expand(n int) error {
	if in.unpacked.Add(int64(n)) > freeUnpacked+maxRatio*(in.Taken()+in.beside.Load()) {
		return fmt.Errorf("%w of %d MB plus %d times its size", ErrExpands, freeUnpacked>>20, maxRatio)
	}
	return in.ctx.Err()
}

// A file may hold freeRecords records, rows or labels, and recordsPerByte more for
// each of its bytes. Only one that is compressed, and all repeats, can have more.
const (
	freeRecords    = 200_000
	recordsPerByte = 10
)

var errRepeats = fmt.Errorf("%w: it has more than %d records, rows or labels, plus %d for each of its bytes; if it is sound, unpack it first",
	ErrExpands, freeRecords, recordsPerByte)

// CheckCount returns an error if the file is too small to hold this many records.
func (in *Input) CheckCount(records int) error {
	if int64(records) > freeRecords+recordsPerByte*(in.File.Size+in.beside.Load()) {
		return errRepeats
	}
	return nil
}

// LogWeight is what one line counts towards the limit on a log that is held
// whole. Many tiny lines, or tiny values, take more memory than their bytes.
func LogWeight(r *Record) int { return max(len(r.Source), 256+r.IndexSize()) }

// ReadAll reads the whole of something that is expected to hold size bytes,
// within the limit on one record.
func ReadAll(from io.Reader, size uint64) ([]byte, error) {
	if size > jsonscan.MaxSize {
		return nil, jsonscan.ErrTooBig
	}
	buf := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	if _, err := buf.ReadFrom(io.LimitReader(from, jsonscan.MaxSize+1)); err != nil {
		return nil, err
	}
	if buf.Len() > jsonscan.MaxSize {
		return nil, jsonscan.ErrTooBig
	}
	return buf.Bytes(), nil
}
