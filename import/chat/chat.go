// Package chat reads every format that is a list of messages in an envelope:
// candor's own record and its exports, and OpenAI, Anthropic and AI SDK chats.
package chat

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"candor/import/forks"
	"candor/import/jsonscan"
	"candor/import/message"
	"candor/import/source"
	"candor/sessions"
)

// The names of the formats. One reader serves them all, and names the one it met.
const (
	Candor    = "candor"
	OpenAI    = "openai-chat"
	Anthropic = "anthropic-messages"
	AISDK     = "ai-sdk"
)

// richKeys are those under which another format keeps more than its messages.
var richKeys = []string{
	"input_metadata", "evaluation_result", "rollout_status", "execution_metadata", // Eval Protocol
	"response", "choices", "functions", "steps", "result", "info", "reward_info", "scores", "events", "attachments",
}

// IsPlainRecord matches a record that no other reader need look at: one with a
// list of messages, and nothing by which another format is known.
func IsPlainRecord(r *source.Record) bool {
	messages := r.Find("messages")
	if first := messages.At(0); !messages.IsList() || first.Exists() && !first.Find("role").Exists() {
		return false
	}
	for key, v := range r.Members() {
		if v.IsNested() && slices.Contains(richKeys, key) || key == "trajectory_format" || key == "rollout_id" && r.Find("id").IsBlank() {
			return r.Has("candor_origin") || r.In.From == Candor
		}
	}
	return true
}

// IsChat matches a list of messages, alone or in any envelope.
func IsChat(r *source.Record) bool {
	if r.IsList() {
		return message.Is(r.At(0))
	}
	messages := findMessages(r.Value)
	for _, m := range messages.Elements() {
		if !m.Find("role").Or(m.First("content", "tool_call_id")).IsBlank() {
			return true
		}
	}
	return messages.IsList() && messages.Len() == 0 ||
		messages.Exists() && r.First("condition", "followups", "labels", "submission_tool", "candor_origin").Exists()
}

// WhyNotChat says what keeps a value that no reader knows from being a record.
func WhyNotChat(v jsonscan.Value) error {
	switch messages := v.Find("messages"); {
	case !v.IsObject():
		return wrongType(v, "a record", "an object")
	case messages.IsNull():
		return ErrNoMessages
	case !messages.IsList():
		return wrongType(messages, `"messages"`, "a list")
	}
	return errors.New("the record's messages have no role or content")
}

func findMessages(record jsonscan.Value) jsonscan.Value {
	if record.IsList() {
		return record
	}
	if messages := record.Find("messages").Or(record.Path("request.messages")).Or(record.Path("body.messages")); messages.Exists() {
		return messages
	}
	if input := record.First("input", "contents"); message.Is(input.At(0)) {
		return input
	}
	return record.Find("messages")
}

// findReply returns the messages of a response that was logged with its request.
func findReply(record jsonscan.Value) []jsonscan.Value {
	for _, response := range [...]jsonscan.Value{record.Path("response.body"), record.Get("response"), record} {
		switch choice := response.Get("choices").At(0).Get("message"); {
		case choice.IsObject():
			return []jsonscan.Value{choice}
		case response.Get("output").At(0).Has("type"):
			return response.Get("output").List()
		case response == record:
		case message.Is(response.Get("messages").At(0)):
			return response.Get("messages").List()
		case !response.Get("role").IsBlank():
			return []jsonscan.Value{response}
		}
	}
	return nil
}

// A conversation is where a record keeps each part of its transcript.
type conversation struct {
	system   []string
	messages jsonscan.Value
	reply    []jsonscan.Value
}

