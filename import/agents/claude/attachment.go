package claude

import (
	"cmp"
	"strings"

	"candor/import/agents/thread"
	"candor/import/jsonscan"
	"candor/import/message"
	"candor/sessions"
)

// systemPrompt names the step that holds it.
const systemPrompt = "prompt"

// addAttachment shows what Claude Code added to the agent's context: files, hooks'
// output, reminders, and messages that came while it was working.
func (c *conversation) addAttachment(ln *line) {
	attachment := ln.Get("attachment")
	kind := attachment.Get("type").Str()
	switch {
	case kind == "queued_command":
		c.addQueued(ln, attachment)
	case kind == "prompt_snapshot":
		c.addSystemPrompt(ln, attachment)
	case ln.Get("rendered").At(0).Exists(): // newer versions record the very words
		c.put(ln, sessions.System, kind, rendered(ln.Get("rendered")))
	case kind == "model_call":
	case strings.HasPrefix(kind, "hook_"):
		c.addHook(ln, kind, attachment)
	case holdsText(attachment):
		c.put(ln, sessions.System, kind, thread.Describe(attachment, attachmentDetails))
	}
}

var attachmentDetails = thread.Set(`type base64 displayPath numLines startLine totalLines itemCount isInitial skillCount
	toolUseID hookEvent durationMs addedLines`)

// holdsText is false for an attachment that has nothing but flags, numbers and empty lists.
func holdsText(v jsonscan.Value) bool {
	for key, member := range v.Members() {
		if !attachmentDetails[key] && holdsText(member) {
			return true
		}
	}
	for _, element := range v.Elements() {
		if holdsText(element) {
			return true
		}
	}
	return v.IsString() && !v.IsBlank()
}

func rendered(messages jsonscan.Value) string {
	var texts []string
	for _, m := range messages.Elements() {
		text := strings.TrimPrefix(message.Flatten(m.Get("content").Or(m)), "<system-reminder>\n")
		texts = append(texts, strings.TrimSuffix(text, "\n</system-reminder>"))
	}
	return strings.Join(texts, "\n")
}

func (c *conversation) addQueued(ln *line, attachment jsonscan.Value) {
	text := message.Flatten(attachment.Get("prompt"))
	if c.queue.wasShown(text) {
		return
	}
	speaker := speakerOf(ln, text)
	if speaker.Role == sessions.User && (!isFromUser(attachment) || attachment.Get("isMeta").Bool()) {
		speaker = sessions.Message{Role: sessions.System, Name: "notification"}
	}
	c.put(ln, speaker.Role, speaker.Name, text)
}

// addSystemPrompt shows the prompt when it is first recorded, and whenever it changes.
func (c *conversation) addSystemPrompt(ln *line, snapshot jsonscan.Value) {
	if c.isMain && c.log.tools == nil {
		for _, tool := range snapshot.Get("tools").Elements() {
			schema := tool.Get("schema").Embedded()
			c.log.tools = append(c.log.tools, sessions.Tool{
				Name: tool.Get("name").Str(), Description: tool.Get("description").Str(), Parameters: schema.Get("input_schema").Or(schema).Text(),
			})
		}
	}
	prompt := snapshot.Get("systemPrompt")
	if prompt.Raw() == c.systemPrompt {
		return
	}
	c.systemPrompt = prompt.Raw()
	c.put(ln, sessions.System, systemPrompt, thread.Describe(prompt, nil))
}

// addHook shows a hook's output as a system step if the agent is told of it.
func (c *conversation) addHook(ln *line, kind string, hook jsonscan.Value) {
	event := hook.Get("hookEvent").Str()
	role := sessions.Event
	if hooksThatTell[kind] || kind == "hook_success" && (event == "UserPromptSubmit" || event == "SessionStart") {
		role = sessions.System
	}
	text := thread.Describe(hook, hookDetails)
	if kind == "hook_success" || kind == "hook_additional_context" {
		text = thread.Describe(hook.Get("content"), nil)
	}
	if kind == "hook_success" && text == "" { // it printed JSON, or only to standard error
		role, text = sessions.Event, thread.Describe(hook.Get("stderr"), nil)
	}
	c.put(ln, role, message.Join(" ", "hook", cmp.Or(hook.Get("hookName").Str(), event)), text)
}

var (
	hooksThatTell = thread.Set("hook_additional_context hook_blocking_error hook_stopped_continuation")
	hookDetails   = thread.Set("type hookName hookEvent toolUseID durationMs")
)
