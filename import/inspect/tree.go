package inspect

import (
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"candor/import/message"
	"candor/sessions"
)

// A node is a message in its place. Requests that start alike share their nodes, so
// each is shown once however many turns, branches and forks were sent it.
type node struct {
	parent  *node
	message *logged // nil for a root
	calls   []*call
	// answers is the call that a result is for. That has the text, and is shown once.
	answers *call
	// turn is the one that gave a reply.
	turn    *turn
	prefill bool
	main    bool

	shown bool
	marks message.Marks
	// from and to are the places of its steps.
	from, to int
}

// A call is one of a message's tool calls.
type call struct {
	sessions.Call
	node   *node
	result *logged  // nil if no message has it
	run    *toolRun // nil if Inspect didn't carry it out
	shown  bool     // its result has been
	step   int      // the place of that
}

type childKey struct {
	parent *node
	key    uint64
}

// A callKey finds a call by its id. Some providers give the same id to several.
type callKey struct {
	node *node
	id   string
}

// A grower builds the tree.
type grower struct {
	*episode
	children map[childKey]*node
	calls    map[callKey][]*call
	// unrun has, by id, the latest message's calls that no tool event has claimed.
	unrun map[string][]*call
	// unclaimed are tool events that came before any message with their call.
	unclaimed map[string][]*toolRun
	lastCalls []*call
	// requested is all that the main agent's requests hold. It is nil until needed.
	requested *known
	nodes     int
}

// growTree puts every message in its place.
func (e *episode) growTree() {
	g := grower{
		episode: e, children: map[childKey]*node{}, calls: map[callKey][]*call{},
		unrun: map[string][]*call{}, unclaimed: map[string][]*toolRun{},
	}
	last := e.placeRest()
	for _, h := range e.happenings {
		switch {
		case e.err != nil:
			return
		case h.turn != nil:
			g.addTurn(h.turn)
		case h.starts != nil && h.starts.event.Exists():
			g.addRun(h.starts)
		}
	}
	e.end = g.addPath(g.nodeAfter(last, nil), e.rest)
	if last == nil || last.main {
		makeMain(e.end)
	}
}

// placeRest returns the turn that e.rest comes after, or nil. If the main agent went
// on beyond the final messages, the start of the rest is what it was told next.
func (e *episode) placeRest() (last *turn) {
	last = e.lastFinal
	for _, t := range e.turns {
		switch {
		case !t.main || t.final != nil || t.parent != last:
			continue
		case last == e.lastFinal:
			t.previous = last
			t.since, e.rest = splitAtReply(e.rest, t.told)
		}
		last = t
	}
	return last
}

// splitAtReply cuts messages before the first reply that a request didn't hold.
func splitAtReply(messages, told []*logged) (before, rest []*logged) {
	var sent known
	sent.add(told...)
	at := slices.IndexFunc(messages, func(m *logged) bool { return m.role == sessions.Assistant && !sent.keys[m.key] })
	if at < 0 {
		return messages, nil
	}
	return messages[:at], messages[at:]
}

// nodeAfter returns the node of a turn's last message, or the root if there is no turn.
func (g *grower) nodeAfter(t *turn, run *toolRun) *node {
	switch {
	case t != nil && t.node != nil:
		return t.node
	case t != nil && t.asked != nil:
		return t.asked
	case run != nil:
		return &run.root
	}
	return &g.root
}

func (g *grower) addTurn(t *turn) {
	if t.previous == t.parent && len(t.since) > 0 {
		t.told = g.merge(t.since, t.told)
	} else if len(t.since) > 0 {
		t.unsent = g.addPath(g.nodeAfter(t.previous, nil), g.neverRequested(t.since))
	}
	t.asked = g.addPath(g.nodeAfter(t.parent, t.scope.run), t.told)
	if t.prefilled && t.asked.turn == nil && t.asked.message != nil && t.asked.message.role == sessions.Assistant {
		t.asked.prefill = true
	}
	if t.reply != nil {
		key := childKey{t.asked, mix(t.reply.key, xxhash.Sum64String(t.reply.id))}
		t.node = g.children[key]
		// After a rollback, Petri may play the target's earlier replies back to it.
		if t.node == nil || !g.isAudit || t.reply.id == "" {
			t.node = g.newNode(t.asked, g.replyOf(t))
			t.node.turn, g.children[key] = t, t.node
		}
	}
	if t.main {
		makeMain(g.nodeAfter(t, nil))
		makeMain(t.unsent)
	}
}

