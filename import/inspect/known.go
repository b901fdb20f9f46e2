package inspect

import (
	"strings"

	"candor/sessions"
)

// known is a set of messages, to tell what another adds to them. Most are settled
// by their hashes, so the lines are gathered only when one is not.
type known struct {
	keys    map[uint64]bool
	lines   map[line]bool
	waiting []*logged // not yet in lines
}

// A line that a model wrote is new when it is told the same.
type line struct {
	text    string
	isReply bool
}

func (k *known) add(messages ...*logged) {
	if k.keys == nil {
		k.keys, k.lines = map[uint64]bool{}, map[line]bool{}
	}
	for _, m := range messages {
		if !k.keys[m.key] {
			k.keys[m.key], k.waiting = true, append(k.waiting, m)
		}
	}
}

// changed names a step that has only the new lines of an earlier message.
const changed = "changed"

// news returns m, or nil if it adds nothing. If it is mostly known, as a system
// prompt is that has the time in it, only its new lines are returned.
func (e *episode) news(k *known, m *logged) *logged {
	if k.keys[m.key] {
		return nil
	}
	if m.hasCalls || len(k.keys) == 0 || len(e.decode(m)) != 1 {
		return m
	}
	for _, other := range k.waiting {
		for text := range strings.Lines(e.text(other)) {
			k.lines[line{strings.TrimSpace(text), other.role == sessions.Assistant}] = true
		}
	}
	k.waiting = nil

	whole := e.decode(m)[0].Text
	var fresh strings.Builder
	for text := range strings.Lines(whole) {
		if l := (line{strings.TrimSpace(text), m.role == sessions.Assistant}); l.text != "" && !k.lines[l] {
			fresh.WriteString(text)
		}
	}
	switch {
	case !e.work(len(whole)) || fresh.Len() == 0:
		return nil
	case 2*fresh.Len() >= len(whole) || m.role == sessions.ToolRole:
		return m
	}
	return madeUp(sessions.Message{Role: m.role, Name: changed, Text: strings.TrimSpace(fresh.String())})
}
