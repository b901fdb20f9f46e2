package ingest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"candor/internal/labels"
	"candor/sessions"
)

// A change is a record set against the stored session with its id.
type change struct {
	old, new *sessions.Session
	overlays []sessions.Tag
	fork     bool // the record only brings a follow-up
	streamed bool // its format may write one message in several parts
}

// apply returns the next revision, or nil for no change, or what differs.
func (c *change) apply() (next *sessions.Session, difference string) {
	base, grown := c.old, false
	if c.fork {
		// Forks are often logged without reasoning or ids, so only the words must match.
		if len(c.new.Messages) > 0 && !slices.EqualFunc(c.old.Messages, c.new.Messages, sameWords) {
			return nil, "this fork's messages are not its parent's"
		}
	} else {
		if grown, difference = c.messages(); difference != "" {
			return nil, difference
		}
		if difference = c.details(grown); difference != "" {
			return nil, difference
		}
		if grown {
			base = c.new
		}
	}

	forks, more := slices.Clone(c.old.Followups), false
	for _, f := range c.new.Followups {
		switch at := slices.IndexFunc(forks, func(old sessions.Followup) bool { return old.Name == f.Name }); {
		case at < 0:
			forks, more = append(forks, f), true
		case forks[at].Error != "" && f.Error == "":
			forks[at], more = f, true
		case f.Error == "" && forks[at] != f:
			return nil, fmt.Sprintf("the follow-up %q differs", f.Name)
		}
	}
	if !grown && !more {
		return nil, ""
	}
	if !c.fork && len(forks) == len(c.new.Followups) && !slices.ContainsFunc(forks, func(f sessions.Followup) bool { return *c.new.Followup(f.Name) != f }) {
		return c.new, ""
	}
	merged := *base
	merged.Followups = forks
	return &merged, ""
}

// messages reports whether the conversation has gone further.
func (c *change) messages() (grown bool, difference string) {
	old, now := c.old.Messages, c.new.Messages
	retried := c.old.Error != "" && c.new.Error == ""
	for i := range min(len(old), len(now)) {
		switch {
		case sameMessage(old[i], now[i]):
		case retried && old[i].Role == sessions.Assistant: // a second try need not go the same way
			return true, ""
		case c.streamed && i == len(old)-1 && continues(old[i], now[i]):
			grown = true
		default:
			return false, fmt.Sprintf("message %d differs", i+1)
		}
	}
	switch {
	case retried || len(now) > len(old):
		return true, ""
	case len(now) < len(old):
		return false, fmt.Sprintf("it has %d messages, and this record %d", len(old), len(now))
	case c.old.Error != c.new.Error && !grown:
		return false, "the error differs"
	}
	return grown, ""
}

// details compares all but the messages and forks. A session that has grown
// may have gained what it lacked.
func (c *change) details(grown bool) string {
	differs := func(old, now string) bool { return old != now && (!grown || old != "") }
	names := []string{"model", "condition"}
	for _, t := range slices.Concat(c.old.Tags, c.new.Tags) {
		names = append(names, "tag."+t.Name)
	}
	for _, name := range names {
		old, now := c.old.Factor(name), c.new.Factor(name)
		// An export carries factors that were set after the import.
		setLater := slices.ContainsFunc(c.overlays, func(t sessions.Tag) bool {
			return t.Value == now && (t.Name == name || "tag."+t.Name == name)
		})
		if differs(old, now) && !setLater {
			return fmt.Sprintf("its %s is %s, and this record's is %s", strings.Replace(name, "tag.", "tag ", 1), cmp.Or(old, labels.None), cmp.Or(now, labels.None))
		}
	}
	tools := c.new.Tools
	if grown {
		tools = tools[:min(len(tools), len(c.old.Tools))]
	}
	switch {
	case !slices.EqualFunc(c.old.Tools, tools, sameTool):
		return "the tools differ"
	case differs(c.old.SubmissionTool, c.new.SubmissionTool):
		return "the submission_tool differs"
	case differs(c.old.Reference, c.new.Reference):
		return "the reference differs"
	}
	return ""
}

func sameTool(a, b sessions.Tool) bool {
	return a.Name == b.Name && a.Description == b.Description && sessions.SameJSON(a.Parameters, b.Parameters)
}

func sameCall(a, b sessions.Call) bool {
	return a.ID == b.ID && a.Name == b.Name && sessions.SameJSON(a.Arguments, b.Arguments)
}

func sameWords(a, b sessions.Message) bool {
	return a.Role == b.Role && a.Text == b.Text &&
		slices.EqualFunc(a.Calls, b.Calls, func(a, b sessions.Call) bool { a.ID = b.ID; return sameCall(a, b) })
}

func sameMessage(a, b sessions.Message) bool {
	return continues(a, b) && len(a.Text) == len(b.Text) && len(a.Reasoning) == len(b.Reasoning) && len(a.Calls) == len(b.Calls)
}

// continues reports whether b is a, or a with more at its end.
func continues(a, b sessions.Message) bool {
	return a.Role == b.Role && a.Name == b.Name && a.Model == b.Model && a.CallID == b.CallID && a.IsError == b.IsError &&
		strings.HasPrefix(b.Text, a.Text) && strings.HasPrefix(b.Reasoning, a.Reasoning) &&
		len(b.Calls) >= len(a.Calls) && slices.EqualFunc(a.Calls, b.Calls[:len(a.Calls)], sameCall)
}

// asFork returns the stored follow-up that a record is the log of: one that was
// joined before, and has now come alone. It must not pass for a longer session.
func asFork(old, record *sessions.Session) *sessions.Followup {
	n := len(old.Messages)
	if len(record.Messages) <= n || len(record.Followups) > 0 || record.Messages[n].Role != sessions.User {
		return nil
	}
	answer := (&sessions.Session{Messages: record.Messages[n:]}).Reply()
	for i, f := range old.Followups {
		if f.Question == record.Messages[n].Text && f.Answer == answer && slices.EqualFunc(old.Messages, record.Messages[:n], sameWords) {
			return &old.Followups[i]
		}
	}
	return nil
}
