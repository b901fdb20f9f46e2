package traces

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"candor/import/jsonscan"
	"candor/import/message"

	"candor/sessions"
)

// This file reads a span's messages. Instrumentations have recorded them in
// several ways, and a span may have more than one, so the first found is used.

func (s *span) input() []sessions.Message {
	a := s.attributes
	var t message.Transcript
	if system := message.Flatten(a.Get("gen_ai.system_instructions").Embedded()); system != "" {
		t.Put(sessions.System, "", system)
	}
	indexed := group(a, "gen_ai.prompt.")
	switch logged := a.First("gen_ai.input.messages", "ai.prompt.messages", "gen_ai.prompt").Embedded(); {
	case len(indexed) > 0:
		addIndexed(&t, indexed, sessions.User)
	case logged.Exists():
		addLogged(&t, logged, sessions.User)
	case a.Has("gcp.vertex.agent.llm_request"):
		if err := t.AddRequest(a.Get("gcp.vertex.agent.llm_request").Embedded()); err != nil {
			t.Put(sessions.User, "", a.Get("gcp.vertex.agent.llm_request").Text())
		}
	default:
		addEvents(&t, s, false)
	}
	return t.Messages
}

func (s *span) output() []sessions.Message {
	a := s.attributes
	var t message.Transcript
	indexed := group(a, "gen_ai.completion.")
	switch logged := a.First("gen_ai.output.messages", "gen_ai.output", "genai.output", "gen_ai.completion").Embedded(); {
	case len(indexed) > 0:
		addIndexed(&t, indexed, sessions.Assistant)
	case logged.Exists():
		addLogged(&t, logged, sessions.Assistant)
	case a.First("ai.response.text", "ai.response.toolCalls", "gcp.vertex.agent.llm_response").Exists():
		t.Begin(sessions.Message{Role: sessions.Assistant})
		t.Content(a.Get("gcp.vertex.agent.llm_response").Embedded().Path("content.parts"))
		t.Say(a.Get("ai.response.text").Text())
		for _, c := range a.Get("ai.response.toolCalls").Embedded().Elements() {
			t.Call(message.DecodeCall(c))
		}
		t.Flush()
	default:
		addEvents(&t, s, true)
	}
	return t.Messages
}

// group collects the attributes prefix+"N.rest" into one object for each N.
func group(a attributes, prefix string) []attributes {
	byIndex := map[int]attributes{}
	for key, v := range a {
		rest, ok := strings.CutPrefix(key, prefix)
		index, name, _ := strings.Cut(rest, ".")
		if !ok {
			continue
		}
		if n, err := strconv.Atoi(index); err == nil {
			if byIndex[n] == nil {
				byIndex[n] = attributes{}
			}
			byIndex[n][strings.TrimPrefix(name, "function.")] = v
		}
	}
	var ordered []attributes
	for _, n := range slices.Sorted(maps.Keys(byIndex)) {
		ordered = append(ordered, byIndex[n])
	}
	return ordered
}

func addIndexed(t *message.Transcript, messages []attributes, role string) {
	for _, m := range messages {
		head := sessions.Message{Role: cmp.Or(message.Role(m.Get("role").Text()), role), CallID: m.Get("tool_call_id").Text()}
		t.Begin(head)
		if parts := m.Get("content").Embedded(); parts.IsList() && parts.At(0).Get("type").Exists() && head.Role != sessions.ToolRole {
			t.Content(parts)
		} else {
			t.Say(m.Get("content").Text())
		}
		for _, c := range group(m, "tool_calls.") {
			t.Call(sessions.Call{ID: c.Get("id").Text(), Name: c.Get("name").Text(), Arguments: c.First("arguments", "input", "args").Text()})
		}
		t.Flush()
	}
}

// addLogged takes a list of messages, any-agent's list of calls, or text.
func addLogged(t *message.Transcript, v jsonscan.Value, role string) {
	if v.Get("messages").IsList() {
		v = v.Get("messages")
	}
	first := v.At(0)
	switch {
	case v.IsList() && first.Has("tool.name"):
		t.Begin(sessions.Message{Role: role})
		for _, c := range v.Elements() {
			t.Call(message.DecodeCall(c))
		}
	case v.IsList() && first.Get("role").Text() != "":
		for _, m := range v.Elements() {
			if t.Add(m) != nil {
				t.Put(role, "", m.Text())
			}
		}
	case v.Raw() != "[]":
		t.Put(role, "", v.Text())
	}
	t.Flush()
}

// addEvents reads the span events in which earlier conventions put messages.
func addEvents(t *message.Transcript, s *span, output bool) {
	for _, v := range s.events {
		event := v
		a := attributesOf(event.First("attributes", "fields"))
		name := cmp.Or(event.Get("name").Text(), a.Get("event").Text())
		role, isMessage := strings.CutSuffix(strings.TrimPrefix(name, "gen_ai."), ".message")
		in, out := a.First("gen_ai.input.messages", "gen_ai.prompt"), a.First("gen_ai.output.messages", "gen_ai.completion")
		switch {
		case output && out.Exists():
			addLogged(t, out.Embedded(), sessions.Assistant)
		case !output && in.Exists():
			addLogged(t, in.Embedded(), sessions.User)
		case output && name == "gen_ai.choice":
			addEventBody(t, sessions.Assistant, a)
		case !output && isMessage && role != "" && strings.HasPrefix(name, "gen_ai."):
			addEventBody(t, role, a)
		}
	}
}

func addEventBody(t *message.Transcript, role string, a attributes) {
	body := a.First("message", "gen_ai.event.content", "content").Embedded()
	if body.Get("message").IsObject() {
		body = body.Get("message")
	}
	head := sessions.Message{Role: role}
	if role == sessions.ToolRole {
		head.CallID = a.Get("id").Text()
	}
	t.Begin(head)
	if m := body; m.First("content", "tool_calls").Exists() {
		t.Body(m)
	} else {
		t.Content(body)
	}
	if !t.HasCalls() {
		for _, c := range a.Get("tool_calls").Embedded().Elements() {
			t.Call(message.DecodeCall(c))
		}
	}
	t.Flush()
}

func (s *span) tools() []sessions.Tool {
	tools := message.DecodeTools(s.attributes.Get("gen_ai.tool.definitions").Embedded())
	for _, f := range group(s.attributes, "llm.request.functions.") {
		tools = append(tools, sessions.Tool{Name: f.Get("name").Text(), Description: f.Get("description").Text(), Parameters: f.Get("parameters").Embedded().Text()})
	}
	return tools
}
