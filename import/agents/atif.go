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

// IsATIF matches a trajectory in the Agent Trajectory Interchange Format.
func IsATIF(r *source.Record) bool { return strings.HasPrefix(r.Get("schema_version").Text(), "ATIF-") }

// ReadATIF reads a trajectory as one session.
func ReadATIF(r *source.Record) error {
	if !r.Get("steps").IsList() {
		return errors.New(`an ATIF trajectory needs a list of "steps"`)
	}
	agent, steps := r.Get("agent"), r.Get("steps").List()
	var t message.Transcript
	for i, step := range steps {
		if err := addATIFStep(&t, step, agent.Get("model_name").Text()); err != nil {
			return fmt.Errorf("step %d: %w", i+1, err)
		}
	}
	s := &sessions.Session{Messages: t.Messages, Tools: message.DecodeTools(agent.Get("tool_definitions"))}
	message.LiftModel(s)
	s.Model = cmp.Or(s.Model, agent.Get("model_name").Text())
	s.Tags.Set("agent", agent.Get("name").Text())
	// Sub-agents and continuations share their run's session_id, and some
	// producers write a placeholder.
	s.ID = source.Qualified(cmp.Or(r.First("session_id", "trajectory_id").Text(), r.In.Name), r.Get("trajectory_id").Text(),
		r.In.Name, agent.Get("name").Text(), s.Model, r.Get("steps").At(0).Get("timestamp").Text(), source.Opening(s.Messages))
	r.Add(source.Session(s, r.Source))
	if next := r.Get("continued_trajectory_ref").Text(); next != "" {
		r.Add(source.Notice("the trajectory continues in %s, which is a session of its own", source.Clip(next)))
	}
	if n := r.Get("subagent_trajectories").Len(); n > 0 {
		r.Add(source.Notice("%d embedded sub-agent trajectories are kept in the raw record only", n))
	}
	return nil
}

func addATIFStep(t *message.Transcript, step jsonscan.Value, model string) error {
	head := sessions.Message{Role: step.Get("source").Keyword()}
	if head.Role == "" {
		return errors.New(`it has no "source"`)
	}
	if head.Role == "agent" {
		head.Role, head.Model = sessions.Assistant, cmp.Or(step.Get("model_name").Text(), model)
	}
	if step.Get("is_copied_context").Bool() {
		head.Name = "copied context"
	}
	t.Begin(head)
	t.Think(step.Get("reasoning_content").Text())
	t.Content(step.Get("message"))
	for _, c := range step.Get("tool_calls").Elements() {
		t.Call(message.DecodeCall(c))
	}
	t.End()
	for _, v := range step.Get("observation").Get("results").Elements() {
		result := v
		if content := result.Get("content"); content.Exists() && content.Raw() != "null" {
			t.Result(result.Get("source_call_id").Text(), "", message.Flatten(content), false)
		}
		for _, ref := range result.Get("subagent_trajectory_ref").Elements() {
			t.Put(sessions.System, "", "[sub-agent: "+ref.First("trajectory_path", "trajectory_id", "session_id").Text()+"]")
		}
	}
	t.Flush()
	return nil
}
