package sessions

import (
	"errors"
	"fmt"
	"strings"
)

// Placeholders stand for content that can't be shown as text.
const (
	ImagePlaceholder    = "[image]"
	AudioPlaceholder    = "[audio]"
	FilePlaceholder     = "[file]"
	RedactedPlaceholder = "[redacted reasoning]"
)

func (r *Record) readMessage(d *scanner) error {
	var m Message
	err := object(d, "a message", func(key string) (err error) {
		var text string
		switch key {
		case "role":
			m.Role, err = scalar(d, "role")
		case "name":
			m.Name, err = scalar(d, "name")
		case "model":
			m.Model, err = scalar(d, "model")
		case "tool_call_id":
			m.CallID, err = scalar(d, "tool_call_id")
		case "content", "refusal":
			err = r.readContent(d, &m)
		case "parts":
			r.Foreign = true
			err = r.readContent(d, &m)
		case "toolinvocations", "experimental_attachments", "thinking_blocks", "audio":
			r.Foreign = r.Foreign || d.next() != jsonNull
			err = d.skip()
		case "reasoning", "reasoning_content", "thinking":
			text, err = anyText(d)
			m.addReasoning(text)
		case "reasoning_details":
			var details Message // a part of an unknown type is still no part of the reply
			err = r.readContent(d, &details)
			m.addReasoning(details.Reasoning)
			m.addReasoning(details.Text)
		case "tool_calls":
			err = list(d, "tool_calls", func() error { return m.readCall(d) })
		case "function_call":
			if d.next() == jsonNull {
				return d.skip()
			}
			err = m.readCall(d)
		case "is_error", "error":
			text, err = errorText(d)
			m.IsError = m.IsError || text != ""
			if text != "failed" {
				m.Text = joinText(m.Text, text)
			}
		default:
			return errUnknownKey
		}
		return err
	}, nil)
	if err == nil {
		err = m.Normalise()
	}
	if err != nil {
		return fmt.Errorf("message %d: %w", len(r.Messages)+1, err)
	}
	r.Messages = grown(r.Messages, m)
	return nil
}

// Normalise gives a message read from any format candor's roles, and moves
// leading <think> text to Reasoning, where it doesn't count as a reply.
func (m *Message) Normalise() error {
	switch m.Role = strings.ToLower(strings.TrimSpace(m.Role)); m.Role {
	case "function":
		m.Role = ToolRole
	case "human":
		m.Role = User
	case "ai", "model":
		m.Role = Assistant
	case "":
		if m.CallID == "" {
			return errors.New(`it has no "role"`)
		}
		m.Role = ToolRole
	}
	var thoughts []string
	for m.Role == Assistant {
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
	return nil
}

// addReasoning skips a repeat, since gateways send the same text under two keys.
func (m *Message) addReasoning(text string) {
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
func (r *Record) readText(d *scanner) (string, error) {
	var m Message
	err := r.readContent(d, &m)
	return joinText(m.Reasoning, m.Text), err
}

func (r *Record) readContent(d *scanner, m *Message) error {
	if d.next() != jsonArray {
		text, err := anyText(d)
		m.Text = joinText(m.Text, text)
		return err
	}
	var texts, thoughts []string
	err := list(d, "content", func() error {
		var part Message
		text, err := r.readPart(d, &part)
		if text != "" {
			texts = append(texts, text)
		}
		if part.Reasoning != "" && !strings.HasPrefix(m.Reasoning, part.Reasoning) {
			thoughts = append(thoughts, part.Reasoning)
		}
		return err
	})
	m.addReasoning(strings.Join(thoughts, "\n"))
	m.Text = joinText(m.Text, strings.Join(texts, "\n"))
	return err
}

// readPart returns a content part's text, and adds its reasoning to m.
func (r *Record) readPart(d *scanner, m *Message) (string, error) {
	if d.next() != jsonObject {
		return anyText(d)
	}
	start := d.at
	var kind, text string
	var redacted bool
	err := object(d, "a content part", func(key string) (err error) {
		switch key {
		case "type":
			kind, err = anyText(d)
		case "text", "refusal", "reasoning", "thinking", "summary":
			var s string
			s, err = anyText(d)
			text = joinText(text, s)
		case "redacted":
			var s string
			s, err = errorText(d)
			redacted = s != ""
		case "citations":
			r.Foreign = r.Foreign || d.next() == jsonArray
			return errUnknownKey
		default:
			return errUnknownKey
		}
		return err
	}, nil)
	switch kind {
	case "text", "input_text", "output_text", "refusal":
		return text, err
	case "image", "image_url", "input_image":
		return ImagePlaceholder, err
	case "audio", "input_audio":
		return AudioPlaceholder, err
	case "file", "input_file":
		return FilePlaceholder, err
	case "reasoning", "thinking", "reasoning.text", "reasoning.summary", "reasoning.encrypted", "redacted_thinking":
		if redacted || kind == "reasoning.encrypted" || kind == "redacted_thinking" {
			text = RedactedPlaceholder
		}
		m.addReasoning(text)
		return "", err
	}
	r.Foreign = true
	if err != nil {
		return "", err
	}
	return compact(d.s[start:d.at]), nil
}

// readCall takes OpenAI's nested call, and the flat one that others write.
func (m *Message) readCall(d *scanner) error {
	var c Call
	var field func(key string) error
	field = func(key string) (err error) {
		switch key {
		case "id":
			c.ID, err = scalar(d, "a call's id")
		case "function", "custom":
			if d.next() == jsonObject {
				return object(d, "a call's function", field, nil)
			}
			c.Name, err = scalar(d, "a call's function")
		case "name":
			c.Name, err = scalar(d, "a call's name")
		case "arguments", "args", "input":
			c.Arguments, err = anyText(d)
		default:
			return errUnknownKey
		}
		return err
	}
	err := object(d, "a tool call", field, nil)
	m.Calls = append(m.Calls, c)
	return err
}

func (r *Record) readTool(d *scanner) error {
	var t Tool
	var kind string
	var field func(key string) error
	field = func(key string) (err error) {
		switch key {
		case "type":
			kind, err = anyText(d)
		case "function", "custom":
			return object(d, "a tool's function", field, nil)
		case "name":
			t.Name, err = scalar(d, "a tool's name")
		case "description":
			t.Description, err = anyText(d)
		case "parameters", "input_schema", "inputschema":
			var raw string
			if raw, err = d.raw(); raw != "null" {
				t.Parameters = compact(raw) // so that layout makes no difference
			}
		default:
			return errUnknownKey
		}
		return err
	}
	var err error
	if d.next() == jsonString {
		t.Name, err = anyText(d)
	} else {
		err = object(d, "a tool", field, nil)
	}
	if t.Name == "" && kind != "function" {
		t.Name = kind // a provider's own tool, such as web_search
	}
	r.Tools = append(r.Tools, t)
	return err
}
