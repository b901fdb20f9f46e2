package jsonscan

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

// The limits on one value. Even an empty element takes memory, so its size is
// not enough to go by.
const (
	MaxSize     = 256 << 20
	MaxDepth    = 10_000
	MaxElements = 1_000_000 // in one list or object
	MaxValues   = 6_000_000 // in all of them together
)

// Why a value can't be read.
var (
	ErrTooBig    = fmt.Errorf("the record is larger than the limit of %d MB", MaxSize>>20)
	ErrTooDeep   = fmt.Errorf("the record is nested deeper than the limit of %d levels", MaxDepth)
	ErrTooWide   = fmt.Errorf("the record has a list or an object beyond the limit of %d elements", MaxElements)
	ErrTooMany   = fmt.Errorf("the record has more than the limit of %d values", MaxValues)
	ErrNotUTF8   = errors.New("the text is not UTF-8; save the file as UTF-8 and import it again")
	ErrCutOff    = errors.New("not valid JSON: the record is cut off")
	ErrLineBreak = errors.New("not valid JSON: the record is cut off, or has a line break inside a string")
)

// PastLimit reports whether err says that a value is beyond one of the limits.
func PastLimit(err error) bool {
	return errors.Is(err, ErrTooBig) || errors.Is(err, ErrTooDeep) || errors.Is(err, ErrTooWide) || errors.Is(err, ErrTooMany)
}

// A syntaxError lies some lines below the start of its value.
type syntaxError struct {
	cause string
	below int
}

func (e *syntaxError) Error() string { return "not valid JSON: " + e.cause }

// describe says what is wrong with raw, in the words of encoding/json.
func describe(raw []byte) error {
	var syntax *json.SyntaxError
	if !errors.As(json.Unmarshal(raw, new(json.RawMessage)), &syntax) {
		return errors.New("not valid JSON")
	}
	if _, err := valueEnd(raw); errors.Is(err, errMore) && syntax.Offset >= int64(len(raw)) {
		return ErrCutOff
	}
	return &syntaxError{syntax.Error(), bytes.Count(raw[:max(syntax.Offset-1, 0)], []byte{'\n'})}
}

// LineOf returns the line of an error in the value that starts on line start.
func LineOf(err error, start int) int {
	if err == nil {
		return start
	}
	var syntax *syntaxError
	if errors.As(err, &syntax) {
		return start + syntax.below
	}
	return start
}
