package source

import "runtime"

const (
	// soloBytes of a file are decoded by its own goroutine. Most files end before
	// that, and are read beside others.
	soloBytes = 1 << 20
	// Jobs wait for room, so that large records are not all in memory at once.
	maxInFlight = 8 << 20
)

// A Pipeline runs jobs on every core, and uses their results in order.
type Pipeline[T any] struct {
	use      func(T) error
	queue    []*job[T]
	started  int // bytes in all jobs so far
	inFlight int
	err      error
}

type job[T any] struct {
	size   int
	result T
	err    error
	done   chan struct{}
}

// NewPipeline returns a pipeline whose Go and Wait call use with each result.
func NewPipeline[T any](use func(T) error) *Pipeline[T] { return &Pipeline[T]{use: use} }

// Go starts work on about size bytes. It returns the first error of use so far.
// Call Wait in any case.
func (p *Pipeline[T]) Go(size int, work func() T) error {
	p.started += size
	if p.started <= soloBytes && p.err == nil {
		p.err = p.use(work())
		return p.err
	}
	for len(p.queue) > 0 && (len(p.queue) >= 4*runtime.GOMAXPROCS(0) || p.inFlight+size > maxInFlight) {
		p.finishOldest()
	}
	if p.err != nil {
		return p.err
	}
	j := &job[T]{size: size, done: make(chan struct{})}
	p.queue, p.inFlight = append(p.queue, j), p.inFlight+size
	go func() {
		defer close(j.done)
		defer Catch(&j.err)
		j.result = work()
	}()
	if size > maxInFlight { // so that the next is not read while this one is held
		return p.Wait()
	}
	return nil
}

func (p *Pipeline[T]) finishOldest() {
	j := p.queue[0]
	p.queue[0], p.queue, p.inFlight = nil, p.queue[1:], p.inFlight-j.size
	<-j.done
	if p.err == nil {
		p.err = j.err
	}
	if p.err == nil {
		p.err = p.use(j.result)
	}
}

// Wait finishes the jobs that have been started, and returns the first error.
func (p *Pipeline[T]) Wait() error {
	for len(p.queue) > 0 {
		p.finishOldest()
	}
	return p.err
}
