// Package message is the one decoder of messages. It reads every shape that
// model APIs and SDKs write. Their keys don't clash, so it needs no telling
// which shape a message has, and nothing outside a message affects its reading.
package message

import (
	"fmt"
	"strings"
	"time"

	"candor/import/jsonscan"
	"candor/sessions"
)

// MaxSteps is the most steps and tool calls that one session may have.
const MaxSteps = 250_000

// ErrTooLong is the error of a session with more than MaxSteps.
var ErrTooLong = fmt.Errorf("the session has more than the limit of %d steps and tool calls", MaxSteps)

// A Transcript builds a session's steps. Its zero value is ready for use.
//
// Add decodes a whole message. A reader whose log has a shape of its own calls
// Begin, then Say, Think, Content, Call and Result in any order, and then End.
type Transcript struct {
	// Messages are the steps so far, but for the one that is being built.
	Messages []sessions.Message
	// Loose is for messages that follow no one schema, as in chat logs and maps. It
	// reads candor's own keys and rarer spellings, and shows any other key that may
	// hold an action. Call Finish at its end.
	Loose bool
	// Verbatim is for messages that candor wrote, whose roles and text need no tidying.
	Verbatim bool
	// Dialect is the API whose own kinds of part have been met, if any.
	Dialect Dialect

	speakers map[string]string // as they were written, by role
	marks    Marks
	calls    int // in Messages and the draft

	// The step being built, and the steps that will follow it, such as results.
	draft           sessions.Message
	text, reasoning lines
	after           []sessions.Message
	begun           int  // how many steps there were when the draft began
	cited           bool // the last text had citations
	sources         []string
}

// A Dialect is a family of message shapes.
type Dialect uint8

// The dialects that can be told from OpenAI's.
const (
	Anthropic Dialect = iota + 1
	AISDK
)

// Marks are what a log says about a step, beside what the step says.
type Marks struct {
	Agent     string
	State     sessions.State
	Compacted bool
	Time      time.Time
}

// Mark gives these marks to each step that is added from now on.
func (t *Transcript) Mark(marks Marks) {
	if marks != t.marks {
		t.Flush()
		t.marks = marks
	}
}

// Begin starts a step with head's role, names and model.
func (t *Transcript) Begin(head sessions.Message) {
	t.Flush()
	t.draft, t.begun = head, len(t.Messages)
}

// Say adds a line of text to the step.
func (t *Transcript) Say(text string) { t.write(&t.text, "\n", text) }

// Think adds a line of reasoning to the step.
func (t *Transcript) Think(text string) { t.write(&t.reasoning, "\n", text) }

func (t *Transcript) write(to *lines, separator, text string) {
	if text == "" {
		return
	}
	if len(t.after) > 0 {
		t.Flush() // this came after them
	}
	to.add(separator, text)
}

// Call adds a tool call to the step.
func (t *Transcript) Call(call sessions.Call) {
	if !t.tooLong() {
		t.draft.Calls = append(t.draft.Calls, call)
		t.calls++
	}
}

// HasCalls reports whether the step being built has any.
func (t *Transcript) HasCalls() bool { return len(t.draft.Calls) > 0 }

// Result adds a tool's result, as a step that follows the one being built.
func (t *Transcript) Result(callID, tool, text string, failed bool) {
	t.follow(sessions.Message{Role: sessions.ToolRole, CallID: callID, Name: tool, Text: text, IsError: failed})
}

// Event adds something that the log reports, and that the agent was not shown.
func (t *Transcript) Event(name, text string) {
	t.follow(sessions.Message{Role: sessions.Event, Name: name, Text: text})
	t.Flush()
}

// Unrecognised names the step in which Unknown shows a part of a log.
const Unrecognised = "unrecognised"

// Unknown shows, as a step of its own, something that may be an action or a
// message but that no reader knows.
func (t *Transcript) Unknown(v jsonscan.Value) { t.Event(Unrecognised, v.Text()) }

func (t *Transcript) follow(m sessions.Message) {
	if !t.tooLong() {
		t.after = append(t.after, m)
	}
}

// Put adds a step that is only text.
func (t *Transcript) Put(role, name, text string) {
	t.Begin(sessions.Message{Role: role, Name: name})
	t.Say(text)
	t.End()
}

// End closes the step, and keeps it even if it is empty.
func (t *Transcript) End() {
	t.Flush()
	if len(t.Messages) == t.begun {
		t.keep(t.draft)
	}
}

// Flush adds the step to Messages unless it is empty, and then its results. What
// is said after that makes another step in the same role.
func (t *Transcript) Flush() {
	if len(t.sources) > 0 {
		t.text.add("", "\n[cited: "+strings.Join(t.sources, ", ")+"]")
	}
	if t.text.text != "" || t.reasoning.text != "" || len(t.draft.Calls) > 0 {
		m := t.draft
		m.Text, m.Reasoning = t.text.take(), t.reasoning.take()
		if !t.Verbatim {
			m.Role = Role(m.Role)
			SplitThinking(&m)
		}
		t.keep(m)
	}
	after := t.after
	t.draft.Calls, t.after, t.sources, t.cited = nil, t.after[:0], nil, false
	for _, m := range after {
		t.keep(m)
	}
}

func (t *Transcript) keep(m sessions.Message) {
	if t.marks != (Marks{}) {
		m.Agent, m.State, m.Compacted, m.Time = t.marks.Agent, t.marks.State, t.marks.Compacted, t.marks.Time
	}
	if len(t.Messages) <= MaxSteps {
		t.Messages = append(t.Messages, m)
	}
}

// tooLong stops a transcript from growing once it is past the limit. Import then
// refuses the session.
func (t *Transcript) tooLong() bool { return len(t.Messages)+len(t.after)+t.calls > MaxSteps }

// Length counts steps and calls, as MaxSteps does.
func Length(messages []sessions.Message) int {
	n := len(messages)
	for i := range messages {
		n += len(messages[i].Calls)
	}
	return n
}
