package record

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"candor/sessions"

	"github.com/tidwall/pretty"
)

// This file holds the small JSON readers from which a record is decoded.

// errUnknownKey tells object that a key's value is still unread.
var errUnknownKey = errors.New("unknown key")

// object calls field for each key, and again in lower case for a key that it
// doesn't know. What is still unknown goes to other, or is skipped.
func object(d *scanner, what string, field, other func(key string) error) error {
	if d.peek() != '{' {
		return wrongType(d, what, "an object")
	}
	for keys := 0; ; keys++ {
		if more, err := d.more(keys == 0, '}'); !more {
			return err
		}
		if keys == sessions.MaxTags {
			return fmt.Errorf("%s has more than %d keys", what, sessions.MaxTags)
		}
		key, err := d.key()
		if err == nil {
			err = field(key)
		}
		if err == nil {
			continue
		}
		if lower := strings.ToLower(key); errors.Is(err, errUnknownKey) && lower != key {
			err = field(lower)
		}
		if unknown := errors.Is(err, errUnknownKey); unknown && other != nil {
			err = other(key)
		} else if unknown {
			err = d.skip()
		}
		if err != nil {
			return err
		}
	}
}

// list calls item for each element. Null is an empty list.
func list(d *scanner, what string, item func() error) error {
	if d.peek() == 'n' {
		return d.skip()
	} else if d.peek() != '[' {
		return wrongType(d, strconv.Quote(what), "a list")
	}
	for first := true; ; first = false {
		more, err := d.more(first, ']')
		if more {
			err = item()
		}
		if !more || err != nil {
			return err
		}
	}
}

// scalar reads a string, number or boolean as text. Null is "".
func scalar(d *scanner, what string) (string, error) {
	if c := d.peek(); c == '{' || c == '[' {
		return "", wrongType(d, strconv.Quote(what), "text or a number")
	}
	return anyText(d)
}

// anyText is scalar, but gives an object or a list as compact JSON.
func anyText(d *scanner) (string, error) {
	if d.peek() == '"' {
		return d.text()
	}
	kind := d.next()
	raw, err := d.raw()
	switch kind {
	case jsonNull:
		return "", err
	case jsonNumber:
		return Number(raw), err
	}
	return compact(raw), err
}

// compact takes the layout out of valid JSON.
func compact(raw string) string {
	for _, space := range []byte(" \n\t\r") {
		if strings.IndexByte(raw, space) >= 0 {
			return string(pretty.UglyInPlace([]byte(raw)))
		}
	}
	return raw
}

// grown appends to a list that starts with room for a typical record's.
func grown[T any](list []T, item T) []T {
	if list == nil {
		list = make([]T, 0, 4)
	}
	return append(list, item)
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
func errorText(d *scanner) (string, error) {
	isString := d.next() == jsonString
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

func unmarshal(d *scanner, v any) error {
	raw, err := d.raw()
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(raw), v)
}

func wrongType(d *scanner, what, want string) error {
	if d.next() == "" {
		return d.unexpected()
	}
	return fmt.Errorf("%s must be %s, but is a JSON %s", what, want, d.next())
}
