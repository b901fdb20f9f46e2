package importer

import (
	"cmp"
	"fmt"
	"strings"

	"candor/import/record"
	"candor/sessions"
)

func isMiniSWEAgent(d *doc) bool {
	return strings.HasPrefix(d.keys.text("trajectory_format"), "mini-swe-agent")
}

func readMiniSWEAgent(d *doc) error {
	if !d.keys["messages"].IsArray() {
		return record.ErrNoMessages
	}
	var t transcript
	var started string
	exited := false
	for i, v := range list(d.keys["messages"]) {
		m := fields(v)
		extra := fields(m["extra"])
		started = cmp.Or(started, extra.text("timestamp"), m.text("timestamp"))
		items := []value{v}
		if m.text("object") == "response" { // a model on the Responses API logs each whole response
			items = list(m["output"])
		}
		for _, item := range items {
			if err := t.add(fields(item)); err != nil {
				return fmt.Errorf("message %d: %w", i+1, err)
			}
		}
		if t.flush(); len(t.messages) == 0 {
			continue
		}
		switch last := &t.messages[len(t.messages)-1]; last.Role {
		case sessions.ToolRole:
			last.IsError = last.IsError || extra["returncode"].Int() != 0
		case exitRole:
			last.Name, exited = extra.text("exit_status"), true
		}
	}
	info := d.keys["info"]
	s := &sessions.Session{Model: text(info.Get("config.model.model_name"))}
	s.ID = qualified(cmp.Or(d.keys.text("instance_id"), d.r.name), s.Model, started, opening(t.messages))
	s.Tags.Set(sessions.TagSample, d.keys.text("instance_id"))
	if status := text(info.Get("exit_status")); status != "" && !exited {
		t.put(exitRole, status, "")
	}
	s.Messages = t.messages
	d.add(sessionItem(s, d.raw))
	return nil
}
