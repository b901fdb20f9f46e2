package importer

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/tidwall/gjson"
)

const chunkSize = 512 << 10

// A piece is the bytes of one JSON value, not yet checked.
type piece struct {
	raw  []byte
	line int
	err  error // set if it is already known to be unreadable
}

// A splitter cuts a stream into values: lines, pretty-printed or concatenated
// objects, or the elements of a top-level array. Pieces are slices of chunks
// that are never written to again.
type splitter struct {
	in   io.Reader
	buf  []byte // what is read and not yet taken
	err  error  // why there is no more
	line int
	left int64 // a guess at how much is still to come

	inArray bool
	// suspect counts bytes that a broken value ran into. They are cut by line,
	// so that no byte is scanned more than twice.
	suspect int
}

func newSplitter(in io.Reader, size int64) *splitter {
	return &splitter{in: in, line: 1, left: size}
}

// more reads on into a new chunk, and reports whether it got anything.
func (s *splitter) more() bool {
	if s.err != nil || len(s.buf) > maxRecord {
		return false
	}
	grow := int64(max(chunkSize, 3*len(s.buf)))
	if s.left >= 0 {
		grow = min(grow, max(s.left+1, int64(len(s.buf)/4)))
	}
	chunk := make([]byte, min(int64(len(s.buf))+grow, maxRecord+2))
	had := copy(chunk, s.buf)
	n := had
	for n < len(chunk) && s.err == nil {
		var got int
		got, s.err = s.in.Read(chunk[n:])
		n += got
	}
	s.buf, s.left = chunk[:n], s.left-int64(n-had)
	return n > had
}

func (s *splitter) head() []byte {
	for len(s.buf) < headSize && s.more() {
		continue
	}
	return s.buf[:min(len(s.buf), headSize)]
}

// failure is the error that ended the stream, if it didn't just end.
func (s *splitter) failure() error {
	if errors.Is(s.err, io.EOF) {
		return nil
	}
	return s.err
}

// rest hands over all that has not been taken.
func (s *splitter) rest() io.Reader { return io.MultiReader(bytes.NewReader(s.buf), s.in) }

func (s *splitter) take(n int) piece {
	p := piece{raw: s.buf[:n:n], line: s.line}
	s.line += bytes.Count(p.raw, []byte{'\n'})
	s.buf, s.suspect = s.buf[n:], max(s.suspect-n, 0)
	return p
}

// peek skips what may stand between values, and returns the next byte.
func (s *splitter) peek() (byte, bool) {
	for {
		for i, c := range s.buf {
			// Besides space and commas: the BOM of a file appended to another,
			// a JSON text sequence's separator, and the DOS end-of-file mark.
			switch c {
			case ' ', '\n', '\r', '\t', ',', 0xef, 0xbb, 0xbf, 0x1e, 0x1a:
			default:
				s.take(i)
				return c, true
			}
		}
		if s.take(len(s.buf)); !s.more() {
			return 0, false
		}
	}
}

// next returns the next piece, or io.EOF.
func (s *splitter) next() (piece, error) {
	for {
		c, ok := s.peek()
		switch {
		case !ok && s.failure() != nil:
			return piece{}, s.failure()
		case !ok && s.inArray:
			return piece{}, fmt.Errorf("line %d: not valid JSON: the list of records is cut off", s.line)
		case !ok:
			return piece{}, io.EOF
		case s.inArray && c == ']':
			s.take(1)
			s.inArray = false
		case s.inArray:
			return s.element()
		case c == '[' && s.suspect == 0 && s.opensRecords():
			s.take(1)
			s.inArray = true
		default:
			return s.topLevel(c), nil
		}
	}
}

// element takes one value from inside a list or an object. There is no safe
// place to resume after a broken one.
func (s *splitter) element() (piece, error) {
	n, err := s.scan(0)
	if err == nil {
		return s.take(n), nil
	}
	if s.failure() != nil {
		return piece{}, s.failure()
	}
	return piece{}, &brokenError{piece{s.buf[:min(n, len(s.buf))], s.line, err}}
}

// A brokenError ends a file at a value that can't be read past.
type brokenError struct{ piece }

func (e *brokenError) Error() string { return fmt.Sprintf("line %d: %v", e.line, e.err) }
func (e *brokenError) Unwrap() error { return e.err }

// opensRecords tells a list of records from a list of messages, which is one.
func (s *splitter) opensRecords() bool {
	var first []byte
	for first = trimStart(s.buf[1:]); len(first) == 0 && s.more(); {
		first = trimStart(s.buf[1:])
	}
	if len(first) == 0 || first[0] != '{' {
		return len(first) > 0 && (first[0] == '[' || first[0] == ']')
	}
	start := len(s.buf) - len(first)
	end, err := s.scan(start)
	return err == nil && !isMessage(gjson.ParseBytes(s.buf[start:end]))
}

func (s *splitter) topLevel(first byte) piece {
	end := s.lineEnd(0)
	line := bytes.TrimRight(s.buf[:end], " \t\r")
	switch {
	case end > maxRecord:
		return s.skipOversized()
	case first != '{' && first != '[', s.suspect > 0:
		return s.takeTrimmed(end)
	case line[len(line)-1] == '}' && end+1 < len(s.buf) && s.buf[end+1] == '{':
		// No JSON value holds "}\n{", so a line of JSONL needs no scanning.
		return s.take(len(line))
	}
	n, err := s.scan(0)
	switch {
	case err == nil && n <= end:
		return s.takeTrimmed(end) // the line may hold several values; see decode
	case err == nil:
		return s.take(n)
	case errors.Is(err, errTooBig):
		return s.skipOversized()
	}
	if first == '[' || len(line) == 1 {
		end = s.indentedEnd(end)
	}
	s.suspect = n
	p := s.takeTrimmed(end)
	if n <= end || len(p.raw) > len(line) {
		p.err = err
	}
	return p
}

func (s *splitter) takeTrimmed(n int) piece {
	return s.take(max(1, len(bytes.TrimRight(s.buf[:n], " \t\r\n,"))))
}

// lineEnd returns the index of the first line break at or after from.
func (s *splitter) lineEnd(from int) int {
	for {
		if i := bytes.IndexByte(s.buf[from:], '\n'); i >= 0 {
			return from + i
		}
		if from = len(s.buf); !s.more() {
			return from
		}
	}
}

// indentedEnd returns the end of the lines that continue a pretty-printed value.
func (s *splitter) indentedEnd(end int) int {
	for (end+1 < len(s.buf) || s.more()) && end+1 < len(s.buf) && s.buf[end+1] != '{' && s.buf[end+1] != '[' {
		end = s.lineEnd(end + 1)
	}
	return end
}

// skipOversized drops input up to the next line that opens a value.
func (s *splitter) skipOversized() piece {
	p := piece{line: s.line, err: errTooBig}
	for {
		if i := bytes.Index(s.buf, []byte("\n{")); i >= 0 {
			s.take(i)
			return p
		}
		if s.take(len(s.buf) - 1); !s.more() {
			s.take(len(s.buf))
			return p
		}
	}
}

// scan returns the end of the value that starts at from, reading on as needed.
func (s *splitter) scan(from int) (int, error) {
	for {
		n, err := valueEnd(s.buf[from:])
		switch {
		case n > maxRecord, errors.Is(err, errMore) && len(s.buf) > maxRecord:
			return from + n, errTooBig
		case !errors.Is(err, errMore):
			return from + n, err
		case !s.more():
			return from + n, errCutOff
		}
	}
}
