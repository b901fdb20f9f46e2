package judge

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"candor/internal/chat"
	"candor/internal/labels"
	"candor/sessions"
	"candor/store"
)

// A Result counts what a run saved.
type Result struct {
	Labelled int `json:"labelled"`
	Unparsed int `json:"unparsed"`
	Errors   int `json:"errors"`
	// Left is what the run didn't reach, because it was stopped or capped.
	Left int `json:"left"`
}

// Run makes the plan's calls. It tells saved of each entry that is on disk,
// one at a time. The result holds even if there is an error.
func (p *Plan) Run(run *chat.Run, now func() time.Time, saved func(*labels.Entry)) (Result, error) {
	clients := map[*Judge]*chat.Client{}
	for _, j := range p.Judges() {
		release, err := p.store.Claim(fmt.Sprintf("judging as %s under the rubric %s", j.Name, p.Rubric.Name))
		if err != nil {
			return Result{Left: p.Calls()}, err
		}
		defer release()
		clients[j] = run.Client(j.Endpoint)
	}
	writer := p.store.NewWriter()
	defer writer.Close()

	var result Result
	var mu sync.Mutex
	due := p.Calls()
	jobs := func(yield func(job) bool) {
		for items := range slices.Chunk(p.items, 64) {
			loaded, err := p.load(items)
			if err != nil {
				run.Stop(err)
				return
			}
			due -= len(items) - len(loaded)
			for _, j := range loaded {
				if !yield(j) {
					return
				}
			}
		}
	}
	// The next call doesn't wait for the disk, unless the disk falls behind.
	var saving errgroup.Group
	saving.SetLimit(run.Concurrency)
	chat.Each(run, jobs, 1, func(j job) {
		entry, attempts := p.ask(clients[j.judge], j)
		if entry == nil && len(attempts) == 0 {
			return
		}
		saving.Go(func() error {
			mu.Lock()
			at := now()
			mu.Unlock()
			err := <-writer.Queue(func(tx *store.Tx) error { return j.save(tx, entry, attempts, at) })
			if err != nil {
				run.Stop(err)
			} else if entry != nil {
				mu.Lock()
				defer mu.Unlock()
				result.count(entry.Action)
				saved(entry)
			}
			return err
		})
	})
	err := saving.Wait()
	result.Left = due - result.Labelled - result.Unparsed - result.Errors
	return result, cmp.Or(err, run.Err())
}

func (r *Result) count(action labels.Action) {
	switch action {
	case labels.Label:
		r.Labelled++
	case labels.Unparsed:
		r.Unparsed++
	default:
		r.Errors++
	}
}

// ask has one item judged. The entry is nil if the run ended first.
func (p *Plan) ask(client *chat.Client, j job) (*labels.Entry, []chat.Attempt) {
	prompt := newReading(p.Rubric, j.session, j.question, false).whole()
	request := p.Settings
	request.Schema = schema(p.Rubric)
	request.Messages = []json.RawMessage{chat.Say(sessions.System, prompt.System), chat.Say(sessions.User, prompt.User())}
	result, err := client.Complete(&request)
	if chat.Halted(err) {
		return nil, result.Attempts
	}
	e := &labels.Entry{
		ID: labels.NewEntryID(), Session: j.session.ID, Item: j.question, Revision: j.revision,
		Fingerprint: j.question.Fingerprint(new(j.session.Summary())),
		Rater:       j.judge.Name, Kind: labels.Judge, Rubric: p.Rubric.Name, Blind: true,
	}
	if err != nil {
		e.Action, e.Note = labels.Failed, err.Error()
	} else if v, err := parseVerdict(p.Rubric, result.Reply.Text, j.question.Steps(j.session)); err != nil {
		e.Action, e.Note = labels.Unparsed, err.Error()
	} else {
		e.Action, e.Value, e.Note, e.Evidence = labels.Label, v.label, v.reason, v.evidence
	}
	return e, result.Attempts
}

func (j *job) save(tx *store.Tx, e *labels.Entry, attempts []chat.Attempt, now time.Time) error {
	l, err := tx.Log(j.seq)
	if err != nil || len(l.Revisions) < j.revision { // it was removed meanwhile
		return err
	}
	x := store.Exchange{Time: now}
	if e != nil {
		e.Time, x.Entry = now, e.ID
		if err := tx.Append(l, e); err != nil {
			return err
		}
	}
	for _, a := range attempts {
		x.Step, x.Model, x.Request, x.Response, x.Usage = "judge "+cmp.Or(j.question.Name(), "session"), a.Model, a.Request, a.Response, a.Usage
		if a.Failed {
			x.Step += " (failed)"
		}
		if err := l.AddExchange(x); err != nil {
			return err
		}
	}
	return nil
}
