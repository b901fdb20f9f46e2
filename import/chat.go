package importer

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"candor/import/record"
	"candor/sessions"
)

// This file reads every format that is a list of messages in an envelope:
// candor's record, and OpenAI, Anthropic and AI SDK chats.

// richKeys are those under which some reader finds more than ParseRecord does.
var richKeys = []string{
	"input_metadata", "evaluation_result", "rollout_status", "execution_metadata", // Eval Protocol
	"response", "choices", "functions", "steps", "result", "info", "reward_info", "scores", "events", "attachments",
}

// settings are keys of a request that say nothing of the session.
var settings = []string{
	"tool_choice", "thinking", "response_format", "stop", "stop_sequences", "stream_options", "usage", "reasoning", "output_config",
}

// readPlainRecord is the fast path. It reports whether ParseRecord was enough.
func (d *doc) readPlainRecord() bool {
	rec, err := record.Parse(d.raw)
	if err != nil || rec.Foreign {
		return false
	}
	d.format = openAIFormat
	switch {
	case rec.Origin != nil || d.r.opts.From == candorFormat:
		d.format = candorFormat
	case slices.ContainsFunc(rec.Unread, func(key string) bool { return slices.Contains(richKeys, key) }),
		rec.ID == "" && rec.Tags.Get("rollout_id") != "", rec.Tags.Get("trajectory_format") != "":
		d.format = ""
		return false
	case d.r.opts.From != "":
	case len(rec.Followups)+len(rec.Labels) > 0 || rec.Condition != sessions.Unknown || rec.SubmissionTool != "":
		d.format = candorFormat
	case rec.Tags.Get("anthropic_version") != "" || slices.Contains(rec.Unread, "thinking"):
		d.format = anthropicFormat
	}
	d.addRecord(rec).Native = true
	return true
}

// addRecord adds a record's session, then whatever has to be said about it.
func (d *doc) addRecord(rec *record.Record) *item {
	it := sessionItem(&rec.Session, d.raw)
	it.Labels, it.Origin = rec.Labels, rec.Origin
	it.joins = len(rec.Followups) == 0 && rec.Origin == nil
	d.add(it)
	for _, err := range rec.BadLabels {
		d.add(failure("", err))
	}
	for _, key := range rec.Unread {
		if !slices.Contains(settings, key) {
			d.add(notice("%q is kept in the raw record only; --map can make tags of it", clip(key)))
		}
	}
	return it
}

// envelope reads candor's keys from an object whose messages are read apart.
func envelope(v value, without ...string) (*record.Record, error) {
	var b strings.Builder
	var tools value
	b.WriteString(`{"messages":[]`)
	if v.IsObject() {
		v.ForEach(func(key, v value) bool {
			switch {
			case strings.EqualFold(key.Str, "messages") || slices.Contains(without, key.Str):
			case key.Str == "tools" || key.Str == "functions":
				tools = v
			default:
				b.WriteString("," + key.Raw + ":" + v.Raw)
			}
			return true
		})
	}
	rec, err := record.Parse([]byte(b.String() + "}"))
	if err == nil && rec.Tools == nil {
		rec.Tools = decodeTools(tools)
	}
	return rec, err
}

// chatMessages finds the messages of a chat: the value itself, if it is a list.
func (d *doc) chatMessages() value {
	if d.root.IsArray() {
		return d.root
	}
	for key, v := range d.keys {
		if strings.EqualFold(key, "messages") && (key == "messages" || !d.keys.has("messages")) {
			return v
		}
	}
	for _, request := range [...]string{"request", "body"} {
		if v := d.keys[request].Get("messages"); v.Exists() {
			return v
		}
	}
	if v := d.keys.first("input", "contents"); isMessage(v.Get("0")) {
		return v
	}
	return value{}
}

func isChat(d *doc) bool {
	v := d.chatMessages()
	if d.root.IsArray() {
		return isMessage(v.Get("0"))
	}
	return v.IsArray() && (!v.Get("0").Exists() || slices.ContainsFunc(list(v), func(m value) bool {
		return fields(m).first("role", "Role", "content", "tool_call_id").Exists()
	}))
}

func isCandorRecord(d *doc) bool {
	return d.chatMessages().Exists() && d.keys.first("condition", "followups", "labels", "submission_tool", "candor_origin").Exists()
}

// hasPart reports whether any message has a part whose type is wanted.
func (d *doc) hasPart(wanted func(kind string) bool) bool {
	return slices.ContainsFunc(list(d.chatMessages()), func(m value) bool {
		return slices.ContainsFunc(list(fields(m).first("parts", "content")), func(p value) bool { return wanted(p.Get("type").Str) })
	})
}

func isAnthropicChat(d *doc) bool {
	return d.hasPart(func(kind string) bool {
		return strings.HasSuffix(kind, "tool_use") || strings.HasSuffix(kind, "tool_result") || strings.HasSuffix(kind, "thinking")
	})
}

func isAISDKChat(d *doc) bool {
	return d.chatMessages().Get("0.parts.0.type").Exists() || d.hasPart(func(kind string) bool { return strings.HasPrefix(kind, "tool-") })
}

func readChat(d *doc) error {
	messages := d.chatMessages()
	if !messages.Exists() || messages.Raw == "null" {
		return record.ErrNoMessages
	}
	read, reply := []string{"request", "body", "contents"}, d.reply()
	if reply != nil {
		read = append(read, "response", "choices", "output")
	}
	if d.keys["input"].Raw == messages.Raw {
		read = append(read, "input", "instructions")
	}
	if isEvalProtocol(d.keys) {
		read = append(read, evalProtocolKeys...)
	}
	rec, err := envelope(d.root, read...)
	if err != nil {
		return err
	}
	if inner := d.keys.first("request", "body"); inner.IsObject() {
		if sent, err := envelope(inner); err == nil {
			rec.Model, rec.Messages = cmp.Or(rec.Model, sent.Model), append(rec.Messages, sent.Messages...)
			rec.Tools = append(rec.Tools, sent.Tools...)
		}
	}
	t := transcript{messages: rec.Messages}
	if instructions := d.keys.text("instructions"); instructions != "" && slices.Contains(read, "instructions") {
		t.put(sessions.System, "", instructions)
	}
	if err := t.addAll(messages); err != nil {
		return err
	}
	// A log of requests keeps the reply beside the messages, not among them.
	if n := len(t.messages); n == 0 || t.messages[n-1].Role != sessions.Assistant {
		for _, m := range reply {
			if err := t.add(fields(m)); err != nil {
				return errors.New("the response: " + err.Error())
			}
		}
		t.flush()
		clearModels(t.messages[n:])
	}
	rec.Messages = t.messages
	if it := d.addRecord(rec); isEvalProtocol(d.keys) {
		readEvalProtocol(d.keys, it)
	}
	return nil
}

// reply returns the messages of a response that was logged with its request.
func (d *doc) reply() []value {
	for _, response := range [...]value{d.keys["response"].Get("body"), d.keys["response"], d.root} {
		switch o := fields(response); {
		case o["choices"].Get("0.message").IsObject():
			return []value{o["choices"].Get("0.message")}
		case o["output"].Get("0.type").Exists():
			return list(o["output"])
		case response.Raw == d.root.Raw:
		case isMessage(o["messages"].Get("0")):
			return list(o["messages"])
		case o.text("role") != "":
			return []value{response}
		}
	}
	return nil
}
