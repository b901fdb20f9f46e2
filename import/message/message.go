package message

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"candor/import/jsonscan"
	"candor/sessions"
)

// ErrNoRole is the error of a message that doesn't say whose it is.
var ErrNoRole = errors.New(`it has no "role"`)

// Is reports whether a value is a message with a role.
func Is(v jsonscan.Value) bool {
	return !v.Get("role").IsBlank() && !v.Has("messages") && (v.Has("content") || v.Has("parts") || v.Has("tool_calls"))
}

// Decode returns the steps of a list of messages.
func Decode(list jsonscan.Value) ([]sessions.Message, error) {
	var t Transcript
	err := t.AddAll(list)
	return t.Messages, err
}

// Reply returns a model's reply as one step, without the results of any tools that
// its provider ran.
func Reply(raw []byte) (sessions.Message, error) {
	m, err := jsonscan.Parse(raw)
	if err != nil {
		return sessions.Message{}, err
	}
	var t Transcript
	if err := t.AddAs(sessions.Assistant, m); err != nil {
		return sessions.Message{}, err
	}
	reply := sessions.Message{Role: sessions.Assistant}
	for _, step := range t.Messages {
		if step.Role == sessions.Assistant {
			reply.Text, reply.Reasoning = Join("\n", reply.Text, step.Text), Join("\n", reply.Reasoning, step.Reasoning)
			reply.Calls = append(reply.Calls, step.Calls...)
		}
	}
	return reply, nil
}

// AddAll decodes a list of messages.
func (t *Transcript) AddAll(list jsonscan.Value) error {
	if !list.IsList() && !list.IsBlank() {
		return fmt.Errorf("the messages must be a list, but are a JSON %s", list.Kind())
	}
	t.Messages = slices.Grow(t.Messages, min(list.Len(), 1000))
	for i, m := range list.Elements() {
		if err := t.Add(m); err != nil {
			return fmt.Errorf("message %d: %w", i+1, err)
		}
	}
	t.Flush()
	return nil
}

// keys holds the values of a message's keys, which are found in one pass.
type keys struct {
	role, kind, name, function, model, callID jsonscan.Value
	content, parts, refusal, audio, files     jsonscan.Value
	reasoning                                 [3]jsonscan.Value
	details                                   [2]jsonscan.Value
	calls, call, invocations                  jsonscan.Value
	failure                                   [3]jsonscan.Value
	// others is true if the message has any other key, or has one of these twice.
	others bool
}

// slot returns the place for a key's value, or nil.
func (k *keys) slot(key string) *jsonscan.Value {
	switch key {
	case "role":
		return &k.role
	case "type":
		return &k.kind
	case "name":
		return &k.name
	case "function":
		return &k.function
	case "model":
		return &k.model
	case "tool_call_id":
		return &k.callID
	case "content":
		return &k.content
	case "parts":
		return &k.parts
	case "refusal":
		return &k.refusal
	case "audio":
		return &k.audio
	case "experimental_attachments":
		return &k.files
	case "reasoning":
		return &k.reasoning[0]
	case "reasoning_content":
		return &k.reasoning[1]
	case "thinking":
		return &k.reasoning[2]
	case "reasoning_details":
		return &k.details[0]
	case "thinking_blocks":
		return &k.details[1]
	case "tool_calls":
		return &k.calls
	case "function_call":
		return &k.call
	case "toolinvocations":
		return &k.invocations
	case "error":
		return &k.failure[0]
	case "is_error":
		return &k.failure[1]
	case "tool_error":
		return &k.failure[2]
	}
	return nil
}

func (k *keys) read(m jsonscan.Value) {
	for key, v := range m.Members() {
		slot := k.slot(key)
		if slot == nil {
			slot = k.slot(strings.ToLower(key))
		}
		if slot == nil || !slot.IsBlank() {
			k.others = true
		} else {
			*slot = v
		}
	}
}

// Add decodes one message, which may come to several steps. An item of OpenAI's
// Responses API stays open for the next one, so call Flush after the last.
func (t *Transcript) Add(m jsonscan.Value) error { return t.AddAs("", m) }

