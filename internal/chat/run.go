package chat

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"net/http"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// Limits bound a run.
type Limits struct {
	Concurrency int
	PerMinute   float64       // requests; 0 is no limit
	MaxCalls    int           // requests, retries included; 0 is no cap
	Timeout     time.Duration // of one request
	Retries     int
	RetryWait   time.Duration // before the first retry; it doubles from there
}

// DefaultLimits suit a hosted provider.
var DefaultLimits = Limits{Concurrency: 8, Timeout: 2 * time.Minute, Retries: 5, RetryWait: 500 * time.Millisecond}

// Grace is how long a stopped run waits for replies that it has paid for.
const Grace = 10 * time.Second

// Reasons why a call was not made. Neither says anything about the model.
var (
	ErrCapped  = errors.New("the cap on calls was reached")
	ErrStopped = errors.New("the run was stopped")
)

// A Run is a set of calls that share their limits and their bill, and stop together.
type Run struct {
	Limits
	Secrets *Secrets
	// Notice, if set, is told once of each setting that a server refuses.
	Notice func(string)

	caller    context.Context
	starting  context.Context // ends when no more calls may start
	stop      context.CancelCauseFunc
	flying    context.Context // ends Grace later
	abandon   context.CancelFunc
	limiter   *rate.Limiter
	transport *http.Transport
	mu        sync.Mutex
	spent     Spent
}

// NewRun starts a run, which stops when ctx ends. Close it afterwards.
func NewRun(ctx context.Context, limits Limits, secrets *Secrets) *Run {
	r := &Run{Limits: limits, Secrets: secrets, caller: ctx, limiter: rate.NewLimiter(rate.Inf, 1)}
	if limits.PerMinute > 0 {
		r.limiter = rate.NewLimiter(rate.Limit(limits.PerMinute/60), 1)
	}
	r.transport = http.DefaultTransport.(*http.Transport).Clone()
	r.transport.MaxIdleConns, r.transport.MaxIdleConnsPerHost = 0, limits.Concurrency
	r.starting, r.stop = context.WithCancelCause(ctx)
	r.flying, r.abandon = context.WithCancel(context.WithoutCancel(ctx))
	context.AfterFunc(r.starting, func() { time.AfterFunc(Grace, r.abandon) })
	return r
}

// Close frees the run's connections.
func (r *Run) Close() {
	r.stop(ErrStopped)
	r.abandon()
	r.transport.CloseIdleConnections()
}

// Stop lets no more calls start, for a reason that Err will give.
func (r *Run) Stop(reason error) { r.stop(reason) }

// Err is why the run was stopped, or nil. Reaching the cap is no error.
func (r *Run) Err() error { return cmp.Or(r.caller.Err(), context.Cause(r.starting)) }

// Context ends when work that is under way is to be given up.
func (r *Run) Context() context.Context { return r.flying }

// admit waits for the rate limit, and counts one request against the cap.
func (r *Run) admit() error {
	if !r.affords(1) {
		return ErrCapped
	}
	if r.limiter.Wait(r.starting) != nil {
		return ErrStopped
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.MaxCalls > 0 && r.spent.Calls >= r.MaxCalls {
		return ErrCapped
	}
	r.spent.Calls++
	return nil
}

func (r *Run) affords(calls int) bool { return r.MaxCalls == 0 || r.Spent().Calls+calls <= r.MaxCalls }

// Each does the jobs in order, several at once, until they end or the run
// stops. A job takes about callsPerJob calls: near the cap fewer jobs run at
// once, so that it is spent on finishing some rather than starting many.
func Each[T any](r *Run, jobs iter.Seq[T], callsPerJob int, do func(T)) {
	ended := make(chan struct{}, r.Concurrency)
	running := 0
	for job := range jobs {
		for running > 0 && (running >= r.Concurrency || !r.affords((running+1)*callsPerJob)) {
			<-ended
			running--
		}
		if r.Err() != nil || !r.affords(1) {
			break
		}
		running++
		go func() {
			do(job)
			ended <- struct{}{}
		}()
	}
	for range running {
		<-ended
	}
}
