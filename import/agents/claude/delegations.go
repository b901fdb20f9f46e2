package claude

import (
	"regexp"
	"strings"

	"candor/import/jsonscan"
	"candor/sessions"
)

// delegations are the calls by which agents gave work to sub-agents.
type delegations struct {
	arguments map[string]jsonscan.Value // by call id
	byPrompt  map[string][]string       // the ids of the calls that made each request
	byTarget  map[string][]string       // and of those that wrote to an agent that was at work
	byAgentID map[string]string         // the call whose result names an agent in its text
	claimed   map[string]bool
}

func newDelegations(main []sessions.Message) *delegations {
	d := &delegations{
		arguments: map[string]jsonscan.Value{}, byPrompt: map[string][]string{}, byTarget: map[string][]string{},
		byAgentID: map[string]string{}, claimed: map[string]bool{},
	}
	d.add(main)
	return d
}

var agentInResult = regexp.MustCompile(`agentId: ([\w-]+)`)

func (d *delegations) add(steps []sessions.Message) {
	for i := range steps {
		for _, c := range steps[i].Calls {
			if c.Name == "Task" || c.Name == "Agent" || c.Name == "Skill" || c.Name == "SendMessage" {
				d.addCall(c)
			}
		}
		if m := &steps[i]; d.arguments[m.CallID].Exists() {
			if named := agentInResult.FindStringSubmatch(m.Text); named != nil && d.byAgentID[named[1]] == "" {
				d.byAgentID[named[1]] = m.CallID
			}
		}
	}
}

func (d *delegations) addCall(c sessions.Call) {
	arguments := jsonscan.Embedded(c.Arguments)
	d.arguments[c.ID] = arguments
	if target := arguments.First("resume", "to", "recipient").Str(); target != "" {
		d.byTarget[target] = append(d.byTarget[target], c.ID)
	} else if prompt := strings.TrimSpace(arguments.Get("prompt").Str()); prompt != "" {
		d.byPrompt[prompt] = append(d.byPrompt[prompt], c.ID)
	}
}

// claim finds the call that started a sub-agent by the request that it was given.
func (d *delegations) claim(steps []sessions.Message) string {
	task := (&sessions.Session{Messages: steps}).Task()
	if task == 0 {
		return ""
	}
	prompt := strings.TrimSpace(steps[task-1].Text)
	for len(d.byPrompt[prompt]) > 0 {
		id := d.byPrompt[prompt][0]
		d.byPrompt[prompt] = d.byPrompt[prompt][1:]
		if !d.claimed[id] {
			return id
		}
	}
	return ""
}

// sentTo lists the later calls that gave a sub-agent more work, by its id or its name.
func (d *delegations) sentTo(id, name string) []string {
	if calls := d.byTarget[id]; calls != nil {
		return calls
	}
	return d.byTarget[name]
}
