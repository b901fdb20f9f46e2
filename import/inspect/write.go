package inspect

import (
	"cmp"
	"slices"
	"time"

	"candor/import/jsonscan"
	"candor/import/message"
	"candor/sessions"
)

// prefill names the start of a reply that was written for the model.
const prefill = "prefill"

// A writer turns what happened into steps.
type writer struct {
	*episode
	steps []sessions.Message
	// written has the nodes that have steps, in order.
	written []*node
	// requested is how many of those came before the reply of latestMain.
	requested int
	// said is all that has been shown.
	said known
	// mainRoles has the role of each of the main agent's messages so far, by its words.
	mainRoles map[uint64]string

	turnsWritten        int
	firstMain, lastMain *turn
	// latestMain is the last main turn so far.
	latestMain *turn
	// speaker has the marks of the last turn so far in each solver, agent and subtask.
	speaker map[*span]message.Marks
	// announced is true if an event has told of a compaction since latestMain.
	announced bool
	// contextShrank is true once a main turn's request has lacked earlier replies.
	contextShrank bool
	// limited is true once an event has told of the sample's limit.
	limited bool
}

func (e *episode) write() []sessions.Message {
	w := writer{episode: e, mainRoles: map[uint64]string{}, speaker: map[*span]message.Marks{}}
	w.steps = make([]sessions.Message, 0, len(e.sample.messages)+4)
	for _, t := range e.turns {
		if t.main {
			w.firstMain, w.lastMain = cmp.Or(w.firstMain, t), t
		}
	}
	w.writeOpening()
	for _, h := range e.happenings {
		switch {
		case e.err != nil:
			return nil
		case h.hidden:
		case h.turn != nil:
			w.writeTurn(h.turn)
		case h.starts != nil:
			w.startRun(h)
		case h.ends != nil:
			w.endRun(h.ends)
		default:
			w.writeEvent(h)
		}
	}
	w.writeEnd()
	w.writeLimit()
	w.markCompacted()
	return w.steps
}

// put adds steps.
func (w *writer) put(marks message.Marks, steps ...sessions.Message) {
	for _, step := range steps {
		step.Agent, step.State, step.Time = marks.Agent, marks.State, marks.Time
		size := len(step.Agent) + len(step.Text) + len(step.Reasoning)
		for _, c := range step.Calls {
			size += len(c.Arguments)
		}
		if w.spend(size) {
			w.steps = append(w.steps, step)
		}
	}
}

func (w *writer) putEvent(marks message.Marks, name, text string) {
	w.put(marks, sessions.Message{Role: sessions.Event, Name: name, Text: text})
}

// unshown returns the nodes down to n that have yet to be written.
func unshown(n *node) (path []*node) {
	for ; n != nil && n.message != nil && !n.shown; n = n.parent {
		path = append(path, n)
	}
	slices.Reverse(path)
	return path
}

// writeNodes gives the marks to those that are not the main agent's.
func (w *writer) writeNodes(path []*node, marks message.Marks) {
	for _, n := range path {
		n.shown, n.marks = true, marks
		if n.main {
			n.marks = message.Marks{Time: marks.Time}
		}
		if n.answers == nil {
			w.writeMessage(n)
		} else if n.answers.run == nil {
			w.writeResult(n.answers, n.answers.result, marks.Time)
		}
	}
}

func (w *writer) writeMessage(n *node) {
	n.from = len(w.steps)
	w.put(n.marks, w.decode(n.message)...)
	n.to = len(w.steps)
	for i := n.from; i < n.to; i++ {
		step := &w.steps[i]
		if n.prefill {
			step.Name = prefill
		}
		if n.turn != nil && step.Role == sessions.Assistant && w.firstMain != nil && n.turn.setup.model != w.firstMain.setup.model {
			step.Model = n.turn.setup.model
		}
	}
	w.written = append(w.written, n)
	w.said.add(n.message)
	if n.main {
		w.mainRoles[n.message.words] = n.message.role
	}
}

func (w *writer) writeResult(c *call, result *logged, at time.Time) {
	if c.shown {
		return
	}
	marks := c.node.marks
	marks.Time = at
	c.shown, c.step = true, len(w.steps)
	w.put(marks, w.decode(result)...)
	w.said.add(result)
}

// writeOpening puts the task first, even if a side call came before the main agent's.
func (w *writer) writeOpening() {
	opening, marks := w.end, message.Marks{}
	if w.firstMain != nil {
		opening, marks.Time = w.firstMain.asked, w.turns[0].event.Get("timestamp").Time()
	}
	path := unshown(opening)
	at := slices.IndexFunc(path, func(n *node) bool { return !n.main || len(n.calls) > 0 || w.isTask(n.message) })
	if at >= 0 && path[at].main && w.isTask(path[at].message) {
		w.writeNodes(path[:at+1], marks)
	}
}

