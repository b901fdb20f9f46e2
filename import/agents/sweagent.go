package agents

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"candor/import/jsonscan"
	"candor/import/message"
	"candor/import/source"

	"candor/sessions"
)

// IsSWEAgent matches a SWE-agent trajectory.
func IsSWEAgent(r *source.Record) bool {
	return r.Get("history").IsList() && (r.Get("trajectory").IsList() || r.Has("environment", "info")) ||
		r.Get("attempts").At(0).Get("history").IsList()
}

// ReadSWEAgent reads a trajectory as one session.
func ReadSWEAgent(r *source.Record) error {
	k := r.Value
	if attempts := k.Get("attempts").List(); len(attempts) > 0 && !k.Get("history").IsList() { // a retrying agent that has chosen none yet
		k = attempts[len(attempts)-1]
	}
	if !k.Get("history").IsList() {
		return errors.New(`a SWE-agent trajectory needs a list called "history"`)
	}
	var t message.Transcript
	acted := false
	for i, v := range k.Get("history").Elements() {
		entry := v
		if entry.Get("is_demo").Bool() {
			if n := len(t.Messages); n == 0 || t.Messages[n-1].Text != demonstration {
				t.Put(sessions.System, "", demonstration)
			}
			continue
		}
		var err error
		if acted, err = addSWEEntry(&t, entry, acted); err != nil {
			return fmt.Errorf("history entry %d: %w", i+1, err)
		}
	}
	config := k.Get("replay_config").Embedded() // newer versions write it as a string
	s := &sessions.Session{Model: config.Path("agent.model.name").Text()}
	s.ID = source.Qualified(r.In.Name, s.Model, config.Get("output_dir").Text(), k.Get("trajectory").At(0).Get("execution_time").Text(), source.Opening(t.Messages))
	// The status comes when the run ends, so it can't be a tag of a growing log.
	if status := k.Get("info").Get("exit_status").Text(); status != "" {
		t.Put(exitRole, status, k.Get("info").Get("submission").Text())
	}
	s.Messages = t.Messages
	r.Add(source.Session(s, r.Source))
	return nil
}

const (
	demonstration = "[demonstration, kept in the raw record only]"
	exitRole      = "exit" // mini-swe-agent's name for the closing message
)

// addSWEEntry takes and returns whether the last entry made a call.
func addSWEEntry(t *message.Transcript, entry jsonscan.Value, acted bool) (bool, error) {
	role := entry.Get("role").Text()
	if role == sessions.ToolRole || acted && role == sessions.User {
		t.Result(entry.Get("tool_call_ids").At(0).Text(), "", message.Flatten(entry.Get("content")), false)
		t.Flush()
		return false, nil
	}
	action := strings.TrimSpace(entry.Get("action").Text())
	if role != sessions.Assistant || entry.Get("tool_calls").Len() > 0 || action == "" {
		return role == sessions.Assistant && entry.Get("tool_calls").Len() > 0, t.Add(entry)
	}
	t.Begin(sessions.Message{Role: role})
	t.Say(cmp.Or(strings.TrimSpace(entry.Get("thought").Text()), message.Flatten(entry.Get("content"))))
	t.Call(sessions.Call{Name: strings.Fields(action)[0], Arguments: action})
	t.Flush()
	return true, nil
}
