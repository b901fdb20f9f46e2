package message

import (
	"cmp"

	"candor/sessions"
)

// LiftModel makes the first model that spoke the session's, and leaves a model
// on only those messages where it differs.
func LiftModel(s *sessions.Session) {
	for i := range s.Messages {
		m := &s.Messages[i]
		s.Model = cmp.Or(s.Model, m.Model)
		if m.Model == s.Model {
			m.Model = ""
		}
	}
}

// ClearModels takes each message's own model away.
func ClearModels(messages []sessions.Message) {
	for i := range messages {
		messages[i].Model = ""
	}
}

// MergeReplies joins the parts of a reply that was logged a line at a time.
// continues says whether message i may belong with the one before it. Only
// neighbours are joined, so a log that grows changes no message but its last.
func MergeReplies(parts []sessions.Message, continues func(i int) bool) []sessions.Message {
	t := Transcript{Messages: make([]sessions.Message, 0, len(parts))}
	for i, m := range parts {
		afterCall := len(t.draft.Calls) > 0 && (m.Text != "" || m.Reasoning != "") // said after it, and shown so
		joins := i > 0 && m.Role == sessions.Assistant && t.draft.Role == m.Role &&
			t.draft.Agent == m.Agent && t.draft.State == m.State && !afterCall && continues(i)
		if !joins {
			if i > 0 {
				t.End()
			}
			t.Begin(m)
			t.draft.Calls = nil
		}
		t.Think(m.Reasoning)
		t.Say(m.Text)
		t.draft.Calls = append(t.draft.Calls, m.Calls...)
	}
	if len(parts) > 0 {
		t.End()
	}
	return t.Messages
}
