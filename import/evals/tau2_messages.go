package evals

import (
	"fmt"
	"strings"

	"candor/import/jsonscan"
	"candor/import/message"
	"candor/sessions"
)

func putSystem(t *message.Transcript, name, text string) {
	if text != "" {
		t.Put(sessions.System, name, text)
	}
}

func addTau2Messages(t *message.Transcript, messages jsonscan.Value, withReasoning bool) error {
	for i, m := range messages.Elements() {
		t.Mark(message.Marks{Time: m.Get("timestamp").Time()})
		if m.Get("role").Text() == sessions.ToolRole {
			addTau2Results(t, m.Get("tool_messages").Or(m))
			continue
		}
		before := len(t.Messages)
		if err := t.Add(m); err != nil {
			return fmt.Errorf("message %d: %w", i+1, err)
		}
		if withReasoning && len(t.Messages) > before && m.Get("role").Str() == sessions.Assistant {
			step := &t.Messages[len(t.Messages)-1]
			step.Reasoning = message.MoreReasoning(step.Reasoning, rawReasoning(m.Get("raw_data")))
		}
	}
	t.Flush()
	return nil
}

// rawReasoning reads the provider's own response, which alone has the agent's reasoning.
func rawReasoning(raw jsonscan.Value) string {
	choice := raw.Get("choices").At(0).Or(raw)
	reply, _ := message.Reply(choice.Get("message").Bytes()) // many have no such response
	return reply.Reasoning
}

func addTau2Results(t *message.Transcript, results jsonscan.Value) {
	for _, result := range results.AsList() {
		t.Result(result.Get("id").Text(), "", result.Get("content").Text(), result.Get("error").Bool())
	}
	t.Flush()
}

// A speaker is one side of a voice conversation, which is logged a moment at a time.
type speaker struct {
	role, key string
	// step is the place of what it is saying, and said is that so far. It is nil in a pause.
	step      int
	said      *strings.Builder
	utterance string
}

// addTicks makes a step of each stretch of speech, in the order in which they began.
// Both sides may speak at once.
func addTicks(t *message.Transcript, ticks jsonscan.Value) {
	agent, user := &speaker{role: sessions.Assistant, key: "agent"}, &speaker{role: sessions.User, key: "user"}
	for _, tick := range ticks.Elements() {
		t.Mark(message.Marks{Time: tick.Get("timestamp").Time()})
		agent.addTick(t, tick, user)
		user.addTick(t, tick, agent)
	}
}

func (s *speaker) addTick(t *message.Transcript, tick jsonscan.Value, other *speaker) {
	chunk := tick.Get(s.key + "_chunk")
	text, utterance := chunk.Get("content").Text(), chunk.Get("utterance_ids").At(0).Text()
	switch {
	case text != "" && s.said != nil:
		if utterance != s.utterance {
			s.said.WriteString(" ")
		}
		s.said.WriteString(text)
		t.Messages[s.step].Text = s.said.String()
	case text != "" && len(t.Messages) < message.MaxSteps:
		t.Put(s.role, "", text)
		s.step, s.said = len(t.Messages)-1, &strings.Builder{}
		s.said.WriteString(text)
	case tick.Path(other.key+"_chunk.content").Text() != "":
		s.said = nil
	}
	if text != "" {
		s.utterance = utterance
	}

	calls := tick.Get(s.key + "_tool_calls")
	if calls.Len() == 0 {
		calls = chunk.Get("tool_calls")
	}
	if calls.Len() > 0 {
		s.said = nil
		t.Begin(sessions.Message{Role: s.role})
		for _, c := range calls.Elements() {
			t.Call(message.DecodeCall(c))
		}
	}
	addTau2Results(t, tick.Get(s.key+"_tool_results"))
}
