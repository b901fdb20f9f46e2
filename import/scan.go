package importer

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/go-faster/jx"
	"github.com/tidwall/gjson"
)

// This file finds the ends of JSON values and checks them. Libraries do
// neither for JSON that is cut off, or that has Python's NaN in it.

var (
	errMore      = errors.New("the value goes on")
	errLineBreak = errors.New("not valid JSON: the record is cut off, or has a line break inside a string")
)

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
				return i + cut, errLineBreak
			}
			if i += n - 1; depth == 0 && i+1 < len(b) {
				return i + 1, nil
			}
		case '{', '[':
			if closed {
				return i, errCutOff // the next record has begun
			}
			if depth++; depth > maxDepth {
				return i, errTooDeep
			}
		case '}', ']':
			if depth--; depth < 0 {
				return max(i, 1), nil
			} else if depth == 0 {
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

func startsJSON(b []byte) bool { return jsonStart.Match(b) }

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

// parse checks raw, and returns it ready to be walked.
func parse(raw []byte) (value, error) {
	if err := checkText(raw); err != nil {
		return value{}, err
	}
	err := jx.DecodeBytes(raw).Validate()
	if err != nil {
		if mended := withoutNaN(raw); mended != nil {
			raw, err = mended, jx.DecodeBytes(mended).Validate()
		}
	}
	if err == nil {
		return gjson.ParseBytes(raw), nil
	}
	if _, deep := valueEnd(raw); errors.Is(deep, errTooDeep) {
		return value{}, deep
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return value{}, errCutOff
	}
	// encoding/json words it better, and says where.
	var syntax *json.SyntaxError
	if !errors.As(json.Unmarshal(raw, new(json.RawMessage)), &syntax) {
		return value{}, errors.New("not valid JSON")
	}
	return value{}, &syntaxError{syntax.Error(), bytes.Count(raw[:max(syntax.Offset-1, 0)], []byte{'\n'})}
}

// A syntaxError lies some lines below the start of its value.
type syntaxError struct {
	cause string
	below int
}

func (e *syntaxError) Error() string { return "not valid JSON: " + e.cause }

// lineOf returns the line of an error in the value that starts on line start.
func lineOf(err error, start int) int {
	var syntax *syntaxError
	if errors.As(err, &syntax) {
		return start + syntax.below
	}
	return start
}

// embedded returns the object or list that a string holds as JSON. Any other
// value comes back as it is.
func embedded(v value) value {
	if s := strings.TrimSpace(v.Str); s != "" && (s[0] == '{' || s[0] == '[') {
		if inner, err := parse([]byte(s)); err == nil {
			return inner
		}
	}
	return v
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
