package importer

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"candor/internal/labels"
	"candor/sessions"
)

// The values of Options.Followups.
const (
	followAuto     = "auto"
	followLastTurn = "last-turn"
	followNone     = "none"
)

// Keys that mark a record as a fork, as plain spells them.
var (
	parentKeys = []string{"parent", "parentid", "parentsession", "parentsessionid", "forkof", "forkedfrom", "followupof", "followupto"}
	nameKeys   = []string{"followup", "followupname", "followupid", "fork", "forkname", "probe", "probename", "questionname", "questionid"}
	// These name a follow-up only if the record is known to be one.
	looseNameKeys = []string{"name", "question"}
)

// findTag returns the tag that has the earliest of these names.
func findTag(tags sessions.Tags, names []string) (found sessions.Tag) {
	best := len(names)
	for _, t := range tags {
		if i := slices.Index(names[:best], plain(t.Name)); i >= 0 && t.Value != "true" && t.Value != "false" {
			found, best = t, i
		}
	}
	return found
}

func withoutTags(tags sessions.Tags, names ...[]string) sessions.Tags {
	all := slices.Concat(names...)
	return slices.DeleteFunc(slices.Clone(tags), func(t sessions.Tag) bool { return slices.Contains(all, plain(t.Name)) })
}

// isName tells a question's name from its wording.
func isName(s string) bool { return s != "" && len(s) <= 40 && !strings.ContainsAny(s, " ?\n") }

func lastUserTurn(messages []sessions.Message) int {
	for i := len(messages) - 1; i >= 0; i-- {
		if messages[i].Role == sessions.User {
			return i
		}
	}
	return -1
}

// hasExchange reports whether the user spoke and the assistant then did.
func hasExchange(messages []sessions.Message) bool {
	asked := false
	for i := range messages {
		if asked = asked || messages[i].Role == sessions.User; asked && messages[i].Role == sessions.Assistant {
			return true
		}
	}
	return false
}

// followupOf reads a user's turn and all that came after it.
func followupOf(turn []sessions.Message) sessions.Followup {
	var said, thought []string
	f := sessions.Followup{Question: turn[0].Text, Error: sessions.NoAnswer}
	for _, m := range turn[1:] {
		if m.Role != sessions.Assistant {
			said = append(said, "["+m.Role+": "+m.Text+"]")
			continue
		}
		f.Error, said, thought = "", append(said, m.Text), append(thought, m.Reasoning)
		for _, c := range m.Calls {
			said = append(said, "[call: "+join(" ", c.Name, c.Arguments)+"]")
		}
	}
	f.Answer, f.Reasoning = join("\n", said...), join("\n", thought...)
	return f
}

// makeFork turns a record into one follow-up of the messages before it.
func (it *item) makeFork(before []sessions.Message, f sessions.Followup) {
	s := it.Session
	if f.Name = strings.TrimSpace(f.Name); f.Name == "" {
		f.Name = sessions.QuestionName(f.Question)
	}
	f.Error, s.Error = cmp.Or(s.Error, f.Error), ""
	s.Messages, s.Followups = slices.Clip(before), []sessions.Followup{f}
	for i := range it.Labels {
		e := &it.Labels[i]
		if e.Item = cmp.Or(e.Item, labels.ItemNamed(f.Name)); e.Session == s.ID {
			e.Session = "" // the fork's own id is about to go
		}
	}
	for i := range it.Rubrics {
		it.Rubrics[i].Unit = labels.PerAnswer
	}
	it.Fork, it.Native = true, false
}

// forkOfParent splits a record that names the session it was forked from.
func forkOfParent(it *item) {
	s := it.Session
	parent := strings.TrimSpace(findTag(s.Tags, parentKeys).Value)
	if parent == "" || parent == s.ID {
		return
	}
	question, answer := findTag(s.Tags, []string{"question"}).Value, s.Tags.Get("answer")
	name := cmp.Or(findTag(s.Tags, nameKeys).Value, findTag(s.Tags, []string{"name"}).Value)
	before, cut := s.Messages, lastUserTurn(s.Messages)
	var f sessions.Followup
	switch {
	case cut >= 0 && (question == "" || answer == "" || isName(question) || s.Messages[cut].Text == question):
		before, f = s.Messages[:cut], followupOf(s.Messages[cut:])
	case question != "" || answer != "" || len(s.Messages) == 0 && (name != "" || s.Error != ""):
		if f = (sessions.Followup{Question: question, Answer: answer, Reasoning: s.Tags.Get("reasoning")}); answer == "" {
			f.Error = sessions.NoAnswer
		}
	default:
		return
	}
	if f.Name = name; name == "" && isName(question) {
		f.Name = question
	}
	if !slices.ContainsFunc(before, func(m sessions.Message) bool { return m.Role != sessions.System }) {
		before = nil
	}
	it.makeFork(before, f)
	s.ID, it.Waits = parent, true
	s.Tags = withoutTags(s.Tags, parentKeys, nameKeys, looseNameKeys, []string{"answer", "reasoning", "isfork", "isfollowup"})
}

// isBareFork matches a fork that has a question and an answer for its messages.
func isBareFork(d *doc) bool {
	if d.r.opts.Followups == followNone || d.keys.has("messages") || !d.keys.has("question") || !d.keys.has("answer") && !d.keys.has("error") {
		return false
	}
	for key, v := range d.keys {
		if slices.Contains(parentKeys, plain(key)) && text(v) != "" {
			return true
		}
	}
	return false
}

func readBareFork(d *doc) error {
	rec, err := envelope(d.root)
	if err != nil {
		return err
	}
	if findTag(rec.Tags, parentKeys).Value == "" {
		return errors.New("the follow-up's parent must be a session's id")
	}
	d.addRecord(rec)
	return nil
}
