package codex

import (
	"fmt"
	"slices"
	"strings"

	"candor/import/agents/thread"
	"candor/import/jsonscan"
	"candor/import/message"
	"candor/sessions"
)

// This file has what takes steps out of the agent's context.

// compact replaces the agent's context. Codex keeps the user's requests, and newer
// versions list all that they keep.
func (c *conversation) compact(compacted jsonscan.Value) {
	history, summary := compacted.Get("replacement_history"), compacted.Get("message").Text()
	c.dropDraft(summary)
	kept := map[string]bool{}
	for _, item := range history.Elements() {
		kept[message.Flatten(item.Get("content"))] = true
	}
	known := map[string]bool{"": true, c.instructions: true}
	c.inContext = slices.DeleteFunc(c.inContext, func(step int) bool {
		m := &c.Messages[step]
		isListed := m.Text != "" && kept[m.Text]
		isExempt := m.Role == sessions.Event || m.Role == sessions.System && m.Name == "" || m.Role == sessions.User && !history.IsList()
		known[m.Text], m.Compacted = true, !isListed && !isExempt
		return !isListed
	})
	c.Event(thread.Compaction, "The context was compacted.")
	for _, item := range history.Elements() {
		text := message.Flatten(item.Get("content"))
		switch {
		case item.Has("encrypted_content") && summary == "":
			c.Put(sessions.System, thread.Summary, encrypted)
		case !known[text] && (summary == "" || !strings.HasSuffix(text, summary)):
			c.Put(sessions.System, thread.Context, text)
		}
	}
	if summary != "" {
		c.Put(sessions.System, thread.Summary, summary)
	}
}

// dropDraft takes away the reply in which the model wrote a summary. The summary
// repeats it, and it must not pass for a report to the user.
func (c *conversation) dropDraft(summary string) {
	last := len(c.Messages) - 1
	if last < 0 || c.Messages[last].Role != sessions.Assistant || c.events.announced == c.Messages[last].Text {
		return
	}
	if draft := c.Messages[last].Text; draft != "" && strings.HasSuffix(summary, draft) {
		c.Messages, c.origins = c.Messages[:last], c.origins[:last]
		c.live, c.inContext = c.live[:len(c.live)-1], c.inContext[:len(c.inContext)-1]
	}
}

// rollBack takes back the user's last requests, and all that came of them.
func (c *conversation) rollBack(turns int64) {
	cut := len(c.live)
	if turns > 0 && len(c.requests) > 0 {
		cut = c.requests[max(0, int64(len(c.requests))-turns)]
	}
	c.rewind(cut, fmt.Sprintf("The thread was rolled back. Turns taken back: %d.", turns))
}

// revertTo takes back every step from an ordinal on, before the lines of a new file.
func (c *conversation) revertTo(ordinal int64, next []line) {
	cut := len(c.live)
	for cut > 0 && c.origins[c.live[cut-1]].ordinal >= ordinal {
		cut--
	}
	if len(next) > 0 {
		c.Mark(message.Marks{Time: next[0].Get("timestamp").Time()})
	}
	c.rewind(cut, "The thread was reverted to an earlier turn.")
	c.noteSteps(origin{ordinal: ordinal})
}

func (c *conversation) rewind(cut int, why string) {
	undoesCompaction := false
	for _, step := range c.live[cut:] {
		m := &c.Messages[step]
		m.State = sessions.Rewound
		undoesCompaction = undoesCompaction || m.Role == sessions.Event && m.Name == thread.Compaction
	}
	c.live = c.live[:cut]
	standing, _ := slices.BinarySearch(c.requests, cut)
	c.requests = c.requests[:standing]
	if undoesCompaction {
		c.restoreContext()
	}
	c.Event(thread.Rewind, why)
}

// restoreContext gives the agent back the steps since the last compaction that still stands.
func (c *conversation) restoreContext() {
	for _, step := range slices.Backward(c.live) {
		m := &c.Messages[step]
		if m.Role == sessions.Event && m.Name == thread.Compaction {
			return
		}
		if m.Compacted {
			m.Compacted, c.inContext = false, append(c.inContext, step)
		}
	}
}
