package inspect

import (
	"cmp"
	"fmt"
	"slices"

	"candor/import/message"
	"candor/sessions"
)

// This file follows what an agent has in its context, where that doesn't simply grow.

// writeContext tells what a turn's request has lost, and what was put into its past.
func (w *writer) writeContext(t *turn, marks message.Marks) {
	restarted := t.main && t.parent == nil && w.latestMain != nil && w.latestMain.reply != nil
	if t.main && (restarted || t.lost > 0) {
		w.contextShrank = true
		if !w.announced && !w.isAudit {
			w.putEvent(marks, truncation, lossOf(t))
		}
	}
	takesOver := t.parent != nil && t.parent.scope.run != t.scope.run
	for _, m := range t.inserted {
		isOwnPrompt := takesOver && m.role == sessions.System && !w.said.keys[m.key]
		if !isOwnPrompt {
			m = w.news(&w.said, m)
		}
		if m != nil {
			w.writeNodes([]*node{{message: m, main: t.main}}, marks)
		}
	}
}

// withoutRepeats leaves out what one conversation was given of another. A tool's own
// conversation keeps its prompt, since that is all that it was told.
func (w *writer) withoutRepeats(t *turn, path []*node) []*node {
	if w.isAudit || t.marks.State == sessions.Rewound || t.scope.run != nil && !t.scope.run.handoff {
		return path
	}
	return slices.DeleteFunc(path, func(n *node) bool {
		m := n.message
		switch {
		case !t.main && !n.main:
			n.shown = w.repeats(m, t.parent == nil)
		case t.main && t.parent == nil && m.role == sessions.System && w.latestMain != nil:
			news := w.news(&w.said, m)
			n.message, n.shown = cmp.Or(news, m), news == nil
		}
		return n.shown
	})
}

// repeats reports whether a message on the side is a copy. A conversation may open with
// copies, and a model that plays the user is sent each reply as a user's message.
func (w *writer) repeats(m *logged, opens bool) bool {
	role := w.mainRoles[m.words]
	switch {
	case m.hasCalls || m.role == sessions.ToolRole || m.size == 0:
		return false
	case opens:
		return role != "" || m.role == sessions.System && w.said.keys[m.key]
	}
	return role == sessions.Assistant && m.role == sessions.User
}

func lossOf(t *turn) string {
	switch t.lost {
	case 0:
		return "The earlier turns were taken out of the agent's context."
	case 1:
		return "1 earlier turn was taken out of the agent's context."
	}
	return fmt.Sprintf("%d earlier turns were taken out of the agent's context.", t.lost)
}

// markCompacted marks the main agent's steps that its last request no longer held.
func (w *writer) markCompacted() {
	last := w.lastMain
	if !w.contextShrank || last == nil {
		return
	}
	copies := map[uint64]int{}
	keptTurns := map[*turn]bool{}
	var sent known
	for place := range w.pool.backward(last.request) {
		if !w.work(visitCost) {
			return
		}
		m := w.pool.messages[place]
		copies[m.key]++
		sent.add(m)
	}
	// A reply that was changed on its way is known by its id or its call.
	for _, m := range sent.waiting {
		if m.role == sessions.Assistant {
			keptTurns[w.turnOf(m, cluesOf(m, nil, -1), nil)] = true
		}
	}

	isKept := func(n *node) bool {
		key := n.message.key
		if sent.keys[key] { // of equal messages, the latest are the ones that are left
			copies[key]--
			return copies[key] >= 0
		}
		if n.turn != nil {
			return keptTurns[n.turn]
		}
		return w.news(&sent, n.message) == nil
	}
	for _, n := range slices.Backward(w.written[:w.requested]) {
		if n.main && n.message.role != sessions.System && !isKept(n) {
			w.compact(n)
		}
	}
}

func (w *writer) compact(n *node) {
	for i := n.from; i < n.to; i++ {
		w.steps[i].Compacted = true
	}
	for _, c := range n.calls {
		if c.shown && c.step < len(w.steps) {
			w.steps[c.step].Compacted = true
		}
	}
}
