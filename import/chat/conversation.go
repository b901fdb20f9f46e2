package chat

import (
	"fmt"
	"slices"
	"strings"

	"candor/import/jsonscan"
	"candor/import/message"
	"candor/sessions"
)

// A conversation is where a record keeps each part of its transcript.
type conversation struct {
	system   []string
	messages jsonscan.Value // a list or, beside a reply, what the user said
	reply    []jsonscan.Value
	request  jsonscan.Value // if the messages were logged within one
	// key is the record's own key for the messages, if that is not "messages".
	key string

	// These are read only by a Loose transcript, and so go into no id.
	laterSystem string
	laterReply  jsonscan.Value
}

// messageKeys are the keys other than "messages" that may hold a list of them.
var messageKeys = []string{"input", "contents", "conversations", "conversation"}

func findMessages(record jsonscan.Value) (messages jsonscan.Value, key string) {
	if record.IsList() {
		return record, ""
	}
	// A table can only hold a list as text.
	if messages := record.Find("messages").Or(record.Path("request.messages")).Or(record.Path("body.messages")); messages.Exists() {
		return messages.Embedded(), ""
	}
	for _, key := range messageKeys {
		if list := record.Find(key).Embedded(); startsWithMessage(list) {
			return list, key
		}
	}
	request := record.First("request", "body")
	if input := request.First("input", "contents"); startsWithMessage(input) {
		return input, ""
	}
	if input := record.Get("input"); findReply(record) != nil && request.Get("input").Or(input).IsString() {
		return request.Get("input").Or(input), "input"
	}
	return record.Find("messages"), ""
}

func startsWithMessage(list jsonscan.Value) bool {
	first := list.At(0)
	return message.Is(first) || message.Speaker(first) != "" && first.Find("value").Exists() || strings.HasSuffix(first.Get("type").Str(), "_call_output")
}

// findReply returns the messages of a response that was logged with its request.
func findReply(record jsonscan.Value) []jsonscan.Value {
	for _, response := range responses(record) {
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

func responses(record jsonscan.Value) []jsonscan.Value {
	response := record.Get("response")
	return []jsonscan.Value{response.Get("body"), response, record}
}

var geminiSystemKeys = []string{"systemInstruction", "system_instruction"}

// replyKeys may hold the reply to a record's last message.
var replyKeys = []string{"response", "completion", "output", "choices", "candidates"}

// findConversation also returns the record's keys that it has taken.
func findConversation(record jsonscan.Value) (c conversation, taken []string) {
	c.messages, c.key = findMessages(record)
	hasReply := false
	for key, v := range record.Members() {
		switch {
		case slices.Contains(replyKeys, key):
			hasReply = true
		case c.key != "" && strings.EqualFold(key, c.key), key == "instructions" && c.key == "input":
			taken = append(taken, key)
		case !v.IsNested():
		case slices.Contains(requestKeys, key):
			taken, c.request = append(taken, key), record.First("request", "body")
		case slices.Contains(geminiSystemKeys, key):
			taken, c.laterSystem = append(taken, key), message.Flatten(v.Get("parts").Or(v))
		}
	}
	if c.request.Exists() {
		c.laterSystem = message.Join("\n", c.laterSystem, c.request.Get("instructions").Text(), message.Flatten(c.request.First(geminiSystemKeys...).Get("parts")))
	}
	if !hasReply {
		return c, taken
	}
	c.reply = findReply(record)
	if c.reply == nil {
		c.laterReply = findLaterReply(record)
	}
	for _, key := range replyKeys {
		if record.Get(key).IsNested() && (c.reply != nil || c.laterReply.IsNested()) {
			taken = append(taken, key)
		}
	}
	return c, taken
}

// findLaterReply finds Gemini's reply, or one that a data set keeps in a column of its own.
func findLaterReply(record jsonscan.Value) jsonscan.Value {
	for _, response := range responses(record) {
		if content := response.Get("candidates").At(0).Get("content"); content.IsObject() {
			return content
		}
	}
	if reply := record.First("response", "completion", "output"); reply.IsString() || message.Is(reply) || message.Is(reply.At(0)) {
		return reply
	}
	return jsonscan.Value{}
}

// requestKeys are those under which a request may be logged.
var requestKeys = []string{"request", "body", "contents"}

func (c *conversation) decode(t *message.Transcript) error {
	for _, prompt := range c.system {
		if prompt != "" {
			t.Put(sessions.System, "", prompt)
		}
	}
	if t.Loose && c.laterSystem != "" {
		t.Put(sessions.System, "", c.laterSystem)
	}
	if c.messages.IsString() && c.key == "input" {
		t.Put(sessions.User, "", c.messages.Str())
	} else if err := t.AddAll(c.messages); err != nil {
		return err
	}
	return c.addReply(t)
}

// addReply adds the reply that a log of requests keeps beside the messages, unless
// they end with it already.
func (c *conversation) addReply(t *message.Transcript) error {
	n := len(t.Messages)
	replied := n > 0 && t.Messages[n-1].Role == sessions.Assistant
	reply := c.reply
	switch {
	case !t.Loose && replied:
		return nil
	case !t.Loose || !c.laterReply.Exists():
	case !c.laterReply.IsString():
		reply = c.laterReply.AsList()
	case n > 0 && t.Messages[n-1].Role == sessions.User: // after anything else, it may be a summary
		t.Put(sessions.Assistant, "", c.laterReply.Str())
	}
	for _, m := range reply {
		if err := t.Add(m); err != nil && !replied {
			return fmt.Errorf("the response: %w", err)
		}
	}
	t.Flush()
	added := t.Messages[n:]
	message.ClearModels(added)
	if replied && len(added) > 0 && slices.ContainsFunc(added, func(m sessions.Message) bool { return sessions.SameWords(&m, &t.Messages[n-1]) }) {
		t.Messages = t.Messages[:n]
	}
	return nil
}
