package importer

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"candor/sessions"
)

var uuidPattern = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

func isClaudeCodeLine(d *doc) bool {
	k := d.keys
	switch kind := k.text("type"); {
	case kind == "summary":
		return k.has("leafUuid")
	case kind == "file-history-snapshot":
		return true
	case k.has("session_id"): // the stream that `claude -p` prints
		return kind == "system" && k.text("subtype") == "init" || kind == "assistant" && k["message"].IsObject()
	default:
		return kind != "" && (k.has("sessionId") || k.has("uuid", "parentUuid")) && !k.has("messages") &&
			(k.has("uuid") || slices.Contains([]string{"queue-operation", "permission-mode", "custom-title", "last-prompt"}, kind))
	}
}

func gatherClaudeCode(lines []*doc) []*item {
	var (
		t      transcript
		first  object
		others []*item
		seen   = map[[2]string]bool{}
		reply  []string // the id of the API message that each of ours came from
	)
	for _, d := range lines {
		k := fields(d.root)
		key := [2]string{k.text("uuid"), k["message"].Get("content").Raw}
		if seen[key] && key[0] != "" { // a resumed session replays lines
			continue
		}
		seen[key] = true
		switch k.keyword("type") {
		case "user", "assistant":
			if first == nil {
				first = k
			}
			if err := t.addClaudeCodeMessage(k, first); err != nil {
				others = append(others, &item{Found: Found{Line: d.line, Err: err}})
			}
		case "system":
			if note := k.text("content"); note != "" {
				t.put(sessions.System, k.text("subtype"), note)
			}
		case "attachment":
			attachment := fields(k["attachment"])
			t.put(sessions.System, "attachment", join(" ", "["+attachment.text("type")+"]", flatten(attachment["prompt"])))
		}
		for id := text(k["message"].Get("id")); len(reply) < len(t.messages); {
			reply = append(reply, id)
		}
	}
	if first == nil {
		return append(others, notice("the Claude Code log holds no messages"))
	}
	s := &sessions.Session{ID: claudeCodeID(first, lines[0].r.name, t.messages)}
	s.Messages = mergeReplies(t.messages, func(i int) bool { return reply[i] != "" && reply[i] == reply[i-1] })
	liftModel(s)
	if first["isSidechain"].Bool() {
		s.Tags.Set("subagent_of", first.text("sessionId"))
	}
	return append([]*item{sessionItem(s, source(lines))}, others...)
}

func (t *transcript) addClaudeCodeMessage(line, first object) error {
	m := fields(line["message"])
	if m == nil {
		return fmt.Errorf(`the %s line has no "message"`, line.text("type"))
	}
	if m.text("role") == "" {
		m["role"] = line["type"]
	}
	before := len(t.messages)
	if err := t.add(m); err != nil {
		return err
	}
	for i := before; i < len(t.messages); i++ {
		m := &t.messages[i]
		if m.Model == "<synthetic>" { // written by Claude Code, not by a model
			m.Role, m.Model, m.IsError = sessions.System, "", line["isApiErrorMessage"].Bool()
		}
		if m.Role == sessions.User && (line["isMeta"].Bool() || line["isCompactSummary"].Bool() || commandOutput.MatchString(m.Text)) {
			m.Role = sessions.System
		}
		if line["isSidechain"].Bool() && !first["isSidechain"].Bool() || line.text("parent_tool_use_id") != "" {
			m.Name = "sub-agent"
		}
	}
	return nil
}

var commandOutput = regexp.MustCompile(`^<(local-command-std(out|err)|bash-std(out|err)|task-notification)>`)

func claudeCodeID(first object, file string, messages []sessions.Message) string {
	id := first.text("sessionId", "session_id")
	switch {
	case first["isSidechain"].Bool():
		return id + ".agent-" + first.text("agentId", "uuid")
	case uuidPattern.MatchString(file):
		return file // a resumed session opens with lines that bear the old one's id
	case uuidPattern.MatchString(id):
		return id
	}
	return qualified(cmp.Or(id, file), file, first.text("uuid"), first.text("timestamp"), opening(messages[:min(1, len(messages))]))
}
