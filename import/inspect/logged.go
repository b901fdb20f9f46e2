package inspect

import (
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"candor/import/jsonscan"
	"candor/import/message"
	"candor/sessions"
)

// A logged is one copy of a message. A log has many copies of each: the model's
// output, one in each later request, and one among the sample's final messages.
// Hashes tell which are the same, so that only the copy that is shown is decoded.
type logged struct {
	value jsonscan.Value
	role  string
	// id is not always this copy's: a pool keeps one id for all equal messages.
	id string
	// callID is the call that a result answers, or a reply's first call.
	callID string

	words     uint64 // a hash of its text
	key       uint64 // a hash of its role, its text and its calls
	reasoning uint64
	size      int // of its text
	hasCalls  bool
	hasMedia  bool

	steps []sessions.Message // nil until it is decoded
}

func (e *episode) newLogged(v jsonscan.Value, role string) *logged {
	m := &logged{value: v, role: role}
	var calls uint64
	for key, member := range v.Members() {
		switch key {
		case "role":
			if !member.IsBlank() {
				m.role = message.Role(member.Text())
			}
		case "id":
			m.id = member.Str()
		case "tool_call_id":
			m.callID = member.Text()
		case "content":
			e.hashContent(m, member)
		case "tool_calls":
			calls = e.hashCalls(m, member)
		}
	}
	if m.role == "" && m.callID != "" { // the R package vitals leaves it out
		m.role = sessions.ToolRole
	}
	m.key = mix(xxhash.Sum64String(m.role), xxhash.Sum64String(m.callID), m.words, calls)
	return m
}

func (e *episode) hashContent(m *logged, content jsonscan.Value) {
	addText := func(text jsonscan.Value) {
		if !text.IsBlank() {
			hash, size := e.attachments.hash(text)
			m.words, m.size = mix(m.words, hash), m.size+size
		}
	}
	if !content.IsList() {
		addText(content)
	}
	for _, part := range content.Elements() {
		switch part.Get("type").Str() {
		case "text":
			addText(part.Get("text"))
		case "reasoning":
			m.reasoning = mix(m.reasoning, e.attachments.hashDeep(part.Get("reasoning")))
		case "image", "audio", "video", "document":
			m.hasMedia = true
			m.words = mix(m.words)
		default:
			m.words = mix(m.words, e.attachments.hashDeep(part))
		}
	}
}

func (e *episode) hashCalls(m *logged, calls jsonscan.Value) (hash uint64) {
	for i, c := range calls.Elements() {
		id := c.Get("id").Text()
		if i == 0 {
			m.hasCalls, m.callID = true, id
		}
		hash = mix(hash, xxhash.Sum64String(id), e.attachments.hashDeep(c.Get("function")), e.attachments.hashDeep(c.Get("arguments")))
	}
	return hash
}

// madeUp returns a message that stands in no log just as it is.
func madeUp(step sessions.Message) *logged {
	words := xxhash.Sum64String(step.Text)
	return &logged{
		role: step.Role, callID: step.CallID, words: words, key: mix(words, xxhash.Sum64String(step.Role)),
		size: len(step.Text), steps: []sessions.Message{step},
	}
}

// decode returns a message's steps: one, unless its provider ran tools within it.
func (e *episode) decode(m *logged) []sessions.Message {
	if m.steps == nil {
		t := message.Transcript{Messages: make([]sessions.Message, 0, 1)}
		v := e.resolve(m.value)
		if t.AddAs(m.role, v) != nil {
			t.Unknown(v)
		}
		t.Flush()
		message.ClearModels(t.Messages) // each provider has its own spelling
		m.steps = t.Messages
	}
	return m.steps
}

// text returns what a message says, without its reasoning and its calls.
func (e *episode) text(m *logged) string {
	var texts []string
	for _, step := range e.decode(m) {
		if step.Role == m.role {
			texts = append(texts, step.Text)
		}
	}
	return message.Join("\n", texts...)
}

func (e *episode) callsOf(m *logged) (calls []sessions.Call) {
	if !m.hasCalls {
		return nil
	}
	for _, step := range e.decode(m) {
		calls = append(calls, step.Calls...)
	}
	return calls
}

// overlap reports whether one message's text holds the other's.
func (e *episode) overlap(a, b *logged) bool {
	if a.words == b.words {
		return true
	}
	x, y := strings.TrimSpace(e.text(a)), strings.TrimSpace(e.text(b))
	return e.work(len(x)+len(y)) && (strings.Contains(x, y) || strings.Contains(y, x))
}

// isCopyOf reports whether m may be a reply as Inspect passed it on. On the way its
// text may be added to, and its calls may be taken out or given new ids.
func (e *episode) isCopyOf(m, reply *logged) bool {
	if m.key == reply.key {
		return true
	}
	made := e.callsOf(reply)
	for _, c := range e.callsOf(m) {
		same := func(other sessions.Call) bool {
			return other.Name == c.Name && (other.ID == c.ID || sessions.SameJSON(other.Arguments, c.Arguments))
		}
		if !e.work(len(made)*(visitCost+len(c.Arguments))) || !slices.ContainsFunc(made, same) {
			return false
		}
	}
	return e.overlap(m, reply)
}

// isCleared reports whether a message is what Inspect leaves of one that it has
// emptied to save room.
func (e *episode) isCleared(m *logged) bool {
	const cleared = "(Tool result removed)"
	if m.role == sessions.ToolRole {
		return m.size == len(`"`+cleared+`"`) && e.text(m) == cleared
	}
	return m.role == sessions.Assistant && e.work(m.size) && strings.Contains(e.text(m), "(parameters and results removed from history)]")
}

// fuller picks, from two copies of a result, the one that lost less on its way.
func (e *episode) fuller(a, b *logged) *logged {
	switch {
	case a == nil || a.words != b.words && e.isCleared(a):
		return b
	case a.words == b.words || a.hasMedia || e.isCleared(b):
		return a
	case b.hasMedia || b.size > a.size:
		return b
	}
	return a
}
