package sessions

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
)

// SameWords reports whether two messages say the same and make the same calls.
// It ignores reasoning and ids, which copies of a conversation often leave out.
func SameWords(a, b *Message) bool {
	return a.Role == b.Role && a.Text == b.Text && slices.EqualFunc(a.Calls, b.Calls, func(a, b Call) bool {
		return a.Name == b.Name && SameJSON(a.Arguments, b.Arguments)
	})
}

// CopiedFrom returns the places of the messages at the start of s that are
// copies of the parent's. A fork's own instructions and sub-agents may stand among them.
func (s *Session) CopiedFrom(parent *Session) (places []int) {
	rest := parent.Messages
	for i := range s.Messages {
		m := &s.Messages[i]
		at := slices.IndexFunc(rest, func(original Message) bool { return m.isCopyOf(&original) })
		switch {
		case at >= 0:
			places, rest = append(places, i), rest[at+1:]
		case m.isPartOf(parent):
			places = append(places, i)
		case m.Role != System && m.Role != Event && m.Agent == "":
			return places
		}
	}
	return places
}

// isPartOf finds a copy that a fork has moved, or from which it has dropped a
// parallel call. Only an id or a time can show that.
func (m *Message) isPartOf(parent *Session) bool {
	for i := range parent.Messages {
		original := &parent.Messages[i]
		if len(m.Calls) > 0 && m.Calls[0].ID != "" && slices.Contains(original.Calls, m.Calls[0]) {
			return true
		}
		isSame := m.CallID != "" && m.CallID == original.CallID || !m.Time.IsZero() && m.Time.Equal(original.Time)
		if isSame && len(m.Calls) == 0 && m.Role == original.Role && m.Text == original.Text {
			return true
		}
	}
	return false
}

// isCopyOf is false for the same call made a second time, which has another id.
func (m *Message) isCopyOf(original *Message) bool {
	sameID := func(a, b string) bool { return a == b || a == "" || b == "" }
	return m.Agent == original.Agent && sameID(m.CallID, original.CallID) &&
		slices.EqualFunc(m.Calls, original.Calls, func(a, b Call) bool { return sameID(a.ID, b.ID) }) && SameWords(m, original)
}

// SameJSON reports whether two texts are equal, or are the same JSON but for
// spacing, escapes and the order of keys.
func SameJSON(a, b string) bool {
	if a == b {
		return true
	}
	decode := func(text string) (v any, ok bool) {
		d := json.NewDecoder(strings.NewReader(text))
		d.UseNumber() // long integers differ where their floats don't
		ok = d.Decode(&v) == nil && !d.More()
		return v, ok
	}
	x, okA := decode(a)
	y, okB := decode(b)
	return okA && okB && reflect.DeepEqual(x, y)
}
