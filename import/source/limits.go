package source

import (
	"bytes"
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
var ErrExpands = fmt.Errorf("the file expands beyond the limit of %d MB plus %d times its size", freeUnpacked>>20, maxRatio)

// Expand accounts for n bytes made by decompression or by following references.
func (in *Input) Expand(n int) error {
	if in.unpacked.Add(int64(n)) > freeUnpacked+maxRatio*(in.Taken()+in.beside.Load()) {
		return ErrExpands
	}
	return in.ctx.Err()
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
