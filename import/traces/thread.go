package traces

import (
	"cmp"
	"slices"
	"strings"

	"candor/import/agents/thread"
	"candor/import/jsonscan"
	"candor/import/message"
	"candor/sessions"
)

// A reader makes a session of one trace's spans.
type reader struct {
	session *sessions.Session
	names   thread.Names
}

func readSpans(spans []*span) *sessions.Session {
	r := reader{session: &sessions.Session{}}
	s, roots := r.session, growTree(spans)
	s.Messages = r.readThread("", roots, nil)
	for _, root := range roots {
		if root.kind != toolCall && root.parentID == "" {
			s.Error = cmp.Or(root.failure, s.Error)
		}
	}
	for _, key := range [...]string{"gen_ai.response.model", "gen_ai.request.model"} { // if the main agent asked for none
		for _, sp := range spans {
			if s.Model == "" && (sp.kind != embedding || key == "gen_ai.request.model") {
				s.Model = sp.attributes.Get(key).Text()
			}
		}
	}
	message.LiftModel(s)
	return s
}

// A moment is when a span adds to a conversation. One that holds others adds its
// input when it starts, and its output when all within it is done.
type moment struct {
	at   int64
	node *node
	what happening
}

type happening int

const (
	starts happening = iota
	ends
	delegates // the span is a conversation of its own
)

// A timeline gathers the moments of one conversation.
type timeline struct {
	moments []moment
	running *node // the last agent's run that is part of it
}

func (tl *timeline) add(n, owner *node) {
	if n != owner && tl.isSeparate(n) {
		tl.moments = append(tl.moments, moment{n.start, n, delegates})
		return
	}
	if n.kind == agentRun {
		tl.running = n
	}
	tl.moments = append(tl.moments, moment{n.start, n, starts})
	if n.kind == toolCall {
		return
	}
	for _, child := range n.children {
		tl.add(child, owner)
	}
	if n.kind != modelCall || n.within.output {
		tl.moments = append(tl.moments, moment{n.end, n, ends})
	}
}

// isSeparate reports whether a span's work is out of sight of the agent around it.
// Agents that take over from one another share one conversation.
func (tl *timeline) isSeparate(n *node) bool {
	if n.kind != agentRun || tl.running == nil {
		return n.kind == check
	}
	if prompted, history := n.opensWithHistory(); history || !prompted && !n.callsModel && n.agent != nil && !n.agent.callsModel {
		return false
	}
	if n.agent != nil && n.agent.callsModel {
		return n.agentName() != n.agent.agentName()
	}
	return tl.running.callsModel && tl.running.agent == n.agent && n.start < tl.running.end // they run side by side
}

// readThread returns the steps of one agent, and of those that it started. owner is
// the span that made it a conversation of its own.
func (r *reader) readThread(agent string, top []*node, owner *node) []sessions.Message {
	var tl timeline
	for _, n := range top {
		tl.add(n, owner)
	}
	slices.SortStableFunc(tl.moments, func(a, b moment) int { return cmp.Compare(a.at, b.at) })
	c := newConversation(agent)
	for _, m := range tl.moments {
		c.at = m.at
		switch n := m.node; {
		case m.what == delegates:
			c.insert(r.readSubagent(agent, cmp.Or(n.agentName(), n.name), []*node{n}, n))
		case n.kind == toolCall:
			r.addTool(c, n)
		case n.kind == embedding:
		case m.what == starts:
			r.start(c, n)
		default:
			finish(c, n)
		}
	}
	return c.steps
}

func (r *reader) readSubagent(outer, name string, top []*node, owner *node) []sessions.Message {
	return r.readThread(r.names.Next(outer, name), top, owner)
}

func (r *reader) start(c *conversation, n *node) {
	s := r.session
	if !n.within.tokens {
		s.Tokens += n.tokens()
	}
	if c.agent == "" {
		s.Model = cmp.Or(s.Model, n.model())
		if s.Tools == nil {
			s.Tools = n.tools()
		}
		if n.kind == modelCall {
			s.Error = n.failure
		}
	}
	// Nested spans describe the same call, and the innermost is nearest the wire.
	if !n.within.input {
		if len(n.input) == 0 && n.isOutermost() && len(c.steps) == 0 {
			n.input = n.rawInput()
		}
		c.addPrompt(n.input)
	}
	for i := range n.output {
		if n.output[i].Role == sessions.Assistant {
			n.output[i].Model = n.model()
		}
	}
	switch {
	case n.within.output:
	case n.kind == modelCall:
		c.addReply(n.output, n.span)
		if n.failure != "" {
			c.add(sessions.Message{Role: sessions.Event, Name: thread.APIError, Text: n.failure, IsError: true})
		}
	default:
		c.expected = append(c.expected, n.output...)
	}
}

// isOutermost is true for an agent's run and for the root: the spans whose own
// arguments and value are a request and its answer.
func (n *node) isOutermost() bool { return n.kind == agentRun || n.parent == nil }

// finish adds what a span answered, as far as the spans within it have not said so.
func finish(c *conversation, n *node) {
	c.addExpected(len(c.expected))
	switch {
	case n.kind == modelCall:
	case n.within.output && len(n.output) > 0:
		c.addAnswer(n.output)
	case len(n.output) == 0 && n.isOutermost():
		c.addAnswer(n.rawOutput())
	}
}

// addAnswer adds the output of a span that holds others. That mostly repeats them,
// often as the state of some framework.
func (c *conversation) addAnswer(output []sessions.Message) {
	last := c.lastSaid()
	c.addPrompt(slices.DeleteFunc(slices.Clone(output), func(m sessions.Message) bool {
		text := strings.TrimSpace(m.Text)
		isRepeat := last != "" && (strings.Contains(text, last) || strings.Contains(last, text) || jsonscan.Embedded(text).Exists())
		return isRepeat && len(m.Calls) == 0 && m.Role == sessions.Assistant
	}))
}

// addTool adds a call unless a reply has made it, then all that was done within it, then its result.
func (r *reader) addTool(c *conversation, n *node) {
	ran := n.run()
	inner := n.children
	for len(inner) == 1 && inner[0].kind == toolCall && inner[0].toolName() == ran.call.Name { // recorded twice
		again := inner[0].run()
		ran.call.ID, ran.call.Arguments = cmp.Or(ran.call.ID, again.call.ID), cmp.Or(ran.call.Arguments, again.call.Arguments)
		if !ran.hasResult {
			ran.result, ran.hasResult = again.result, again.hasResult
		}
		inner = inner[0].children
	}
	call := c.startCall(ran.call, n.span)
	if name, ok := workerIn(inner); ok {
		c.insert(r.readSubagent(c.agent, cmp.Or(delegateName(ran.call), name, ran.call.Name), inner, nil))
	}
	c.at = n.end
	if ran.hasResult || ran.failure != "" {
		c.answer(call, sessions.Message{Name: ran.call.Name, Text: cmp.Or(ran.result, ran.failure), IsError: ran.failure != ""})
	}
}

func delegateName(call sessions.Call) string {
	return jsonscan.Embedded(call.Arguments).First("subagent_type", "agent_name").Str()
}

// workerIn reports whether any of these spans is, or holds, a model or a tool at
// work. It names the innermost of the agents that lead to the first.
func workerIn(nodes []*node) (name string, ok bool) {
	for _, n := range nodes {
		if n.kind == toolCall {
			return "", true
		}
		name, ok = workerIn(n.children)
		if ok || len(n.input)+len(n.output) > 0 {
			return cmp.Or(name, n.agentName()), true
		}
	}
	return "", false
}
