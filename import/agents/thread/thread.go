// Package thread is what the readers of agents' logs share. It weaves the steps of
// sub-agents into those of the agent that started them.
package thread

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"candor/sessions"
)

// A Subagent is the conversation of an agent that another one started.
type Subagent struct {
	// Name says what it is for. Weave shortens it, and makes it unique.
	Name string
	// Calls are the ids of the call that started it, and of any that sent it more work.
	Calls []string
	Steps []sessions.Message
}

// Weave returns one transcript. A sub-agent's steps follow the call that started
// it, which may be another sub-agent's. Without such a call, they are placed by time.
func Weave(main []sessions.Message, subagents []Subagent) []sessions.Message {
	if len(subagents) == 0 {
		return main
	}
	w := weaver{turns: map[string][]*turn{}, names: make([]string, len(subagents)), subagents: subagents}
	made, size := map[string]time.Time{}, len(main)
	noteCalls(made, main)
	for _, sub := range subagents {
		noteCalls(made, sub.Steps)
		size += len(sub.Steps)
	}
	var all []*turn
	for i, sub := range subagents {
		all = append(all, split(i, sub, made)...)
	}
	var loose []*turn
	for _, t := range all {
		if t.call == "" {
			loose = append(loose, t)
		} else {
			w.turns[t.call] = append(w.turns[t.call], t)
		}
	}
	slices.SortStableFunc(loose, func(a, b *turn) int { return a.steps[0].Time.Compare(b.steps[0].Time) })

	w.woven = make([]sessions.Message, 0, size)
	for _, m := range main {
		for len(loose) > 0 && loose[0].isBefore(&m) {
			w.addTurn(loose[0], &sessions.Message{})
			loose = loose[1:]
		}
		w.addStep(m)
	}
	for _, t := range slices.Concat(loose, all) { // all has any that only name each other
		w.addTurn(t, &sessions.Message{})
	}
	return w.woven
}

// A turn is what a sub-agent did in answer to one call.
type turn struct {
	subagent int
	call     string
	steps    []sessions.Message
	placed   bool
}

func (t *turn) isBefore(m *sessions.Message) bool {
	return !t.steps[0].Time.IsZero() && t.steps[0].Time.Before(m.Time)
}

func noteCalls(made map[string]time.Time, steps []sessions.Message) {
	for i := range steps {
		for _, c := range steps[i].Calls {
			made[c.ID] = steps[i].Time
		}
	}
}

// split starts a new turn at the first request that follows each later call.
func split(index int, sub Subagent, made map[string]time.Time) (turns []*turn) {
	calls := slices.DeleteFunc(slices.Clone(sub.Calls), func(id string) bool {
		_, ok := made[id]
		return id == "" || !ok
	})
	if len(calls) == 0 {
		calls = []string{""}
	}
	start := 0
	for i := 1; i <= len(sub.Steps); i++ {
		next := 0
		for i < len(sub.Steps) && next+1 < len(calls) && answers(&sub.Steps[i], made[calls[next+1]]) {
			next++
		}
		if next > 0 || i == len(sub.Steps) {
			turns = append(turns, &turn{subagent: index, call: calls[0], steps: sub.Steps[start:i]})
			start, calls = i, calls[next:]
		}
	}
	return turns
}

func answers(m *sessions.Message, called time.Time) bool {
	return (m.Role == sessions.User || m.Role == sessions.System) && !called.IsZero() && !m.Time.Before(called)
}

type weaver struct {
	subagents []Subagent
	turns     map[string][]*turn // by call
	names     []string           // of each sub-agent that has been placed
	taken     Names
	woven     []sessions.Message
}

func (w *weaver) addStep(m sessions.Message) {
	w.woven = append(w.woven, m)
	for _, c := range m.Calls {
		turns := w.turns[c.ID]
		delete(w.turns, c.ID)
		for _, t := range turns {
			w.addTurn(t, &m)
		}
	}
}

func (w *weaver) addTurn(t *turn, caller *sessions.Message) {
	if t.placed {
		return
	}
	t.placed = true
	if w.names[t.subagent] == "" {
		w.names[t.subagent] = w.taken.Next(caller.Agent, w.subagents[t.subagent].Name)
	}
	for _, m := range t.steps {
		m.Agent, m.State, m.Compacted = w.names[t.subagent], cmp.Or(m.State, caller.State), false
		w.addStep(m)
	}
}

// Names gives each sub-agent of a session a name of its own. Its zero value is ready for use.
type Names struct{ uses map[string]int }

const (
	maxName = 40
	// maxPath keeps names short however deeply sub-agents are nested.
	maxPath = 200
)

// Next names a sub-agent that outer started. outer is "" for the main agent.
func (n *Names) Next(outer, wanted string) string {
	name := cmp.Or(strings.Join(strings.Fields(strings.ReplaceAll(wanted, "/", " ")), "-"), "helper")
	name = strings.ToValidUTF8(name[:min(len(name), maxName)], "")
	if len(outer) > maxPath {
		outer, _, _ = strings.Cut(outer, "/")
	}
	if outer != "" {
		name = outer + "/" + name
	}
	if n.uses == nil {
		n.uses = map[string]int{}
	}
	unique := name
	for n.uses[unique] > 0 {
		n.uses[name]++
		unique = name + "-" + strconv.Itoa(n.uses[name])
	}
	n.uses[unique] = 1
	return unique
}
