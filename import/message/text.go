package message

import (
	"strings"

	"candor/import/jsonscan"
	"candor/sessions"
)

// lines gathers text. Most steps have only one piece of it, which is not copied.
type lines struct {
	text   string
	joined *strings.Builder
}

func (l *lines) add(separator, text string) {
	if l.text == "" {
		l.text = text
		return
	}
	if l.joined == nil {
		l.joined = new(strings.Builder)
		l.joined.WriteString(l.text)
	}
	l.joined.WriteString(separator)
	l.joined.WriteString(text)
	l.text = l.joined.String()
}

func (l *lines) take() string {
	text := l.text
	*l = lines{}
	return text
}

// Join is strings.Join without the empty parts.
func Join(separator string, parts ...string) string {
	var all lines
	for _, part := range parts {
		if part != "" {
			all.add(separator, part)
		}
	}
	return all.text
}

// Role gives candor's name for a role that APIs spell in several ways.
func Role(written string) string {
	if written == sessions.Assistant || written == sessions.User {
		return written
	}
	switch role := strings.ToLower(strings.TrimSpace(written)); role {
	case "function":
		return sessions.ToolRole
	case "human":
		return sessions.User
	case "ai", "model":
		return sessions.Assistant
	default:
		return role
	}
}

// SplitThinking moves the <think> text at the start of a reply to its reasoning,
// where it doesn't count as something said.
func SplitThinking(m *sessions.Message) {
	var thoughts []string
	for m.Role == sessions.Assistant {
		rest, ok := strings.CutPrefix(strings.TrimLeft(m.Text, " \n"), "<think>")
		if !ok {
			break
		}
		thought, reply, _ := strings.Cut(rest, "</think>")
		thoughts = append(thoughts, strings.TrimSpace(thought))
		m.Text = strings.TrimLeft(reply, " \n")
	}
	m.Reasoning = MoreReasoning(m.Reasoning, Join("\n", thoughts...))
}

// MoreReasoning adds text to some reasoning, unless it is there already. Gateways
// send the same text under two keys.
func MoreReasoning(reasoning, text string) string {
	if strings.HasSuffix(reasoning, text) || strings.HasPrefix(reasoning, text) {
		return reasoning
	}
	return Join("\n", reasoning, text)
}

// Failed is the text of a failure that a log only flags.
const Failed = "failed"

// ErrorText reads a failure given as text, a flag, or an object with a message.
// It is "" if nothing failed.
func ErrorText(v jsonscan.Value) string {
	if v.IsNull() {
		return ""
	}
	if text := v.Get("message").Text(); text != "" {
		return Join(": ", v.Get("type").Text(), text)
	}
	return ErrorAsWritten(v)
}

// ErrorAsWritten is ErrorText, but keeps the whole of an object.
func ErrorAsWritten(v jsonscan.Value) string {
	switch text := v.Text(); {
	case v.IsString():
		return text
	case text == "true":
		return Failed
	case text == "false", text == "0", text == "{}", text == "[]":
		return ""
	default:
		return text
	}
}
