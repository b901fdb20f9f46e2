package tui

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	tea "github.com/charmbracelet/bubbletea"
)

// A job is slow work behind the screen. Starting it again drops the earlier run.
type job struct{ run *run }

type run struct {
	name   string // shown while it lasts; a job with none can't be cancelled by esc
	cancel context.CancelFunc
	ended  chan struct{}
	// progress, if the work sets it, is shown after the name.
	progress atomic.Pointer[string]
}

type (
	doneMsg struct {
		job   *job
		run   *run
		apply func()
		err   error
	}
	tickMsg struct{}
)

func (j *job) running() bool { return j.run != nil }

// start runs work on another goroutine, so work must not touch any screen.
// What it returns is run back on the screen's own.
func (a *app) start(j *job, name string, work func(ctx context.Context, r *run) (apply func(), err error)) {
	a.stop(j)
	ctx, cancel := context.WithCancel(a.ctx)
	r := &run{name: name, cancel: cancel, ended: make(chan struct{})}
	j.run, a.jobs = r, append(a.jobs, j)
	done := doneMsg{job: j, run: r}
	go func() {
		defer close(r.ended)
		defer cancel()
		done.apply, done.err = work(ctx, r)
	}()
	a.commands = append(a.commands, func() tea.Msg { <-r.ended; return done })
}

func (a *app) stop(j *job) {
	if j.run != nil {
		j.run.cancel()
		j.run, a.jobs = nil, slices.DeleteFunc(a.jobs, func(other *job) bool { return other == j })
	}
}

func (a *app) finish(m doneMsg) {
	if m.job.run != m.run {
		return
	}
	a.stop(m.job)
	if m.apply != nil {
		m.apply()
	}
	if m.err != nil {
		a.held = nil // they were meant for what didn't come
		a.complain(m.err)
	}
}

// visibleJob is the newest job that the user is told of, or nil.
func (a *app) visibleJob() *job {
	for _, j := range slices.Backward(a.jobs) {
		if j.run.name != "" {
			return j
		}
	}
	return nil
}

// tick redraws a few times a second for as long as a chore reports progress.
func (a *app) tick() {
	if a.chore.running() && !a.ticking {
		a.ticking, a.commands = true, append(a.commands, tea.Tick(200*time.Millisecond, func(time.Time) tea.Msg { return tickMsg{} }))
	}
}

// finishJobs cancels what is running and waits for it, so that a judge's
// replies are saved and no export is left half written.
func (a *app) finishJobs() {
	for _, j := range a.jobs {
		j.run.cancel()
	}
	for _, j := range a.jobs {
		<-j.run.ended
	}
}
