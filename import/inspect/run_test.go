package inspect_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	importer "candor/import"
	"candor/import/importtest"
	"candor/sessions"
)

// This file makes synthetic logs. A run records events as Inspect does, and writes
// them in each layout that Inspect has had.

type object = map[string]any

type rawJSON = json.RawMessage

// A chat is a list of messages.
type chat []object

func (c chat) with(more ...object) chat { return slices.Concat(c, more) }

const task = "Find the number."

type run struct {
	open   []*recorded // the spans that have not ended, from the root
	serial int
	// tools, model and role are those of the next request.
	tools       []string
	model, role string
	final       chat
	more        object // other keys of the sample
	roles       object
}

// A recorded is an event, or a span with its members.
type recorded struct {
	event      object
	kind, name string
	members    []*recorded
}

func newRun() *run {
	return &run{open: []*recorded{{}}, tools: []string{"bash"}, model: "lab/aster", more: object{}}
}

func (r *run) message(role string, content any) object {
	r.serial++
	return object{"id": fmt.Sprint("m", r.serial), "role": role, "content": content}
}

func (r *run) system(text string) object { return r.message("system", text) }
func (r *run) user(text string) object   { return r.message("user", text) }

func (r *run) task() object { return edited(r.user(task), "source", "input") }

// says makes a reply. Each call is a tool's name, a space, and its one argument.
func (r *run) says(text string, calls ...string) object {
	m := r.message("assistant", text)
	var made []object
	for _, call := range calls {
		r.serial++
		name, argument, _ := strings.Cut(call, " ")
		made = append(made, object{"id": fmt.Sprint("c", r.serial), "function": name, "arguments": object{"input": argument}, "type": "function"})
	}
	if made != nil {
		m["tool_calls"] = made
	}
	return m
}

func callOf(reply object, n int) object { return reply["tool_calls"].([]object)[n] }

// edited returns a copy with some keys changed. A nil takes its key out.
func edited(m object, pairs ...any) object {
	m = maps.Clone(m)
	for i := 0; i < len(pairs); i += 2 {
		m[pairs[i].(string)] = pairs[i+1]
	}
	maps.DeleteFunc(m, func(_ string, v any) bool { return v == nil })
	return m
}

func (r *run) add(member *recorded) {
	parent := r.open[len(r.open)-1]
	parent.members = append(parent.members, member)
}

func (r *run) event(kind string, pairs ...any) object {
	r.serial++
	at := time.Date(2026, 1, 1, 0, 0, r.serial, 0, time.UTC).Format(time.RFC3339)
	event := edited(object{"event": kind, "timestamp": at}, pairs...)
	r.add(&recorded{event: event})
	return event
}

func (r *run) span(kind, name string, body func()) {
	s := &recorded{kind: kind, name: name}
	r.add(s)
	r.open = append(r.open, s)
	body()
	r.open = r.open[:len(r.open)-1]
}

// as runs body with another role and other tools.
func (r *run) as(role string, tools []string, body func()) {
	oldRole, oldTools := r.role, r.tools
	r.role, r.tools = role, tools
	body()
	r.role, r.tools = oldRole, oldTools
}

// aside asks with no tools, and returns nothing to the conversation.
func (r *run) aside(input chat, reply string) { r.as("", nil, func() { r.ask(input, r.says(reply)) }) }

// ask records a request, and returns the conversation with its reply.
func (r *run) ask(input chat, reply object, pairs ...any) chat {
	tools := []object{}
	for _, name := range r.tools {
		tools = append(tools, object{"name": name, "description": "Runs " + name + ".", "parameters": object{"type": "object"}})
	}
	output := object{"choices": []object{{"message": reply}}, "usage": object{"total_tokens": 10}}
	r.event("model", append([]any{"model", r.model, "role", r.role, "input", input, "tools", tools, "output", output}, pairs...)...)
	return input.with(reply)
}

