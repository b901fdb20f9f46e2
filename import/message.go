package importer

import (
	"errors"
	"fmt"
	"strings"

	"candor/import/record"
	"candor/sessions"
)

// A transcript decodes messages in any of the shapes that model APIs and SDKs
// write. Their keys don't clash, so one decoder serves all the formats.
type transcript struct {
	messages []sessions.Message

	// The message being built, and the tool results that will follow it.
	draft           sessions.Message
	text, reasoning strings.Builder
	results         []sessions.Message
	cited           bool // the last text had citations
	sources         []string
}

func isMessage(v value) bool {
	o := fields(v)
	return o.text("role") != "" && !o.has("messages") && (o.has("content") || o.has("parts") || o.has("tool_calls"))
}

func decodeMessages(v value) ([]sessions.Message, error) {
	var t transcript
	err := t.addAll(v)
	return t.messages, err
}

func (t *transcript) addAll(v value) error {
	if !v.IsArray() && text(v) != "" {
		return errors.New("the messages must be a list")
	}
	for i, m := range list(v) {
		if err := t.add(fields(m)); err != nil {
			return fmt.Errorf("message %d: %w", i+1, err)
		}
	}
	t.flush()
	return nil
}

// add decodes one message, which may come to several of ours.
func (t *transcript) add(m object) error {
	role := m.text("role")
	if role == "" && t.addResponseItem(m) {
		return nil
	}
	if kind := m.text("type"); role == "" && (kind == "human" || kind == "ai" || kind == "system") {
		role = kind // LangChain
	}
	head := sessions.Message{Role: role, Name: m.text("name"), Model: m.text("model"), CallID: m.text("tool_call_id")}
	if err := record.Normalise(&head); err != nil {
		return err
	}
	if head.Role == sessions.ToolRole {
		head.Name = m.text("name", "function")
	}
	t.begin(head)
	before := len(t.messages)
	t.body(m)
	t.end(before)
	return nil
}

func (t *transcript) body(m object) {
	if len(list(m["parts"])) > 0 {
		t.content(m["parts"]) // any other key repeats them
		return
	}
	thought := m.text("reasoning", "reasoning_content", "thinking")
	if thought == "" {
		t.content(m.first("reasoning_details", "thinking_blocks"))
	}
	t.think(thought)
	t.content(m["content"])
	t.say(m.text("refusal"))
	if m["audio"].IsObject() {
		t.say(join(" ", sessions.AudioPlaceholder, text(m["audio"].Get("transcript"))))
	}
	for range list(m["experimental_attachments"]) {
		t.say(sessions.FilePlaceholder)
	}
	for _, c := range append(list(m["tool_calls"]), m["function_call"]) {
		if c.IsObject() {
			t.call(fields(c))
		}
	}
	for _, c := range list(m["toolInvocations"]) {
		t.invocation(fields(c), "")
	}
	if failure := errorText(m.first("error", "is_error", "tool_error")); failure != "" {
		if t.draft.IsError = true; failure != "failed" {
			t.say(failure)
		}
	}
}

// begin starts a message with head's role and names.
func (t *transcript) begin(head sessions.Message) {
	t.flush()
	t.draft = head
}

// end closes a message, and keeps it even if it was empty.
func (t *transcript) end(before int) {
	if t.flush(); len(t.messages) == before {
		t.messages = append(t.messages, t.draft)
	}
}

// put adds a message that is only text.
func (t *transcript) put(role, name, text string) {
	t.begin(sessions.Message{Role: role, Name: name})
	t.say(text)
	t.end(len(t.messages))
}

// flush writes out the draft and its results. More may follow in the same role.
func (t *transcript) flush() {
	if len(t.sources) > 0 {
		t.text.WriteString("\n[cited: " + strings.Join(t.sources, ", ") + "]")
	}
	m := t.draft
	if m.Text, m.Reasoning = t.text.String(), t.reasoning.String(); m.Text != "" || m.Reasoning != "" || len(m.Calls) > 0 {
		_ = record.Normalise(&m) // the role was checked when the draft began
		t.messages = append(t.messages, m)
	}
	t.messages = append(t.messages, t.results...)
	t.draft.Calls, t.results, t.sources, t.cited = nil, nil, nil, false
	t.text.Reset()
	t.reasoning.Reset()
}

func (t *transcript) write(to *strings.Builder, separator, s string) {
	if s == "" {
		return
	}
	if len(t.results) > 0 {
		t.flush() // this came after them
	}
	if to.Len() > 0 {
		to.WriteString(separator)
	}
	to.WriteString(s)
}

func (t *transcript) say(s string)   { t.write(&t.text, "\n", s) }
func (t *transcript) think(s string) { t.write(&t.reasoning, "\n", s) }

// call takes a tool call, flat or nested, under any of its spellings.
func (t *transcript) call(c object) {
	id := c.text("call_id", "toolCallId", "tool_call_id", "toolUseId", "id")
	if inner := c.first("function", "custom"); inner.IsObject() {
		c = fields(inner)
	}
	t.draft.Calls = append(t.draft.Calls, sessions.Call{
		ID:        id,
		Name:      c.text("name", "toolName", "function_name", "function", "tool.name"),
		Arguments: c.text("arguments", "input", "args", "rawInput", "tool.args"),
	})
}

func (t *transcript) result(callID, tool, text string, failed bool) {
	t.results = append(t.results, sessions.Message{Role: sessions.ToolRole, CallID: callID, Name: tool, Text: text, IsError: failed})
}
