package atif

import (
	"regexp"
	"strings"

	"candor/import/agents/thread"
	"candor/import/jsonscan"
	"candor/import/message"
	"candor/sessions"
)

// commandsIn parts a reply into its prose and the commands that were run from it,
// for agents that write those as text: Terminus in JSON or XML, and others in a code block.
func commandsIn(reply string) (prose string, calls []sessions.Call) {
	if prose, calls = commandsInJSON(reply); calls != nil {
		return prose, calls
	}
	for _, typed := range keystrokes.FindAllStringSubmatch(reply, -1) {
		calls = append(calls, sessions.Call{Name: terminusTool, Arguments: `{"keystrokes":` + jsonscan.Quote(typed[1]).Raw() + "}"})
	}
	if calls != nil {
		return keystrokes.ReplaceAllString(reply, ""), calls
	}
	return thread.CommandInBlock(reply)
}

// terminusTool is what Terminus calls a command when it records it as a call.
const terminusTool = "bash_command"

var (
	keystrokes   = regexp.MustCompile(`(?s)<keystrokes[^>]*>(.*?)</keystrokes>\s*`)
	onlyCommands = thread.Set("commands")
)

func commandsInJSON(reply string) (prose string, calls []sessions.Call) {
	start, end := strings.Index(reply, "{"), strings.LastIndex(reply, "}")+1
	if start < 0 || end <= start {
		return "", nil
	}
	plan := jsonscan.Embedded(reply[start:end])
	for _, command := range plan.Get("commands").Elements() {
		calls = append(calls, sessions.Call{Name: terminusTool, Arguments: command.Text()})
	}
	before, after := strings.TrimSuffix(strings.TrimSpace(reply[:start]), "```json"), strings.TrimPrefix(strings.TrimSpace(reply[end:]), "```")
	return message.Join("\n", before, thread.Describe(plan, onlyCommands), after), calls
}