// Read reads a record of any of the chat formats.
func Read(r *source.Record) error {
	c := conversation{messages: findMessages(r.Value), reply: findReply(r.Value)}
	if c.messages.IsNull() {
		return WhyNotChat(r.Value)
	}
	plain := IsPlainRecord(r)
	evalProtocol := !plain && isEvalProtocol(r.Value)
	e, err := readEnvelope(r.Value, c.keys(r.Value, evalProtocol))
	if err != nil {
		return err
	}
	c.system = []string{e.system}
	if request := r.First("request", "body"); request.IsObject() && !plain {
		if sent, err := readEnvelope(request, nil); err == nil {
			e.Model, e.Tools = cmp.Or(e.Model, sent.Model), append(e.Tools, sent.Tools...)
			c.system = append(c.system, sent.system)
		}
	}
	if c.messages == r.Get("input") {
		c.system = append(c.system, r.Get("instructions").Text())
	}

	t := message.Transcript{Loose: true, Verbatim: e.origin != nil}
	if err := c.decode(&t); err != nil {
		return err
	}
	if len(t.Messages) > 0 && !slices.ContainsFunc(t.Messages, isUnderstood) && e.origin == nil {
		return fmt.Errorf("message 1: %w", message.ErrNoRole)
	}
	e.Messages = t.Messages
	var rollout source.Found
	if evalProtocol {
		readEvalProtocol(r.Value, &e.Session, &rollout)
	}
	f := e.addTo(r, idBasis(r, e, c, plain))
	f.Format, f.Native = cmp.Or(r.In.From, formatOf(e, t.Dialect)), plain
	if evalProtocol {
		f.Joins = false // rollouts of one prompt are separate trials, however alike they begin
		f.Labels, f.Rubrics = append(f.Labels, rollout.Labels...), rollout.Rubrics
	}
	return nil
}

func isUnderstood(m sessions.Message) bool {
	return m.Role != sessions.Event || m.Name != message.Unrecognised
}

// requestKeys are those under which a request may be logged.
var requestKeys = []string{"request", "body", "contents"}

// keys lists the record's keys that are read here, and so make no tag or notice.
func (c *conversation) keys(record jsonscan.Value, evalProtocol bool) (keys []string) {
	for _, key := range requestKeys {
		if record.Get(key).IsNested() {
			keys = append(keys, key)
		}
	}
	for _, key := range [...]string{"response", "choices", "output"} {
		if c.reply != nil && record.Get(key).IsNested() {
			keys = append(keys, key)
		}
	}
	if c.messages == record.Get("input") {
		keys = append(keys, "input", "instructions")
	}
	if evalProtocol {
		keys = append(keys, evalProtocolKeys...)
	}
	return keys
}

func (c *conversation) decode(t *message.Transcript) error {
	for _, prompt := range c.system {
		if prompt != "" {
			t.Put(sessions.System, "", prompt)
		}
	}
	if err := t.AddAll(c.messages); err != nil {
		return err
	}
	// A log of requests keeps the reply beside the messages, not among them.
	n := len(t.Messages)
	if n > 0 && t.Messages[n-1].Role == sessions.Assistant {
		return nil
	}
	for _, m := range c.reply {
		if err := t.Add(m); err != nil {
			return fmt.Errorf("the response: %w", err)
		}
	}
	t.Flush()
	message.ClearModels(t.Messages[n:])
	return nil
}

func formatOf(e *envelope, dialect message.Dialect) string {
	switch {
	case e.origin != nil:
		return Candor
	case dialect == message.AISDK:
		return AISDK
	case dialect == message.Anthropic:
		return Anthropic
	case len(e.Followups)+len(e.labels) > 0 || e.Condition != sessions.Unknown || e.SubmissionTool != "":
		return Candor
	case e.Tags.Get("anthropic_version") != "" || slices.Contains(e.unread, "thinking"):
		return Anthropic
	}
	return OpenAI
}

// IsBareFork matches a fork that has a question and an answer for its messages.
func IsBareFork(r *source.Record) bool {
	if r.Has("messages") || !r.Has("question") || !r.Has("answer") && !r.Has("error") {
		return false
	}
	for key, v := range r.Members() {
		if forks.IsParentKey(key) && !v.IsBlank() {
			return true
		}
	}
	return false
}

// ReadBareFork reads what IsBareFork matches. Package forks makes a follow-up of it.
func ReadBareFork(r *source.Record) error {
	e, err := readEnvelope(r.Value, nil)
	if err != nil {
		return err
	}
	if strings.TrimSpace(forks.NamedParent(&e.Session)) == "" {
		return errors.New("the follow-up's parent must be a session's id")
	}
	e.addTo(r, nil)
	return nil
}
