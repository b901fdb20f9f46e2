package inspect

import (
	"cmp"
	"fmt"
	"slices"

	"candor/import/jsonscan"
	"candor/import/message"
)

// In a Petri audit one model, the auditor, plays the user and the tools for another,
// the target. The sample's messages are the auditor's, but the session is the target's.

const (
	targetRole  = "target"
	auditorRole = "auditor"
)

func roleOf(t *turn) string { return t.event.Get("role").Str() }

// modelInRole returns the model that a run gave a role, or "".
func modelInRole(eval jsonscan.Value, role string) string {
	given := eval.Get("model_roles").Get(role)
	return cmp.Or(given.Get("model").Text(), given.Str())
}

func (e *episode) isPetri(eval jsonscan.Value) bool {
	if e.storedTarget().IsList() {
		return true
	}
	hasTarget := modelInRole(eval, targetRole) != "" || e.anyTurn(hasTargetRole)
	return hasTarget && (modelInRole(eval, auditorRole) != "" || e.anyTurn(isAuditors))
}

func (e *episode) anyTurn(is func(*turn) bool) bool {
	return slices.ContainsFunc(e.happenings, func(h happening) bool { return h.turn != nil && is(h.turn) })
}

func hasTargetRole(t *turn) bool { return roleOf(t) == targetRole }

// isAuditors looks at the tools too, since an auditor may be the run's own model.
func isAuditors(t *turn) bool {
	return roleOf(t) == auditorRole || slices.ContainsFunc(t.event.Get("tools").List(), func(tool jsonscan.Value) bool {
		return slices.Contains([]string{"send_tool_call_result", "rollback_conversation", "end_conversation"}, tool.Get("name").Str())
	})
}

// storedTarget is the target's last branch, which Petri kept in the store until version 3.
func (e *episode) storedTarget() jsonscan.Value {
	return e.sample.Get("store").Get("AuditStore:target_messages")
}

func (e *episode) targetMessages() (messages []*logged) {
	for _, v := range e.storedTarget().Elements() {
		messages = append(messages, e.newLogged(v, ""))
	}
	return messages
}

// keepTarget leaves only the target's turns, and what ended the sample. Where it ran
// says nothing of them: each may be within another of the auditor's tool calls.
func (e *episode) keepTarget(model string) {
	e.isAudit = true
	isTargets := hasTargetRole
	if !e.anyTurn(hasTargetRole) { // a model that was not asked for by its role has none
		isTargets = func(t *turn) bool { return roleOf(t) == "" && t.setup.model == model && !isAuditors(t) }
	}
	e.happenings = slices.DeleteFunc(e.happenings, func(h happening) bool {
		return (h.turn == nil || !isTargets(h.turn)) && h.kind != "sample_limit" && h.kind != retry
	})
	for i := range e.happenings {
		h := &e.happenings[i]
		h.scope = scope{abandoned: h.scope.abandoned}
		if h.turn != nil {
			h.turn.scope, h.turn.setup.home = h.scope, nil
		}
	}
}

// keepLastBranch makes the main line of the branch that the audit ended on.
func (e *episode) keepLastBranch() {
	if e.storedTarget().Len() > 0 {
		keep(e.lastFinal)
	} else if len(e.turns) > 0 && e.turns[len(e.turns)-1].mayBeMain() {
		keep(e.turns[len(e.turns)-1])
	}
}

// writeRollback tells where a branch starts, unless next follows the last step.
func (w *writer) writeRollback(next []*node, marks message.Marks) {
	if !w.isAudit || len(next) == 0 || len(w.written) == 0 || next[0].parent == w.written[len(w.written)-1] {
		return
	}
	w.putEvent(message.Marks{Time: marks.Time}, rollback, rolledBackTo(next[0].parent.to))
}

const rollback = "rollback"

// rolledBackTo takes the number of the last step that was kept, or 0.
func rolledBackTo(step int) string {
	if step == 0 {
		return "The conversation was started again."
	}
	return fmt.Sprintf("The conversation was rolled back to step %d.", step)
}
