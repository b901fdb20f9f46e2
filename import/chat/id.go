package chat

import (
	"slices"
	"strings"

	"candor/import/jsonscan"
	"candor/import/message"
	"candor/import/source"
	"candor/sessions"
)

// A record with no id gets one from a hash of its content. Stores and sheets hold
// those ids, so they must stay the same however much better the record is read.
// This file says what goes into the hash. Nothing that it makes is shown or stored,
// and it must never change.

// idBasis returns the session that an id is made from, or nil if it has an id.
func idBasis(r *source.Record, e *envelope, c conversation, plain bool) *sessions.Session {
	if e.ID != "" {
		return nil
	}
	basis := e.Session
	hasNaN := len(r.Source) != len(r.Raw())
	tools := r.Find("tools")
	if plain && !hasNaN && (tools.IsList() || tools.IsNull()) && r.In.Wants(Candor, OpenAI) {
		if messages, ok := plainMessages(e.system, c.messages); ok {
			basis.Messages = messages
			return &basis
		}
	}
	basis.Tools = append(lastTools(r.Value), lastTools(r.First("request", "body"))...)
	basis.Tags = slices.DeleteFunc(slices.Clone(basis.Tags), func(t sessions.Tag) bool {
		return slices.Contains(requestKeys, t.Name) && r.Get("tags").Get(t.Name).IsBlank()
	})
	var t message.Transcript
	if c.decode(&t) == nil {
		basis.Messages = t.Messages
	}
	return &basis
}

func lastTools(record jsonscan.Value) (tools []sessions.Tool) {
	for key, v := range record.Members() {
		if key == "tools" || key == "functions" {
			tools = message.DecodeTools(v)
		}
	}
	return tools
}

// plainMessages reports false unless every message has only OpenAI's kinds of part.
func plainMessages(system string, list jsonscan.Value) (messages []sessions.Message, ok bool) {
	if system != "" {
		messages = append(messages, sessions.Message{Role: sessions.System, Text: system})
	}
	for _, object := range list.Elements() {
		var m sessions.Message
		for key, v := range object.Members() {
			if !plainKey(&m, strings.ToLower(key), v) {
				return nil, false
			}
		}
		m.Role = message.Role(m.Role)
		if m.Role == "" && m.CallID == "" {
			return nil, false
		}
		if m.Role == "" {
			m.Role = sessions.ToolRole
		}
		message.SplitThinking(&m)
		messages = append(messages, m)
	}
	return messages, true
}

func plainKey(m *sessions.Message, key string, v jsonscan.Value) (ok bool) {
	switch key {
	case "role":
		m.Role = v.Text()
	case "name":
		m.Name = v.Text()
	case "model":
		m.Model = v.Text()
	case "tool_call_id":
		m.CallID = v.Text()
	case "content", "refusal":
		return plainContent(m, v)
	case "reasoning", "reasoning_content", "thinking":
		m.Reasoning = message.MoreReasoning(m.Reasoning, v.Text())
	case "reasoning_details":
		var details sessions.Message
		ok = plainContent(&details, v)
		m.Reasoning = message.MoreReasoning(message.MoreReasoning(m.Reasoning, details.Reasoning), details.Text)
		return ok
	case "tool_calls", "function_call":
		for _, call := range v.AsList() {
			c := message.DecodeCall(call)
			c.ID = call.Get("id").Text()
			m.Calls = append(m.Calls, c)
		}
		return v.IsNull() || v.IsList() == (key == "tool_calls")
	case "is_error", "error":
		if text := message.ErrorAsWritten(v); text != message.Failed {
			m.Text = message.Join("\n", m.Text, text)
		}
	case "parts":
		return false
	case "toolinvocations", "experimental_attachments", "thinking_blocks", "audio":
		return v.IsNull()
	}
	return true
}

func plainContent(m *sessions.Message, content jsonscan.Value) (ok bool) {
	if !content.IsList() {
		m.Text = message.Join("\n", m.Text, content.Text())
		return true
	}
	texts, thoughts := []string{m.Text}, []string(nil)
	for _, part := range content.Elements() {
		text, thought, ok := plainPart(part)
		if !ok {
			return false
		}
		texts = append(texts, text)
		if !strings.HasPrefix(m.Reasoning, thought) {
			thoughts = append(thoughts, thought)
		}
	}
	m.Text, m.Reasoning = message.Join("\n", texts...), message.MoreReasoning(m.Reasoning, strings.Join(thoughts, "\n"))
	return true
}

func plainPart(part jsonscan.Value) (text, thought string, ok bool) {
	if !part.IsObject() {
		return part.Text(), "", true
	}
	for key, v := range part.Members() {
		switch strings.ToLower(key) {
		case "text", "refusal", "reasoning", "thinking", "summary":
			text = message.Join("\n", text, v.Text())
		}
	}
	ok = !part.Get("citations").IsList()
	switch part.Find("type").Text() {
	case "text", "input_text", "output_text", "refusal":
		return text, "", ok
	case "image", "image_url", "input_image":
		return sessions.ImagePlaceholder, "", ok
	case "audio", "input_audio":
		return sessions.AudioPlaceholder, "", ok
	case "file", "input_file":
		return sessions.FilePlaceholder, "", ok
	case "reasoning", "thinking", "reasoning.text", "reasoning.summary":
		if message.ErrorAsWritten(part.Get("redacted")) == "" {
			return "", text, ok
		}
		return "", sessions.RedactedPlaceholder, ok
	case "reasoning.encrypted", "redacted_thinking":
		return "", sessions.RedactedPlaceholder, ok
	}
	return "", "", false
}
