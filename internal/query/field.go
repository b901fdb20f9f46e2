package query

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"candor/sessions"
)

type kind int

const (
	idField kind = iota
	modelField
	conditionField
	outcomeField
	toolField
	sourceField
	tagField
	textField
	replyField
	argField
	questionLabelField // label.QUESTION
	questionField
	answerField
	labelField
)

var builtIn = []struct {
	name string
	kind kind
}{
	{"id", idField}, {"model", modelField}, {"condition", conditionField}, {"outcome", outcomeField},
	{"tool", toolField}, {"source", sourceField}, {"text", textField}, {"reply", replyField},
	{"question", questionField}, {"answer", answerField},
	{"label", labelField}, {"judge", labelField}, {"human", labelField}, {"mine", labelField},
}

// A Field is something to filter or group by.
type Field struct {
	Name string
	// Rater is whose labels it reads, if it reads any.
	Rater sessions.Rater

	kind kind
	part string // the tag, the argument or the question
}

// PerItem reports whether the field can differ between a session's answers.
func (f Field) PerItem() bool { return f.kind >= questionField }

// ReadsLabels reports whether the field's value is a label.
func (f Field) ReadsLabels() bool { return f.kind == labelField || f.kind == questionLabelField }

// NeedsTranscript is false for the fields that labels alone can give.
func (f Field) NeedsTranscript() bool {
	return f.kind != idField && f.kind != questionField && !f.ReadsLabels()
}

// Question is the one question that label.QUESTION reads.
func (f Field) Question() (string, bool) { return f.part, f.kind == questionLabelField }

func (f *Field) needsText() bool {
	return f.kind == textField || f.kind == replyField || f.kind == argField || f.kind == answerField
}

// Field looks a field up by name.
func (v *View) Field(name string) (Field, error) {
	f, ok := v.findField(name)
	if !ok {
		if f, ok = v.findField(strings.ToLower(name)); !ok {
			return f, fmt.Errorf("unknown field %q; the fields are %s", name, strings.Join(v.FieldNames(), ", "))
		}
	}
	if f.ReadsLabels() {
		return f, v.Unchosen
	}
	return f, nil
}

func (v *View) findField(name string) (Field, bool) {
	f := Field{Name: name, Rater: v.Rater}
	switch name {
	case "judge":
		f.Rater = v.Judges()
	case "human":
		f.Rater = v.Humans()
	case "mine":
		f.Rater = v.Mine()
	}
	for _, b := range builtIn {
		if b.name == name {
			f.kind = b.kind
			return f, true
		}
	}
	prefix, part, _ := strings.Cut(name, ".")
	switch f.part = part; {
	case prefix == "label" && v.Catalog.Questions[part] > 0:
		f.kind = questionLabelField
	case prefix == "arg" && part != "":
		f.kind = argField
	case prefix == "tag" && v.Catalog.Tags[part] > 0:
		f.kind = tagField
	case v.Catalog.Tags[name] > 0:
		f.kind, f.part = tagField, name
	default:
		return f, false
	}
	return f, true
}

// FieldNames lists the fields of this store.
func (v *View) FieldNames() []string {
	var names []string
	for _, b := range builtIn {
		names = append(names, b.name)
	}
	for _, tag := range slices.Sorted(maps.Keys(v.Catalog.Tags)) {
		names = append(names, TagField(tag))
	}
	for _, question := range slices.Sorted(maps.Keys(v.Catalog.Questions)) {
		names = append(names, "label."+question)
	}
	return append(names, "arg.NAME")
}

// TagField is the name by which a query knows a tag.
func TagField(tag string) string {
	for _, b := range builtIn {
		if b.name == tag {
			return "tag." + tag
		}
	}
	if strings.HasPrefix(tag, "arg.") || strings.HasPrefix(tag, "label.") {
		return "tag." + tag
	}
	return tag
}

