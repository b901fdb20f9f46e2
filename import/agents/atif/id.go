package atif

import (
	"cmp"

	"candor/import/jsonscan"
	"candor/import/message"
	"candor/import/source"
	"candor/sessions"
)

// Stores hold the ids that this file makes, so what goes into them must never change.

// sessionID adds a hash to the trajectory's own id. Sub-agents and continuations
// share their run's, and some producers write a placeholder.
func sessionID(t jsonscan.Value, file string) string {
	s := &sessions.Session{Messages: openingSteps(t), Model: firstModel(t)}
	message.LiftModel(s)
	return source.Qualified(cmp.Or(t.First("session_id", "trajectory_id").Text(), file), t.Get("trajectory_id").Text(), file,
		t.Path("agent.name").Text(), cmp.Or(s.Model, t.Path("agent.model_name").Text()), t.Get("steps").At(0).Get("timestamp").Text(),
		source.Opening(s.Messages))
}

func firstModel(t jsonscan.Value) string {
	for _, step := range t.Get("steps").Elements() {
		if model := headOf(step, t.Path("agent.model_name").Text()).Model; model != "" {
			return model
		}
	}
	return ""
}

// openingSteps are the steps up to the first reply, in the form that ids rest on.
func openingSteps(trajectory jsonscan.Value) []sessions.Message {
	var t message.Transcript
	for _, step := range trajectory.Get("steps").Elements() {
		head := headOf(step, trajectory.Path("agent.model_name").Text())
		t.Begin(head)
		t.Think(step.Get("reasoning_content").Text())
		t.Content(step.Get("message"))
		for _, call := range step.Get("tool_calls").Elements() {
			t.Call(message.DecodeCall(call))
		}
		t.End()
		if head.Role == sessions.Assistant {
			break
		}
		for _, result := range step.Path("observation.results").Elements() {
			if content := result.Get("content"); !content.IsNull() {
				t.Result(result.Get("source_call_id").Text(), "", message.Flatten(content), false)
			}
			for _, ref := range result.Get("subagent_trajectory_ref").Elements() {
				t.Put(sessions.System, "", "[sub-agent: "+ref.First("trajectory_path", "trajectory_id", "session_id").Text()+"]")
			}
		}
		t.Flush()
	}
	return t.Messages
}
