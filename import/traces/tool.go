package traces

import (
	"cmp"
	"strings"

	"candor/import/jsonscan"
	"candor/import/message"
	"candor/sessions"
)

// A run is what a tool's span says of its call.
type run struct {
	call      sessions.Call
	result    string
	hasResult bool
	failure   string
}

func (s *span) run() run {
	a := s.attributes
	r := run{failure: s.failure, call: sessions.Call{
		ID:   a.First("gen_ai.tool.call.id", "ai.toolCall.id", "tool.id", "tool_call.id").Text(),
		Name: s.toolName(),
		Arguments: a.First("gen_ai.tool.call.arguments", "gen_ai.tool.args", "gcp.vertex.agent.tool_call_args", "ai.toolCall.args", "ai.toolCall.input",
			"tool_arguments", "input.value", "traceloop.entity.input").Text(),
	}}
	r.call.Arguments = unwrapArguments(r.call.Arguments)
	if logged := s.input(); r.call.Arguments == "" && len(logged) == 1 { // some write it as they would a prompt
		if m := logged[0]; len(m.Calls) == 1 {
			r.call.ID, r.call.Arguments = cmp.Or(r.call.ID, m.Calls[0].ID), m.Calls[0].Arguments
		} else if strings.HasPrefix(m.Text, "{") {
			r.call.Arguments = m.Text
		}
	}
	for _, key := range resultKeys {
		if a.Has(key) {
			r.setResult(a.Get(key))
			return r
		}
	}
	if logged := s.output(); len(logged) > 0 {
		r.result, r.hasResult = logged[0].Text, true
	}
	return r
}

var resultKeys = []string{
	"gen_ai.output", "gcp.vertex.agent.tool_response", "gen_ai.tool.call.result", "ai.toolCall.result", "ai.toolCall.output",
	"tool_response", "output.value", "traceloop.entity.output",
}

func (s *span) toolName() string {
	name := s.attributes.First("gen_ai.tool.name", "ai.toolCall.name", "tool.name", "traceloop.entity.name").Text()
	return cmp.Or(name, strings.TrimPrefix(s.name, "execute_tool "))
}

// unwrapArguments takes a call's own arguments out of those of the Python function that ran it.
func unwrapArguments(arguments string) string {
	wrapper := jsonscan.Embedded(arguments)
	switch {
	case wrapper.Has("input_str", "kwargs"):
		return wrapper.First("inputs", "input_str").Text()
	case wrapper.Has("args", "kwargs") && wrapper.Get("args").Len() == 0:
		return wrapper.Get("kwargs").Text()
	}
	return arguments
}

// setResult takes a tool's value, which LangChain wraps in the message that it makes of it.
func (r *run) setResult(v jsonscan.Value) {
	r.result, r.hasResult = v.Text(), true
	wrapper := v.Embedded()
	for _, m := range [...]jsonscan.Value{wrapper, wrapper.Get("data"), wrapper.Get("kwargs"), wrapper.Path("output.kwargs")} {
		if m.Has("tool_call_id", "content") {
			r.call.ID, r.result = cmp.Or(r.call.ID, m.Get("tool_call_id").Text()), message.Flatten(m.Get("content"))
			if m.Get("status").Str() == "error" {
				r.failure = cmp.Or(r.failure, message.Failed)
			}
		}
	}
}
