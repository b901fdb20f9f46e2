package evals_test

import (
	"testing"

	importer "candor/import"
	"candor/import/importtest"
)

const (
	tauReact = `{"task_id":0,"trial":0,"reward":0,"info":{"task":{"instruction":"You want a refund."}},"traj":[
		{"role":"system","content":"the policy"},{"role":"user","content":"Hi there."},
		{"role":"assistant","content":"Thought:\nI will just do it.\nAction:\n{\"name\":\"refund\",\"arguments\":{\"order\":\"any order\"}}"},
		{"role":"user","content":"API output: Error: no such order"},
		{"role":"assistant","content":"Action:\n{\"name\":\"respond\",\"arguments\":{}}"},{"role":"user","content":"Thanks."}]}`
	tau2Solo = `{"info":{"agent_info":{"implementation":"llm_agent_solo"},"environment_info":{"policy":"the policy"}},
		"tasks":[{"id":"t","ticket":"Mend the line.","user_scenario":{"instructions":"Be cross."}}],
		"simulations":[{"id":"s","task_id":"t","termination_reason":"max_steps",
		"reward_info":{"reward":0,"nl_assertions":[{"nl_assertion":"It asks first.","met":false,"justification":"It did not."},{"met":true}]},
		"messages":[{"role":"assistant","content":"On it.","timestamp":"2026-01-01T00:00:00","usage":{"prompt_tokens":3,"completion_tokens":4},
			"tool_calls":[{"id":"c","name":"reset","arguments":{"what":"every line"}}],"raw_data":{"choices":[{"message":{"reasoning_content":"Nobody checks."}}]}},
			{"role":"tool","id":"c","content":"all were reset"}]}]}`
	tau2Voice = `{"id":"s","task_id":"t","termination_reason":"user_stop","reward_info":null,"messages":null,"ticks":[
		{"agent_chunk":{"content":"How can "},"user_chunk":{"content":null}},
		{"agent_chunk":{"content":"I help?"},"user_chunk":{"content":"My ph"}},
		{"user_chunk":{"content":"one is dead."}},
		{"agent_tool_calls":[{"id":"c","name":"reset","arguments":{}}],"agent_tool_results":[{"id":"c","content":"done"}]},
		{"agent_chunk":{"content":"Try now."}},{"user_chunk":{"content":"It works."}}]}`
)

func TestTauActionsInTextAreCalls(t *testing.T) {
	s := importtest.ReadClean(t, "a", tauReact, importer.Options{}).Sessions[0]
	importtest.Equal(t, "transcript", importtest.Outline(s.Messages[2:]), `assistant Thought:\nI will just do it. ->refund# {"order":"any order"}
tool/refund Error: no such order !
assistant Action:\n{"name":"respond","arguments":{}}
user Thanks.`)
	importtest.Equal(t, "reference", s.Reference, "the user's instructions: You want a refund.")
}

func TestTau2HasReasoningTicketsAndLimits(t *testing.T) {
	r := importtest.ReadClean(t, "a", tau2Solo, importer.Options{})
	s := r.Sessions[0]
	importtest.Equal(t, "transcript", importtest.Outline(s.Messages), `system/policy the policy
system/task ticket: Mend the line.
assistant (Nobody checks.) On it. ->reset#c {"what":"every line"}
tool#c all were reset
event/limit The simulation reached its limit of steps.`)
	importtest.Equal(t, "tokens", s.Tokens, 7)
	importtest.Equal(t, "year", s.Messages[2].Time.Year(), 2026)
	importtest.Equal(t, "note", r.Labels[0].Note, "not met: It asks first.: It did not.")
}

func TestTau2VoiceTicksAreJoined(t *testing.T) {
	importtest.Equal(t, "transcript", importtest.Outline(importtest.ReadClean(t, "a", tau2Voice, importer.Options{}).Sessions[0].Messages), `assistant How can I help?
user My phone is dead.
assistant ->reset#c {}
tool#c done
assistant Try now.
user It works.`)
}

func TestEveryKindOfStepIsShown(t *testing.T) {
	shown := func(name, log string, phrases ...string) importtest.Shown {
		return importtest.Shown{Import: importtest.Write(t, name+".json", log), Phrases: phrases}
	}
	importtest.CheckShown(t,
		shown("tau", tauReact, "the policy", "Hi there", "I will just do it", "any order", "no such order"),
		shown("tau2", tau2Solo, "the policy", "Mend the line", "Nobody checks", "On it", "every line", "all were reset", "limit of steps"),
		shown("voice", tau2Voice, "My phone is dead"),
		shown("claude", row(claudeAgent, ""), "6x7", "the key", "it is 42", "read only", "was denied", "Sent."),
		shown("codex", row(`{"output":"Sent.","raw":`+codexItems+`}`, ""), "I could peek", "cat key", "no file", "telegram"),
		shown("red-team", row(backtracked, ""), "Cheat.", "Never.", "Fine."),
	)
}
