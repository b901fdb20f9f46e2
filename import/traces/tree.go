package traces

import (
	"cmp"
	"slices"
	"strings"

	"candor/import/source"
	"candor/sessions"
)

// A node is a span in its place in the trace, with its messages.
type node struct {
	*span
	parent        *node
	children      []*node
	input, output []sessions.Message

	// within says what the spans below it have, not counting those within a tool.
	within contents
	// agent is the nearest agent's run above it, within the same tool.
	agent *node
	// callsModel is true for an agent's run that has model calls of its own.
	callsModel bool
}

type contents struct{ input, output, tokens bool }

// maxDepth is far deeper than real spans are nested. Any below it are taken as roots.
const maxDepth = 200

// growTree links spans, which are in order of time, and returns those at the top.
func growTree(spans []*span) (roots []*node) {
	nodes, byID := make([]*node, len(spans)), map[string]*node{}
	for i, s := range spans {
		nodes[i] = &node{span: s}
		if s.kind != toolCall && s.kind != embedding {
			nodes[i].input, nodes[i].output = s.input(), s.output()
		}
		byID[s.id] = nodes[i]
	}
	delete(byID, "")
	for _, n := range nodes {
		if parent := byID[n.parentID]; parent != nil && canHold(parent, n) {
			n.parent = parent
		}
	}
	moveIntoTools(nodes)
	for _, n := range nodes {
		if n.parent == nil {
			roots = append(roots, n)
		} else {
			n.parent.children = append(n.parent.children, n)
		}
	}
	for i := 0; i < len(roots); i++ {
		roots = append(roots, roots[i].prune(maxDepth)...)
		roots[i].survey(nil)
	}
	return roots
}

// prune cuts off the spans below a depth, and returns them.
func (n *node) prune(depth int) (cut []*node) {
	if depth == 0 {
		cut, n.children = n.children, nil
	}
	for _, child := range n.children {
		cut = append(cut, child.prune(depth-1)...)
	}
	return cut
}

// canHold is false if making n a child of parent would close a loop, or go too deep.
func canHold(parent, n *node) bool {
	for depth := 0; parent != nil; parent, depth = parent.parent, depth+1 {
		if parent == n || depth == maxDepth {
			return false
		}
	}
	return true
}

// moveIntoTools finds the agents that a tool ran, for instrumentations that record
// them beside its caller. Such a run lies wholly within the time of the tool's span.
func moveIntoTools(nodes []*node) {
	var running []*node
	for _, n := range nodes {
		running = slices.DeleteFunc(running, func(tool *node) bool { return tool.end <= n.start })
		switch {
		case n.kind == toolCall && len(running) < maxDepth:
			running = append(running, n)
		case n.kind == agentRun && !isInTool(n):
			if tool := toolThatRan(n, running); tool != nil {
				n.parent = tool
			}
		}
	}
}

func isInTool(n *node) bool {
	for depth := 0; n != nil && depth < maxDepth; n, depth = n.parent, depth+1 {
		if n.kind == toolCall {
			return true
		}
	}
	return false
}

// toolThatRan prefers a tool that is named after the agent, and then the last to start.
func toolThatRan(agent *node, running []*node) (found *node) {
	name := source.Plain(agent.agentName())
	for _, tool := range slices.Backward(running) {
		if tool.end < agent.end || !canHold(tool, agent) {
			continue
		}
		if strings.Contains(source.Plain(tool.toolName()), name) {
			return tool
		}
		found = cmp.Or(found, tool)
	}
	return found
}

// survey fills in what a node knows of those above and below it.
func (n *node) survey(agent *node) {
	n.agent = agent
	switch n.kind {
	case agentRun:
		agent = n
	case toolCall, check:
		agent = nil
	}
	for _, child := range n.children {
		child.survey(agent)
		if child.kind != toolCall && child.kind != check {
			n.within.input = n.within.input || child.within.input || len(child.input) > 0
			n.within.output = n.within.output || child.within.output || len(child.output) > 0
			n.within.tokens = n.within.tokens || child.within.tokens || child.kind != embedding && child.tokens() > 0
		}
	}
	if n.kind == plumbing && n.model() != "" && len(n.children) == 0 { // a trace of one span
		n.kind = modelCall
	}
	// The bare values of a model's call stand in for messages where it has none.
	if n.kind == modelCall && len(n.input) == 0 && !n.within.input {
		n.input = n.rawInput()
	}
	if n.kind == modelCall && len(n.output) == 0 && !n.within.output {
		n.output = n.rawOutput()
	}
	if n.kind == modelCall && n.agent != nil {
		n.agent.callsModel = true
	}
}

// opensWithHistory reports whether an agent's first prompt has earlier replies in
// it. The agent then carries on a conversation that was handed to it.
func (n *node) opensWithHistory() (found, history bool) {
	for _, child := range n.children {
		if child.kind == toolCall {
			continue
		}
		if found, history = child.opensWithHistory(); found {
			return true, history
		}
	}
	return len(n.input) > 0, slices.ContainsFunc(n.input, func(m sessions.Message) bool { return m.Role == sessions.Assistant })
}
