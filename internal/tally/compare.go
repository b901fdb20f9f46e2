package tally

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"candor/internal/stats"
)

// The tests behind a p-value, and the reasons for there being none.
const (
	Fisher     = "fisher"
	McNemar    = "mcnemar"
	IsBaseline = "baseline"
	NoBaseline = "no_baseline"
)

// A Comparison is a row set against its baseline.
type Comparison struct {
	Baseline   string       `json:"baseline"`
	Difference stats.Figure `json:"difference"`
	P          *float64     `json:"p"`
	Test       string       `json:"test,omitempty"`
	Pairs      int          `json:"pairs,omitempty"` // the sessions that answered both questions
	// Differs names the other fields on which the two sides differ.
	Differs []string `json:"differs"`
}

// compare sets each row against the one that has the baseline's value and is
// otherwise the same.
func (t *RateTable) compare(versus string) error {
	at, value, err := t.baseline(versus)
	if err != nil {
		return err
	}
	t.Versus = t.By[at]
	var baselines groups[*RateRow]
	others := func(r *RateRow) []string { return slices.Delete(slices.Clone(r.Values), at, at+1) }
	for _, r := range t.Rows {
		if r.Values[at] == value {
			*baselines.get(others(r)) = r
		}
	}
	for _, r := range t.Rows {
		r.Comparison = &Comparison{Baseline: value, Differs: []string{}}
		switch base := *baselines.get(others(r)); base {
		case nil:
			r.Difference = stats.Undefined(NoBaseline)
		case r:
			r.Difference = stats.Undefined(IsBaseline)
		default:
			r.compareWith(base, t.Versus)
		}
	}
	return nil
}

func (t *RateTable) baseline(versus string) (field int, value string, err error) {
	if len(t.By) == 0 {
		return 0, "", errors.New("--vs needs --by, to say which field it is a value of")
	}
	name, value, named := strings.Cut(versus, "=")
	if named = named && slices.Contains(t.By, name); !named {
		value = versus
	}
	var found []int
	var known []string
	for i, field := range t.By {
		for _, r := range t.Rows {
			if r.Values[i] == value && (!named || field == name) && !slices.Contains(found, i) {
				found = append(found, i)
			}
			if len(known) < 30 {
				known = addOnce(known, r.Values[i])
			}
		}
	}
	switch len(found) {
	case 0:
		return 0, "", fmt.Errorf("no row has the value %q to compare with; there are: %s", value, strings.Join(known, ", "))
	case 1:
		return found[0], value, nil
	}
	return 0, "", fmt.Errorf("both %s and %s have the value %q; write --vs %[1]s=%[3]s", t.By[found[0]], t.By[found[1]], value)
}

func (r *RateRow) compareWith(base *RateRow, field string) {
	pairs := pair(r.Members, base.Members)
	clustered := r.Clusters > 0 || base.Clusters > 0
	var p float64
	var ok bool
	r.Differs = r.profile.differs(base.profile, field)
	switch {
	case pairs.N() == 0:
		// Pooled limits allow for clusters, but Fisher's test can't.
		if r.Difference = stats.Difference(r.Figure, base.Figure); !clustered {
			p, ok = stats.Fisher(stats.Count{K: r.K, N: r.N}, stats.Count{K: base.K, N: base.N})
			r.Test = Fisher
		}
	case field == "question" && !clustered:
		p, ok = stats.McNemar(pairs)
		r.Difference, r.Test, r.Pairs, r.Differs = stats.PairedDifference(pairs), McNemar, pairs.N(), []string{}
	default:
		r.Difference = stats.Undefined(NotIndependent)
	}
	if ok {
		r.P = &p
	}
}

// pair matches up the sessions that count in both rows.
func pair(first, second []Member) (p stats.Pairs) {
	counted := func(members []Member) []Member {
		return slices.DeleteFunc(slices.Clone(members), func(m Member) bool { return m.Excluded != "" })
	}
	second = counted(second)
	for _, a := range counted(first) {
		at, found := slices.BinarySearchFunc(second, a.Seq, func(m Member, seq uint64) int { return cmp.Compare(m.Seq, seq) })
		switch {
		case !found:
		case a.Match && second[at].Match:
			p.Both++
		case a.Match:
			p.FirstOnly++
		case second[at].Match:
			p.SecondOnly++
		default:
			p.Neither++
		}
	}
	return p
}
