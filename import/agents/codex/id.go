package codex

import (
	"cmp"
	"regexp"

	"candor/import/jsonscan"
	"candor/import/message"
	"candor/import/source"
	"candor/sessions"
)

// Stores hold the ids that this file makes, so what goes into them must never change.

func sessionID(lines []line, file string) string {
	id := headerOf(lines).Get("id").Text()
	if source.IsUUID(id) {
		return id
	}
	return source.Qualified(cmp.Or(id, file), file, lines[0].Get("timestamp").Text(), source.Opening(openingSteps(lines)))
}

var contextInID = regexp.MustCompile(`^\s*(<(environment_context|user_instructions|permissions instructions|turn_aborted|skill)>|# AGENTS\.md instructions)`)

// openingSteps are the steps up to the first reply, in the form that ids rest on.
func openingSteps(lines []line) []sessions.Message {
	var t message.Transcript
	header, model := headerOf(lines), ""
	for _, ln := range lines {
		before := len(t.Messages)
		switch kind := ln.payload.Get("type").Keyword(); {
		case ln.payload == header && instructionsOf(header) != "":
			t.Put(sessions.System, "", instructionsOf(header))
		case ln.kind == "turn_context":
			model = cmp.Or(ln.payload.Get("model").Text(), model)
		case ln.kind == "compacted":
			t.Put(sessions.System, "", message.Join("\n", "[the context was compacted]", ln.payload.Get("message").Text()))
		case ln.kind == "event_msg" && (kind == "error" || kind == "turn_aborted" || kind == "thread_rolled_back"):
			t.Put(sessions.System, "", message.Join(" ", "["+kind+"]", ln.payload.First("message", "reason").Text()))
		case ln.kind == "response_item":
			addOpeningItem(&t, kind, ln.payload)
		}
		for i := before; i < len(t.Messages); i++ {
			switch m := &t.Messages[i]; {
			case m.Role == sessions.Assistant:
				m.Model = model
				return t.Messages
			case m.Role == "developer", m.Role == sessions.User && contextInID.MatchString(m.Text):
				m.Role, m.Name = sessions.System, "context"
			}
		}
	}
	return t.Messages
}

func addOpeningItem(t *message.Transcript, kind string, item jsonscan.Value) {
	switch {
	case kind == "message":
		_ = t.Add(item) // reported when the transcript is read
	case kind != "" && kind != "ghost_snapshot" && !t.AddResponseItem(item):
		t.Put(sessions.System, "", message.Join(" ", "["+kind+"]", message.Flatten(item.Get("content"))))
	}
	t.Flush()
}
