package agents

import (
	"cmp"
	"fmt"
	"strings"

	"candor/import/chat"
	"candor/import/jsonscan"
	"candor/import/message"
	"candor/import/source"

	"candor/sessions"
)

// IsMiniSWEAgent matches a mini-swe-agent trajectory.
func IsMiniSWEAgent(r *source.Record) bool {
	return strings.HasPrefix(r.Get("trajectory_format").Text(), "mini-swe-agent")
}

// ReadMiniSWEAgent reads a trajectory as one session.
func ReadMiniSWEAgent(r *source.Record) error {
	if !r.Get("messages").IsList() {
		return chat.ErrNoMessages
	}
	var t message.Transcript
	var started string
	exited := false
	for i, v := range r.Get("messages").Elements() {
		m := v
		extra := m.Get("extra")
		started = cmp.Or(started, extra.Get("timestamp").Text(), m.Get("timestamp").Text())
		items := []jsonscan.Value{v}
		if m.Get("object").Text() == "response" { // a model on the Responses API logs each whole response
			items = m.Get("output").List()
		}
		for _, item := range items {
			if err := t.Add(item); err != nil {
				return fmt.Errorf("message %d: %w", i+1, err)
			}
		}
		if t.Flush(); len(t.Messages) == 0 {
			continue
		}
		switch last := &t.Messages[len(t.Messages)-1]; last.Role {
		case sessions.ToolRole:
			last.IsError = last.IsError || extra.Get("returncode").Int() != 0
		case exitRole:
			last.Name, exited = extra.Get("exit_status").Text(), true
		}
	}
	info := r.Get("info")
	s := &sessions.Session{Model: info.Path("config.model.model_name").Text()}
	s.ID = source.Qualified(cmp.Or(r.Get("instance_id").Text(), r.In.Name), s.Model, started, source.Opening(t.Messages))
	s.Tags.Set(sessions.TagSample, r.Get("instance_id").Text())
	if status := info.Get("exit_status").Text(); status != "" && !exited {
		t.Put(exitRole, status, "")
	}
	s.Messages = t.Messages
	r.Add(source.Session(s, r.Source))
	return nil
}
