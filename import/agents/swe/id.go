package swe

import (
	"cmp"
	"strings"

	"candor/import/jsonscan"
	"candor/import/message"
	"candor/sessions"
)

// Stores hold the ids that rest on this file, so what it gives must never change.

// openingSteps are SWE-agent's steps up to its first reply, in the form that ids rest on.
func openingSteps(attempt jsonscan.Value) []sessions.Message {
	const demonstration = "[demonstration, kept in the raw record only]"
	var t message.Transcript
	for _, entry := range attempt.Get("history").Elements() {
		role, content := entry.Get("role").Text(), message.Flatten(entry.Get("content"))
		switch n := len(t.Messages); {
		case n > 0 && t.Messages[n-1].Role == sessions.Assistant:
			return t.Messages
		case entry.Get("is_demo").Bool():
			if n == 0 || t.Messages[n-1].Text != demonstration {
				t.Put(sessions.System, "", demonstration)
			}
		case role == sessions.ToolRole:
			t.Result(entry.Get("tool_call_ids").At(0).Text(), "", content, false)
		case role != sessions.Assistant || entry.Get("tool_calls").Len() > 0 || actionOf(entry) == "":
			_ = t.Add(entry) // reported when the transcript is read
		default:
			t.Begin(sessions.Message{Role: role})
			t.Say(cmp.Or(strings.TrimSpace(entry.Get("thought").Text()), content))
			t.Call(textCall(actionOf(entry)))
		}
		t.Flush()
	}
	return t.Messages
}

// miniOpeningSteps is the same for mini-swe-agent.
func miniOpeningSteps(messages jsonscan.Value) []sessions.Message {
	var t message.Transcript
	for _, m := range messages.Elements() {
		if addLogged(&t, m) != nil || len(t.Messages) == 0 {
			continue
		}
		switch last := &t.Messages[len(t.Messages)-1]; last.Role {
		case sessions.Assistant:
			return t.Messages
		case exitRole:
			last.Name = m.Path("extra.exit_status").Text()
		}
	}
	return t.Messages
}
