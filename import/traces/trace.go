// Package traces reads OpenTelemetry traces.
package traces

import (
	"cmp"
	"slices"
	"strings"

	"candor/import/message"
	"candor/import/source"

	"candor/sessions"
)

// IsOTel matches a dump of spans.
func IsOTel(r *source.Record) bool {
	if r.First("resourceSpans", "resource_spans").IsList() {
		return true
	}
	spans := spanValues(r.Value)
	if len(spans) == 0 || r.Has("messages") {
		return false
	}
	first := decodeSpan(spans[0])
	return first.trace != "" && first.id != ""
}

// GatherOTel makes a session of each trace. A collector writes spans in
// batches, so one trace may be spread over many lines.
func GatherOTel(lines []*source.Record) []*source.Found {
	var order []string
	traces, firstLine := map[string][]*span{}, map[string]int{}
	for _, r := range lines {
		for _, v := range spanValues(r.Value) {
			s := decodeSpan(v)
			if traces[s.trace] == nil {
				order, firstLine[s.trace] = append(order, s.trace), r.Line
			}
			traces[s.trace] = append(traces[s.trace], s)
		}
	}
	var items []*source.Found
	for _, id := range order {
		spans := traces[id]
		if !slices.ContainsFunc(spans, (*span).isGenAI) {
			continue
		}
		var raws []string
		for _, s := range spans {
			raws = append(raws, s.raw)
		}
		it := source.Session(readTrace(spans), []byte(`{"spans":[`+strings.Join(raws, ",")+"]}"))
		if it.Session.ID, it.Line = id, firstLine[id]; len(strings.TrimLeft(id, "0")) < 14 { // made up, not drawn at random
			it.Session.ID = source.Qualified(cmp.Or(id, "trace"), lines[0].In.Name, source.Opening(it.Session.Messages))
		}
		items = append(items, it)
	}
	if skipped := len(order) - len(items); skipped > 0 || len(order) == 0 {
		items = append(items, source.Notice("%d traces have no gen_ai attributes and were left out", skipped))
	}
	if slices.ContainsFunc(items, func(it *source.Found) bool { return it.Session != nil && len(it.Session.Messages) == 0 }) {
		items = append(items, source.Notice("some traces hold no messages; their instrumentation was not set to capture content"))
	}
	return items
}

func (s *span) isGenAI() bool {
	for key := range s.attributes {
		if strings.HasPrefix(key, "gen_ai.") {
			return true
		}
	}
	return false
}

func (s *span) runsTool() bool {
	return s.attributes.Get("gen_ai.operation.name").Text() == "execute_tool" || s.attributes.Has("ai.toolCall.name")
}

// embeds is true for a span whose model and input are no part of the conversation.
func (s *span) embeds() bool {
	return strings.HasPrefix(s.attributes.First("gen_ai.operation.name", "llm.request.type").Text(), "embed")
}

// A turn is what one span adds to the transcript at one moment.
type turn struct {
	at            int64
	span          *span
	input, output []sessions.Message
}

func readTrace(spans []*span) *sessions.Session {
	slices.SortStableFunc(spans, func(a, b *span) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end)) })
	s := &sessions.Session{}
	byID := map[string]*span{}
	var turns []turn
	var lastCall *span
	var answered, embedder string // models to fall back on
	for _, sp := range spans {
		if sp.id != "" && byID[sp.id] != nil {
			continue // exported twice
		}
		byID[sp.id] = sp
		model := sp.attributes.Get("gen_ai.request.model").Text()
		if sp.embeds() {
			embedder = cmp.Or(embedder, model)
			continue
		}
		answered = cmp.Or(answered, sp.attributes.Get("gen_ai.response.model").Text())
		if s.Model = cmp.Or(s.Model, model); s.Tools == nil {
			s.Tools = sp.tools()
		}
		switch {
		case sp.runsTool():
			turns = append(turns, turn{at: sp.start, span: sp})
		case sp.attributes.Get("gen_ai.operation.name").Text() == "invoke_agent" || sp.parent == "": // it answers when all within it is done
			turns = append(turns, turn{at: sp.start, span: sp, input: sp.input()}, turn{at: sp.end, span: sp, output: sp.output()})
		default:
			turns = append(turns, turn{sp.start, sp, sp.input(), sp.output()})
		}
		if model != "" && !sp.runsTool() {
			lastCall = sp
		}
		if sp.parent == "" && !sp.runsTool() {
			s.Error = cmp.Or(s.Error, sp.failure)
		}
	}
	if lastCall != nil {
		s.Error = cmp.Or(s.Error, lastCall.failure)
	}
	slices.SortStableFunc(turns, func(a, b turn) int { return cmp.Compare(a.at, b.at) })

	// Nested spans describe the same call, and the innermost is nearest the wire.
	wrapsInput := ancestors(turns, byID, func(t turn) bool { return len(t.input) > 0 })
	wrapsOutput := ancestors(turns, byID, func(t turn) bool { return len(t.output) > 0 })
	c := newConversation()
	for _, t := range turns {
		if t.span.runsTool() {
			c.addToolSpan(t.span)
		}
		if !wrapsInput[t.span] {
			c.addPrompt(t.input)
		}
		for i := 0; i < len(t.output) && !wrapsOutput[t.span]; i++ {
			t.output[i].Model = t.span.attributes.Get("gen_ai.request.model").Text()
			c.addReply(t.output[i])
		}
	}
	s.Messages, s.Model = c.messages, cmp.Or(s.Model, answered, embedder)
	message.LiftModel(s)
	return s
}

// ancestors returns the spans that enclose a wanted turn. A tool's own model
// calls are not those of the span that ran it, so the search stops there.
func ancestors(turns []turn, byID map[string]*span, wanted func(turn) bool) map[*span]bool {
	found := map[*span]bool{}
	for _, t := range turns {
		for s := byID[t.span.parent]; wanted(t) && t.span.parent != "" && s != nil && s != t.span && !found[s] && !s.runsTool(); s = byID[s.parent] {
			if found[s] = true; s.parent == "" {
				break
			}
		}
	}
	return found
}
