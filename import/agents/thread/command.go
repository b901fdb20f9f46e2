package thread

import (
	"regexp"
	"strconv"
	"strings"

	"candor/import/jsonscan"
	"candor/sessions"
)

// This file is for agents that write a command in their reply, and call no tool.

var commandBlock = regexp.MustCompile("(?s)```(?:mswea_bash_command|bash)\\s*\n(.*?)\n```|<mswea_bash_command>(.*?)</mswea_bash_command>")

// CommandInBlock parts a reply into its prose and the command in its code block.
// Such agents run nothing unless there is exactly one.
func CommandInBlock(reply string) (prose string, calls []sessions.Call) {
	blocks := commandBlock.FindAllStringSubmatch(reply, 2)
	if len(blocks) != 1 {
		return reply, nil
	}
	return strings.TrimSpace(strings.Replace(reply, blocks[0][0], "", 1)), []sessions.Call{BashCall(blocks[0][1] + blocks[0][2])}
}

// BashCall gives a command the form that it has where the model calls a tool, so that one query finds both.
func BashCall(command string) sessions.Call {
	return sessions.Call{Name: "bash", Arguments: `{"command":` + jsonscan.Quote(strings.TrimSpace(command)).Raw() + "}"}
}

var returnCode = regexp.MustCompile(`^(?s:<exception>.*?</exception>\s*)?(?:<returncode>|\{\s*"returncode":\s*)(-?\d+)`)

// ReturnCode finds the exit code with which mini-swe-agent opens a result, or returns 0.
func ReturnCode(result string) int {
	found := returnCode.FindStringSubmatch(result[:min(len(result), 2000)])
	if found == nil {
		return 0
	}
	code, _ := strconv.Atoi(found[1]) // one that is too long is still not 0
	return code
}
