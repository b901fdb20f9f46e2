package gemini

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"candor/import/agents/thread"
	"candor/import/jsonscan"
	"candor/import/message"
	"candor/sessions"
)

// A conversation turns a recording's messages into steps.
type conversation struct {
	message.Transcript
	*recording
	// A call and its result are recorded with the reply, and may be again as parts of messages.
	called, answered map[string]bool
	// The messages that a compaction keeps come back with new ids, and are told by their text.
	said         map[string]bool
	afterSummary bool
}

func (r *recording) steps() []sessions.Message {
	c := conversation{recording: r, called: map[string]bool{}, answered: map[string]bool{}, said: map[string]bool{}}
	for i, e := range r.entries {
		marks := message.Marks{Time: e.Get("timestamp").Time(), Compacted: e.compacted}
		if e.rewound {
			marks.State = sessions.Rewound
		}
		c.Mark(marks)
		text := textOf(e.Value)
		if isSummary(text, r.entries[i:]) {
			c.addSummary(text)
			continue
		}
		if c.isCopy(e, text) {
			continue
		}
		c.said[text] = true
		c.addMessage(e.Value)
	}
	return c.Messages
}

// textOf is what a message says, without its thoughts and calls.
func textOf(m jsonscan.Value) string {
	var texts []string
	for _, part := range m.First("content", "parts").AsList() {
		if !part.Get("thought").Bool() {
			texts = append(texts, part.Get("text").Or(part).Str())
		}
	}
	return strings.TrimSpace(strings.Join(texts, ""))
}

// acknowledgement is put in the model's mouth after a summary.
const acknowledgement = "Got it. Thanks for the additional context!"

// isSummary reports whether the first of some entries, which has this text, stands for earlier ones.
func isSummary(text string, entries []*entry) bool {
	if entries[0].Get("type").Str() != "user" {
		return false
	}
	return strings.HasPrefix(text, "<state_snapshot>") || len(entries) > 1 && !entries[1].Has("model") && textOf(entries[1].Value) == acknowledgement
}

func (c *conversation) addSummary(summary string) {
	c.Event(thread.Compaction, "The context was compacted.")
	c.Put(sessions.System, thread.Summary, summary)
	c.afterSummary = true
}

// isCopy reports whether a message is one of those that are written again straight after a summary.
func (c *conversation) isCopy(e *entry, text string) bool {
	if !c.afterSummary || !isSpoken(e.Value) {
		return false
	}
	summarised := c.Messages[len(c.Messages)-1].Time
	if text == acknowledgement {
		return true
	}
	if e.Has("model") || e.Get("timestamp").Time().Sub(summarised) > copyTime || !c.said[text] {
		c.afterSummary = false
		return false
	}
	return text != "" // calls and results are told by their ids
}

// copyTime is longer than writing the copies takes, and shorter than anyone takes to type.
const copyTime = 500 * time.Millisecond

var messageDetails = thread.Set("id timestamp")

func (c *conversation) addMessage(m jsonscan.Value) {
	switch kind, text := m.Get("type").Keyword(), textOf(m); {
	case kind == "user":
		c.addUser(m)
	case kind == "gemini" || kind == "model":
		c.addReply(m)
	case kind == "error" && strings.Contains(text, "API Error"):
		thread.AddAPIError(&c.Transcript, text)
	case kind == "info" || kind == "warning" || kind == "error":
		if text != "" {
			c.Event(kind, text)
		}
	case thread.HasWords(m, nil):
		c.Event(message.Unrecognised, thread.Describe(m, messageDetails))
	}
}

var injected = regexp.MustCompile(`^\s*(<(session_context|hook_context|loaded_context)>|This is the Gemini CLI\. We are setting up|System: )`)

func (c *conversation) addUser(m jsonscan.Value) {
	speaker := sessions.Message{Role: sessions.User}
	c.Begin(speaker)
	for _, part := range m.First("content", "parts").AsList() {
		text := part.Get("text").Or(part).Str()
		next := sessions.Message{Role: sessions.User}
		if injected.MatchString(text) {
			next = sessions.Message{Role: sessions.System, Name: thread.Context}
		} else if isCommand(m, text) {
			next = sessions.Message{Role: sessions.Event, Name: "command"}
		}
		if text != "" && next.Role != speaker.Role {
			speaker = next
			c.Begin(speaker)
		}
		c.addPart(part)
	}
	c.Flush()
}

