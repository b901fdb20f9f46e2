package format1

import (
	"strings"

	"candor/sessions"
)

// A message is being read.
type message struct{ sessions.Message }

func readMessage(v value) sessions.Message {
	var m message
	eachKey(v, m.readKey, nil)
	m.Role = strings.ToLower(strings.TrimSpace(m.Role))
	switch m.Role {
	case "function", "":
		m.Role = sessions.ToolRole
	case "human":
		m.Role = sessions.User
	case "ai", "model":
		m.Role = sessions.Assistant
	}
	if m.Role == sessions.Assistant {
		m.moveThoughts()
	}
	return m.Message
}

func (m *message) readKey(key string, v value) bool {
	switch key {
	case "role":
		m.Role = text(v)
	case "name":
		m.Name = text(v)
	case "model":
		m.Model = text(v)
	case "tool_call_id":
		m.CallID = text(v)
	case "content", "refusal", "parts":
		m.readContent(v)
	case "reasoning", "reasoning_content", "thinking":
		m.addReasoning(text(v))
	case "reasoning_details":
		var details message
		details.readContent(v)
		m.addReasoning(details.Reasoning)
		m.addReasoning(details.Text)
	case "tool_calls", "function_call":
		for _, call := range v.Array() {
			m.Calls = append(m.Calls, readCall(call))
		}
	case "is_error", "error":
		problem := errorText(v)
		m.IsError = m.IsError || problem != ""
		if problem != "failed" {
			m.Text = joinText(m.Text, problem)
		}
	default:
		return false
	}
	return true
}

// moveThoughts takes leading <think> text for reasoning.
func (m *message) moveThoughts() {
	var thoughts []string
	for {
		rest, ok := strings.CutPrefix(strings.TrimLeft(m.Text, " \n"), "<think>")
		if !ok {
			break
		}
		thought, reply, _ := strings.Cut(rest, "</think>")
		if thought = strings.TrimSpace(thought); thought != "" {
			thoughts = append(thoughts, thought)
		}
		m.Text = strings.TrimLeft(reply, " \n")
	}
	m.addReasoning(strings.Join(thoughts, "\n"))
}

func (m *message) addReasoning(text string) {
	if !strings.HasSuffix(m.Reasoning, text) && !strings.HasPrefix(m.Reasoning, text) {
		m.Reasoning = joinText(m.Reasoning, text)
	}
}

func joinText(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + "\n" + b
}

// readText reads content that has no place for reasoning of its own.
func readText(v value) string {
	var m message
	m.readContent(v)
	return joinText(m.Reasoning, m.Text)
}

func (m *message) readContent(v value) {
	if !v.IsArray() {
		m.Text = joinText(m.Text, text(v))
		return
	}
	var texts, thoughts []string
	for _, part := range v.Array() {
		said, thought := readPart(part)
		if said != "" {
			texts = append(texts, said)
		}
		if !strings.HasPrefix(m.Reasoning, thought) {
			thoughts = append(thoughts, thought)
		}
	}
	m.addReasoning(strings.Join(thoughts, "\n"))
	m.Text = joinText(m.Text, strings.Join(texts, "\n"))
}

func readPart(part value) (said, thought string) {
	if !part.IsObject() {
		return text(part), ""
	}
	var kind, content string
	var redacted bool
	eachKey(part, func(key string, v value) bool {
		switch key {
		case "type":
			kind = text(v)
		case "text", "refusal", "reasoning", "thinking", "summary":
			content = joinText(content, text(v))
		case "redacted":
			redacted = errorText(v) != ""
		default:
			return false
		}
		return true
	}, nil)
	switch kind {
	case "text", "input_text", "output_text", "refusal":
		return content, ""
	case "image", "image_url", "input_image":
		return sessions.ImagePlaceholder, ""
	case "audio", "input_audio":
		return sessions.AudioPlaceholder, ""
	case "file", "input_file":
		return sessions.FilePlaceholder, ""
	case "reasoning.encrypted", "redacted_thinking":
		return "", sessions.RedactedPlaceholder
	case "reasoning", "thinking", "reasoning.text", "reasoning.summary":
		if redacted {
			content = sessions.RedactedPlaceholder
		}
		return "", content
	}
	return compact(part.Raw), ""
}

func readCall(v value) (c sessions.Call) {
	var read func(key string, v value) bool
	read = func(key string, v value) bool {
		switch key {
		case "id":
			c.ID = text(v)
		case "function", "custom", "name":
			if v.IsObject() {
				eachKey(v, read, nil)
			} else {
				c.Name = text(v)
			}
		case "arguments", "args", "input":
			c.Arguments = text(v)
		default:
			return false
		}
		return true
	}
	eachKey(v, read, nil)
	return c
}
