package sessions

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"github.com/go-faster/jx"
)

// This file holds the small JSON readers from which a record is decoded.

// errUnknownKey tells object that a key's value is still unread.
var errUnknownKey = errors.New("unknown key")

// object calls field for each key, and again in lower case for a key that it
// doesn't know. What is still unknown goes to other, or is skipped. The key
// that field gets is only good until it returns.
func object(d *jx.Decoder, what string, field func(key string) error, other func(d *jx.Decoder, key string) error) error {
	if next := d.Next(); next != jx.Object {
		return wrongType(next, what, "an object")
	}
	var failed error // kept apart from jx's own errors, which it wraps at each level
	keys := 0
	err := d.ObjBytes(func(d *jx.Decoder, name []byte) error {
		if keys++; keys > MaxTags {
			failed = fmt.Errorf("%s has more than %d keys", what, MaxTags)
			return failed
		}
		key := unsafe.String(unsafe.SliceData(name), len(name))
		if failed = field(key); !errors.Is(failed, errUnknownKey) {
			return failed
		}
		if lower := strings.ToLower(key); lower != key {
			if failed = field(lower); !errors.Is(failed, errUnknownKey) {
				return failed
			}
		}
		if other != nil {
			failed = other(d, string(name))
		} else {
			failed = syntax(d.Skip())
		}
		return failed
	})
	if failed != nil {
		return failed
	}
	return syntax(err)
}

// list calls item for each element. Null is an empty list.
func list(d *jx.Decoder, what string, item func() error) error {
	switch next := d.Next(); next {
	case jx.Null:
		return syntax(d.Null())
	case jx.Array:
	default:
		return wrongType(next, strconv.Quote(what), "a list")
	}
	var failed error
	err := d.Arr(func(*jx.Decoder) error {
		failed = item()
		return failed
	})
	if failed != nil {
		return failed
	}
	return syntax(err)
}

// scalar reads a string, number or boolean as text. Null is "".
func scalar(d *jx.Decoder, what string) (string, error) {
	if next := d.Next(); next == jx.Object || next == jx.Array {
		return "", wrongType(next, strconv.Quote(what), "text or a number")
	}
	return anyText(d)
}

// anyText is scalar, but gives an object or a list as compact JSON.
func anyText(d *jx.Decoder) (string, error) {
	switch d.Next() {
	case jx.String:
		return str(d)
	case jx.Null:
		return "", syntax(d.Null())
	case jx.Number:
		raw, err := d.Raw()
		return Number(string(bytes.TrimSpace(raw))), syntax(err)
	}
	raw, err := d.Raw()
	if err != nil {
		return "", syntax(err)
	}
	return compact(raw), nil
}

var scratch = sync.Pool{New: func() any { return new([8 << 10]byte) }}

// str is d.Str with room to unescape in. Left to itself, jx grows a new buffer
// several times for each string that has an escape.
func str(d *jx.Decoder) (string, error) {
	buf := scratch.Get().(*[8 << 10]byte)
	b, err := d.StrAppend(buf[:0])
	s := string(b)
	scratch.Put(buf)
	return s, syntax(err)
}

// grown appends to a list that starts with room for a typical record's.
func grown[T any](list []T, item T) []T {
	if list == nil {
		list = make([]T, 0, 4)
	}
	return append(list, item)
}

func compact(raw []byte) string {
	var buf bytes.Buffer
	if json.Compact(&buf, raw) != nil {
		return string(raw)
	}
	return buf.String()
}

// Number gives a JSON number its shortest form, so that 1.0 and 1 are one
// value. Integers stay as written, however long.
func Number(literal string) string {
	if !strings.ContainsAny(literal, ".eE") {
		return literal
	}
	f, err := strconv.ParseFloat(literal, 64)
	if err != nil {
		return literal
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}

// errorText reads an error given as text, an object or a boolean.
func errorText(d *jx.Decoder) (string, error) {
	isString := d.Next() == jx.String
	text, err := anyText(d)
	switch {
	case isString:
	case text == "false", text == "0", text == "{}", text == "[]":
		text = ""
	case text == "true":
		text = "failed"
	}
	return text, err
}

func unmarshal(d *jx.Decoder, v any) error {
	raw, err := d.Raw()
	if err != nil {
		return syntax(err)
	}
	return json.Unmarshal(raw, v)
}

func wrongType(got jx.Type, what, want string) error {
	if got == jx.Invalid {
		return fmt.Errorf("not valid JSON where %s should be", what)
	}
	return fmt.Errorf("%s must be %s, but is a JSON %s", what, want, got)
}

func syntax(err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return errors.New("not valid JSON: the record is cut off")
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return fmt.Errorf("not valid JSON: %w", err)
}