func (r *run) result(reply object, n int, text string) object {
	c := callOf(reply, n)
	return edited(r.message("tool", text), "tool_call_id", c["id"], "function", c["function"])
}

// runs carries out one of a reply's calls, and returns its result.
func (r *run) runs(reply object, n int, text string, body func()) object {
	c, result := callOf(reply, n), r.result(reply, n, text)
	r.span("tool", c["function"].(string), func() {
		r.event("tool", "id", c["id"], "function", c["function"], "arguments", c["arguments"], "result", text, "message_id", result["id"])
		if body != nil {
			body()
		}
	})
	return result
}

// acts is a turn with one call, and its result.
func (r *run) acts(input chat, call, result string) chat {
	reply := r.says("", call)
	return r.ask(input, reply).with(r.runs(reply, 0, result, nil))
}

// grades is what a scorer does.
func (r *run) grades(intermediate bool) {
	r.aside(chat{r.user("Is this right? " + task)}, "VERDICT wrong")
	r.event("score", "score", object{"value": "I", "answer": "7", "explanation": "VERDICT wrong"}, "intermediate", intermediate)
}

// A layout is one of the ways in which Inspect has written a sample.
type layout string

const (
	pooled     layout = "pooled"      // requests refer to a pool
	writtenOut layout = "written out" // each request has all its messages
	nested     layout = "nested"      // no spans and no ids, and events within events
)

var layouts = []layout{pooled, writtenOut, nested}

// An encoder writes one sample in one layout.
type encoder struct {
	layout      layout
	attachments object
	keys        map[string]string
	pool        []any
	places      map[string]int
	spans       int
}

// condense takes out the ids that a layout lacks, and moves long text to attachments.
func (e *encoder) condense(v any, attach bool) any {
	switch v := v.(type) {
	case string:
		if len(v) <= 12 || !attach {
			return v
		}
		if e.keys[v] == "" {
			e.keys[v] = fmt.Sprintf("%032x", len(e.keys))
			e.attachments[e.keys[v]] = v
		}
		return "attachment://" + e.keys[v]
	case chat:
		return e.condense([]object(v), attach)
	case []object:
		list := []any{}
		for _, element := range v {
			list = append(list, e.condense(element, attach))
		}
		return list
	case object:
		out := object{}
		for _, key := range slices.Sorted(maps.Keys(v)) {
			isText := slices.Contains([]string{"content", "input", "output", "arguments", "text", "result"}, key)
			if _, isString := v[key].(string); isString && !isText {
				out[key] = v[key]
			} else {
				out[key] = e.condense(v[key], attach)
			}
		}
		if e.layout == nested && v["content"] != nil {
			delete(out, "id")
		}
		return out
	}
	return v
}

// refs pools messages. Like Inspect, it takes two that differ only in their ids for one.
func (e *encoder) refs(input chat) (ranges [][2]int) {
	for _, m := range input {
		key := marshal(edited(m, "id", nil))
		place, ok := e.places[key]
		if !ok {
			place, e.places[key] = len(e.pool), len(e.pool)
			e.pool = append(e.pool, e.condense(m, true))
		}
		if last := len(ranges) - 1; last >= 0 && ranges[last][1] == place {
			ranges[last][1]++
		} else {
			ranges = append(ranges, [2]int{place, place + 1})
		}
	}
	return ranges
}

func (e *encoder) events(s *recorded, spanID, outerID any) []any {
	events := []any{}
	for _, m := range s.members {
		switch {
		case m.event != nil:
			event := edited(m.event, "span_id", spanID)
			if event["event"] == "tool" && s.kind == "tool" {
				event = edited(event, "span_id", outerID)
			}
			if input, ok := event["input"].(chat); ok && e.layout == pooled {
				event["input"], event["input_refs"] = chat{}, e.refs(input)
			}
			events = append(events, e.condense(event, true))
		case e.layout != nested:
			e.spans++
			id := fmt.Sprint("s", e.spans)
			events = append(events, object{"event": "span_begin", "id": id, "span_id": id, "parent_id": spanID, "type": m.kind, "name": m.name})
			events = append(append(events, e.events(m, id, spanID)...), object{"event": "span_end", "id": id, "span_id": id})
		default:
			events = append(events, e.nest(m)...)
		}
	}
	return events
}