func makeMain(n *node) {
	for ; n != nil && !n.main; n = n.parent {
		n.main = true
	}
}

// neverRequested keeps the final messages that no main turn shows. After a
// compaction, those are the last results before it.
func (g *grower) neverRequested(messages []*logged) []*logged {
	if g.requested == nil {
		g.requested = &known{}
		for _, t := range g.turns {
			if t.main {
				g.requested.add(t.told...)
				g.requested.add(t.inserted...)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(messages), func(m *logged) bool {
		if m.role == sessions.ToolRole {
			return g.requested.keys[m.key] || g.isCleared(m)
		}
		return g.news(g.requested, m) == nil
	})
}

// addPath adds messages one below the other, and returns the last one's node.
func (g *grower) addPath(at *node, messages []*logged) *node {
	caller := at
	var answered map[string]int // how many of the caller's calls with each id
	for _, m := range messages {
		key := childKey{at, m.key}
		n := g.children[key]
		if n == nil {
			n = g.newNode(at, m)
			g.children[key] = n
			g.claimRuns(n)
		}
		if m.role == sessions.Assistant {
			caller, answered = n, nil
		}
		if calls := g.calls[callKey{caller, m.callID}]; m.role == sessions.ToolRole && answered[m.callID] < len(calls) && !g.isAudit {
			g.answer(calls[answered[m.callID]], n)
			if len(calls) > 1 && answered == nil {
				answered = map[string]int{}
			}
			if len(calls) > 1 {
				answered[m.callID]++
			}
		}
		at = n
	}
	return at
}

// answer makes a node a call's result, unless the call has quite another one.
func (g *grower) answer(c *call, n *node) {
	m, old := n.message, c.result
	if old == nil || old.hasMedia || m.hasMedia || g.isCleared(old) || g.isCleared(m) || c.run != nil || g.overlap(old, m) {
		c.result, n.answers = g.fuller(old, m), c
	}
}

func (g *grower) newNode(parent *node, m *logged) *node {
	n := &node{parent: parent, message: m}
	g.nodes++
	if g.nodes > message.MaxSteps {
		g.fail(message.ErrTooLong)
	}
	if !m.hasCalls || g.err != nil {
		return n
	}
	for _, made := range g.callsOf(m) {
		c, key := &call{Call: made, node: n}, callKey{n, made.ID}
		n.calls, g.calls[key] = append(n.calls, c), append(g.calls[key], c)
		g.unrun[made.ID] = g.calls[key]
	}
	g.nodes += len(n.calls)
	g.lastCalls = n.calls
	return n
}

// addRun gives a tool event its call.
func (g *grower) addRun(run *toolRun) {
	id := run.event.Get("id").Text()
	if calls := g.unrun[id]; len(calls) > 0 && calls[0].run == nil {
		run.call, calls[0].run, g.unrun[id] = calls[0], run, calls[1:]
		return
	}
	// A bridged agent calls Inspect's tools under other names and ids.
	name, arguments := run.event.Get("function").Text(), g.textOf(run.event.Get("arguments"))
	for _, c := range g.lastCalls {
		if g.work(visitCost+len(arguments)) && c.run == nil && strings.HasSuffix(c.Name, name) && sessions.SameJSON(c.Arguments, arguments) {
			run.call, c.run = c, run
			return
		}
	}
	g.unclaimed[id] = append(g.unclaimed[id], run)
}

// claimRuns is for a message that no model wrote. Its calls ran before any request held it.
func (g *grower) claimRuns(n *node) {
	for _, c := range n.calls {
		if runs := g.unclaimed[c.ID]; len(runs) > 0 {
			c.run, runs[0].call, g.unclaimed[c.ID] = runs[0], c, runs[1:]
		}
	}
}
