package study

import (
	"sync"
	"time"

	"candor/internal/chat"
	"candor/store"
)

// Events are what a run tells its caller, one at a time.
type Events struct {
	// Ended is told of each trial that ran to its end, failed or not.
	Ended func()
	// Failed is told of each failure that was saved.
	Failed func(id, reason string)
}

// A runner is what one run's trials share.
type runner struct {
	*Plan
	run    *chat.Run
	store  *store.Store
	writer *store.Writer
	source uint64
	now    func() time.Time
	mu     sync.Mutex // over events and now
	events Events
}

// Claim keeps a second process from running the study into the same store.
// Take it before Survey.
func (p *Plan) Claim(st *store.Store) (release func(), err error) {
	return st.Claim("running the study " + p.Name)
}

// Run runs the trials that Survey found to be left: every cell's first, then
// every cell's second, so that a run which stops early is still balanced.
func (p *Plan) Run(run *chat.Run, st *store.Store, now func() time.Time, events Events) error {
	if p.Work().ToRun == 0 {
		return nil
	}
	r := &runner{Plan: p, run: run, store: st, writer: st.NewWriter(), now: now, events: events}
	defer r.writer.Close()
	p.source.Asks = p.Asks()
	if err := st.Update(func(tx *store.Tx) (err error) { r.source, err = tx.AddSource(p.source); return err }); err != nil {
		return err
	}
	for _, m := range p.models.of {
		m.client = run.Client(m.endpoint)
	}
	rounds, calls := 0, 0
	for _, c := range p.Cells {
		rounds, calls = max(rounds, len(c.trials)), max(calls, 2+len(c.followups))
	}
	trials := func(yield func(*trial) bool) {
		for i := range rounds {
			for _, c := range p.Cells {
				if i < len(c.trials) && c.trials[i].due() && !yield(&trial{runner: r, cell: c, id: c.id(i)}) {
					return
				}
			}
		}
	}
	var failure error // of the store, which must be told even after a Ctrl-C
	chat.Each(run, trials, calls, func(t *trial) {
		err := t.finish()
		r.mu.Lock()
		defer r.mu.Unlock()
		if err == nil {
			events.Ended()
		} else if !chat.Halted(err) {
			run.Stop(err)
			failure = err
		}
	})
	if failure != nil {
		return failure
	}
	return run.Err()
}

func (r *runner) time() time.Time {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.now()
}

func (r *runner) failed(id, reason string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.events.Failed(id, reason)
}
