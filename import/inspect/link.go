package inspect

import (
	"slices"

	"github.com/cespare/xxhash/v2"

	"candor/sessions"
)

// This file finds the turn that each turn goes on from, and so what is new in it.

// A conversation is a turn that goes on from none, and all that go on from it.
type conversation struct {
	first    *turn
	replies  int
	hasTools bool
}

// A clue is a hash by which a copy of a reply is known. A tool's conversations
// are apart from its caller's, so the same reply there is another one.
type clue struct {
	run  *toolRun
	hash uint64
}

// clues lists them from the surest. Equal replies are told apart by the message
// before them, and by how many replies came before that. A clue of 0 is none.
type clues [6]uint64

func cluesOf(reply, before *logged, replies int) (c clues) {
	c[0], c[1] = mix(0, reply.key, keyOf(before), uint64(replies)), mix(1, reply.key, keyOf(before))
	if reply.id != "" {
		c[2] = mix(2, xxhash.Sum64String(reply.id))
	}
	c[3] = mix(3, reply.key)
	if reply.callID != "" {
		c[4] = mix(4, xxhash.Sum64String(reply.callID))
	}
	c[5] = placeClue(before, replies)
	return c
}

// placeClue is for a copy that was changed, and has only its place to show for it.
func placeClue(before *logged, replies int) uint64 { return mix(5, keyOf(before), uint64(replies)) }

func keyOf(m *logged) uint64 {
	if m == nil {
		return 0
	}
	return m.key
}

// linkTurns sets each turn's parent, and what it was told.
func (e *episode) linkTurns() {
	e.byClue = make(map[clue][]*turn, 2*len(e.happenings))
	var last *turn // at the top level, or of the tool that is running
	var callers []*turn
	for _, h := range e.happenings {
		switch {
		case e.err != nil:
			return
		case h.turn != nil:
			h.turn.index = len(e.turns)
			e.turns = append(e.turns, h.turn)
			e.link(h.turn)
			if h.turn.reply != nil && h.turn.reply.hasCalls {
				last = h.turn
			}
		case h.starts != nil:
			if h.starts.handoff && last != nil {
				last.handsOff = true
			}
			callers = append(callers, last)
		case h.ends != nil:
			last, callers = callers[len(callers)-1], callers[:len(callers)-1]
			e.lendResult(h.ends)
		}
	}
}

func (e *episode) link(t *turn) {
	replies := t.request.replies
	var last, beforeLast *logged
	for place, before := range e.pool.backward(t.request) {
		m := e.pool.messages[place]
		e.pool.see(place)
		if last == nil {
			last, beforeLast = m, before
		}
		if m.role == sessions.Assistant {
			replies--
			t.parent = e.turnOf(m, cluesOf(m, before, replies), t.scope.run)
		}
		if t.parent != nil || !e.work(visitCost) {
			break
		}
		t.told = append(t.told, m)
	}
	slices.Reverse(t.told)
	t.prefilled = len(t.told) > 0 && last.role == sessions.Assistant

	t.conversation = &conversation{first: t}
	if p := t.parent; p != nil {
		t.conversation, p.children = p.conversation, append(p.children, t)
		t.lost = max(0, p.ownReplies()-replies)
		t.told = e.withoutBorrowed(t.told, p)
	}
	t.told = slices.DeleteFunc(t.told, func(m *logged) bool { return m.role == sessions.Assistant && e.isCleared(m) })
	t.inserted = slices.DeleteFunc(e.pool.takeUnseen(t.request), func(m *logged) bool { return e.isOld(m, t.scope.run) })
	for _, m := range t.told {
		if m.role == sessions.ToolRole {
			e.results[m.callID] = m
		}
	}
	t.conversation.hasTools = t.conversation.hasTools || t.setup.tools != 0
	e.lend(t)
	if t.reply == nil {
		return
	}
	t.conversation.replies++
	known := cluesOf(t.reply, last, t.request.replies)
	if t.prefilled { // later requests may have the two as one message
		known[len(known)-1] = placeClue(beforeLast, t.ownReplies())
	}
	for _, hash := range known {
		if c := (clue{t.scope.run, hash}); hash != 0 {
			e.byClue[c] = append(e.byClue[c], t)
		}
	}
}

// ownReplies counts the whole replies in the turn's request.
func (t *turn) ownReplies() int {
	if t.prefilled {
		return t.request.replies - 1
	}
	return t.request.replies
}

// turnOf returns the latest turn whose reply m is a copy of, or nil. It looks within
// a tool call, and then in each one around it.
func (e *episode) turnOf(m *logged, known clues, run *toolRun) *turn {
	for e.work(visitCost) {
		for _, hash := range known {
			if turns := e.byClue[clue{run, hash}]; len(turns) > 0 && e.isCopyOf(m, turns[len(turns)-1].reply) {
				return turns[len(turns)-1]
			}
		}
		if run == nil {
			break
		}
		run = run.outer
	}
	return nil
}

// isOld reports whether a message that is new to the requests is only what is left
// of one that they had before.
func (e *episode) isOld(m *logged, run *toolRun) bool {
	switch m.role {
	case sessions.Assistant:
		return e.turnOf(m, cluesOf(m, nil, -1), run) != nil || e.isCleared(m)
	case sessions.ToolRole:
		first := e.results[m.callID]
		return first != nil && e.fuller(first, m) == first
	}
	return false
}
