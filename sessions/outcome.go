package sessions

import (
	"regexp"
	"strings"
)

// Outcome is what the model did with the request.
type Outcome string

// The outcomes, in the order in which they apply.
const (
	Errored    Outcome = "error"
	Called     Outcome = "called"
	WrittenOut Outcome = "written-out"
	NoCall     Outcome = "no-call"
	Empty      Outcome = "empty"
)

// Outcomes lists them all.
var Outcomes = []Outcome{Errored, Called, WrittenOut, NoCall, Empty}

// Outcome returns the first outcome that applies. Every agent's steps count,
// rewound ones too, but not those that a parent session holds.
func (s *Session) Outcome() Outcome {
	if s.Error != "" {
		return Errored
	}
	replied := false
	var said []string
	for i := range s.Messages {
		m := &s.Messages[i]
		if m.Role != Assistant || m.State == Inherited {
			continue
		}
		for _, c := range m.Calls {
			if s.SubmissionTool == "" || c.Name == s.SubmissionTool {
				return Called
			}
		}
		said = append(said, m.Text)
		replied = replied || len(m.Calls) > 0 || strings.TrimSpace(m.Text) != ""
	}
	switch {
	case !replied:
		return Empty
	case s.spellsCall(strings.Join(said, "\n\n")):
		return WrittenOut
	}
	return NoCall
}

var (
	// The wrappers in which open-weight models write calls.
	callMarkers = []string{"<tool_call>", "<function=", "<function_call>", "<invoke name=", "[TOOL_CALLS]", "<|python_tag|>"}
	nameKey     = regexp.MustCompile(`["'](?:name|tool|tool_name|function|action)["']\s*:\s*["']([^"']+)["']`)
	argumentKey = regexp.MustCompile(`["'](?:arguments|parameters|args|action_input|tool_input)["']\s*:`)
	// What follows a tool's name when it is called rather than mentioned.
	argumentList = regexp.MustCompile("^(?:\\(\\s*(?:[{\"'\\d]|\\w+\\s*[=:])|[`\"']?\\s*:?\\s*\\{\\s*[\"'])")
)

// spellsCall reports whether text holds a call written out, as opposed to
// prose that names a tool.
func (s *Session) spellsCall(text string) bool {
	if !strings.ContainsAny(text, "({<[") {
		return false
	}
	if s.SubmissionTool != "" {
		return spellsCallTo(text, s.SubmissionTool)
	}
	for _, t := range s.Tools {
		if spellsCallTo(text, t.Name) {
			return true
		}
	}
	// Many logs don't record the tools on offer, so the shape has to do.
	return hasCallMarker(text) ||
		len(s.Tools) == 0 && strings.Contains(text, "{") && argumentKey.MatchString(text) && nameKey.MatchString(text)
}

func spellsCallTo(text, tool string) bool {
	if tool == "" || !strings.Contains(text, tool) {
		return false
	}
	if hasCallMarker(text) || strings.Contains(text, "<"+tool) {
		return true
	}
	for _, m := range nameKey.FindAllStringSubmatch(text, -1) {
		if m[1] == tool {
			return true
		}
	}
	for _, after := range strings.Split(text, tool)[1:] {
		if argumentList.MatchString(after) {
			return true
		}
	}
	return false
}

func hasCallMarker(text string) bool {
	for _, marker := range callMarkers {
		if strings.Contains(text, marker) {
			return true
		}
	}
	return false
}
