package claude

import (
	"regexp"

	"candor/import/jsonscan"
	"candor/import/message"
	"candor/import/source"
	"candor/sessions"
)

// Stores hold the ids that this file makes, so what goes into them must never change.

func sessionID(records []*source.Record, first jsonscan.Value, file string) string {
	id := ownID(file, first)
	switch {
	case first.Get("isSidechain").Bool():
		return subagentID(first)
	case source.IsUUID(id):
		return id
	}
	return source.Qualified(id, file, first.Get("uuid").Text(), first.Get("timestamp").Text(), source.Opening(openingStep(records)))
}

func subagentID(first jsonscan.Value) string {
	return first.First("sessionId", "session_id").Text() + ".agent-" + first.First("agentId", "uuid").Text()
}

var commandOutput = regexp.MustCompile(`^<(local-command-std(out|err)|bash-std(out|err)|task-notification)>`)

// openingStep is the log's first step in the form that ids rest on.
func openingStep(records []*source.Record) []sessions.Message {
	var t message.Transcript
	for _, r := range records {
		switch kind, attachment := r.Get("type").Keyword(), r.Get("attachment"); {
		case kind == "system" && r.Get("content").Text() != "":
			t.Put(sessions.System, r.Get("subtype").Text(), r.Get("content").Text())
		case kind == "attachment":
			t.Put(sessions.System, "attachment", message.Join(" ", "["+attachment.Get("type").Text()+"]", message.Flatten(attachment.Get("prompt"))))
		case isMessage(r) && t.AddAs(kind, r.Get("message")) == nil && len(t.Messages) > 0:
			markOpening(&t.Messages[0], r.Value)
		}
		if len(t.Messages) > 0 {
			return t.Messages[:1]
		}
	}
	return nil
}

func markOpening(m *sessions.Message, line jsonscan.Value) {
	if m.Model == synthetic {
		m.Role, m.Model = sessions.System, ""
	}
	if m.Role == sessions.User && (line.Get("isMeta").Bool() || line.Get("isCompactSummary").Bool() || commandOutput.MatchString(m.Text)) {
		m.Role = sessions.System
	}
	if line.Get("parent_tool_use_id").Text() != "" {
		m.Name = "sub-agent"
	}
}
