package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"candor/import/jsonscan"
	"candor/import/message"
	"candor/sessions"
)

// This file words the events that are neither a model's turn nor a tool call.

// Kinds of happening, and the names of their steps.
const (
	compaction = "compaction"
	truncation = "truncation"
	retry      = "retry" // it ends an abandoned attempt
)

func (w *writer) writeEvent(h happening) {
	name, text := w.describe(h)
	if text == "" {
		return
	}
	isEnding := name == "limit" || name == "error"
	if isEnding && h.scope.run == nil && !h.scope.abandoned && w.latestMain == w.lastMain {
		w.writeEnd()
	}
	marks := w.marksIn(h.scope)
	marks.Time = h.event.Get("timestamp").Time()
	w.limited = w.limited || name == "limit"
	w.announced = w.announced || marks.Agent == "" && (name == compaction || name == truncation)
	failed := name == "error" || name == retry || h.kind == "sandbox" && h.event.Get("result").Int() != 0
	w.put(marks, sessions.Message{Role: sessions.Event, Name: name, Text: text, IsError: failed})
}

// describe returns no text for an event that is not shown.
func (w *writer) describe(h happening) (name, text string) {
	get := func(path string) string { return w.textOf(h.event.Path(path)) }
	switch h.kind {
	case "sandbox":
		return h.kind, w.describeSandbox(h)
	case "approval", "review":
		return h.kind, w.describeDecision(h.event)
	case compaction:
		return h.kind, describeCompaction(h.event)
	case "sample_limit":
		return "limit", cmp.Or(get("message"), describeLimit(h.event))
	case "error":
		failure, final := get("error.message"), w.sample.Path("error.message").Text()
		if w.work(len(final)) && !strings.Contains(final, failure) {
			return h.kind, failure
		}
		return "", "" // the session has it as its error
	case retry:
		return h.kind, "The sample failed, and was run again from its start: " + get("message")
	case "interrupt":
		return h.kind, fmt.Sprintf("The agent was interrupted (%s).", message.Join(", ", get("source"), get("interrupted")))
	case "input":
		return h.kind, get("input")
	case "branch":
		return h.kind, "The run branched here."
	case truncation:
		return h.kind, get("data")
	case "info":
		return h.kind, message.Join(": ", get("source"), get("data"))
	}
	return message.Unrecognised, w.describeUnknown(h.event)
}

// describeUnknown gives an event as JSON, without the keys that every event has.
func (w *writer) describeUnknown(event jsonscan.Value) string {
	var members []string
	for key, v := range w.resolve(event).Members() {
		if !v.IsNull() && !slices.Contains([]string{"uuid", "span_id", "timestamp", "working_start", "pending"}, key) {
			members = append(members, jsonscan.Quote(key).Raw()+":"+v.Raw())
		}
	}
	return jsonscan.Embedded("{" + strings.Join(members, ",") + "}").Text()
}

// describeSandbox shows a command that no tool call accounts for, such as one that a
// solver found in the model's reply, or an agent that runs in the sandbox by itself.
func (w *writer) describeSandbox(h happening) string {
	if h.scope.run != nil && !h.scope.inAgent {
		return "" // it is how the tool did what its call and its result show
	}
	if len(w.turns) > 0 && w.precedesTurns(h.event) {
		return "" // it set the sandbox up, or started an agent whose turns follow
	}
	get := func(key string) string { return strings.TrimRight(w.textOf(h.event.Get(key)), " \n") }
	command := cmp.Or(get("cmd"), message.Join(" ", get("action"), get("file")))
	isPlumbing := func(name string) bool { return strings.Contains(command, name) }
	if slices.ContainsFunc([]string{"inspect-sandbox-tools", "inspect-tool-support", "/var/tmp/sandbox-services"}, isPlumbing) {
		return ""
	}
	status := ""
	if code := h.event.Get("result").Int(); code != 0 {
		status = fmt.Sprintf("[exit code %d]", code)
	}
	return message.Join("\n", "$ "+command, get("input"), get("output"), status)
}

// precedesTurns reports whether a command began before any model was asked. It is
// logged when it ends.
func (w *writer) precedesTurns(event jsonscan.Value) bool {
	began := event.Get("timestamp").Time()
	return w.turnsWritten == 0 || !began.IsZero() && began.Before(w.turns[0].event.Get("timestamp").Time())
}

func (w *writer) describeDecision(event jsonscan.Value) string {
	who, decision := event.First("approver", "reviewer").Text(), event.Get("decision").Text()
	if who == "auto" && decision == "approve" { // the policy of approving every call
		return ""
	}
	text := fmt.Sprintf("%s decided on the call to %s: %s", cmp.Or(who, "An approver"), event.Path("call.function").Text(), decision)
	if modified := event.Get("modified"); modified.IsObject() {
		text += " it to " + modified.Get("function").Text() + " " + w.textOf(modified.Get("arguments"))
	}
	return message.Join("\n", text, w.textOf(event.Get("explanation")))
}

func describeCompaction(event jsonscan.Value) string {
	text := "The conversation was compacted"
	if kind := event.Get("type").Text(); kind != "" {
		text += " (" + kind + ")"
	}
	if before, after := event.Get("tokens_before").Text(), event.Get("tokens_after").Text(); before != "" && after != "" {
		text += " from " + before + " to " + after + " tokens"
	}
	return text + "."
}

func describeLimit(limit jsonscan.Value) string {
	return message.Join(" of ", "The sample reached its "+message.Join(" ", limit.Get("type").Text(), "limit"), limit.Get("limit").Text()) + "."
}

// writeLimit tells of a limit that the sample names, though no event did.
func (w *writer) writeLimit() {
	if limit := w.sample.Get("limit"); limit.IsObject() && !w.limited {
		w.putEvent(message.Marks{}, "limit", describeLimit(limit))
	}
}