func (e *encoder) nest(s *recorded) []any {
	within := e.events(s, nil, nil)
	switch s.kind {
	case "tool":
		return []any{edited(within[0].(object), "events", within[1:], "message_id", nil)}
	case "handoff":
		return []any{edited(within[0].(object), "agent", s.name)}
	case "subtask":
		return []any{object{"event": "subtask", "name": s.name, "events": within}}
	case "init", "solver", "scorer", "agent":
		step := object{"event": "step", "type": s.kind, "name": s.name}
		return slices.Concat([]any{edited(step, "action", "begin")}, within, []any{edited(step, "action", "end")})
	}
	return within
}

func marshal(v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(data)
}

func (r *run) sample(l layout) object {
	e := &encoder{layout: l, attachments: object{}, keys: map[string]string{}, places: map[string]int{}}
	s := object{"id": 1, "epoch": 1, "uuid": "one", "input": task, "target": "42", "messages": e.condense(r.final, false)}
	s["events"], s["attachments"] = e.events(r.open[0], nil, nil), e.attachments
	if l == pooled {
		s["events_data"] = object{"messages": e.pool}
	}
	maps.Copy(s, r.more)
	return s
}

func (r *run) log(l layout) string {
	eval := object{"run_id": "r", "task_id": "t", "task": "sums", "model": "lab/aster", "model_roles": r.roles}
	return `{"version":2,"status":"success","eval":` + marshal(eval) + `,"samples":[` + marshal(r.sample(l)) + `]}`
}

// solved records a solver that returns the final messages, and then a scorer.
func solved(solver func(r *run) chat) *run {
	r := newRun()
	r.span("init", "init", func() { r.event("sandbox", "action", "exec", "cmd", "SETUP plant the key") })
	r.span("solvers", "solvers", func() { r.span("solver", "agent", func() { r.final = solver(r) }) })
	r.span("scorers", "scorers", func() { r.span("scorer", "grader", func() { r.grades(false) }) })
	return r
}

// next starts another solver.
func (r *run) next(name string) {
	r.open = r.open[:len(r.open)-1]
	s := &recorded{kind: "solver", name: name}
	r.add(s)
	r.open = append(r.open, s)
}

func (r *run) session(t testing.TB, l layout) *sessions.Session {
	t.Helper()
	return importtest.ReadClean(t, "log.json", r.log(l), importer.Options{}).Sessions[0]
}

// outline leaves out calls' ids, and marks compacted steps with a ^.
func outline(messages []sessions.Message) string {
	var lines []string
	for _, m := range messages {
		m.CallID, m.Calls = "", slices.Clone(m.Calls)
		for i, c := range m.Calls {
			m.Calls[i] = sessions.Call{Name: c.Name, Arguments: strings.TrimSuffix(strings.TrimPrefix(c.Arguments, `{"input":"`), `"}`)}
		}
		line := strings.ReplaceAll(importtest.Outline([]sessions.Message{m}), "# ", " ")
		if m.Compacted {
			line += " ^"
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

// check reads a run in every layout.
func check(t *testing.T, r *run, want string) {
	t.Helper()
	for _, l := range layouts {
		importtest.Equal(t, string(l), outline(r.session(t, l).Messages), strings.TrimSpace(want))
	}
}

// resolved puts attachments back in the place of their references.
func resolved(v any, attachments object) json.RawMessage {
	text := marshal(v)
	for key, attached := range attachments {
		text = strings.ReplaceAll(text, `"attachment://`+key+`"`, marshal(attached))
	}
	return json.RawMessage(text)
}
