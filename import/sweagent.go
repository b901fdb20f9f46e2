package importer

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"candor/sessions"
)

func isSWEAgent(d *doc) bool {
	return d.keys["history"].IsArray() && (d.keys["trajectory"].IsArray() || d.keys.has("environment", "info")) ||
		d.keys["attempts"].Get("0.history").IsArray()
}

func readSWEAgent(d *doc) error {
	k := d.keys
	if attempts := list(k["attempts"]); len(attempts) > 0 && !k["history"].IsArray() { // a retrying agent that has chosen none yet
		k = fields(attempts[len(attempts)-1])
	}
	if !k["history"].IsArray() {
		return errors.New(`a SWE-agent trajectory needs a list called "history"`)
	}
	var t transcript
	acted := false
	for i, v := range list(k["history"]) {
		entry := fields(v)
		if entry["is_demo"].Bool() {
			if n := len(t.messages); n == 0 || t.messages[n-1].Text != demonstration {
				t.put(sessions.System, "", demonstration)
			}
			continue
		}
		var err error
		if acted, err = t.addSWEEntry(entry, acted); err != nil {
			return fmt.Errorf("history entry %d: %w", i+1, err)
		}
	}
	config := embedded(k["replay_config"]) // newer versions write it as a string
	s := &sessions.Session{Model: text(config.Get("agent.model.name"))}
	s.ID = qualified(d.r.name, s.Model, text(config.Get("output_dir")), text(k["trajectory"].Get("0.execution_time")), opening(t.messages))
	// The status comes when the run ends, so it can't be a tag of a growing log.
	if status := text(k["info"].Get("exit_status")); status != "" {
		t.put(exitRole, status, text(k["info"].Get("submission")))
	}
	s.Messages = t.messages
	d.add(sessionItem(s, d.raw))
	return nil
}

const (
	demonstration = "[demonstration, kept in the raw record only]"
	exitRole      = "exit" // mini-swe-agent's name for the closing message
)

// addSWEEntry takes and returns whether the last entry made a call.
func (t *transcript) addSWEEntry(entry object, acted bool) (bool, error) {
	role := entry.text("role")
	if role == sessions.ToolRole || acted && role == sessions.User {
		t.result(text(entry["tool_call_ids"].Get("0")), "", flatten(entry["content"]), false)
		t.flush()
		return false, nil
	}
	action := strings.TrimSpace(entry.text("action"))
	if role != sessions.Assistant || len(list(entry["tool_calls"])) > 0 || action == "" {
		return role == sessions.Assistant && len(list(entry["tool_calls"])) > 0, t.add(entry)
	}
	t.begin(sessions.Message{Role: role})
	t.say(cmp.Or(strings.TrimSpace(entry.text("thought")), flatten(entry["content"])))
	t.draft.Calls = []sessions.Call{{Name: strings.Fields(action)[0], Arguments: action}}
	t.flush()
	return true, nil
}
