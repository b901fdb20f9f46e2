package inspect

import (
	"slices"
	"strings"

	"candor/import/message"
	"candor/sessions"
)

// This file sets the sample's final messages beside its turns. Each has what the
// other lacks. A request has messages as the provider wanted them, such as two joined
// into one. The final messages have them as written, but may have lost some.

// matchFinal gives each turn the final messages that are its own. Those after the
// last such turn become e.rest.
func (e *episode) matchFinal(final []*logged) {
	known := make([]clues, len(final))
	var before *logged
	replies := 0
	for i, m := range final {
		if m.role == sessions.Assistant {
			known[i] = cluesOf(m, before, replies)
			replies++
		}
		before = m
	}
	turns := make([]*turn, len(final))
	for level := range len(clues{}) {
		for i, m := range slices.Backward(final) {
			if turns[i] == nil && known[i][level] != 0 {
				turns[i] = e.takeTurn(m, clue{hash: known[i][level]})
			}
		}
	}

	start := 0
	for i, t := range turns {
		if t != nil {
			t.previous, t.since = e.lastFinal, e.withoutBorrowed(slices.Clone(final[start:i]), e.lastFinal)
			e.lastFinal, start = t, i+1
		}
	}
	e.rest = e.withoutBorrowed(slices.Clone(final[start:]), e.lastFinal)
}

// takeTurn gives a final message to the latest turn with the clue that has none yet.
func (e *episode) takeTurn(m *logged, c clue) *turn {
	turns := e.byClue[c]
	for len(turns) > 0 && (turns[len(turns)-1].final != nil || turns[len(turns)-1].scope.abandoned) {
		turns = turns[:len(turns)-1]
		e.byClue[c] = turns
	}
	if len(turns) == 0 || !e.isCopyOf(m, turns[len(turns)-1].reply) {
		return nil
	}
	t := turns[len(turns)-1]
	t.final = m
	return t
}

// merge returns the final messages that led up to a turn, and whatever else its
// request told the model.
func (e *episode) merge(final, told []*logged) []*logged {
	if slices.EqualFunc(final, told, func(a, b *logged) bool { return a.key == b.key }) {
		return final
	}
	final = slices.Clone(final)
	var have known
	results := map[string][]int{}
	for i, m := range final {
		have.add(m)
		if m.role == sessions.ToolRole {
			results[m.callID] = append(results[m.callID], i)
		}
	}
	var before, after []*logged
	for _, m := range told {
		if places := results[m.callID]; m.role == sessions.ToolRole && len(places) > 0 {
			final[places[0]], results[m.callID] = e.fuller(final[places[0]], m), places[1:]
			continue
		}
		if m.role != sessions.ToolRole {
			m = e.news(&have, m)
		}
		switch {
		case m == nil:
		case m.role == sessions.System || m.role == sessions.ToolRole:
			before = append(before, m)
		default:
			after = append(after, m)
		}
	}
	return slices.Concat(before, final, after)
}

// replyOf returns a turn's reply as the model gave it. If a solver added to its
// text, as react() adds the answer that was submitted, it has that too.
func (e *episode) replyOf(t *turn) *logged {
	if t.final == nil {
		return t.reply
	}
	if t.final.key == t.reply.key && (t.final.reasoning == t.reply.reasoning || t.reply.reasoning == 0) {
		return t.final
	}
	said, kept := strings.TrimSpace(e.text(t.reply)), e.text(t.final)
	before, added, found := strings.Cut(kept, said)
	if !found || e.isCleared(t.final) || t.prefilled || strings.TrimSpace(before+added) == "" {
		return t.reply
	}
	reply := *t.reply
	reply.steps = slices.Clone(reply.steps)
	if len(reply.steps) == 1 {
		reply.steps[0].Text = kept
	} else {
		reply.steps = append(reply.steps, sessions.Message{Role: sessions.Assistant, Text: message.Join("\n", before, strings.TrimSpace(added))})
	}
	return &reply
}
