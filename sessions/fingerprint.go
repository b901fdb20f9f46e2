package sessions

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// A Fingerprint stands for the text that a rater reads. Zero means unknown.
// Stores and exports hold fingerprints, so what goes into one must never change.
type Fingerprint uint64

// Fingerprint covers the role, text, reasoning and calls of every step. It
// leaves out what a rater's judgement doesn't rest on, such as times and ids.
func (s *Session) Fingerprint() Fingerprint {
	var h hasher
	h.Reset()
	for i := range s.Messages {
		m := &s.Messages[i]
		h.number(uint64(len(m.Calls)))
		h.text(m.Role, m.Text, m.Reasoning)
		for _, c := range m.Calls {
			h.text(c.Name, c.Arguments)
		}
	}
	return h.sum()
}

// Fingerprint covers the follow-up and the steps before it, given theirs.
func (f *Followup) Fingerprint(steps Fingerprint) Fingerprint {
	var h hasher
	h.Reset()
	h.number(uint64(steps))
	h.text(f.Question, f.Answer, f.Reasoning, strconv.FormatBool(f.Error != ""))
	return h.sum()
}

type hasher struct{ xxhash.Digest }

func (h *hasher) number(n uint64) {
	var b [8]byte
	binary.LittleEndian.PutUint64(b[:], n)
	_, _ = h.Write(b[:]) // a hash never fails
}

// text hashes each length too, so that moving text between parts is a change.
func (h *hasher) text(parts ...string) {
	for _, part := range parts {
		h.number(uint64(len(part)))
		_, _ = h.WriteString(part)
	}
}

func (h *hasher) sum() Fingerprint { return Fingerprint(max(h.Sum64(), 1)) }

// String starts with a letter so that no spreadsheet takes it for a number.
// It is empty for an unknown fingerprint.
func (f Fingerprint) String() string {
	if f == 0 {
		return ""
	}
	return fmt.Sprintf("f%016x", uint64(f))
}

// ParseFingerprint reads what String writes, in any letter case.
func ParseFingerprint(text string) (Fingerprint, error) {
	if text == "" {
		return 0, nil
	}
	digits, ok := strings.CutPrefix(strings.ToLower(text), "f")
	n, err := strconv.ParseUint(digits, 16, 64)
	if !ok || len(digits) != 16 || err != nil {
		return 0, fmt.Errorf("the fingerprint %.40q is not one that candor wrote; leave it as it was exported", text)
	}
	return Fingerprint(n), nil
}

// MarshalText writes the fingerprint as String does.
func (f Fingerprint) MarshalText() ([]byte, error) { return []byte(f.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (f *Fingerprint) UnmarshalText(text []byte) (err error) {
	*f, err = ParseFingerprint(string(text))
	return err
}
