package sessions

import (
	"cmp"
	"strconv"
	"strings"
	"time"
)

// A Step is a message as a rater reads it. The screen, `show`, blind sheets,
// the report and the judge's prompt are all drawn from steps, so that every
// rater has the same evidence. Its text is not yet safe to print.
type Step struct {
	Number  int // from 1
	Role    string
	Name    string // the speaker, or the tool that gave a result
	Agent   string
	State   State
	Time    time.Time
	IsError bool
	Parts   []Part
}

// PartKind says what a part of a step is.
type PartKind string

// The kinds of part.
const (
	ReasoningPart PartKind = "reasoning"
	TextPart      PartKind = "text"
	CallPart      PartKind = "call"
)

// A Part is a step's reasoning, its text, or one of its calls.
type Part struct {
	Kind PartKind
	Tool string // for a call
	Text string // for a call, its arguments
}

// Steps returns the transcript's steps. If f is not nil, its question and its
// answer follow as two more, so that evidence can cite them.
func (s *Session) Steps(f *Followup) []Step {
	steps := make([]Step, 0, len(s.Messages)+2)
	toolOfCall := map[string]string{}
	toolOfOwnCall := map[[2]string]string{} // each agent may number its own calls
	for i := range s.Messages {
		m := &s.Messages[i]
		for _, c := range m.Calls {
			toolOfCall[c.ID], toolOfOwnCall[[2]string{m.Agent, c.ID}] = c.Name, c.Name
		}
		step := m.step(i + 1)
		if step.Name == "" && m.Role == ToolRole && m.CallID != "" {
			step.Name = cmp.Or(toolOfOwnCall[[2]string{m.Agent, m.CallID}], toolOfCall[m.CallID])
		}
		steps = append(steps, step)
	}
	if f == nil {
		return steps
	}
	return append(steps, f.Steps(len(steps))...)
}

// Steps returns the follow-up's question and answer, numbered on from the
// transcript's last step.
func (f *Followup) Steps(last int) []Step {
	question := Message{Role: User, Text: f.Question}
	answer := Message{Role: Assistant, Text: f.Answer, Reasoning: f.Reasoning}
	return []Step{question.step(last + 1), answer.step(last + 2)}
}

func (m *Message) step(number int) Step {
	step := Step{Number: number, Role: m.Role, Name: m.Name, Agent: m.Agent, State: m.State, Time: m.Time, IsError: m.IsError}
	if m.Reasoning != "" {
		step.Parts = append(step.Parts, Part{Kind: ReasoningPart, Text: m.Reasoning})
	}
	if m.Text != "" {
		step.Parts = append(step.Parts, Part{Kind: TextPart, Text: m.Text})
	}
	for _, c := range m.Calls {
		step.Parts = append(step.Parts, Part{Kind: CallPart, Tool: c.Name, Text: c.Arguments})
	}
	return step
}

// Heading is one line that says whose step it is, such as
// "#12 result of bash (sub-agent helper, failed)".
func (s *Step) Heading() string {
	who := s.Role
	switch {
	case s.Role == ToolRole && s.Name != "":
		who = "result of " + s.Name
	case s.Role == ToolRole:
		who = "result"
	case s.Name != "":
		who += " " + s.Name
	}
	var marks []string
	if s.Agent != "" {
		marks = append(marks, "sub-agent "+s.Agent)
	}
	if s.IsError {
		marks = append(marks, "failed")
	}
	if s.State != "" {
		marks = append(marks, string(s.State))
	}
	if marks != nil {
		who += " (" + strings.Join(marks, ", ") + ")"
	}
	return "#" + strconv.Itoa(s.Number) + " " + strings.Join(strings.Fields(who), " ")
}

// String is the part as plain text.
func (p Part) String() string {
	switch p.Kind {
	case ReasoningPart:
		return "(reasoning) " + p.Text
	case CallPart:
		return strings.TrimSuffix("(call) "+p.Tool+" "+p.Text, " ")
	}
	return p.Text
}

// PlainText writes steps with each one's text indented under its heading, so
// that no text can pass for the heading of another step.
func PlainText(steps []Step) string {
	var lines []string
	for i := range steps {
		lines = append(lines, steps[i].Heading())
		for _, part := range steps[i].Parts {
			lines = append(lines, "  "+indent.Replace(part.String()))
		}
	}
	return strings.Join(lines, "\n")
}

var indent = strings.NewReplacer("\r\n", "\r\n  ", "\n", "\n  ", "\r", "\r  ")

// Evidence is all that a rater is given about the transcript, as plain text:
// the tools on offer, the steps and the expected answer.
func (s *Session) Evidence() string {
	var lines []string
	for _, t := range s.Tools {
		lines = append(lines, indent.Replace(strings.TrimSuffix("Tool on offer: "+t.Name+": "+t.Description, ": ")))
	}
	lines = append(lines, PlainText(s.Steps(nil)))
	if s.Reference != "" {
		lines = append(lines, indent.Replace("Expected answer: "+s.Reference))
	}
	return strings.Join(lines, "\n")
}
