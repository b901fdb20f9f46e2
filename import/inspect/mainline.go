package inspect

import (
	"slices"
	"strings"

	"candor/sessions"
)

// This file picks the turns of the main agent's conversation. They are those in the
// sample's final messages, those that led to them, and those that went on from them.

func (e *episode) findMain() {
	last := e.lastFinal
	if rival := e.bestOther(); rival != nil && e.displacesFinal(rival) {
		last = rival.first
		keep(last)
	} else {
		for _, t := range e.turns {
			if t.final != nil {
				keep(t)
			}
		}
	}
	if last == nil {
		return
	}
	e.keepLater(last)
	e.keepEarlier()
}

// keep makes a turn main, and all that it went on from.
func keep(t *turn) {
	for ; t != nil && !t.main; t = t.parent {
		t.main = true
	}
}

func (t *turn) mayBeMain() bool { return t.scope.run == nil && !t.scope.abandoned }

// How closely a conversation's first request matches the sample's input.
const (
	lacksTask = iota
	quotesTask
	isTask
)

func (e *episode) bearingOnTask(c *conversation) int {
	bearing := lacksTask
	for _, m := range c.first.told {
		if m.role != sessions.User {
			continue
		}
		if e.isTask(m) {
			return isTask
		}
		if task := strings.TrimSpace(e.text(e.task)); task != "" && e.work(m.size) && strings.Contains(e.text(m), task) {
			bearing = quotesTask
		}
	}
	return bearing
}

func (e *episode) isTask(m *logged) bool {
	return m.role == sessions.User && (m.words == e.task.words || m.value.Get("source").Str() == "input")
}

// bestOther returns the likeliest main conversation but for the one that the final
// messages end in, or nil if there is no need of one.
func (e *episode) bestOther() (best *conversation) {
	if e.lastFinal != nil && e.bearingOnTask(e.lastFinal.conversation) == isTask {
		return nil
	}
	var bestRank []int
	for _, t := range e.turns {
		c := t.conversation
		if c.first != t || !t.mayBeMain() || t.scope.inSubtask || isGrader(t) || e.lastFinal != nil && c == e.lastFinal.conversation {
			continue
		}
		bearing, tools := e.bearingOnTask(c), 0
		if c.hasTools {
			tools = 1
		}
		if rank := []int{min(bearing, quotesTask), tools, bearing, c.replies}; slices.Compare(rank, bestRank) >= 0 {
			best, bestRank = c, rank
		}
	}
	return best
}

// displacesFinal reports whether a conversation is the main one though the final
// messages don't hold it. A bridged agent's are those of whatever it asked last, which
// may be to give the chat a title. And a solver need not put a reply in them at all.
func (e *episode) displacesFinal(rival *conversation) bool {
	bearing := e.bearingOnTask(rival)
	if e.lastFinal == nil {
		answered := slices.ContainsFunc(e.rest, func(m *logged) bool { return m.role == sessions.Assistant })
		return !answered || rival.hasTools || bearing == isTask
	}
	final := e.lastFinal.conversation
	if final.hasTools {
		return rival.hasTools && bearing != lacksTask && e.bearingOnTask(final) == lacksTask
	}
	return bearing == isTask || bearing == quotesTask && rival.hasTools
}

// keepLater follows the main conversation beyond a turn, and into any that took its
// place after a compaction.
func (e *episode) keepLater(last *turn) {
	var rest known
	rest.add(e.rest...)
	for _, t := range e.turns[last.index+1:] {
		switch {
		case !t.mayBeMain() || t.main:
			continue
		case t.parent != nil && t.parent == last && e.goesOn(t, &rest):
		case t.parent != nil && t.parent == last.parent && last.final == nil && t.setup == last.setup && len(last.children) == 0:
			last.main = false // it was asked again
		case t.parent == nil && t.setup == last.setup && e.resumes(t, last) && e.callerOf(t, last) == "":
		default:
			continue
		}
		t.main, last = true, t
	}
}

// goesOn reports whether a turn that the final messages lack is its parent's next,
// and not a question on the side.
func (e *episode) goesOn(t *turn, rest *known) bool {
	p := t.parent
	if t.setup.home != p.setup.home || t.setup.model != p.setup.model {
		return false
	}
	asksMore := slices.ContainsFunc(t.told, func(m *logged) bool { return m.role == sessions.User && e.news(rest, m) != nil })
	return !asksMore || t.setup.tools == p.setup.tools && (t.setup.tools != 0 || p.final == nil)
}

// keepEarlier finds the conversations whose place a main one took.
func (e *episode) keepEarlier() {
	var next *turn // the start of a main conversation
	for _, t := range slices.Backward(e.turns) {
		if next != nil && t.setup == next.setup && t.reply != nil && t.mayBeMain() && !e.summarises(t) {
			if e.resumes(next, t) {
				keep(t)
			}
			next = nil
		}
		if t.main && t.parent == nil {
			next = t
		}
	}
}

// resumes reports whether a turn that starts a conversation carries on the work of an
// earlier turn with its setup. One that only starts again is told nothing new.
func (e *episode) resumes(start, earlier *turn) bool {
	if start.compactions > earlier.compactions {
		return true
	}
	var opening known
	opening.add(earlier.conversation.first.told...)
	return start.setup.tools != 0 && e.work(visitCost*len(opening.keys)) &&
		slices.ContainsFunc(start.told, func(m *logged) bool { return m.role == sessions.User && !opening.keys[m.key] })
}

// summarises reports whether a turn only wrote the summary for a compaction.
func (e *episode) summarises(t *turn) bool {
	after := e.compactions
	if t.index+1 < len(e.turns) {
		after = e.turns[t.index+1].compactions
	}
	return after > t.compactions && !t.main && t.setup.tools == 0 && len(t.children) == 0
}
