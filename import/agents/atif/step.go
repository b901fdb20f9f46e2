package atif

import (
	"cmp"
	"strings"

	"candor/import/agents/thread"
	"candor/import/jsonscan"
	"candor/import/message"
	"candor/sessions"
)

const copiedContext = "copied context"

func headOf(step jsonscan.Value, model string) sessions.Message {
	head := sessions.Message{Role: step.Get("source").Keyword()}
	if head.Role == "agent" {
		head.Role, head.Model = sessions.Assistant, cmp.Or(step.Get("model_name").Text(), model)
	}
	if step.Get("is_copied_context").Bool() {
		head.Name = copiedContext
	}
	return head
}

func (c *conversation) addStep(t trajectory, step jsonscan.Value, embedded map[string]jsonscan.Value) {
	before := len(c.Messages)
	marks := message.Marks{Agent: c.agentOf(step), Time: step.Get("timestamp").Time()}
	c.Mark(marks)
	head := headOf(step, t.Path("agent.model_name").Text())
	if change := step.Path("extra.context_management"); head.Role == sessions.System && change.IsObject() {
		head.Role, head.Name = sessions.Event, thread.Compaction
		if change.Get("boundary").Str() == "replace" {
			c.compact()
		}
	}
	c.Begin(head)
	c.Think(step.Get("reasoning_content").Text())
	c.addMessage(step, head)
	c.End()

	for _, result := range step.Path("observation.results").Elements() {
		for _, ref := range result.Get("subagent_trajectory_ref").AsList() {
			c.addReferred(t, ref, embedded)
		}
		if content := result.Get("content"); !content.IsNull() {
			text := message.Flatten(content)
			c.Result(result.Get("source_call_id").Text(), "", text, hasFailed(result, step, text))
			c.Flush()
		}
	}
	c.noteShown(step, before)
}

// agentOf names a step's agent. Converters of Claude Code's logs keep a sub-agent's steps among the rest.
func (c *conversation) agentOf(step jsonscan.Value) string {
	if c.agent == "" && step.Path("extra.is_sidechain").Bool() {
		return cmp.Or(step.Path("extra.agent_id").Str(), "sidechain")
	}
	return c.agent
}

func (c *conversation) addMessage(step jsonscan.Value, head sessions.Message) {
	content, calls := step.Get("message"), step.Get("tool_calls")
	if head.Role == sessions.Assistant && calls.Len() == 0 && content.IsString() && step.Path("observation.results").Len() > 0 {
		prose, commands := commandsIn(content.Str())
		c.Say(prose)
		for _, call := range commands {
			c.Call(call)
		}
		return
	}
	c.Content(content)
	for _, call := range calls.Elements() {
		c.Call(message.DecodeCall(call))
	}
}

// hasFailed looks where converters put what the format has no field for.
func hasFailed(result, step jsonscan.Value, text string) bool {
	flags := []jsonscan.Value{result, result.Get("extra")}
	if step.Path("observation.results").Len() == 1 {
		flags = append(flags, step.Get("extra"))
	}
	for _, v := range flags {
		if v.First("is_error", "tool_result_is_error").Bool() || v.First("exit_code", "returncode").Int() != 0 {
			return true
		}
	}
	return thread.ReturnCode(text) != 0
}

func (c *conversation) addReferred(t trajectory, ref jsonscan.Value, embedded map[string]jsonscan.Value) {
	name := ref.Get("trajectory_path").Text()
	inline := embedded[ref.First("trajectory_id", "session_id").Text()]
	sub, ok := c.open(t, name)
	switch {
	case ok:
		c.used[inline] = true
		c.addSubagent(sub)
	case inline.Exists():
		c.addSubagent(trajectory{inline, t.path})
	case resolve(t.path, name) == "":
		c.Event("sub-agent not found", ref.First("trajectory_path", "trajectory_id", "session_id").Text())
	}
}

// compact takes the steps so far out of the main agent's context.
func (c *conversation) compact() {
	for i := c.compacted; i < len(c.Messages) && c.agent == ""; i++ {
		m := &c.Messages[i]
		m.Compacted = m.Agent == "" && m.Role != sessions.System && m.Role != sessions.Event
	}
	c.compacted = len(c.Messages)
}

// keyOf is what a step has in common with a copy of it.
func keyOf(step jsonscan.Value) string {
	return strings.TrimSpace(message.Flatten(step.Get("message"))) + step.Get("tool_calls").At(0).Get("tool_call_id").Text()
}

func (c *conversation) noteShown(step jsonscan.Value, first int) {
	place := 0
	if c.agent == "" {
		place = first + 1
	}
	c.shown[keyOf(step)] = max(c.shown[keyOf(step)], place)
	for _, result := range step.Path("observation.results").Elements() { // a copy may have it as the user's words
		key := strings.TrimSpace(message.Flatten(result.Get("content")))
		c.shown[key] = max(c.shown[key], 0)
	}
}

func (c *conversation) isKnown(step jsonscan.Value) bool {
	_, ok := c.shown[keyOf(step)]
	return ok
}

// skipCopy reports whether a copied step is in the transcript already. A reply is
// often copied in another wording, so it counts as known unless it has calls that aren't.
func (c *conversation) skipCopy(step jsonscan.Value) bool {
	place, known := c.shown[keyOf(step)]
	if c.agent == "" && place > 0 && place <= len(c.Messages) {
		c.Messages[place-1].Compacted = false // the agent has it again
	}
	return known || step.Get("source").Keyword() == "agent" && step.Get("tool_calls").Len() == 0
}
