package importer

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"
)

const (
	// maxRecord bounds one JSON value, zip entry, sheet row or session log.
	maxRecord = 256 << 20
	// maxDepth is the nesting at which jx gives up.
	maxDepth = 10000
	// maxElements bounds one list or object, since even an empty element takes memory.
	maxElements = 1000000
	// A file may expand to freeUnpacked bytes, plus maxRatio times what has
	// been read of it.
	freeUnpacked = 512 << 20
	maxRatio     = 200
)

var (
	errTooBig  = fmt.Errorf("the record is larger than the limit of %d MB", maxRecord>>20)
	errTooDeep = fmt.Errorf("the record is nested deeper than the limit of %d levels", maxDepth)
	errTooWide = fmt.Errorf("the record has a list or an object beyond the limit of %d elements", maxElements)
	errBomb    = fmt.Errorf("the file expands beyond the limit of %d MB plus %d times its size", freeUnpacked>>20, maxRatio)
	errCutOff  = errors.New("not valid JSON: the record is cut off")
	errNotUTF8 = errors.New("the text is not UTF-8; save the file as UTF-8 and import it again")
)

// expand accounts for n bytes made by decompression or by following references.
func (r *reader) expand(n int) error {
	if r.unpacked.Add(int64(n)) > freeUnpacked+maxRatio*min(r.taken.Load(), r.file.Size) {
		return errBomb
	}
	return r.ctx.Err()
}

// readRecord reads all of in, which is expected to hold size bytes.
func readRecord(in io.Reader, size uint64) ([]byte, error) {
	if size > maxRecord {
		return nil, errTooBig
	}
	buf := bytes.NewBuffer(make([]byte, 0, min(size, 16<<20)+bytes.MinRead))
	if _, err := buf.ReadFrom(io.LimitReader(in, maxRecord+1)); err != nil {
		return nil, err
	}
	if buf.Len() > maxRecord {
		return nil, errTooBig
	}
	return buf.Bytes(), nil
}

// checkText refuses JSON that is not UTF-8, or has too long a list.
func checkText(raw []byte) error {
	if !utf8.Valid(raw) {
		return errNotUTF8
	}
	if len(raw) < 2*maxElements || bytes.Count(raw, []byte{','}) < maxElements {
		return nil
	}
	limit := maxElements
	if bytes.HasPrefix(raw, []byte(`{"candor":"draw"`)) { // it lists every session of a store
		limit *= 5
	}
	commas := []int{0} // in each open list or object
	for i := 0; i < len(raw); i++ {
		switch last := len(commas) - 1; raw[i] {
		case '"':
			i += stringEnd(raw[i:]) - 1
		case '[', '{':
			if commas = append(commas, 0); last >= maxDepth {
				return errTooDeep
			}
		case ']', '}':
			commas = commas[:max(last, 1)]
		case ',':
			if commas[last]++; commas[last] >= limit {
				return errTooWide
			}
		}
	}
	return nil
}
