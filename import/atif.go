package importer

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"candor/sessions"
)

func isATIF(d *doc) bool { return strings.HasPrefix(d.keys.text("schema_version"), "ATIF-") }

func readATIF(d *doc) error {
	if !d.keys["steps"].IsArray() {
		return errors.New(`an ATIF trajectory needs a list of "steps"`)
	}
	agent, steps := fields(d.keys["agent"]), list(d.keys["steps"])
	var t transcript
	for i, step := range steps {
		if err := t.addATIFStep(fields(step), agent.text("model_name")); err != nil {
			return fmt.Errorf("step %d: %w", i+1, err)
		}
	}
	s := &sessions.Session{Messages: t.messages, Tools: decodeTools(agent["tool_definitions"])}
	liftModel(s)
	s.Model = cmp.Or(s.Model, agent.text("model_name"))
	s.Tags.Set("agent", agent.text("name"))
	// Sub-agents and continuations share their run's session_id, and some
	// producers write a placeholder.
	s.ID = qualified(cmp.Or(d.keys.text("session_id", "trajectory_id"), d.r.name), d.keys.text("trajectory_id"),
		d.r.name, agent.text("name"), s.Model, text(d.keys["steps"].Get("0.timestamp")), opening(s.Messages))
	d.add(sessionItem(s, d.raw))
	if next := d.keys.text("continued_trajectory_ref"); next != "" {
		d.add(notice("the trajectory continues in %s, which is a session of its own", clip(next)))
	}
	if n := len(list(d.keys["subagent_trajectories"])); n > 0 {
		d.add(notice("%d embedded sub-agent trajectories are kept in the raw record only", n))
	}
	return nil
}

func (t *transcript) addATIFStep(step object, model string) error {
	head := sessions.Message{Role: step.keyword("source")}
	if head.Role == "" {
		return errors.New(`it has no "source"`)
	}
	if head.Role == "agent" {
		head.Role, head.Model = sessions.Assistant, cmp.Or(step.text("model_name"), model)
	}
	if step["is_copied_context"].Bool() {
		head.Name = "copied context"
	}
	t.begin(head)
	t.think(step.text("reasoning_content"))
	t.content(step["message"])
	for _, c := range list(step["tool_calls"]) {
		t.call(fields(c))
	}
	t.end(len(t.messages))
	for _, v := range list(step["observation"].Get("results")) {
		result := fields(v)
		if content := result["content"]; content.Exists() && content.Raw != "null" {
			t.result(result.text("source_call_id"), "", flatten(content), false)
		}
		for _, ref := range list(result["subagent_trajectory_ref"]) {
			t.put(sessions.System, "", "[sub-agent: "+fields(ref).text("trajectory_path", "trajectory_id", "session_id")+"]")
		}
	}
	t.flush()
	return nil
}
