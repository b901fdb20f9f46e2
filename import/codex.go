package importer

import (
	"cmp"
	"regexp"
	"slices"

	"candor/sessions"
)

func isCodexLine(d *doc) bool {
	if d.keys["payload"].IsObject() {
		return slices.Contains([]string{"session_meta", "response_item", "turn_context", "event_msg"}, d.keys.text("type"))
	}
	// Early rollouts have no envelope around their header and items.
	return d.keys.has("record_type") && len(d.keys) == 1 || d.keys.has("id", "timestamp", "instructions") && len(d.keys) <= 4 && !d.keys.has("messages")
}

// injected matches the context that Codex sends in the user's name.
var injected = regexp.MustCompile(`^\s*(<(environment_context|user_instructions|permissions instructions|turn_aborted|skill)>|# AGENTS\.md instructions)`)

func gatherCodex(lines []*doc) []*item {
	var (
		t      transcript
		meta   object
		model  string
		others []*item
		s      = &sessions.Session{}
	)
	for _, d := range lines {
		k := fields(d.root)
		kind, payload := k.keyword("type"), fields(k["payload"])
		if payload == nil {
			if kind, payload = "response_item", k; k.has("instructions") {
				kind = "session_meta"
			}
		}
		before := len(t.messages)
		switch kind {
		case "session_meta":
			if meta == nil { // a forked rollout goes on to repeat its parent's
				meta = payload
				s.Tools = decodeTools(meta["dynamic_tools"])
				if prompt := cmp.Or(text(meta["base_instructions"].Get("text")), meta.text("instructions")); prompt != "" {
					t.put(sessions.System, "", prompt)
				}
			}
		case "turn_context":
			model = cmp.Or(payload.text("model"), model)
			s.Model = cmp.Or(s.Model, model)
		case "compacted":
			t.put(sessions.System, "", join("\n", "[the context was compacted]", payload.text("message")))
		case "event_msg": // the other events repeat the items
			if event := payload.text("type"); event == "error" || event == "turn_aborted" || event == "thread_rolled_back" {
				t.put(sessions.System, "", join(" ", "["+event+"]", payload.text("message", "reason")))
			}
		case "response_item":
			if err := t.addCodexItem(payload); err != nil {
				others = append(others, &item{Found: Found{Line: d.line, Err: err}})
			}
		}
		t.flush()
		for i := before; i < len(t.messages); i++ {
			switch m := &t.messages[i]; {
			case m.Role == sessions.Assistant:
				m.Model = model
			case m.Role == "developer", m.Role == sessions.User && injected.MatchString(m.Text):
				m.Role, m.Name = sessions.System, "context"
			}
		}
	}
	if s.ID, s.Messages = meta.text("id"), t.messages; !uuidPattern.MatchString(s.ID) {
		file := lines[0].r.name
		s.ID = qualified(cmp.Or(s.ID, file), file, text(lines[0].root.Get("timestamp")), opening(s.Messages))
	}
	s.Messages = mergeReplies(s.Messages, func(i int) bool { return s.Messages[i].Model == s.Messages[i-1].Model })
	liftModel(s)
	return append([]*item{sessionItem(s, source(lines))}, others...)
}

func (t *transcript) addCodexItem(payload object) error {
	switch kind := payload.keyword("type"); {
	case kind == "message":
		return t.add(payload)
	case kind == "", kind == "ghost_snapshot", t.addResponseItem(payload):
	default:
		t.put(sessions.System, "", join(" ", "["+kind+"]", flatten(payload["content"])))
	}
	return nil
}
