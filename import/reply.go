package importer

import (
	"cmp"

	"candor/sessions"
)

// liftModel makes the first model that spoke the session's, and leaves a model
// on only those messages where it differs.
func liftModel(s *sessions.Session) {
	for i := range s.Messages {
		m := &s.Messages[i]
		if s.Model = cmp.Or(s.Model, m.Model); m.Model == s.Model {
			m.Model = ""
		}
	}
}

func clearModels(messages []sessions.Message) {
	for i := range messages {
		messages[i].Model = ""
	}
}

// mergeReplies joins the parts of a reply that was logged a line at a time.
// continues says whether message i may belong with the one before it. Only
// neighbours are joined, so a log that grows changes no message but its last.
func mergeReplies(parts []sessions.Message, continues func(i int) bool) []sessions.Message {
	var t transcript
	for i, m := range parts {
		if i == 0 || m.Role != sessions.Assistant || parts[i-1].Role != m.Role || !continues(i) ||
			len(t.draft.Calls) > 0 && m.Text+m.Reasoning != "" { // said after a call, and shown so
			if i > 0 {
				t.end(len(t.messages))
			}
			t.draft = m
			t.draft.Calls = nil
		}
		t.think(m.Reasoning)
		t.say(m.Text)
		t.draft.Calls = append(t.draft.Calls, m.Calls...)
	}
	if len(parts) > 0 {
		t.end(len(t.messages))
	}
	return t.messages
}
