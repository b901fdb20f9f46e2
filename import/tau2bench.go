package importer

import (
	"cmp"
	"errors"
	"fmt"

	"candor/sessions"
)

func isTau2Bench(d *doc) bool {
	return d.keys["simulations"].IsArray() && d.keys.has("info", "tasks") || isTau2Simulation(d.keys)
}

// isTau2Simulation matches a simulation in a file of its own.
func isTau2Simulation(k object) bool {
	return k.has("id", "task_id", "termination_reason", "reward_info")
}

func readTau2Bench(d *doc) error {
	if isTau2Simulation(d.keys) {
		d.add(tau2Item(d.root, tau2Run{}))
		return nil
	}
	if !d.keys["simulations"].IsArray() {
		return errors.New(`tau2-bench results need a list of "simulations"`)
	}
	info := fields(d.keys["info"])
	environment := fields(info["environment_info"])
	run := tau2Run{
		name: d.keys.text("timestamp"), model: text(info["agent_info"].Get("llm")), domain: environment.text("domain_name"),
		policy: environment.text("policy"), tools: decodeTools(environment["tool_defs"]), expected: map[string]string{},
	}
	for _, task := range list(d.keys["tasks"]) {
		criteria := fields(task.Get("evaluation_criteria"))
		run.expected[text(task.Get("id"))] = join("\n", labelled("actions", criteria["actions"]),
			labelled("communicate", criteria["communicate_info"]), labelled("assertions", criteria["nl_assertions"]))
	}
	for i, simulation := range list(d.keys["simulations"]) {
		it := tau2Item(simulation, run)
		if it.Session != nil { // each repeats the policy
			if err := d.r.expand(len(run.policy) + len(it.Session.Reference) + len(environment["tool_defs"].Raw)); err != nil {
				return err
			}
		}
		it.Where = fmt.Sprintf("simulation %d", i+1)
		d.add(it)
	}
	if len(d.items) == 0 {
		d.add(notice("the tau2-bench results hold no simulations"))
	}
	return nil
}

// A tau2Run is what a file's simulations share.
type tau2Run struct {
	name, model, domain, policy string
	tools                       []sessions.Tool
	expected                    map[string]string // by task
}

func tau2Item(simulation value, run tau2Run) *item {
	k := fields(simulation)
	if k == nil {
		return failure("", errors.New("a simulation must be an object"))
	}
	var t transcript
	if policy := cmp.Or(k.text("policy"), run.policy); policy != "" {
		t.put(sessions.System, "policy", policy)
	}
	for i, v := range list(k["messages"]) {
		m := fields(v)
		if m.text("role") != sessions.ToolRole {
			if err := t.add(m); err != nil {
				return failure("", fmt.Errorf("message %d: %w", i+1, err))
			}
			continue
		}
		results := list(m["tool_messages"])
		if results == nil {
			results = []value{v}
		}
		for _, v := range results {
			t.result(text(v.Get("id")), "", text(v.Get("content")), v.Get("error").Bool())
		}
	}
	if t.flush(); !k["messages"].IsArray() && k["ticks"].IsArray() {
		t.put(sessions.System, "", "[a voice conversation, kept in the raw record only]")
	}
	s := &sessions.Session{ID: k.text("id"), Model: run.model, Messages: t.messages, Tools: run.tools, Reference: run.expected[k.text("task_id")]}
	if s.ID != "" && !uuidPattern.MatchString(s.ID) {
		s.ID = qualified(s.ID, run.name, run.model, k.text("start_time"), opening(s.Messages))
	}
	ending := k.text("termination_reason")
	if ending == "infrastructure_error" || ending == "unexpected_error" {
		s.Error = join(": ", ending, errorText(k["info"].Get("error")))
	}
	s.Tags.Set("termination_reason", ending)
	s.Tags.Set(sessions.TagRun, run.name)
	s.Tags.Set(sessions.TagTask, run.domain)
	s.Tags.Set(sessions.TagSample, k.text("task_id"))
	s.Tags.Set(sessions.TagEpoch, k.text("trial"))
	it := sessionItem(s, []byte(simulation.Raw))
	if reward := k["reward_info"].Get("reward"); reward.Exists() {
		it.score("reward", reward, text(k["reward_info"].Get("reward_breakdown")))
	}
	return it
}
