package inspect

import (
	"fmt"

	"candor/import/jsonscan"
)

// A span is a stretch of a sample's run, such as a solver's or a tool's. A log
// lists the events of spans that ran at the same time among each other. As a tree,
// each span's events are together.
type span struct {
	kind, name string
	id         string
	depth      int
	// tool is the event of the call that a tool's span is for.
	tool jsonscan.Value
	// members are its events and the spans within it, in the order in which they began.
	members []member
}

// A member is an event, or else a span.
type member struct {
	kind  string
	event jsonscan.Value
	span  *span
}

// maxDepth is how deep spans may be nested.
const maxDepth = 1000

var errTooDeep = fmt.Errorf("its spans are nested more than %d deep", maxDepth)

// A spanTree puts events in their spans. Older logs have no spans: they mark steps
// with two events, and keep a tool's or a subtask's events within its own.
type spanTree struct {
	byID map[string]*span
	// lastTool is the tool's span that began last, until its event has come.
	lastTool *span
	// awaited are tool events, by the id of an agent's span that has yet to begin.
	awaited map[string]*span
	tooDeep bool
}

func readSpans(events []jsonscan.Value) (root *span, err error) {
	tree := spanTree{byID: map[string]*span{}, awaited: map[string]*span{}}
	root = &span{}
	tree.addAll(root, events)
	if tree.tooDeep {
		return nil, errTooDeep
	}
	return root, nil
}

func (tree *spanTree) begin(parent *span, kind, name string) *span {
	s := &span{kind: kind, name: name, depth: parent.depth + 1}
	parent.members = append(parent.members, member{span: s})
	tree.tooDeep = tree.tooDeep || s.depth > maxDepth
	return s
}

func (tree *spanTree) addAll(root *span, events []jsonscan.Value) {
	steps := []*span{root} // those that are open
	for _, event := range events {
		if tree.tooDeep {
			return
		}
		step := steps[len(steps)-1]
		within := tree.byID[event.Get("span_id").Str()]
		if within == nil || step != root && within.id == step.id {
			within = step
		}
		switch kind := event.Get("event").Str(); {
		case kind == "span_begin":
			tree.addSpan(step, event)
		case kind == "span_end":
		case kind == "step" && event.Get("action").Str() == "begin":
			step = tree.begin(within, kindOf(event), event.Get("name").Text())
			step.id = within.id
			steps = append(steps, step)
		case kind == "step":
			steps = steps[:max(len(steps)-1, 1)]
		case kind == "tool":
			tree.addTool(within, event)
		case kind == "subtask" && event.Get("events").Len() > 0:
			tree.addAll(tree.begin(within, kind, event.Get("name").Text()), event.Get("events").List())
		default:
			within.members = append(within.members, member{kind: kind, event: event})
		}
	}
}

// kindOf returns the type of a span or a step. Some that Inspect makes have only a name.
func kindOf(event jsonscan.Value) string { return event.First("type", "name").Text() }

func (tree *spanTree) addSpan(step *span, event jsonscan.Value) {
	id := event.Get("id").Str()
	parent := tree.awaited[id]
	if parent == nil {
		parent = tree.byID[event.Get("parent_id").Str()]
	}
	if parent == nil {
		parent = step
	}
	s := tree.begin(parent, kindOf(event), event.Get("name").Text())
	s.id = id
	if id != "" {
		tree.byID[id] = s
	}
	if s.kind == "tool" {
		tree.lastTool = s
	}
}

// addTool gives a tool event its span. Inspect logs the event just after the span
// begins, but most versions name the span around that one as its own.
func (tree *spanTree) addTool(within *span, event jsonscan.Value) {
	name := event.Get("function").Text()
	var s *span
	switch {
	case tree.lastTool != nil && tree.lastTool.name == name:
		s = tree.lastTool
	case within.kind == "tool" && within.name == name && !within.tool.Exists():
		s = within
	default:
		s = tree.begin(within, "tool", name)
		if id := event.Get("agent_span_id").Str(); id != "" {
			tree.awaited[id] = s
		}
	}
	s.tool, tree.lastTool = event, nil
	tree.addAll(s, event.Get("events").List())
}
