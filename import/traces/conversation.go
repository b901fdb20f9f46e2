package traces

import (
	"cmp"
	"slices"
	"strings"

	"candor/sessions"
)

// A conversation is built from prompts that each replay some of what went before.
type conversation struct {
	agent string
	steps []sessions.Message
	at    int64 // the instant that is being read

	said  map[string]int // how many steps have each likeness
	calls calls
	// expected has the output of an agent whose calls to its model have no spans. Each
	// message is added when the tool that it calls is run.
	expected []sessions.Message

	lastReply []sessions.Message
	repliedIn *span
}

func newConversation(agent string) *conversation {
	return &conversation{agent: agent, said: map[string]int{}, calls: newCalls()}
}

// likeness is what a message has in common with its replay. A reply is often
// replayed with a different end, such as the stop sequence that cut it off.
func likeness(m *sessions.Message) string {
	text := strings.TrimSpace(m.Text)
	if m.Role == sessions.Assistant {
		text = text[:min(len(text), 200)]
	}
	return m.Role + " " + text
}

func (c *conversation) add(m sessions.Message) {
	m.Agent, m.Time = c.agent, timeAt(c.at)
	c.said[likeness(&m)]++
	for _, made := range m.Calls {
		c.calls.add(made)
	}
	c.steps = append(c.steps, m)
}

// insert adds another agent's steps.
func (c *conversation) insert(steps []sessions.Message) { c.steps = append(c.steps, steps...) }

// lastSaid is the text of the last step, if that is the agent's or a tool's.
func (c *conversation) lastSaid() string {
	if n := len(c.steps); n > 0 && (c.steps[n-1].Role == sessions.Assistant || c.steps[n-1].Role == sessions.ToolRole) {
		return strings.TrimSpace(c.steps[n-1].Text)
	}
	return ""
}

// addReply adds a model's output, unless a second instrumentation has just recorded it.
func (c *conversation) addReply(reply []sessions.Message, in *span) {
	if len(reply) == 0 {
		return
	}
	if slices.EqualFunc(reply, c.lastReply, func(a, b sessions.Message) bool { return sessions.SameWords(&a, &b) }) {
		calls := reply[len(reply)-1].Calls
		if in.start < c.repliedIn.end || len(calls) > 0 && c.calls.isWaiting(calls[0].ID) {
			return
		}
	}
	c.lastReply, c.repliedIn = reply, in
	for _, m := range reply {
		c.addSaid(m)
	}
}

// addSaid adds a message that is known to be new.
func (c *conversation) addSaid(m sessions.Message) {
	if m.Role != sessions.ToolRole {
		c.add(m)
	} else if made := c.calls.answeredBy(m.CallID); made == nil || made.result < 0 {
		c.answer(made, m)
	}
}

// addExpected adds the first n messages that are expected.
func (c *conversation) addExpected(n int) {
	for _, m := range c.expected[:n] {
		had := len(m.Calls)
		m.Calls = slices.DeleteFunc(slices.Clone(m.Calls), c.calls.wasRun)
		if had == 0 || len(m.Calls) > 0 || m.Text != "" {
			c.addSaid(m)
		}
	}
	c.expected = c.expected[n:]
}

// startCall returns the call that a tool's span ran, and first adds it if no reply has.
func (c *conversation) startCall(ran sessions.Call, in *span) *call {
	made := c.calls.ranIn(ran, in)
	if made == nil {
		c.addExpected(1 + slices.IndexFunc(c.expected, func(m sessions.Message) bool {
			return slices.ContainsFunc(m.Calls, func(asked sessions.Call) bool { return asked.Name == ran.Name && sameID(asked.ID, ran.ID) })
		}))
		made = c.calls.ranIn(ran, in)
	}
	if made == nil {
		c.add(sessions.Message{Role: sessions.Assistant, Calls: []sessions.Call{ran}})
		made = c.calls.all[len(c.calls.all)-1]
		made.unasked = true
	}
	made.span = in
	return made
}

// answer adds a call's result, unless it has one. made is nil if the call is not in the trace.
func (c *conversation) answer(made *call, result sessions.Message) {
	result.Role = sessions.ToolRole
	switch {
	case made == nil:
		c.add(result)
	case made.result < 0:
		result.CallID, made.result = cmp.Or(made.ID, result.CallID), len(c.steps)
		c.add(result)
	case strings.Contains(result.Text, c.steps[made.result].Text):
		c.steps[made.result].Text = result.Text // the model was told more than the tool's span says
	}
}

// addPrompt adds the messages that are not replays.
func (c *conversation) addPrompt(prompt []sessions.Message) {
	replay, counts := c.calls.newReplay(prompt), map[string]int{}
	for i, m := range prompt {
		key := likeness(&m)
		counts[key]++
		isNew := counts[key] > c.said[key] && (m.Text != "" || m.Role != sessions.Assistant)
		switch {
		case m.Role == sessions.ToolRole:
			if made := replay.answeredBy(m.CallID); made != nil || isNew {
				c.answer(made, m)
			}
		case len(m.Calls) > 0:
			c.addReplayedCalls(m, replay, isNew)
		case isNew, i == len(prompt)-1 && m.Role == sessions.User && c.hasAnswered() && !c.isRecordedTwice():
			c.add(m)
		}
	}
}

// hasAnswered reports whether the last step is a reply that calls nothing. The
// same request after that is said again.
func (c *conversation) hasAnswered() bool {
	last := &c.steps[len(c.steps)-1]
	return last.Role == sessions.Assistant && len(last.Calls) == 0 && last.Agent == c.agent
}

// isRecordedTwice reports whether the model call that is being read began before the last one ended.
func (c *conversation) isRecordedTwice() bool { return c.repliedIn != nil && c.at < c.repliedIn.end }

func (c *conversation) addReplayedCalls(m sessions.Message, replay *replay, hasNewText bool) {
	var unknown []sessions.Call
	for _, made := range m.Calls {
		if !replay.match(made) {
			unknown = append(unknown, made)
		}
	}
	if len(unknown) == 0 && !hasNewText {
		return
	}
	if !hasNewText {
		m.Text = ""
	}
	m.Calls = unknown
	c.add(m)
	replay.noteNew(len(unknown))
}
