package importer

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"candor/import/record"
	"candor/sessions"
)

// This file reads a span's messages. Instrumentations have recorded them in
// several ways, and a span may have more than one, so the first found is used.

func (s *span) input() []sessions.Message {
	a := s.attributes
	var t transcript
	if system := flatten(embedded(a["gen_ai.system_instructions"])); system != "" {
		t.put(sessions.System, "", system)
	}
	indexed := group(a, "gen_ai.prompt.")
	switch logged := embedded(a.first("gen_ai.input.messages", "ai.prompt.messages", "gen_ai.prompt")); {
	case len(indexed) > 0:
		t.addIndexed(indexed, sessions.User)
	case logged.Exists():
		t.addLogged(logged, sessions.User)
	case a.has("gcp.vertex.agent.llm_request"):
		if err := t.addRequest(fields(embedded(a["gcp.vertex.agent.llm_request"]))); err != nil {
			t.put(sessions.User, "", a.text("gcp.vertex.agent.llm_request"))
		}
	default:
		t.addEvents(s, false)
	}
	return t.messages
}

func (s *span) output() []sessions.Message {
	a := s.attributes
	var t transcript
	indexed := group(a, "gen_ai.completion.")
	switch logged := embedded(a.first("gen_ai.output.messages", "gen_ai.output", "genai.output", "gen_ai.completion")); {
	case len(indexed) > 0:
		t.addIndexed(indexed, sessions.Assistant)
	case logged.Exists():
		t.addLogged(logged, sessions.Assistant)
	case a.first("ai.response.text", "ai.response.toolCalls", "gcp.vertex.agent.llm_response").Exists():
		t.begin(sessions.Message{Role: sessions.Assistant})
		t.content(embedded(a["gcp.vertex.agent.llm_response"]).Get("content.parts"))
		t.say(a.text("ai.response.text"))
		for _, c := range list(embedded(a["ai.response.toolCalls"])) {
			t.call(fields(c))
		}
		t.flush()
	default:
		t.addEvents(s, true)
	}
	return t.messages
}

// group collects the attributes prefix+"N.rest" into one object for each N.
func group(a object, prefix string) []object {
	byIndex := map[int]object{}
	for key, v := range a {
		rest, ok := strings.CutPrefix(key, prefix)
		index, name, _ := strings.Cut(rest, ".")
		if !ok {
			continue
		}
		if n, err := strconv.Atoi(index); err == nil {
			if byIndex[n] == nil {
				byIndex[n] = object{}
			}
			byIndex[n][strings.TrimPrefix(name, "function.")] = v
		}
	}
	var ordered []object
	for _, n := range slices.Sorted(maps.Keys(byIndex)) {
		ordered = append(ordered, byIndex[n])
	}
	return ordered
}

func (t *transcript) addIndexed(messages []object, role string) {
	for _, m := range messages {
		head := sessions.Message{Role: cmp.Or(m.text("role"), role), CallID: m.text("tool_call_id")}
		if record.Normalise(&head) != nil {
			head.Role = role
		}
		t.begin(head)
		if parts := embedded(m["content"]); parts.IsArray() && parts.Get("0.type").Exists() && head.Role != sessions.ToolRole {
			t.content(parts)
		} else {
			t.say(m.text("content"))
		}
		for _, c := range group(m, "tool_calls.") {
			t.call(c)
		}
		t.flush()
	}
}

// addLogged takes a list of messages, any-agent's list of calls, or text.
func (t *transcript) addLogged(v value, role string) {
	if v.Get("messages").IsArray() {
		v = v.Get("messages")
	}
	first := fields(v.Get("0"))
	switch {
	case v.IsArray() && first.has("tool.name"):
		t.begin(sessions.Message{Role: role})
		for _, c := range list(v) {
			t.call(fields(c))
		}
	case v.IsArray() && first.text("role") != "":
		for _, m := range list(v) {
			if t.add(fields(m)) != nil {
				t.put(role, "", text(m))
			}
		}
	case v.Raw != "[]":
		t.put(role, "", text(v))
	}
	t.flush()
}

// addEvents reads the span events in which earlier conventions put messages.
func (t *transcript) addEvents(s *span, output bool) {
	for _, v := range s.events {
		event := fields(v)
		a := attributes(event.first("attributes", "fields"))
		name := cmp.Or(event.text("name"), a.text("event"))
		role, isMessage := strings.CutSuffix(strings.TrimPrefix(name, "gen_ai."), ".message")
		in, out := a.first("gen_ai.input.messages", "gen_ai.prompt"), a.first("gen_ai.output.messages", "gen_ai.completion")
		switch {
		case output && out.Exists():
			t.addLogged(embedded(out), sessions.Assistant)
		case !output && in.Exists():
			t.addLogged(embedded(in), sessions.User)
		case output && name == "gen_ai.choice":
			t.addEventBody(sessions.Assistant, a)
		case !output && isMessage && role != "" && strings.HasPrefix(name, "gen_ai."):
			t.addEventBody(role, a)
		}
	}
}

func (t *transcript) addEventBody(role string, a object) {
	body := embedded(a.first("message", "gen_ai.event.content", "content"))
	if body.Get("message").IsObject() {
		body = body.Get("message")
	}
	if t.begin(sessions.Message{Role: role}); role == sessions.ToolRole {
		t.draft.CallID = a.text("id")
	}
	if m := fields(body); m.first("content", "tool_calls").Exists() {
		t.body(m)
	} else {
		t.content(body)
	}
	if len(t.draft.Calls) == 0 {
		for _, c := range list(embedded(a["tool_calls"])) {
			t.call(fields(c))
		}
	}
	t.flush()
}

func (s *span) tools() []sessions.Tool {
	tools := decodeTools(embedded(s.attributes["gen_ai.tool.definitions"]))
	for _, f := range group(s.attributes, "llm.request.functions.") {
		tools = append(tools, sessions.Tool{Name: f.text("name"), Description: f.text("description"), Parameters: text(embedded(f["parameters"]))})
	}
	return tools
}
