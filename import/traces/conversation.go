package traces

import (
	"cmp"
	"slices"
	"strings"

	"candor/sessions"
)

// A conversation is built from prompts that each replay some of what went before.
type conversation struct {
	messages  []sessions.Message
	counts    map[string]int      // messages by likeness
	ids       map[string]bool     // calls and results by role and id
	anonymous bool                // some call or result had no id
	waiting   map[string][]string // by tool, the ids of calls that no span has run
	open      map[string]string   // by id, the tool of each call that has no result
}

func newConversation() *conversation {
	return &conversation{counts: map[string]int{}, ids: map[string]bool{}, waiting: map[string][]string{}, open: map[string]string{}}
}

// likeness is what a message has in common with its replay. Calls and results
// are often spelled differently there, so their text is no guide.
func likeness(m *sessions.Message) (key, id string, isCall bool) {
	switch {
	case len(m.Calls) > 0:
		return "call " + m.Calls[0].Name, m.Calls[0].ID, true
	case m.Role == sessions.ToolRole:
		return m.Role, m.CallID, true
	}
	return m.Role + " " + strings.TrimSpace(m.Text), "", false
}

func (c *conversation) add(m sessions.Message) {
	key, id, isCall := likeness(&m)
	c.counts[key]++
	c.ids[m.Role+id] = true
	c.anonymous = c.anonymous || isCall && id == ""
	for _, call := range m.Calls {
		c.ids[m.Role+call.ID] = true
		c.waiting[call.Name], c.open[call.ID] = append(c.waiting[call.Name], call.ID), call.Name
	}
	if m.Role == sessions.ToolRole {
		delete(c.open, id)
	}
	c.messages = append(c.messages, m)
}

// addReply adds a reply, unless a second instrumentation has just recorded it.
func (c *conversation) addReply(m sessions.Message) {
	if n := len(c.messages); n == 0 || len(m.Calls) == 0 || m.Calls[0].ID == "" ||
		len(c.waiting[m.Calls[0].Name]) == 0 || !slices.Equal(m.Calls, c.messages[n-1].Calls) {
		c.add(m)
	}
}

// addPrompt adds the messages that are not replays.
func (c *conversation) addPrompt(prompt []sessions.Message) {
	counts := map[string]int{}
	for i, m := range prompt {
		key, id, _ := likeness(&m)
		counts[key]++
		switch n := len(c.messages); {
		case id != "" && c.ids[m.Role+id]:
		case id != "" && !c.anonymous, counts[key] > c.counts[key]:
			c.settle(m.CallID)
			c.add(m)
		case i == len(prompt)-1 && m.Role == sessions.User && c.messages[n-1].Role == sessions.Assistant && len(c.messages[n-1].Calls) == 0:
			c.add(m) // said again, after an answer
		}
	}
}

// settle ends the wait for a call that a prompt shows answered, such as one from
// an earlier trace.
func (c *conversation) settle(id string) {
	if tool, ok := c.open[id]; ok && id != "" && len(c.waiting[tool]) > 0 {
		c.waiting[tool] = c.waiting[tool][1:]
	}
}

// addToolSpan adds a tool's result, and its call unless a reply already made it.
func (c *conversation) addToolSpan(s *span) {
	a := s.attributes
	call := sessions.Call{
		ID:        a.First("gen_ai.tool.call.id", "ai.toolCall.id").Text(),
		Name:      cmp.Or(a.First("gen_ai.tool.name", "ai.toolCall.name").Text(), strings.TrimPrefix(s.name, "execute_tool ")),
		Arguments: a.First("gen_ai.tool.call.arguments", "gen_ai.tool.args", "gcp.vertex.agent.tool_call_args", "ai.toolCall.args", "tool_arguments").Text(),
	}
	if logged := s.input(); call.Arguments == "" && len(logged) == 1 {
		if m := logged[0]; len(m.Calls) == 1 {
			call.ID, call.Arguments = cmp.Or(call.ID, m.Calls[0].ID), m.Calls[0].Arguments
		} else if strings.HasPrefix(m.Text, "{") {
			call.Arguments = m.Text
		}
	}
	if len(c.waiting[call.Name]) == 0 && (call.ID == "" || !c.ids[sessions.Assistant+call.ID]) {
		c.add(sessions.Message{Role: sessions.Assistant, Calls: []sessions.Call{call}})
	}
	if queue := c.waiting[call.Name]; len(queue) > 0 {
		call.ID, c.waiting[call.Name] = cmp.Or(call.ID, queue[0]), queue[1:]
	}
	for _, key := range [...]string{"gen_ai.output", "gcp.vertex.agent.tool_response", "gen_ai.tool.call.result", "ai.toolCall.result", "tool_response"} {
		if a.Has(key) {
			c.add(sessions.Message{Role: sessions.ToolRole, Name: call.Name, CallID: call.ID, Text: cmp.Or(a.Get(key).Text(), s.failure), IsError: s.failure != ""})
			return
		}
	}
	if logged := s.output(); len(logged) > 0 { // some write it as they would a reply
		c.add(sessions.Message{Role: sessions.ToolRole, Name: call.Name, CallID: call.ID, Text: logged[0].Text, IsError: s.failure != ""})
	} else if s.failure != "" {
		c.add(sessions.Message{Role: sessions.System, Text: "[" + call.Name + " failed] " + s.failure, IsError: true})
	}
}