// writeEnd adds the final messages that follow the last turn.
func (w *writer) writeEnd() {
	var marks message.Marks
	if w.lastFinal != nil {
		marks = w.lastFinal.marks
	}
	w.writeRollback(unshown(w.end), marks)
	w.writeNodes(unshown(w.end), marks)
}

// marksIn returns the marks of a step that is neither a turn's nor a result.
func (w *writer) marksIn(in scope) (marks message.Marks) {
	switch {
	case in.abandoned && in.run == nil:
		marks.State = sessions.Rewound
	case in.run == nil:
		marks.Agent = w.speaker[in.home].Agent
	case in.inAgent:
		marks = in.run.marks
		marks.Agent = message.Join("/", marks.Agent, in.label)
	default:
		marks = in.run.marks
	}
	return marks
}

func (w *writer) writeTurn(t *turn) {
	w.turnsWritten++
	marks := t.marks
	if run := t.scope.run; run != nil {
		marks = message.Marks{Agent: message.Join("/", run.marks.Agent, t.scope.label), State: run.marks.State}
	} else if _, spoke := w.speaker[t.setup.home]; t.main || !spoke {
		w.speaker[t.setup.home] = marks
	}
	marks.Time = t.event.Get("timestamp").Time()
	w.writeNodes(unshown(t.unsent), marks)

	path := unshown(t.asked)
	w.writeRollback(unshown(cmp.Or(t.node, t.asked)), marks)
	results := 0
	for results < len(path) && path[results].message.role == sessions.ToolRole {
		results++
	}
	w.writeNodes(path[:results], marks)
	w.writeContext(t, marks)
	w.writeNodes(w.withoutRepeats(t, path[results:]), marks)

	if completed := t.event.Get("completed").Time(); !completed.IsZero() {
		marks.Time = completed
	}
	if t.main {
		w.latestMain, w.requested, w.announced = t, len(w.written), false
	}
	w.writeNodes(unshown(t.node), marks)
	w.writeFailure(t, marks)
}

// writeFailure tells of a request that failed, or never ended.
func (w *writer) writeFailure(t *turn, marks message.Marks) {
	if !t.scope.abandoned {
		marks.State = ""
	}
	failure := cmp.Or(w.textOf(t.event.Get("error")), w.textOf(t.event.Path("output.error")))
	switch {
	case failure != "":
		w.put(marks, sessions.Message{Role: sessions.Event, Name: "model error", Text: failure, IsError: true})
	case t.reply == nil && t.event.Get("pending").Bool():
		w.putEvent(marks, "model error", "The model gave no reply.")
	}
}

func (w *writer) startRun(h happening) {
	run := h.starts
	run.marks = w.marksIn(h.scope)
	run.marks.Time = run.event.Get("timestamp").Time()
	if !run.event.Exists() {
		return
	}
	made := sessions.Call{ID: run.event.Get("id").Text(), Name: run.event.Get("function").Text(), Arguments: w.textOf(run.event.Get("arguments"))}
	if run.call == nil {
		if h.scope.run != nil && !h.scope.inAgent { // one tool called another
			run.marks.Agent = message.Join("/", run.marks.Agent, h.scope.label)
		}
		run.call = &call{node: &node{marks: run.marks}}
		w.put(run.marks, sessions.Message{Role: sessions.Assistant, Calls: []sessions.Call{made}})
		return
	}
	w.writeNodes(unshown(run.call.node), run.marks)
	w.writeRefusals(run.call)
	run.marks.Agent, run.marks.State = run.call.node.marks.Agent, run.call.node.marks.State
	if made.Arguments != "" && !sessions.SameJSON(made.Arguments, run.call.Arguments) {
		w.putEvent(run.marks, "changed call", "The call was run as "+made.Name+" "+made.Arguments)
	}
}

// writeRefusals adds the results of the calls before c that were never carried out.
func (w *writer) writeRefusals(c *call) {
	for _, earlier := range c.node.calls {
		if earlier == c || !w.work(1) {
			return
		}
		if earlier.run == nil && earlier.result != nil && w.decode(earlier.result)[0].IsError {
			w.writeResult(earlier, earlier.result, time.Time{})
		}
	}
}

func (w *writer) endRun(run *toolRun) {
	if run.call == nil {
		return
	}
	result := run.call.result
	if (result == nil || w.isCleared(result)) && !run.event.Get("pending").Bool() {
		result = w.resultOf(run.event)
	}
	if result != nil {
		w.writeResult(run.call, result, run.event.First("completed", "timestamp").Time())
	}
}

// resultOf reads a result that only its tool event has.
func (e *episode) resultOf(event jsonscan.Value) *logged {
	failure := message.ErrorText(e.resolve(event.Get("error")))
	var t message.Transcript
	t.Begin(sessions.Message{
		Role: sessions.ToolRole, Name: event.Get("function").Text(), CallID: event.Get("id").Text(),
		IsError: failure != "" || event.Get("failed").Bool(),
	})
	t.Content(e.resolve(event.Get("result")))
	t.Say(failure)
	t.End()
	result := madeUp(t.Messages[0])
	result.steps = t.Messages
	return result
}
