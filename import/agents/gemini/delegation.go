package gemini

import (
	"cmp"
	"time"

	"candor/import/jsonscan"
	"candor/import/message"
	"candor/sessions"
)

// A delegation is a call that ran a sub-agent.
type delegation struct {
	id, name string
	agent    string // its session id, in newer versions
	from, to time.Time
	display  jsonscan.Value // what the screen showed of its work
	claimed  bool
}

// firstAgents were each a tool of their own, before calls said which agent they ran.
var firstAgents = map[string]bool{"codebase_investigator": true, "cli_help": true, "generalist": true, "browser_agent": true}

// delegationOf returns nil for any other call.
func delegationOf(call jsonscan.Value, made time.Time) *delegation {
	tool, display := call.Get("name").Str(), call.Get("resultDisplay")
	name := call.Path("args.agent_name").Or(display.Get("agentName")).Str()
	if name == "" && !call.Has("agentId") && !firstAgents[tool] {
		return nil
	}
	return &delegation{
		id: call.Get("id").Str(), name: cmp.Or(name, tool), agent: call.Get("agentId").Str(),
		from: made, to: call.Get("timestamp").Time(), display: display,
	}
}

// claim finds the call that names a sub-agent, or else one that was running when it began.
func claim(calls []*delegation, agent string, steps []sessions.Message) (found *delegation) {
	for _, call := range calls {
		switch {
		case call.claimed || len(steps) == 0:
		case call.agent == agent:
			call.claimed = true
			return call
		case call.agent == "" && !steps[0].Time.Before(call.from) && (found == nil || found.to.Before(steps[0].Time)):
			found = call
		}
	}
	if found != nil {
		found.claimed = true
	}
	return found
}

// activity is all that is left of a sub-agent's work when its own recording is missing.
func (d *delegation) activity() []sessions.Message {
	var t message.Transcript
	for _, entry := range d.display.Get("recentActivity").Elements() {
		t.Begin(sessions.Message{Role: sessions.Assistant})
		if entry.Get("type").Str() == "tool_call" {
			t.Call(sessions.Call{ID: entry.Get("id").Str(), Name: entry.Get("content").Str(), Arguments: entry.Get("args").Text()})
		} else {
			t.Think(entry.Get("content").Text())
		}
	}
	t.Flush()
	return t.Messages
}
