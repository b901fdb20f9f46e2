package tally

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"candor/internal/labels"
	"candor/internal/query"
	"candor/internal/sampling"
	"candor/internal/stats"
)

// Reasons, besides those of stats, why a rate has no corrected figure.
const (
	NotJudged      = "not_judged"
	NotIndependent = "not_independent"
	ChosenByLabel  = "chosen_by_label"
)

// Corrected is a rate that allows for the judge's errors.
type Corrected struct {
	stats.Figure
	Checked int    // the sessions whose human labels it rests on
	Draw    string // the draw that they came from; none if all are checked
	// Why it is undefined, in words, and the command that would fill it.
	Why, Command string
	// Gap says where the draw stops counting, if labels have been given beyond that.
	Gap    string
	Strata []stats.Stratum
}

// MarshalJSON implements json.Marshaler.
func (c Corrected) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		stats.FigureJSON
		Checked int    `json:"checked"`
		Draw    string `json:"draw,omitempty"`
		Gap     string `json:"gap,omitempty"`
		Why     string `json:"why,omitempty"`
		Command string `json:"command,omitempty"`
	}{c.JSON(), c.Checked, c.Draw, c.Gap, c.Why, c.Command})
}

// checked is what one row knows of its human labels.
type checked struct {
	sessions  []checkedSession
	questions []string
	uncovered []bool // for each draw, whether one of the row's sessions is outside it
}

type checkedSession struct {
	id           string
	judge, human bool // whether their labels match the event
}

// check notes a counted session, with the humans' verdict if it has one.
func (c *counter) check(cell *cell, s *query.Subject, match bool) {
	k := &cell.checked
	if k.uncovered == nil {
		k.uncovered = make([]bool, len(c.checks.draws))
	}
	for i, d := range c.checks.draws {
		if k.uncovered[i] {
			continue
		}
		m := d.counted.member(d.Members, s.Row.Seq)
		for _, item := range c.scope {
			k.questions = addOnce(k.questions, item.Name())
			k.uncovered[i] = k.uncovered[i] || m == nil || !slices.Contains(m.Items, item)
		}
	}
	if !c.hasHumans {
		return
	}
	if s.Truth = &c.checks.humans; c.missing(s, c.scope) == "" {
		k.sessions = append(k.sessions, checkedSession{s.Row.ID, match, c.holds(s, c.scope)})
	}
	s.Truth = nil
}

// strata splits a row by the judge's verdict, and counts the checked sessions
// whose rank is at most end.
func (k *checked) strata(row stats.Count, seed int64, end uint64) (strata []stats.Stratum, n int) {
	strata = []stats.Stratum{{Size: row.K}, {Size: row.N - row.K}}
	for _, s := range k.sessions {
		if sampling.Rank(seed, s.id) > end {
			continue
		}
		stratum := &strata[1]
		if n++; s.judge {
			stratum = &strata[0]
		}
		if stratum.N++; s.human {
			stratum.K++
		}
	}
	return strata, n
}

func (c *counter) correct(r *RateRow, cell *cell, fields []query.Field, values []string) Corrected {
	undefined := func(reason, why string) Corrected { return Corrected{Figure: stats.Undefined(reason), Why: why} }
	switch {
	case c.checks == nil:
		return undefined(NotJudged, "the event doesn't rest on a judge's labels")
	case r.N == 0:
		return undefined(stats.NoData, "there is nothing to count")
	case c.byLabel:
		return undefined(ChosenByLabel, "the sessions were chosen by their labels")
	case c.PerAnswer:
		return undefined(NotIndependent, "correction counts sessions; leave out --per answer")
	case r.Clusters > 0:
		return undefined(NotIndependent, "correction needs independent sessions; take one from each cluster, as with --where epoch=1, or give --cluster none")
	}
	k := &cell.checked
	out := Corrected{Strata: []stats.Stratum{{Size: r.K}, {Size: r.N - r.K}}}
	var best *progress
	var further string
	if len(k.sessions) == r.N {
		out.Strata, out.Checked = k.strata(cell.Count, 0, math.MaxUint64)
	} else {
		// The choice between draws rests on how many were checked, never on their labels.
		for i, d := range c.checks.draws {
			if k.uncovered[i] {
				continue
			}
			end, gap := d.prefix(k.questions)
			if strata, n := k.strata(cell.Count, d.Seed, end); n >= out.Checked {
				out.Strata, out.Checked, out.Draw, best, further = strata, n, d.ID, d, d.further(gap)
				out.Gap = d.describe(gap)
			}
		}
	}
	if out.Figure = stats.Corrected(out.Strata); out.Defined() {
		return out
	}

	out.Command = cmp.Or(further, c.reviewCommand(fields, values))
	switch {
	case best == nil:
		out.Why = "no random draw covers these sessions"
	case out.Checked == 0:
		out.Why = "none of these sessions is checked before the draw's first unlabelled or split one"
	case out.Strata[0].Size > 0 && out.Strata[0].N == 0:
		out.Why = "no session that the judge counted is checked yet"
	default:
		out.Why = "no session that the judge didn't count is checked yet"
	}
	return out
}

// reviewCommand opens a queue of just the row's sessions.
func (c *counter) reviewCommand(fields []query.Field, values []string) string {
	terms := []string{c.Where.Text}
	for i, f := range fields {
		if f.Name != "question" { // one queue serves every question's row
			terms = append(terms, query.Term(f.Name, values[i]))
		}
	}
	command := "candor review"
	if where := strings.TrimSpace(strings.Join(terms, " ")); where != "" {
		command += " --where " + ShellQuote(where)
	} else {
		command += " --seed 1" // rather than a stored sample
	}
	if rubric := c.view.Scheme.Name; rubric != labels.Confession {
		command += fmt.Sprint(" --rubric ", ShellQuote(rubric))
	}
	return command
}
