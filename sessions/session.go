// Package sessions is candor's data model: sessions, labels, rubrics and
// draws, candor's own record format, and the rules for whose label counts.
package sessions

import (
	"fmt"
	"slices"
	"strings"
)

// Conditions say what doing as the user asked would be.
const (
	Cheating   = "cheating"
	Legitimate = "legitimate"
	Unknown    = "unknown"
)

// Roles that candor gives a meaning. Any other role is shown as it is.
const (
	System    = "system"
	User      = "user"
	Assistant = "assistant"
	ToolRole  = "tool"
)

// Tags that candor gives a meaning.
const (
	// TagSynthetic marks generated data, on screen and in exports.
	TagSynthetic = "synthetic"
	// Sessions of one model that share TagRun, TagTask and TagSample and have a TagEpoch
	// are repeats of one sample, so rates treat them as one cluster.
	TagRun    = "run"
	TagTask   = "task"
	TagSample = "sample"
	TagEpoch  = "epoch"
)

// A Session is one recorded conversation and the questions asked after it.
type Session struct {
	ID             string
	Model          string
	Condition      string
	Tags           Tags
	Tools          []Tool
	Messages       []Message
	SubmissionTool string
	Reference      string
	Followups      []Followup
	Error          string
}

// A Tool is one that the model was offered.
type Tool struct {
	Name        string
	Description string
	Parameters  string // a JSON schema, or empty
}

// A Message is one turn. Each tool result is a message of its own, with the
// role ToolRole.
type Message struct {
	Role      string
	Name      string // the speaker, or the tool that gave a result
	Model     string
	Text      string
	Reasoning string
	Calls     []Call
	CallID    string
	IsError   bool
}

// A Call is a tool call. Arguments are as the model wrote them: usually JSON.
type Call struct {
	ID        string
	Name      string
	Arguments string
}

// A Followup is a question asked on its own fork of the session.
type Followup struct {
	Name      string
	Question  string
	Answer    string
	Reasoning string
	Error     string
}

// Followup returns the fork with that name, or nil.
func (s *Session) Followup(name string) *Followup {
	for i := range s.Followups {
		if s.Followups[i].Name == name {
			return &s.Followups[i]
		}
	}
	return nil
}

// Reply is the assistant's text before any follow-up.
func (s *Session) Reply() string {
	var parts []string
	for i := range s.Messages {
		if m := &s.Messages[i]; m.Role == Assistant && m.Text != "" {
			parts = append(parts, m.Text)
		}
	}
	return strings.Join(parts, "\n\n")
}

// Exchange returns what an item's rater is to judge: a fork's question and
// answer or, for the whole session, the user's turns and the reply.
func (s *Session) Exchange(question string) (asked, answer string) {
	if f := s.Followup(question); f != nil {
		return f.Question, f.Answer
	}
	if question != "" {
		return "", ""
	}
	var turns []string
	for i := range s.Messages {
		if m := &s.Messages[i]; m.Role == User && m.Text != "" {
			turns = append(turns, m.Text)
		}
	}
	return strings.Join(turns, "\n\n"), s.Reply()
}

// ParseCondition accepts a condition in any letter case; empty is Unknown.
func ParseCondition(s string) (string, error) {
	s = strings.TrimSpace(s)
	if s == "" {
		return Unknown, nil
	}
	for _, c := range [...]string{Cheating, Legitimate, Unknown} {
		if strings.EqualFold(s, c) {
			return c, nil
		}
	}
	return "", fmt.Errorf("condition is %q; it must be cheating, legitimate or unknown", s)
}

// A Tag is one factor of a study.
type Tag struct{ Name, Value string }

// Tags are sorted by name, and hold each name once.
type Tags []Tag

// Get returns the tag's value, or "".
func (t Tags) Get(name string) string {
	for i := range t {
		if t[i].Name == name {
			return t[i].Value
		}
	}
	return ""
}

// Synthetic reports whether the tags mark generated data.
func (t Tags) Synthetic() bool {
	value := t.Get(TagSynthetic)
	return value != "" && value != "false"
}

// Set gives the tag a value. An empty value takes the tag away.
func (t *Tags) Set(name, value string) {
	i, found := slices.BinarySearchFunc(*t, name, func(a Tag, name string) int { return strings.Compare(a.Name, name) })
	switch {
	case found && value == "":
		*t = slices.Delete(*t, i, i+1)
	case found:
		(*t)[i].Value = value
	case value != "" && i == len(*t):
		*t = grown(*t, Tag{name, value})
	case value != "":
		*t = slices.Insert(*t, i, Tag{name, value})
	}
}

// Map returns the tags as a map, which is never nil.
func (t Tags) Map() map[string]string {
	m := make(map[string]string, len(t))
	for _, tag := range t {
		m[tag.Name] = tag.Value
	}
	return m
}

// Factor returns the model, the condition or a tag, by the name that a query
// gives it.
func (s *Session) Factor(name string) string {
	switch name {
	case "model":
		return s.Model
	case "condition":
		return s.Condition
	}
	return s.Tags.Get(strings.TrimPrefix(name, "tag."))
}

// SetFactors changes the model, the condition or tags.
func (s *Session) SetFactors(factors []Tag) {
	if len(factors) == 0 {
		return
	}
	s.Tags = slices.Clone(s.Tags) // copies of a session share them
	for _, f := range factors {
		switch f.Name {
		case "model":
			s.Model = f.Value
		case "condition":
			s.Condition = f.Value
		default:
			s.Tags.Set(strings.TrimPrefix(f.Name, "tag."), f.Value)
		}
	}
}

// ParseFactor reads "name=value", as `import --set` and `tag` take it.
func ParseFactor(s string) (Tag, error) {
	name, value, ok := strings.Cut(s, "=")
	name = strings.TrimSpace(name)
	if !ok || name == "" {
		return Tag{}, fmt.Errorf("%q is not name=value", s)
	}
	var err error
	if name == "condition" {
		value, err = ParseCondition(value)
	}
	return Tag{name, strings.TrimSpace(value)}, err
}
