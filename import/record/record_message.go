package record

import (
	"errors"
	"fmt"
	"strings"

	"candor/sessions"
)

func (r *Record) readMessage(d *scanner) error {
	var m sessions.Message
	err := object(d, "a message", func(key string) (err error) {
		var text string
		switch key {
		case "role":
			m.Role, err = scalar(d, "role")
		case "name":
			m.Name, err = scalar(d, "name")
		case "model":
			m.Model, err = scalar(d, "model")
		case "agent":
			m.Agent, err = anyText(d)
		case "state":
			if text, err = anyText(d); text == string(sessions.Rewound) {
				m.State = sessions.Rewound
			}
		case "compacted":
			text, err = anyText(d)
			m.Compacted = text == "true"
		case "time":
			text, err = anyText(d)
			m.Time, _ = ParseTime(text) // one that can't be read stays in the raw record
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
			addReasoning(&m, text)
		case "reasoning_details":
			var details sessions.Message // a part of an unknown type is still no part of the reply
			err = r.readContent(d, &details)
			addReasoning(&m, details.Reasoning)
			addReasoning(&m, details.Text)
		case "tool_calls":
			err = list(d, "tool_calls", func() error { return readCall(&m, d) })
		case "function_call":
			if d.next() == jsonNull {
				return d.skip()
			}
			err = readCall(&m, d)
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
		err = Normalise(&m)
	}
	if err != nil {
		return fmt.Errorf("message %d: %w", len(r.Messages)+1, err)
	}
	r.Messages = grown(r.Messages, m)
	return nil
}

// Normalise gives a message read from any format candor's roles, and moves
// leading <think> text to Reasoning, where it doesn't count as a reply.
func Normalise(m *sessions.Message) error {
	switch m.Role = strings.ToLower(strings.TrimSpace(m.Role)); m.Role {
	case "function":
		m.Role = sessions.ToolRole
	case "human":
		m.Role = sessions.User
	case "ai", "model":
		m.Role = sessions.Assistant
	case "":
		if m.CallID == "" {
			return errors.New(`it has no "role"`)
		}
		m.Role = sessions.ToolRole
	}
	var thoughts []string
	for m.Role == sessions.Assistant {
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
	addReasoning(m, strings.Join(thoughts, "\n"))
	return nil
}

// addReasoning skips a repeat, since gateways send the same text under two keys.
func addReasoning(m *sessions.Message, text string) {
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
	var m sessions.Message
	err := r.readContent(d, &m)
	return joinText(m.Reasoning, m.Text), err
}

func (r *Record) readContent(d *scanner, m *sessions.Message) error {
	if d.next() != jsonArray {
		text, err := anyText(d)
		m.Text = joinText(m.Text, text)
		return err
	}
	var texts, thoughts []string
	err := list(d, "content", func() error {
		var part sessions.Message
		text, err := r.readPart(d, &part)
		if text != "" {
			texts = append(texts, text)
		}
		if part.Reasoning != "" && !strings.HasPrefix(m.Reasoning, part.Reasoning) {
			thoughts = append(thoughts, part.Reasoning)
		}
		return err
	})
	addReasoning(m, strings.Join(thoughts, "\n"))
	m.Text = joinText(m.Text, strings.Join(texts, "\n"))
	return err
}

// readPart returns a content part's text, and adds its reasoning to m.
func (r *Record) readPart(d *scanner, m *sessions.Message) (string, error) {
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
		return sessions.ImagePlaceholder, err
	case "audio", "input_audio":
		return sessions.AudioPlaceholder, err
	case "file", "input_file":
		return sessions.FilePlaceholder, err
	case "reasoning", "thinking", "reasoning.text", "reasoning.summary", "reasoning.encrypted", "redacted_thinking":
		if redacted || kind == "reasoning.encrypted" || kind == "redacted_thinking" {
			text = sessions.RedactedPlaceholder
		}
		addReasoning(m, text)
		return "", err
	}
	r.Foreign = true
	if err != nil {
		return "", err
	}
	return compact(d.s[start:d.at]), nil
}

// readCall takes OpenAI's nested call, and the flat one that others write.
func readCall(m *sessions.Message, d *scanner) error {
	var c sessions.Call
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
	var t sessions.Tool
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
