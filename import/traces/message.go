package traces

import (
	"cmp"
	"slices"
	"strings"

	"candor/import/jsonscan"
	"candor/import/message"
	"candor/sessions"
)

// This file reads a span's messages. Instrumentations have recorded them in several
// ways, and a span may have more than one, so the first found is used.

func (s *span) input() []sessions.Message {
	a := s.attributes
	var t message.Transcript
	addInstructions(&t, a)
	indexed := a.group("gen_ai.prompt.")
	if len(indexed) == 0 {
		indexed = a.group("llm.input_messages.")
	}
	switch logged := a.First("gen_ai.input.messages", "ai.prompt.messages", "gen_ai.prompt").Embedded(); {
	case len(indexed) > 0 && !logged.IsList():
		addIndexed(&t, indexed, sessions.User)
	case logged.Exists():
		addLogged(&t, logged, sessions.User)
	case a.Has("gcp.vertex.agent.llm_request"):
		addRequest(&t, a.Get("gcp.vertex.agent.llm_request").Embedded())
	case a.Has("ai.prompt"):
		addRequest(&t, a.Get("ai.prompt").Embedded())
	default:
		s.addEvents(&t, false)
	}
	return t.Messages
}

func addInstructions(t *message.Transcript, a attributes) {
	instructions := a.Get("gen_ai.system_instructions").Embedded()
	if system := message.Flatten(instructions); system != "" {
		t.Put(sessions.System, "", system)
	}
}

func (s *span) output() []sessions.Message {
	a := s.attributes
	var t message.Transcript
	indexed := a.group("gen_ai.completion.")
	if len(indexed) == 0 {
		indexed = a.group("llm.output_messages.")
	}
	switch logged := a.First("gen_ai.output.messages", "gen_ai.output", "genai.output", "gen_ai.completion").Embedded(); {
	case len(indexed) > 0 && !logged.IsList():
		addIndexed(&t, indexed, sessions.Assistant)
	case logged.Exists():
		addLogged(&t, logged, sessions.Assistant)
	case a.First(vercelText...).Exists() || a.First("ai.response.toolCalls", "ai.result.toolCalls", "gcp.vertex.agent.llm_response").Exists():
		t.Begin(sessions.Message{Role: sessions.Assistant})
		t.Content(a.Get("gcp.vertex.agent.llm_response").Embedded().Path("content.parts"))
		t.Think(a.Get("ai.response.reasoning").Text())
		t.Say(a.First(vercelText...).Text())
		for _, call := range a.First("ai.response.toolCalls", "ai.result.toolCalls").Embedded().AsList() {
			t.Call(message.DecodeCall(call.Embedded()))
		}
		t.Flush()
	default:
		s.addEvents(&t, true)
	}
	return t.Messages
}

var vercelText = []string{"ai.response.text", "ai.response.object", "ai.result.text", "ai.result.object"}

// rawInput and rawOutput read a span that has no messages, but only the arguments
// and the value of some function.
func (s *span) rawInput() []sessions.Message {
	var t message.Transcript
	if v := s.attributes.First("input.value", "traceloop.entity.input").Embedded(); v.Exists() {
		addRequest(&t, v)
	}
	return t.Messages
}

func (s *span) rawOutput() []sessions.Message {
	var t message.Transcript
	v := s.attributes.First("output.value", "traceloop.entity.output").Embedded()
	reply := v.Get("choices").At(0).Get("message").Or(v)
	if !message.Is(reply) && v.Get("output").IsList() {
		reply = v.Get("output")
	}
	switch {
	case message.Is(reply) && t.Add(reply) == nil, reply != v && t.AddAll(reply) == nil:
	case v.Exists():
		t.Put(sessions.Assistant, "", v.Text())
	}
	t.Flush()
	return t.Messages
}

// addRequest takes the body of a request to a model, a list of messages, or text.
func addRequest(t *message.Transcript, v jsonscan.Value) {
	var request message.Transcript
	if v.IsObject() && request.AddRequest(v) == nil && len(request.Messages) > 0 {
		t.Messages = append(t.Messages, request.Messages...)
	} else if v.Raw() != "{}" {
		addLogged(t, v, sessions.User)
	}
}

func addIndexed(t *message.Transcript, messages []attributes, role string) {
	for _, m := range messages {
		head := sessions.Message{Role: cmp.Or(message.Role(m.Get("role").Text()), role), CallID: m.Get("tool_call_id").Text()}
		if head.CallID != "" {
			head.Role = sessions.ToolRole
		}
		t.Begin(head)
		t.Think(m.First("reasoning", "reasoning_content").Text())
		if parts := m.Get("content").Embedded(); parts.IsList() && parts.At(0).Has("type") && head.Role != sessions.ToolRole {
			t.Content(parts)
		} else {
			t.Say(m.Get("content").Text())
		}
		for _, part := range append(m.group("contents."), m.group("content.")...) {
			addIndexedPart(t, part, m)
		}
		for _, call := range m.group("tool_calls.") {
			t.Call(sessions.Call{ID: call.Get("id").Text(), Name: call.Get("name").Text(), Arguments: call.First("arguments", "input", "args").Text()})
		}
		if name := m.First("function_call_name", "function_call.name").Text(); name != "" {
			t.Call(sessions.Call{Name: name, Arguments: m.First("function_call_arguments_json", "function_call.arguments").Text()})
		}
		t.Flush()
	}
}

