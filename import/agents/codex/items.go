package codex

import (
	"cmp"
	"regexp"
	"strings"

	"candor/import/agents/thread"
	"candor/import/jsonscan"
	"candor/import/message"
	"candor/sessions"
)

// encrypted stands for text that only the model's provider can read.
const encrypted = "[encrypted]"

// bulk has the keys whose values say nothing to a reader.
var bulk = thread.Set("id thread_id turn_id encrypted_content internal_chat_message_metadata_passthrough")

// addItem reads a response item: something that the model said or was sent.
func (c *conversation) addItem(item jsonscan.Value) error {
	switch kind := item.Get("type").Keyword(); kind {
	case "message":
		return c.addMessage(item)
	case "agent_message":
		c.addFromAgent(item)
	case "additional_tools":
		c.addTools(item.Get("tools"))
	case "compaction", "compaction_summary", "context_compaction":
		c.Put(sessions.System, thread.Summary, encrypted)
	case "", "ghost_snapshot", "compaction_trigger":
	default:
		if !c.AddResponseItem(withArguments(kind, item)) {
			c.Put(sessions.System, kind, thread.Describe(item, bulk))
		}
	}
	return nil
}

// withArguments makes a call of an unknown kind its own arguments, since nothing says
// which of its keys holds what the agent did.
func withArguments(kind string, item jsonscan.Value) jsonscan.Value {
	known := kind == "function_call" || kind == "web_search_call" || kind == "image_generation_call"
	if known || !strings.HasSuffix(kind, "_call") || message.DecodeCall(item).Arguments != "" || item.First("action", "queries", "code").Exists() {
		return item
	}
	return jsonscan.Embedded(`{"arguments":` + item.Raw() + "," + item.Raw()[1:])
}

func (c *conversation) addMessage(item jsonscan.Value) error {
	before := len(c.Messages)
	if err := c.Add(item); err != nil {
		return err
	}
	for i := before; i < len(c.Messages); i++ {
		m := &c.Messages[i]
		if m.Role == "developer" || m.Role == sessions.User && isInjected(item, m.Text) {
			m.Role, m.Name = sessions.System, thread.Context
		}
	}
	// Newer versions send the header's instructions as a message too.
	if last := len(c.Messages) - 1; last == before && c.instructions != "" && c.Messages[last].Text == c.instructions {
		c.Messages = c.Messages[:last]
	}
	return nil
}

var injected = regexp.MustCompile(`^\s*(<(environment_context|user_instructions|permissions instructions|turn_aborted|skill|` +
	`user_shell_command|user_action|subagent_notification|hook_prompt|recommended_plugins|goal_context|codex_internal_context)[ >]|` +
	`# AGENTS\.md instructions|Warning: (apply_patch was requested|The maximum number of unified exec))`)

// isInjected reports whether Codex wrote a message in the user's name. Newer
// versions say where each part came from.
func isInjected(item jsonscan.Value, text string) bool {
	if injected.MatchString(text[:min(len(text), 100)]) {
		return true
	}
	kinds := item.Path("internal_chat_message_metadata_passthrough.content_item_kinds")
	for _, kind := range kinds.Elements() {
		if strings.HasPrefix(kind.Str(), "user.") || kind.Str() == "unknown" {
			return false
		}
	}
	return kinds.Len() > 0
}

// addFromAgent shows a message from another agent. To a sub-agent, the one that
// started it is its user.
func (c *conversation) addFromAgent(item jsonscan.Value) {
	author, role := cmp.Or(item.Get("author").Str(), "another agent"), sessions.System
	if c.isSubagent && strings.HasPrefix(item.Get("recipient").Str(), author+"/") {
		role = sessions.User
	}
	c.Begin(sessions.Message{Role: role, Name: "from " + author})
	for _, part := range item.Get("content").AsList() {
		if part.Has("encrypted_content") {
			c.Say(encrypted)
		} else {
			c.Content(part)
		}
	}
	if !item.Get("encrypted_content").IsBlank() {
		c.Say(encrypted)
	}
	c.End()
}

var failureText = regexp.MustCompile(`^(apply_patch verification failed|patch rejected|Script failed|execution error|failed in sandbox|` +
	`(exec_command|write_stdin) failed|exec command rejected|unsupported (custom tool )?call|failed to parse function arguments|aborted)`)

// saysFailed knows the results in which Codex reports a failure without an exit code.
func saysFailed(result string) bool { return failureText.MatchString(result[:min(len(result), 40)]) }
