package jsonscan

import (
	"bytes"
	"errors"
	"regexp"
)

// This file finds where JSON values start and end, in text that may be cut off
// or broken.

var errMore = errors.New("the value goes on")

// valueEnd returns the length of the value that b starts with. It matches
// brackets and quotes, and checks little else.
func valueEnd(b []byte) (int, error) {
	depth, closed := 0, false
	for i := 0; i < len(b); i++ {
		switch b[i] {
		case ' ', '\t', '\r', '\n':
			continue
		case '"':
			n := stringEnd(b[i:])
			if cut := bytes.IndexByte(b[i:i+n], '\n'); cut >= 0 {
				return i + cut, ErrLineBreak
			}
			i += n - 1
			if depth == 0 && i+1 < len(b) {
				return i + 1, nil
			}
		case '{', '[':
			if closed {
				return i, ErrCutOff // the next record has begun
			}
			depth++
			if depth > MaxDepth {
				return i, ErrTooDeep
			}
		case '}', ']':
			depth--
			if depth < 0 {
				return max(i, 1), nil
			}
			if depth == 0 {
				return i + 1, nil
			}
		case ',':
			if depth == 0 {
				return max(i, 1), nil
			}
		}
		closed = b[i] == '}' || b[i] == ']'
	}
	return len(b), errMore
}

// stringEnd returns the length of the string that b starts with, or len(b).
func stringEnd(b []byte) int {
	for i := 1; ; i++ {
		quote := bytes.IndexByte(b[i:], '"')
		if quote < 0 {
			return len(b)
		}
		i += quote
		slashes := 0
		for b[i-1-slashes] == '\\' {
			slashes++
		}
		if slashes%2 == 0 {
			return i + 1
		}
	}
}

func trimStart(b []byte) []byte { return bytes.TrimLeft(b, " \t\r\n") }

var (
	jsonStart = regexp.MustCompile(`^(\{|\[\s*([\[\]{]|$))`)
	// A comment or a Markdown fence that was pasted along with the JSON.
	preamble = regexp.MustCompile(`^(\x60{3}|//|/\*|#).*\n\s*[\[{]\s*["{]`)
	jsonLine = regexp.MustCompile(`^\s*\[?\s*\{\s*"`)
)

// StartsJSON reports whether text opens like an object, or a list of objects or
// lists. UTF-16 without a byte-order mark does not.
func StartsJSON(text []byte) bool {
	return jsonStart.Match(text) && bytes.IndexByte(text[:min(len(text), 4)], 0) < 0
}

// HoldsJSON reports whether text that starts with something else goes on as JSON.
func HoldsJSON(text []byte) bool { return mostlyJSONLines(text) || preamble.Match(text) }

// mostlyJSONLines tells JSONL with a bad start from prose that quotes a record.
func mostlyJSONLines(head []byte) bool {
	lines, records := 0, 0
	for line := range bytes.Lines(head) {
		if len(bytes.TrimSpace(line)) > 0 {
			lines++
		}
		if jsonLine.Match(line) {
			records++
		}
	}
	return records > 0 && 2*records >= lines
}

// Several cuts a line that holds more than one value. It returns nil for a line
// with only one, and leaves whatever is broken in the last piece.
func Several(line []byte) (values [][]byte, err error) {
	for rest := line; len(rest) > 0; rest = bytes.TrimLeft(rest, " \t\r,") {
		n, err := valueEnd(rest)
		if err != nil || rest[0] != '{' && rest[0] != '[' {
			n = len(rest)
		}
		if n == len(line) {
			return nil, nil
		}
		if len(values) == MaxElements {
			return nil, ErrTooWide
		}
		values, rest = append(values, rest[:n:n]), rest[n:]
	}
	return values, nil
}

// withoutNaN rewrites Python's bare NaN as null and its infinities as strings.
// It returns nil if there are none.
func withoutNaN(raw []byte) []byte {
	var out []byte
	copied := 0
	swap := func(at int, word, with string) int {
		if !bytes.HasPrefix(raw[at:], []byte(word)) {
			return at
		}
		out = append(append(out, raw[copied:at]...), with...)
		copied = at + len(word)
		return copied - 1
	}
	for i := 0; i < len(raw); i++ {
		switch raw[i] {
		case '"':
			i += stringEnd(raw[i:]) - 1
		case 'N':
			i = swap(i, "NaN", "null")
		case 'I':
			i = swap(i, "Infinity", `"Infinity"`)
		case '-':
			i = swap(i, "-Infinity", `"-Infinity"`)
		}
	}
	if out == nil {
		return nil
	}
	return append(out, raw[copied:]...)
}
