package agents

import (
	"cmp"
	"regexp"
	"slices"

	"candor/import/jsonscan"
	"candor/import/message"
	"candor/import/source"

	"candor/sessions"
)

// IsCodexLine matches a line of a Codex rollout.
func IsCodexLine(r *source.Record) bool {
	if r.Get("payload").IsObject() {
		return slices.Contains([]string{"session_meta", "response_item", "turn_context", "event_msg"}, r.Get("type").Text())
	}
	// Early rollouts have no envelope around their header and items.
	return r.Has("record_type") && r.Len() == 1 || r.Has("id", "timestamp", "instructions") && r.Len() <= 4 && !r.Has("messages")
}

// injected matches the context that Codex sends in the user's name.
var injected = regexp.MustCompile(`^\s*(<(environment_context|user_instructions|permissions instructions|turn_aborted|skill)>|# AGENTS\.md instructions)`)

// GatherCodex makes a session of a rollout's lines.
func GatherCodex(lines []*source.Record) []*source.Found {
	var (
		t      message.Transcript
		meta   jsonscan.Value
		model  string
		others []*source.Found
		s      = &sessions.Session{}
	)
	for _, r := range lines {
		k := r.Value
		kind, payload := k.Get("type").Keyword(), k.Get("payload")
		if !payload.IsObject() {
			if kind, payload = "response_item", k; k.Has("instructions") {
				kind = "session_meta"
			}
		}
		before := len(t.Messages)
		switch kind {
		case "session_meta":
			if !meta.Exists() { // a forked rollout goes on to repeat its parent's
				meta = payload
				s.Tools = message.DecodeTools(meta.Get("dynamic_tools"))
				if prompt := cmp.Or(meta.Get("base_instructions").Get("text").Text(), meta.Get("instructions").Text()); prompt != "" {
					t.Put(sessions.System, "", prompt)
				}
			}
		case "turn_context":
			model = cmp.Or(payload.Get("model").Text(), model)
			s.Model = cmp.Or(s.Model, model)
		case "compacted":
			t.Put(sessions.System, "", message.Join("\n", "[the context was compacted]", payload.Get("message").Text()))
		case "event_msg": // the other events repeat the items
			if event := payload.Get("type").Text(); event == "error" || event == "turn_aborted" || event == "thread_rolled_back" {
				t.Put(sessions.System, "", message.Join(" ", "["+event+"]", payload.First("message", "reason").Text()))
			}
		case "response_item":
			if err := addCodexItem(&t, payload); err != nil {
				others = append(others, &source.Found{Line: r.Line, Err: err})
			}
		}
		t.Flush()
		for i := before; i < len(t.Messages); i++ {
			switch m := &t.Messages[i]; {
			case m.Role == sessions.Assistant:
				m.Model = model
			case m.Role == "developer", m.Role == sessions.User && injected.MatchString(m.Text):
				m.Role, m.Name = sessions.System, "context"
			}
		}
	}
	if s.ID, s.Messages = meta.Get("id").Text(), t.Messages; !source.IsUUID(s.ID) {
		file := lines[0].In.Name
		s.ID = source.Qualified(cmp.Or(s.ID, file), file, lines[0].Get("timestamp").Text(), source.Opening(s.Messages))
	}
	s.Messages = message.MergeReplies(s.Messages, func(i int) bool { return s.Messages[i].Model == s.Messages[i-1].Model })
	message.LiftModel(s)
	return append([]*source.Found{source.Session(s, source.Lines(lines))}, others...)
}

func addCodexItem(t *message.Transcript, payload jsonscan.Value) error {
	switch kind := payload.Get("type").Keyword(); {
	case kind == "message":
		return t.Add(payload)
	case kind == "", kind == "ghost_snapshot", t.AddResponseItem(payload):
	default:
		t.Put(sessions.System, "", message.Join(" ", "["+kind+"]", message.Flatten(payload.Get("content"))))
	}
	return nil
}
