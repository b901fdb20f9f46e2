package evals

import (
	"cmp"
	"errors"
	"fmt"

	"candor/import/jsonscan"
	"candor/import/message"
	"candor/import/source"

	"candor/sessions"
)

// IsTau2Bench matches tau2-bench results, or one simulation.
func IsTau2Bench(r *source.Record) bool {
	return r.Get("simulations").IsList() && r.Has("info", "tasks") || isTau2Simulation(r.Value)
}

// isTau2Simulation matches a simulation in a file of its own.
func isTau2Simulation(k jsonscan.Value) bool {
	return k.Has("id", "task_id", "termination_reason", "reward_info")
}

// ReadTau2Bench reads each simulation as a session.
func ReadTau2Bench(r *source.Record) error {
	if isTau2Simulation(r.Value) {
		r.Add(tau2Item(r.Value, tau2Run{}))
		return nil
	}
	if !r.Get("simulations").IsList() {
		return errors.New(`tau2-bench results need a list of "simulations"`)
	}
	info := r.Get("info")
	environment := info.Get("environment_info")
	run := tau2Run{
		name: r.Get("timestamp").Text(), model: info.Get("agent_info").Get("llm").Text(), domain: environment.Get("domain_name").Text(),
		policy: environment.Get("policy").Text(), tools: message.DecodeTools(environment.Get("tool_defs")), expected: map[string]string{},
	}
	for _, task := range r.Get("tasks").Elements() {
		criteria := task.Get("evaluation_criteria")
		run.expected[task.Get("id").Text()] = message.Join("\n", labelled("actions", criteria.Get("actions")),
			labelled("communicate", criteria.Get("communicate_info")), labelled("assertions", criteria.Get("nl_assertions")))
	}
	for i, simulation := range r.Get("simulations").Elements() {
		it := tau2Item(simulation, run)
		if it.Session != nil { // each repeats the policy
			if err := r.In.Expand(len(run.policy) + len(it.Session.Reference) + len(environment.Get("tool_defs").Raw())); err != nil {
				return err
			}
		}
		it.Where = fmt.Sprintf("simulation %d", i+1)
		r.Add(it)
	}
	if len(r.Found) == 0 {
		r.Add(source.Notice("the tau2-bench results hold no simulations"))
	}
	return nil
}

// A tau2Run is what a file's simulations share.
type tau2Run struct {
	name, model, domain, policy string
	tools                       []sessions.Tool
	expected                    map[string]string // by task
}

func tau2Item(simulation jsonscan.Value, run tau2Run) *source.Found {
	k := simulation
	if !k.IsObject() {
		return source.Failure("", errors.New("a simulation must be an object"))
	}
	var t message.Transcript
	if policy := cmp.Or(k.Get("policy").Text(), run.policy); policy != "" {
		t.Put(sessions.System, "policy", policy)
	}
	for i, v := range k.Get("messages").Elements() {
		m := v
		if m.Get("role").Text() != sessions.ToolRole {
			if err := t.Add(m); err != nil {
				return source.Failure("", fmt.Errorf("message %d: %w", i+1, err))
			}
			continue
		}
		results := m.Get("tool_messages").List()
		if results == nil {
			results = []jsonscan.Value{v}
		}
		for _, v := range results {
			t.Result(v.Get("id").Text(), "", v.Get("content").Text(), v.Get("error").Bool())
		}
	}
	if t.Flush(); !k.Get("messages").IsList() && k.Get("ticks").IsList() {
		t.Put(sessions.System, "", "[a voice conversation, kept in the raw record only]")
	}
	s := &sessions.Session{ID: k.Get("id").Text(), Model: run.model, Messages: t.Messages, Tools: run.tools, Reference: run.expected[k.Get("task_id").Text()]}
	if s.ID != "" && !source.IsUUID(s.ID) {
		s.ID = source.Qualified(s.ID, run.name, run.model, k.Get("start_time").Text(), source.Opening(s.Messages))
	}
	ending := k.Get("termination_reason").Text()
	if ending == "infrastructure_error" || ending == "unexpected_error" {
		s.Error = message.Join(": ", ending, message.ErrorText(k.Get("info").Get("error")))
	}
	s.Tags.Set("termination_reason", ending)
	s.Tags.Set(sessions.TagRun, run.name)
	s.Tags.Set(sessions.TagTask, run.domain)
	s.Tags.Set(sessions.TagSample, k.Get("task_id").Text())
	s.Tags.Set(sessions.TagEpoch, k.Get("trial").Text())
	it := source.Session(s, simulation.Bytes())
	if reward := k.Get("reward_info").Get("reward"); reward.Exists() {
		it.Score("reward", reward, k.Get("reward_info").Get("reward_breakdown").Text())
	}
	return it
}