// AddAs is Add, with a role for a message that has none.
func (t *Transcript) AddAs(role string, m jsonscan.Value) error {
	if t.tooLong() {
		return ErrTooLong
	}
	if !m.IsObject() {
		return fmt.Errorf("it must be an object, but is a JSON %s", m.Kind())
	}
	var k keys
	k.read(m)
	loose := t.Loose && !t.Verbatim
	if t.Loose {
		t.readMarks(m, &k)
	}
	if loose && k.role.IsBlank() {
		inner, speaker := unwrapped(m)
		m, role, k = inner, cmp.Or(speaker, role), keys{}
		k.read(m)
	}
	role = cmp.Or(k.role.Text(), role)
	if role == "" && t.AddResponseItem(m) {
		return nil
	}
	head := sessions.Message{Role: role, Name: k.name.Text(), Model: k.model.Text(), CallID: k.callID.Text()}
	kind := k.kind.Text()
	if role == "" && (kind == "human" || kind == "ai" || kind == "system") {
		head.Role = kind // LangChain
	}
	if loose {
		head.Role = t.looseRole(head.Role)
	} else if !t.Verbatim {
		head.Role = Role(head.Role)
	}
	switch {
	case head.Role != "":
	case head.CallID != "":
		head.Role = sessions.ToolRole
	case kind != "", loose && k.content.IsBlank() && m.Len() > 0:
		t.Unknown(m)
		return nil
	default:
		return ErrNoRole
	}
	if head.Role == sessions.ToolRole {
		head.Name = cmp.Or(head.Name, k.function.Text())
	}
	t.Begin(head)
	if loose {
		t.looseBody(m, &k)
	} else {
		t.body(&k)
	}
	t.End()
	return nil
}

// Body adds a message's content, reasoning and calls to the step being built.
func (t *Transcript) Body(m jsonscan.Value) {
	var k keys
	k.read(m)
	t.body(&k)
}

func (t *Transcript) body(k *keys) {
	if k.parts.At(0).Exists() {
		t.Content(k.parts) // any other key repeats them
		if k.parts.At(0).Has("type") {
			t.Dialect = AISDK
		}
		return
	}
	thought := k.reasoning[0].Or(k.reasoning[1]).Or(k.reasoning[2]).Text()
	if thought == "" {
		t.Content(k.details[0].Or(k.details[1]))
	}
	t.Think(thought)
	t.Content(k.content)
	t.Say(k.refusal.Text())
	if k.audio.IsObject() {
		t.Say(Join(" ", sessions.AudioPlaceholder, k.audio.Get("transcript").Text()))
	}
	for range k.files.Elements() {
		t.Say(sessions.FilePlaceholder)
	}
	for _, call := range k.calls.Elements() {
		if call.IsObject() {
			t.addCall(call)
		}
	}
	if k.call.IsObject() {
		t.addCall(k.call)
	}
	for _, call := range k.invocations.Elements() {
		t.invocation(call, "")
	}
	if failure := ErrorText(k.failure[0].Or(k.failure[1]).Or(k.failure[2])); failure != "" {
		t.draft.IsError = true
		if failure != Failed {
			t.Say(failure)
		}
	}
}

// DecodeCall reads a tool call, flat or nested, under any of its spellings.
func DecodeCall(c jsonscan.Value) sessions.Call {
	id := c.First("call_id", "toolCallId", "tool_call_id", "toolUseId", "id").Text()
	if inner := c.First("function", "custom"); inner.IsObject() {
		c = inner
	}
	return sessions.Call{
		ID:        id,
		Name:      c.First("name", "toolName", "function_name", "function", "tool.name").Text(),
		Arguments: c.First("arguments", "input", "args", "rawInput", "tool.args").Text(),
	}
}

// AddRequest decodes the body of a request to any of the main providers.
func (t *Transcript) AddRequest(body jsonscan.Value) error {
	system := body.First("system", "instructions", "systemInstruction", "system_instruction").Or(body.Path("config.system_instruction"))
	if system.IsObject() {
		system = system.Get("parts")
	}
	if prompt := Flatten(system); prompt != "" {
		t.Put(sessions.System, "", prompt)
	}
	return t.AddPrompt(body.First("messages", "input", "contents", "prompt"))
}

// AddPrompt takes a list of messages, or what the user said.
func (t *Transcript) AddPrompt(prompt jsonscan.Value) error {
	if prompt.IsList() {
		return t.AddAll(prompt)
	}
	if said := prompt.Text(); said != "" {
		t.Put(sessions.User, "", said)
	}
	return nil
}