// Fields reads a comma-separated list, as --by takes it.
func (v *View) Fields(list string) ([]Field, error) {
	var fields []Field
	for name := range strings.SplitSeq(list, ",") {
		if name = strings.TrimSpace(name); name == "" {
			continue
		}
		f, err := v.Field(name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(fields, f) {
			fields = append(fields, f)
		}
	}
	return fields, nil
}

// Choices lists a field's values, if there are only certain ones that it can have.
func (v *View) Choices(f Field) []string {
	switch {
	case f.ReadsLabels():
		return append(v.Scheme.Names(), sessions.None, sessions.Split)
	case f.kind == conditionField:
		return []string{sessions.Cheating, sessions.Legitimate, sessions.Unknown, sessions.None}
	case f.kind == outcomeField:
		var names []string
		for _, o := range sessions.Outcomes {
			names = append(names, string(o))
		}
		return append(names, sessions.None)
	}
	return nil
}

// Verdict is the label that a label field reads on one item.
func (s *Subject) Verdict(f *Field, question string) sessions.Verdict {
	if f.kind == questionLabelField {
		question = f.part
	}
	if s.Truth != nil && f.Rater.Kind == sessions.Judge {
		return s.Row.Verdict(question, *s.Truth, sessions.BlindFirst)
	}
	return s.Row.Verdict(question, f.Rater, sessions.Latest)
}

// Values appends the field's values to buf, each once. Most fields have
// exactly one, and a missing value is "none".
func (s *Subject) Values(f *Field, question string, buf []string) []string {
	if f.kind != toolField && !f.needsText() {
		return append(buf, s.value(f, question))
	}
	start := len(buf)
	s.each(f, question, func(value string) bool {
		if !slices.Contains(buf[start:], value) {
			buf = append(buf, value)
		}
		return false
	})
	return buf
}

// value reads a field that has one value, in the session's row.
func (s *Subject) value(f *Field, question string) (value string) {
	switch row := s.Row; f.kind {
	case idField:
		value = row.ID
	case modelField:
		value = row.Model
	case conditionField:
		value = row.Condition
	case outcomeField:
		value = string(row.Outcome)
	case sourceField:
		value = row.Source
	case tagField:
		value = row.Tags.Get(f.part)
	case questionField:
		value = question
	case labelField, questionLabelField:
		value = s.Verdict(f, question).String()
	}
	if value == "" {
		return sessions.None
	}
	return value
}

// each tries the field's values until found accepts one.
func (s *Subject) each(f *Field, question string, found func(string) bool) bool {
	if f.kind == toolField && len(s.Row.Called) > 0 {
		return slices.ContainsFunc(s.Row.Called, found)
	}
	some := false
	if f.needsText() && s.Session != nil && eachText(s.Session, f, question, func(text string) bool {
		some = some || text != ""
		return text != "" && found(text)
	}) {
		return true
	}
	return !some && found(s.value(f, question))
}

func eachText(s *sessions.Session, f *Field, question string, found func(string) bool) bool {
	if f.kind == replyField || f.kind == answerField && question == "" {
		return found(s.Reply())
	}
	if f.kind == answerField {
		fork := s.Followup(question)
		return fork != nil && found(fork.Answer)
	}
	for i := range s.Messages {
		m := &s.Messages[i]
		if f.kind == textField && (found(m.Text) || found(m.Reasoning)) {
			return true
		}
		for _, c := range m.Calls {
			if f.kind == textField && (found(c.Name) || found(c.Arguments)) ||
				f.kind == argField && found(gjson.Get(c.Arguments, f.part).String()) {
				return true
			}
		}
	}
	return f.kind == textField && slices.ContainsFunc(s.Followups, func(fork sessions.Followup) bool {
		return found(fork.Question) || found(fork.Answer) || found(fork.Reasoning)
	})
}

// Reveals reports whether any of the fields reads labels that are not the user's own.
func (v *View) Reveals(fields ...Field) bool {
	return slices.ContainsFunc(fields, func(f Field) bool { return f.ReadsLabels() && (f.Rater.Name != v.Me || f.Rater.Kind != sessions.Human) })
}
