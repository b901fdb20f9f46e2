package inspect

import (
	"slices"
	"strings"

	"candor/sessions"
)

// After a handoff, the caller's conversation gains copies of the other agent's
// messages, often with its calls and results turned into text. This file keeps those
// from being shown a second time.

// borrowed is what agents said and were told during handoffs.
type borrowed struct {
	ids    map[string]bool // of messages and of calls
	words  map[uint64]bool
	agents map[string]bool
}

func (b *borrowed) add(m *logged) {
	if b.ids == nil {
		b.ids, b.words, b.agents = map[string]bool{}, map[uint64]bool{}, map[string]bool{}
	}
	b.ids[m.id], b.words[m.words] = true, true
	delete(b.ids, "")
}

func (e *episode) lend(t *turn) {
	if t.scope.run == nil || !t.scope.run.handoff {
		return
	}
	isFirst := t.parent == nil || t.parent.scope.run != t.scope.run // what that is told is the caller's
	for _, m := range t.told {
		if !isFirst {
			e.borrowed.add(m)
		}
	}
	if t.reply != nil {
		e.borrowed.add(t.reply)
		e.borrowed.agents[t.scope.label] = true
	}
}

func (e *episode) lendResult(run *toolRun) {
	if run.outer == nil || !run.outer.handoff {
		return
	}
	result := &logged{id: run.event.Get("message_id").Str()}
	e.hashContent(result, run.event.Get("result"))
	e.borrowed.add(result)
	e.borrowed.add(&logged{id: run.event.Get("id").Text(), words: result.words})
}

// withoutBorrowed takes the copies out of the messages that follow a turn's reply.
func (e *episode) withoutBorrowed(messages []*logged, after *turn) []*logged {
	if after == nil || !after.handsOff {
		return messages
	}
	b, own := &e.borrowed, map[string]bool{}
	for _, c := range e.callsOf(after.reply) {
		own[c.ID] = true
	}
	e.work(visitCost * len(own))
	return slices.DeleteFunc(messages, func(m *logged) bool {
		switch {
		case m.role == sessions.ToolRole:
			return b.ids[m.callID] && !own[m.callID]
		case !e.work(m.size), b.ids[m.id] || b.ids[m.callID] || b.words[m.words]:
			return true
		}
		speaker, _, _ := strings.Cut(e.text(m), "]") // Inspect puts "[helper] " before its replies
		return m.role == sessions.Assistant && strings.HasPrefix(speaker, "[") && b.agents[speaker[1:]]
	})
}