func addIndexedPart(t *message.Transcript, part, m attributes) {
	text := part.First("text", "").Str()
	switch kind := part.Get("type").Keyword(); {
	case kind == "reasoning" || kind == "thinking":
		t.Think(cmp.Or(text, sessions.RedactedPlaceholder))
	case kind == "image":
		t.Say(sessions.ImagePlaceholder)
	case kind == "tool_use" && !m.First("tool_calls.0.tool_call.id", "tool_calls.0.tool_call.function.name").Exists():
		t.Call(sessions.Call{ID: part.Get("id").Text(), Name: part.Get("name").Text(), Arguments: part.Get("arguments").Text()})
	case text != m.Get("content").Str():
		t.Say(text)
	}
}

// addLogged takes a list of messages, any-agent's list of calls, or text.
func addLogged(t *message.Transcript, v jsonscan.Value, role string) {
	if v.Get("messages").IsList() {
		v = v.Get("messages")
	}
	first := v.At(0)
	switch {
	case first.Has("tool.name"):
		t.Begin(sessions.Message{Role: role})
		for _, call := range v.Elements() {
			t.Call(message.DecodeCall(call))
		}
	case first.Get("role").Text() != "":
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

// addEvents reads the events and log records in which some conventions put messages.
func (s *span) addEvents(t *message.Transcript, output bool) {
	events := s.events
	for _, v := range s.attributes.Get("events").Embedded().Elements() { // Logfire's
		events = append(slices.Clip(events), event{name: v.Get("event.name").Str(), body: v})
	}
	for _, e := range events {
		role, isMessage := strings.CutSuffix(strings.TrimPrefix(e.name, "gen_ai."), ".message")
		in := e.attributes.First("gen_ai.input.messages", "gen_ai.prompt").Or(e.body.Get("gen_ai.input.messages")).Or(e.body.Path("input.messages"))
		out := e.attributes.First("gen_ai.output.messages", "gen_ai.completion").Or(e.body.Get("gen_ai.output.messages")).Or(e.body.Path("output.messages"))
		if !output {
			addInstructions(t, e.attributes)
		}
		switch {
		case output && out.Exists():
			addLogged(t, out.Embedded(), sessions.Assistant)
		case !output && in.Exists():
			addLogged(t, in.Embedded(), sessions.User)
		case output && e.name == "gen_ai.choice":
			addEventBody(t, sessions.Assistant, e)
		case !output && isMessage && role != "" && strings.HasPrefix(e.name, "gen_ai."):
			addEventBody(t, role, e)
		}
	}
}

func addEventBody(t *message.Transcript, role string, e event) {
	body := e.attributes.First("message", "gen_ai.event.content", "content").Embedded().Or(e.body)
	for _, wrapper := range [...]string{"message", "content"} {
		if inner := body.Get(wrapper); inner.IsObject() && (wrapper == "message" || inner.Has("parts")) {
			body = inner
		}
	}
	head := sessions.Message{Role: role}
	if role == sessions.ToolRole {
		head.CallID = e.attributes.Get("id").Or(e.body.First("id", "tool_call_id")).Text()
	}
	t.Begin(head)
	if body.First("content", "tool_calls", "parts").Exists() {
		t.Body(body)
	} else if !body.IsObject() || e.body.IsBlank() { // or the record was sent without its content
		t.Content(body)
	}
	if !t.HasCalls() {
		for _, call := range e.attributes.Get("tool_calls").Embedded().Elements() {
			t.Call(message.DecodeCall(call))
		}
	}
	t.Flush()
}

func (s *span) tools() []sessions.Tool {
	a := s.attributes
	if tools := message.DecodeTools(a.Get("gen_ai.tool.definitions").Embedded()); tools != nil {
		return tools
	}
	var tools []sessions.Tool
	for _, f := range a.group("llm.request.functions.") {
		tools = append(tools, sessions.Tool{Name: f.Get("name").Text(), Description: f.Get("description").Text(), Parameters: f.Get("parameters").Embedded().Text()})
	}
	schemas := a.Get("ai.prompt.tools").Embedded().List()
	for _, tool := range a.group("llm.tools.") {
		schemas = append(schemas, tool.Get("tool.json_schema"))
	}
	for _, schema := range schemas {
		tools = append(tools, message.DecodeTools(jsonscan.Embedded("["+schema.Text()+"]"))...)
	}
	return tools
}
