package record

import (
	"errors"
	"fmt"
	"math/bits"
	"strings"
	"unsafe"

	"github.com/go-faster/jx"
)

// A scanner reads strict JSON in one pass, without copying. Decoding records
// is most of an import and of a text search, and the libraries that can do
// this job take three times as long over it.
type scanner struct {
	s     string
	at    int
	depth int
}

// A jsonType is named as error messages name it; "" is no value at all.
type jsonType string

const (
	jsonObject jsonType = "object"
	jsonArray  jsonType = "array"
	jsonString jsonType = "string"
	jsonNumber jsonType = "number"
	jsonBool   jsonType = "bool"
	jsonNull   jsonType = "null"
)

const maxDepth = 10_000

var errCutOff = errors.New("not valid JSON: the record is cut off")

func newScanner(raw []byte) *scanner {
	return &scanner{s: unsafe.String(unsafe.SliceData(raw), len(raw))}
}

// peek skips space and returns the next byte, or 0 at the end.
func (d *scanner) peek() byte {
	for ; d.at < len(d.s); d.at++ {
		if c := d.s[d.at]; c > ' ' || c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return c
		}
	}
	return 0
}

func (d *scanner) unexpected() error {
	if d.at >= len(d.s) {
		return errCutOff
	}
	return fmt.Errorf("not valid JSON: unexpected %q at byte %d of the record", d.s[d.at], d.at+1)
}

// next is the type of the value that comes next.
func (d *scanner) next() jsonType {
	switch c := d.peek(); {
	case c == '"':
		return jsonString
	case c == '{':
		return jsonObject
	case c == '[':
		return jsonArray
	case c == 'n':
		return jsonNull
	case c == 't' || c == 'f':
		return jsonBool
	case c == '-' || '0' <= c && c <= '9':
		return jsonNumber
	}
	return ""
}

// more steps to the next element of an object or a list, or past its end.
// With first, the scanner stands on its opening bracket.
func (d *scanner) more(first bool, closing byte) (bool, error) {
	if first {
		if d.at, d.depth = d.at+1, d.depth+1; d.depth > maxDepth {
			return false, fmt.Errorf("the record nests more than %d levels deep", maxDepth)
		}
	}
	switch c := d.peek(); {
	case c == closing:
		d.at, d.depth = d.at+1, d.depth-1
		return false, nil
	case first:
		return true, nil
	case c == ',':
		d.at++
		return true, nil
	}
	return false, d.unexpected()
}

// key reads an object's key and its colon.
func (d *scanner) key() (string, error) {
	if d.peek() != '"' {
		return "", d.unexpected()
	}
	key, err := d.text()
	if err == nil && d.peek() != ':' {
		err = d.unexpected()
	}
	if err == nil {
		d.at++
	}
	return key, err
}

// text reads the string that the scanner stands on.
func (d *scanner) text() (string, error) {
	start := d.at
	escaped, err := d.skipString()
	switch {
	case err != nil:
		return "", err
	case !escaped:
		return d.s[start+1 : d.at-1], nil
	}
	var quoted jx.Decoder
	quoted.ResetBytes(unsafe.Slice(unsafe.StringData(d.s[start:]), d.at-start))
	text, err := quoted.StrAppend(make([]byte, 0, d.at-start))
	return unsafe.String(unsafe.SliceData(text), len(text)), err
}

func (d *scanner) skipString() (escaped bool, err error) {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for s, at := d.s, d.at+1; ; {
		// Eight bytes at a time, up to the first quote, backslash or control character.
		for ; at+8 <= len(s); at += 8 {
			b := s[at : at+8]
			x := uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 | uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
			if found := (((x ^ ones*'"') - ones) | ((x ^ ones*'\\') - ones) | (x - ones*' ')) &^ x & highs; found != 0 {
				at += bits.TrailingZeros64(found) / 8
				break
			}
		}
		switch {
		case at >= len(s):
			return false, errCutOff
		case s[at] == '"':
			d.at = at + 1
			return escaped, nil
		case s[at] < ' ':
			d.at = at
			return false, d.unexpected()
		case s[at] != '\\':
			at++
		case at+1 < len(s) && strings.IndexByte(`"\/bfnrt`, s[at+1]) >= 0:
			at, escaped = at+2, true
		case at+5 < len(s) && s[at+1] == 'u' && strings.Trim(s[at+2:at+6], "0123456789abcdefABCDEF") == "":
			at, escaped = at+6, true
		case at+5 >= len(s):
			return false, errCutOff
		default:
			d.at = at + 1
			return false, d.unexpected()
		}
	}
}

func (d *scanner) skip() (err error) {
	switch open := d.peek(); open {
	case '"':
		_, err = d.skipString()
		return err
	case '{', '[':
		for first := true; ; first = false {
			more, err := d.more(first, open+2) // each closing bracket is two after its opening one
			if more && open == '{' {
				_, err = d.key()
			}
			if more && err == nil {
				err = d.skip()
			}
			if !more || err != nil {
				return err
			}
		}
	}
	for _, word := range [...]string{"true", "false", "null"} {
		if strings.HasPrefix(d.s[d.at:], word) {
			d.at += len(word)
			return nil
		}
	}
	return d.skipNumber()
}

func (d *scanner) skipNumber() error {
	take := func(set string) bool {
		found := d.at < len(d.s) && strings.IndexByte(set, d.s[d.at]) >= 0
		if found {
			d.at++
		}
		return found
	}
	digits := func() (some bool) {
		for take("0123456789") {
			some = true
		}
		return some
	}
	if take("-"); !take("0") && !digits() || take(".") && !digits() {
		return d.unexpected()
	}
	if take("eE") {
		if take("+-"); !digits() {
			return d.unexpected()
		}
	}
	return nil
}

// raw returns the next value as it is written.
func (d *scanner) raw() (string, error) {
	d.peek()
	start := d.at
	if err := d.skip(); err != nil {
		return "", err
	}
	return d.s[start:d.at], nil
}
