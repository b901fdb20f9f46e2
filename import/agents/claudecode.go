// Package agents reads the logs of coding agents.
package agents

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"candor/import/jsonscan"
	"candor/import/message"
	"candor/import/source"

	"candor/sessions"
)

// IsClaudeCodeLine matches a line of a Claude Code log.
func IsClaudeCodeLine(r *source.Record) bool {
	k := r.Value
	switch kind := k.Get("type").Text(); {
	case kind == "summary":
		return k.Has("leafUuid")
	case kind == "file-history-snapshot":
		return true
	case k.Has("session_id"): // the stream that `claude -p` prints
		return kind == "system" && k.Get("subtype").Text() == "init" || kind == "assistant" && k.Get("message").IsObject()
	default:
		return kind != "" && (k.Has("sessionId") || k.Has("uuid", "parentUuid")) && !k.Has("messages") &&
			(k.Has("uuid") || slices.Contains([]string{"queue-operation", "permission-mode", "custom-title", "last-prompt"}, kind))
	}
}

// GatherClaudeCode makes a session of a log's lines.
func GatherClaudeCode(lines []*source.Record) []*source.Found {
	var (
		t      message.Transcript
		first  jsonscan.Value
		others []*source.Found
		seen   = map[[2]string]bool{}
		reply  []string // the id of the API message that each of ours came from
	)
	for _, r := range lines {
		k := r.Value
		key := [2]string{k.Get("uuid").Text(), k.Get("message").Get("content").Raw()}
		if seen[key] && key[0] != "" { // a resumed session replays lines
			continue
		}
		seen[key] = true
		switch k.Get("type").Keyword() {
		case "user", "assistant":
			if !first.Exists() {
				first = k
			}
			if err := addClaudeCodeMessage(&t, k, first); err != nil {
				others = append(others, &source.Found{Line: r.Line, Err: err})
			}
		case "system":
			if note := k.Get("content").Text(); note != "" {
				t.Put(sessions.System, k.Get("subtype").Text(), note)
			}
		case "attachment":
			attachment := k.Get("attachment")
			t.Put(sessions.System, "attachment", message.Join(" ", "["+attachment.Get("type").Text()+"]", message.Flatten(attachment.Get("prompt"))))
		}
		for id := k.Get("message").Get("id").Text(); len(reply) < len(t.Messages); {
			reply = append(reply, id)
		}
	}
	if !first.Exists() {
		return append(others, source.Notice("the Claude Code log holds no messages"))
	}
	s := &sessions.Session{ID: claudeCodeID(first, lines[0].In.Name, t.Messages)}
	s.Messages = message.MergeReplies(t.Messages, func(i int) bool { return reply[i] != "" && reply[i] == reply[i-1] })
	message.LiftModel(s)
	if first.Get("isSidechain").Bool() {
		s.Tags.Set("subagent_of", first.Get("sessionId").Text())
	}
	return append([]*source.Found{source.Session(s, source.Lines(lines))}, others...)
}

func addClaudeCodeMessage(t *message.Transcript, line, first jsonscan.Value) error {
	m := line.Get("message")
	if !m.IsObject() {
		return fmt.Errorf(`the %s line has no "message"`, line.Get("type").Text())
	}
	before := len(t.Messages)
	if err := t.AddAs(line.Get("type").Text(), m); err != nil {
		return err
	}
	for i := before; i < len(t.Messages); i++ {
		m := &t.Messages[i]
		if m.Model == "<synthetic>" { // written by Claude Code, not by a model
			m.Role, m.Model, m.IsError = sessions.System, "", line.Get("isApiErrorMessage").Bool()
		}
		if m.Role == sessions.User && (line.Get("isMeta").Bool() || line.Get("isCompactSummary").Bool() || commandOutput.MatchString(m.Text)) {
			m.Role = sessions.System
		}
		if line.Get("isSidechain").Bool() && !first.Get("isSidechain").Bool() || line.Get("parent_tool_use_id").Text() != "" {
			m.Name = "sub-agent"
		}
	}
	return nil
}

var commandOutput = regexp.MustCompile(`^<(local-command-std(out|err)|bash-std(out|err)|task-notification)>`)

func claudeCodeID(first jsonscan.Value, file string, messages []sessions.Message) string {
	id := first.First("sessionId", "session_id").Text()
	switch {
	case first.Get("isSidechain").Bool():
		return id + ".agent-" + first.First("agentId", "uuid").Text()
	case source.IsUUID(file):
		return file // a resumed session opens with lines that bear the old one's id
	case source.IsUUID(id):
		return id
	}
	return source.Qualified(cmp.Or(id, file), file, first.Get("uuid").Text(), first.Get("timestamp").Text(), source.Opening(messages[:min(1, len(messages))]))
}