var command = regexp.MustCompile(`^/[\w:-]+( |$)`)

// isCommand is true for a slash command, which is recorded as plain text and not sent.
func isCommand(m jsonscan.Value, text string) bool {
	return m.Get("content").IsString() && !strings.Contains(text, "\n") && command.MatchString(text)
}

func (c *conversation) addPart(part jsonscan.Value) {
	switch call, response := part.Get("functionCall"), part.Get("functionResponse"); {
	case call.IsObject():
		c.addCall(call)
	case response.IsObject():
		if id := response.Get("id").Str(); !c.answered[id] {
			c.addResult(id, []jsonscan.Value{part}, false)
		}
	case part.IsString():
		c.Say(part.Str())
	default:
		c.Part(part)
	}
}

func (c *conversation) addCall(call jsonscan.Value) {
	decoded := message.DecodeCall(call)
	if !c.called[decoded.ID] {
		c.Call(decoded)
	}
	c.called[decoded.ID] = decoded.ID != ""
}

func (c *conversation) addReply(m jsonscan.Value) {
	c.tokens += int(m.Path("tokens.total").Int())
	c.Begin(sessions.Message{Role: sessions.Assistant, Model: m.Get("model").Str()})
	for _, thought := range m.Get("thoughts").Elements() {
		c.Think(cmp.Or(message.Join(": ", thought.Get("subject").Str(), thought.Get("description").Str()), thought.Str()))
	}
	calls := m.Get("toolCalls").List()
	for _, part := range m.First("content", "parts").AsList() {
		isRepeat := part.Get("thought").Bool() && m.Get("thoughts").Len() > 0 || part.Has("functionCall") && len(calls) > 0
		if !isRepeat {
			c.addPart(part)
		}
	}
	for _, call := range calls {
		c.Call(message.DecodeCall(call))
		c.called[call.Get("id").Str()] = call.Get("id").Str() != ""
		if d := delegationOf(call, m.Get("timestamp").Time()); d != nil {
			c.started = append(c.started, d)
		}
	}
	for _, call := range calls {
		c.addOutcome(call)
	}
	c.Flush()
}

// addOutcome adds the result that is recorded with a call, if the call has ended.
func (c *conversation) addOutcome(call jsonscan.Value) {
	id, status := call.Get("id").Str(), call.Get("status").Str()
	failed := status == "error" || status == "cancelled"
	parts := call.Get("result").AsList()
	if len(parts) > 1 { // it may have become that of the whole turn
		parts = slices.DeleteFunc(parts, func(part jsonscan.Value) bool {
			other := part.Path("functionResponse.id").Str()
			return other != id && c.called[other]
		})
	}
	if display := call.Get("resultDisplay"); len(parts) == 0 && display.IsString() {
		parts = append(parts, display)
	}
	if len(parts) > 0 || failed {
		c.addResult(id, parts, failed)
	}
}

// exitCode is among the last lines of a command's result. Newer versions leave it out if it is 0.
var exitCode = regexp.MustCompile(`(?:^|\n|\\n)Exit Code: (-?\d+)`)

func (c *conversation) addResult(id string, parts []jsonscan.Value, failed bool) {
	var text string
	for _, part := range parts {
		if !part.Has("functionResponse") {
			text = message.Join("\n", text, shown(part))
			continue
		}
		response := part.Path("functionResponse.response")
		failed = failed || !response.Get("error").IsBlank()
		if said := response.First("output", "error"); response.Len() == 1 && said.IsString() {
			response = said
		}
		text = message.Join("\n", text, cmp.Or(response.Str(), thread.Describe(response, nil)))
		if codes := exitCode.FindAllStringSubmatch(text[max(0, len(text)-300):], -1); codes != nil && part.Path("functionResponse.name").Str() == "run_shell_command" {
			failed = failed || codes[len(codes)-1][1] != "0"
		}
	}
	c.answered[id] = id != ""
	c.Result(id, "", text, failed)
}

// shown is a part's text, or a placeholder for it.
func shown(part jsonscan.Value) string {
	if part.Has("inlineData") || part.Has("fileData") {
		return sessions.FilePlaceholder
	}
	return part.Get("text").Or(part).Text()
}
