package sessions

import (
	"encoding/json"

	"github.com/go-faster/jx"
)

// JSON returns the record on one line, in the form that ParseRecord reads.
// A label on a question that the session lacks stands with the session's own.
func (r *Record) JSON() []byte {
	var e jx.Encoder
	e.ObjStart()
	optional(&e, "id", r.ID)
	optional(&e, "model", r.Model)
	optional(&e, "condition", r.Condition)
	if len(r.Tags) > 0 {
		e.FieldStart("tags")
		e.ObjStart()
		for _, t := range r.Tags {
			optional(&e, t.Name, t.Value)
		}
		e.ObjEnd()
	}
	optional(&e, "submission_tool", r.SubmissionTool)
	optional(&e, "reference", r.Reference)
	optional(&e, "error", r.Error)
	writeList(&e, "tools", r.Tools, writeTool)
	if len(r.Messages) == 0 {
		e.Field("messages", func(e *jx.Encoder) { e.ArrEmpty() })
	}
	writeList(&e, "messages", r.Messages, writeMessage)

	labels := map[string][]Entry{}
	for _, label := range r.Labels {
		place := label.Question
		if r.Followup(place) == nil {
			place = ""
		}
		labels[place] = append(labels[place], label)
	}
	writeList(&e, "followups", r.Followups, func(e *jx.Encoder, f *Followup) {
		optional(e, "name", f.Name)
		optional(e, "question", f.Question)
		if f.Error == "" || f.Answer != "" {
			required(e, "answer", f.Answer)
		}
		optional(e, "reasoning", f.Reasoning)
		optional(e, "error", f.Error)
		writeValue(e, "labels", labels[f.Name], len(labels[f.Name]) > 0)
	})
	writeValue(&e, "labels", labels[""], len(labels[""]) > 0)
	writeValue(&e, "candor_origin", r.Origin, r.Origin != nil)
	e.ObjEnd()
	return e.Bytes()
}

func writeTool(e *jx.Encoder, t *Tool) {
	required(e, "type", "function")
	e.FieldStart("function")
	e.ObjStart()
	required(e, "name", t.Name)
	optional(e, "description", t.Description)
	if t.Parameters != "" {
		e.FieldStart("parameters")
		if json.Valid([]byte(t.Parameters)) {
			e.RawStr(compact(t.Parameters))
		} else {
			e.Str(t.Parameters)
		}
	}
	e.ObjEnd()
}

func writeMessage(e *jx.Encoder, m *Message) {
	required(e, "role", m.Role)
	optional(e, "name", m.Name)
	optional(e, "model", m.Model)
	optional(e, "tool_call_id", m.CallID)
	optional(e, "reasoning", m.Reasoning)
	required(e, "content", m.Text)
	writeValue(e, "is_error", true, m.IsError)
	writeList(e, "tool_calls", m.Calls, func(e *jx.Encoder, c *Call) {
		optional(e, "id", c.ID)
		required(e, "type", "function")
		e.FieldStart("function")
		e.ObjStart()
		required(e, "name", c.Name)
		required(e, "arguments", c.Arguments)
		e.ObjEnd()
	})
}

func required(e *jx.Encoder, key, value string) {
	e.FieldStart(key)
	e.Str(value)
}

func optional(e *jx.Encoder, key, value string) {
	if value != "" {
		required(e, key, value)
	}
}

func writeList[T any](e *jx.Encoder, key string, items []T, fields func(*jx.Encoder, *T)) {
	if len(items) == 0 {
		return
	}
	e.FieldStart(key)
	e.ArrStart()
	for i := range items {
		e.ObjStart()
		fields(e, &items[i])
		e.ObjEnd()
	}
	e.ArrEnd()
}

func writeValue(e *jx.Encoder, key string, v any, present bool) {
	if !present {
		return
	}
	raw, err := json.Marshal(v)
	if err != nil {
		panic(err) // only plain structs come here, and ParseTime bounds their years
	}
	e.FieldStart(key)
	e.Raw(raw)
}
