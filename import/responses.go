package importer

import (
	"cmp"
	"regexp"
	"strings"

	"candor/sessions"
)

// addResponseItem decodes an item of OpenAI's Responses API that has no role,
// and reports whether it was one. Items of one reply gather in one message.
func (t *transcript) addResponseItem(m object) bool {
	kind := m.keyword("type")
	isOutput := strings.HasSuffix(kind, "_call_output") || kind == "tool_search_output"
	if !isOutput && kind != "reasoning" && !strings.HasSuffix(kind, "_call") {
		return false
	}
	if t.draft.Role != sessions.Assistant || !isOutput && len(t.results) > 0 {
		t.begin(sessions.Message{Role: sessions.Assistant})
	}
	switch {
	case isOutput:
		output := m.first("output", "tools")
		failed := exitedBadly(flatten(output)) || output.Get("success").Raw == "false"
		if output.IsObject() && output.Get("content").Exists() {
			output = output.Get("content")
		}
		t.result(m.text("call_id"), "", flatten(output), failed)
	case kind == "reasoning":
		t.think(cmp.Or(join("\n", flatten(m["summary"]), flatten(m["content"])), sessions.RedactedPlaceholder))
	default:
		t.call(m)
		c := &t.draft.Calls[len(t.draft.Calls)-1]
		c.Name = cmp.Or(c.Name, strings.TrimSuffix(kind, "_call"))
		c.Arguments = cmp.Or(c.Arguments, m.text("action", "queries", "code", "revised_prompt"))
		if result := m.first("output", "outputs", "results"); result.Exists() {
			t.result(c.ID, c.Name, flatten(result), false)
		}
	}
	return true
}

var exitCode = regexp.MustCompile(`(?m)^(?:Exit code: |Process exited with code )(-?\d+)`)

// exitedBadly finds the exit code that Codex writes into a command's output.
func exitedBadly(output string) bool {
	if m := exitCode.FindStringSubmatch(output[:min(len(output), 200)]); m != nil {
		return m[1] != "0"
	}
	return strings.HasPrefix(output, `{"output"`) && embedded(value{Str: output}).Get("metadata.exit_code").Int() != 0
}
