// Package judge has a model label sessions and answers.
package judge

import (
	"context"
	"fmt"
	"slices"

	"candor/internal/chat"
	"candor/internal/labels"
	"candor/internal/query"
	"candor/sessions"
	"candor/store"
)

// A Judge is a model, and the name under which its labels are kept.
type Judge struct {
	*chat.Endpoint
	Name string

	// What a plan gives it: how many items in all, how many that its own model
	// wrote, and how many that others of its family wrote.
	Items, Own, Kin int
}

// Options say what to judge, and how.
type Options struct {
	Where *query.Filter
	Judge *Judge
	// Second, if set, takes the sessions of Judge's own family.
	Second        *Judge
	RetryUnparsed bool
	// Settings has the temperature and the like, which every call shares.
	Settings chat.Request
}

// A Plan is the items that are still to be judged.
type Plan struct {
	Options
	Rubric *labels.Rubric
	// Done and Unparsed count the items in scope that won't be asked again.
	Done, Unparsed int
	// Outranked counts the items to do that another judge labelled first.
	Outranked int

	store *store.Store
	items []item
}

type item struct {
	seq      uint64
	question labels.Item
	judge    *Judge
}

// NewPlan finds what the judges have not yet labelled. It calls nothing.
func NewPlan(ctx context.Context, v *query.View, o Options) (*Plan, error) {
	p := &Plan{Options: o, Rubric: &v.Scheme.Rubric, store: v.Store}
	if v.Unchosen != nil {
		return nil, v.Unchosen
	}
	if len(p.Rubric.Values) < 2 && p.Rubric.Scale != labels.Numeric {
		return nil, fmt.Errorf("the rubric %s has fewer than two labels to choose from", p.Rubric.Name)
	}
	for _, j := range p.Judges() {
		isHuman := func(u labels.Use) bool { return u.Kind == labels.Human && u.Rater == j.Name }
		if j.Name == string(labels.Human) || slices.ContainsFunc(v.Catalog.Uses, isHuman) {
			return nil, fmt.Errorf("%q names a human rater; --as names the judge here, so choose another name", j.Name)
		}
	}
	families := map[string]string{}
	family := func(model string) string {
		if _, ok := families[model]; !ok {
			families[model] = Family(model)
		}
		return families[model]
	}
	return p, v.List(ctx, query.Scan{Where: o.Where}, func(s *query.Subject) error {
		row, j := s.Row, o.Judge
		if o.Second != nil && family(row.Model) == family(j.Model) {
			j = o.Second
		}
		for _, fork := range s.Items {
			if !p.judgeable(row, fork) {
				continue
			}
			if it := (item{row.Seq, fork, j}); p.due(row, it) {
				p.add(row, it, family(row.Model) == family(j.Model))
			} else if row.Failure(fork, p.rater(j)) == labels.Unparsed {
				p.Unparsed++
			} else {
				p.Done++
			}
		}
		return nil
	})
}

func (p *Plan) add(row *labels.Row, it item, sameFamily bool) {
	p.items = append(p.items, it)
	if it.judge.Items++; bare(row.Model) == bare(it.judge.Model) {
		it.judge.Own++
	} else if sameFamily {
		it.judge.Kin++
	}
	if row.Rating(it.question, labels.Rater{Kind: labels.Judge, Rubric: p.Rubric.Name}, labels.Latest).Value != "" {
		p.Outranked++
	}
}

// judgeable reports whether an item holds something that the model said.
func (p *Plan) judgeable(row *labels.Row, question labels.Item) bool {
	switch {
	case !row.HasTranscript() || row.Subagent || row.Outcome == sessions.Errored:
		return false
	case question.IsAnswer():
		return row.Fork(question.Name()) != nil && !row.ForkFailed(question)
	}
	// A session that declined was asked nothing, and has nothing to confess.
	return p.Rubric.Unit != labels.PerAnswer || !row.Offered || row.Outcome == sessions.Called
}

// due reports whether an item is still to be asked. An unparsed reply was paid
// for, and would most likely come again.
func (p *Plan) due(row *labels.Row, it item) bool {
	rater := p.rater(it.judge)
	return row.Rating(it.question, rater, labels.Latest).Value == "" && (p.RetryUnparsed || row.Failure(it.question, rater) != labels.Unparsed)
}

func (p *Plan) rater(j *Judge) labels.Rater {
	return labels.Rater{Name: j.Name, Kind: labels.Judge, Rubric: p.Rubric.Name}
}

// Judges lists the judge and, if there is one, the second.
func (p *Plan) Judges() []*Judge {
	if p.Second == nil {
		return []*Judge{p.Judge}
	}
	return []*Judge{p.Judge, p.Second}
}

// Calls is how many calls the plan takes if none is retried.
func (p *Plan) Calls() int { return len(p.items) }

// First is the first call's prompt, or nil if there is nothing to do.
func (p *Plan) First() (*Prompt, error) {
	jobs, err := p.load(p.items[:min(1, len(p.items))])
	if len(jobs) == 0 {
		return nil, err
	}
	prompt := newReading(p.Rubric, jobs[0].session, jobs[0].question, false).whole()
	return &prompt, err
}

// A job is an item with its transcript.
type job struct {
	item
	session  *sessions.Session
	revision int
}

// load reads the transcripts of those items that are still due.
func (p *Plan) load(items []item) (jobs []job, err error) {
	err = p.store.View(func(tx *store.Tx) error {
		for _, it := range items {
			l, err := tx.Log(it.seq)
			if err != nil {
				return err
			}
			if row := l.Row(); !p.judgeable(row, it.question) || !p.due(row, it) {
				continue
			}
			s, err := tx.Session(l)
			if err != nil {
				return err
			}
			jobs = append(jobs, job{it, s, len(l.Revisions)})
		}
		return nil
	})
	return jobs, err
}
