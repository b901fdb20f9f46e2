package claude

import (
	"slices"
	"strings"

	"candor/import/message"
	"candor/sessions"
)

// A queue holds what the user sent while the agent was working. A message leaves it
// in one of three ways: as the next request (dequeue), into the running turn
// (remove), or back to the user's editor (popAll, popOne). Depending on the version,
// one that went into the turn is logged again as an attachment, before or after.
type queue struct {
	waiting []*queued
	// shown counts the texts of this turn that were shown when they were removed,
	// and delivered those that were shown from another line.
	shown, delivered map[string]int
}

type queued struct {
	line *line
	text string
}

func (c *conversation) changeQueue(ln *line) {
	q := &c.queue
	text := strings.TrimSpace(message.Flatten(ln.Get("content")))
	switch ln.Get("operation").Str() {
	case "enqueue":
		q.waiting = append(q.waiting, &queued{ln, text})
	case "dequeue":
		q.take(text)
	case "popOne":
		if text == "" && len(q.waiting) > 0 {
			text = q.waiting[len(q.waiting)-1].text
		}
		q.take(text)
	case "remove":
		c.addRemoved(ln, q.take(text))
	default:
		q.waiting = nil
	}
}

// maxSearch is far more messages than anyone leaves waiting.
const maxSearch = 1000

// take removes a text from the queue, or the oldest if the line names none.
func (q *queue) take(text string) string {
	at := slices.IndexFunc(q.waiting[:min(len(q.waiting), maxSearch)], func(m *queued) bool { return text == "" || m.text == text })
	if at < 0 {
		return text
	}
	text = q.waiting[at].text
	copy(q.waiting[1:], q.waiting[:at])
	q.waiting = q.waiting[1:]
	return text
}

func (c *conversation) addRemoved(ln *line, text string) {
	q := &c.queue
	switch reason := ln.Get("reason").Str(); {
	case strings.HasPrefix(text, `{"task_id":`): // some versions queue their own bookkeeping
	case q.delivered[text] > 0:
		q.delivered[text]--
	case reason != "" && !strings.Contains(reason, "absorb") && !strings.Contains(reason, "deliver"):
		c.put(ln, sessions.Event, "message withdrawn", text)
	default:
		speaker := speakerOf(ln, text)
		c.put(ln, speaker.Role, speaker.Name, text)
		q.shown = counted(q.shown, text)
	}
}

func counted(counts map[string]int, text string) map[string]int {
	if counts == nil {
		counts = map[string]int{}
	}
	counts[text]++
	return counts
}

// wasShown is asked of each text that reaches the agent. It reports whether the
// queue has shown that text already.
func (q *queue) wasShown(text string) bool {
	if len(q.waiting) == 0 && len(q.shown) == 0 {
		return false
	}
	text = strings.TrimSpace(text)
	if q.shown[text] > 0 {
		q.shown[text]--
		return true
	}
	q.delivered = counted(q.delivered, text)
	return false
}

// closeTurn is called when the model answers. After that, the same text is a new message.
func (q *queue) closeTurn() { q.shown = nil }

// addUndelivered shows what the user sent that the log doesn't show arriving.
func (c *conversation) addUndelivered() {
	for _, m := range c.queue.waiting {
		if c.queue.delivered[m.text] == 0 && injectedAs(m.text) == "" {
			c.put(m.line, sessions.Event, "message still queued", m.text)
		}
	}
}
