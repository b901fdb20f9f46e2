package thread

import (
	"strings"

	"candor/import/jsonscan"
	"candor/import/message"
	"candor/sessions"
)

// Names of steps that mean the same in every agent's log.
const (
	// APIError names an event: a request to the model failed.
	APIError = "API error"
	// Compaction names an event: the agent's context was replaced.
	Compaction = "compaction"
	// Summary names the system step that the agent was given in its place.
	Summary = "summary"
	// Context names a system step that the agent's program wrote in the user's name.
	Context = "context"
	// Rewind names an event: the conversation went back to an earlier step.
	Rewind = "rewind"
)

// Failure returns the API error in which the main agent's steps end, or "". An
// error that the model answered after, or that was rewound, is no failure.
func Failure(steps []sessions.Message) string {
	for i := len(steps) - 1; i >= 0; i-- {
		switch m := &steps[i]; {
		case m.Agent != "" || m.State == sessions.Rewound:
		case m.Role == sessions.Assistant:
			return ""
		case m.Role == sessions.Event && m.Name == APIError:
			return m.Text
		}
	}
	return ""
}

// AddAPIError adds the event that Failure looks for.
func AddAPIError(t *message.Transcript, text string) {
	if text == "" {
		text = message.Failed
	}
	t.Event(APIError, text)
	t.Messages[len(t.Messages)-1].IsError = true
}

// Finish makes a session's transcript of its agents' steps. The session's model is
// the main agent's first, unless it has one already.
func Finish(s *sessions.Session, main []sessions.Message, subagents []Subagent) {
	for i := 0; i < len(main) && s.Model == ""; i++ {
		s.Model = main[i].Model
	}
	s.Messages = Weave(main, subagents)
	message.LiftModel(s)
}

// Describe writes what a value says as plain lines of "key: text", so that a reader
// and a search meet the text without JSON's escapes. It leaves out the given keys.
func Describe(v jsonscan.Value, omit map[string]bool) string {
	var lines []string
	describe(&lines, "", v, omit)
	return strings.Join(lines, "\n")
}

func describe(lines *[]string, key string, v jsonscan.Value, omit map[string]bool) {
	for inner, member := range v.Members() {
		if !omit[inner] {
			describe(lines, inner, member, omit)
		}
	}
	for _, element := range v.Elements() {
		describe(lines, key, element, omit)
	}
	if !v.IsNested() && !v.IsBlank() {
		*lines = append(*lines, message.Join(": ", key[:min(len(key), 200)], v.Text()))
	}
}

// HasWords reports whether a value holds text of more than one word. Bookkeeping
// is ids, flags and numbers; what may be a message or a command is not.
func HasWords(v jsonscan.Value, omit map[string]bool) bool {
	for key, member := range v.Members() {
		if !omit[key] && (actionKeys[key] && !member.IsBlank() || HasWords(member, omit)) {
			return true
		}
	}
	for _, element := range v.Elements() {
		if HasWords(element, omit) {
			return true
		}
	}
	return v.IsString() && strings.Contains(v.Raw(), " ")
}

// actionKeys hold a message or an action even where that is a single word.
var actionKeys = Set("text content message prompt command cmd input arguments args query output result action tool")

// Set makes a set of the words in a list.
func Set(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
