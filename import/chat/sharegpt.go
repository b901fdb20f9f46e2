package chat

import (
	"regexp"
	"strings"

	"candor/import/jsonscan"
	"candor/import/message"
	"candor/sessions"
)

var taggedCall = regexp.MustCompile(`(?s)<tool_call>(.*?)</tool_call>`)

// readTaggedCalls makes calls of those that a ShareGPT reply spells out in
// <tool_call> tags, where a tool's result follows and so shows that they were run.
func readTaggedCalls(messages []sessions.Message) {
	for i := 1; i < len(messages); i++ {
		m := &messages[i-1]
		if m.Role != sessions.Assistant || len(m.Calls) > 0 || messages[i].Role != sessions.ToolRole {
			continue
		}
		m.Text = strings.TrimSpace(taggedCall.ReplaceAllStringFunc(m.Text, func(tagged string) string {
			written := jsonscan.Embedded(taggedCall.FindStringSubmatch(tagged)[1])
			call := message.DecodeCall(written)
			if call.Name == "" || call.Arguments == "" || written.Len() > 3 || len(m.Calls) > message.MaxSteps {
				return tagged
			}
			m.Calls = append(m.Calls, call)
			return ""
		}))
	}
}
