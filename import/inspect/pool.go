package inspect

import (
	"fmt"
	"iter"

	"candor/import/jsonscan"
	"candor/import/source"
	"candor/sessions"
)

// A pool holds each distinct message that a model was sent. Newer logs come with
// one. Older logs write out each request, and their messages join the pool here.
type pool struct {
	messages []*logged
	places   map[string]int // of those that were written out, by their JSON
	// replies[i] counts the assistant's messages before place i.
	replies []int
	// unseen[i] is i if no request has brought that message yet. Otherwise it is a
	// later place to look at.
	unseen []int
}

// A request is what a model was sent, as ranges of the pool. Each one repeats the
// whole conversation, so it is walked only as far as it is new.
type request struct {
	ranges  []poolRange
	replies int
}

type poolRange struct{ from, to int }

func newPool() *pool { return &pool{places: map[string]int{}, replies: []int{0}, unseen: []int{0}} }

func (p *pool) add(m *logged) (place int) {
	place = len(p.messages)
	replies := p.replies[place]
	if m.role == sessions.Assistant {
		replies++
	}
	p.messages, p.replies, p.unseen = append(p.messages, m), append(p.replies, replies), append(p.unseen, place+1)
	return place
}

func (p *pool) extend(r *request, from, to int) {
	r.replies += p.replies[to] - p.replies[from]
	switch last := len(r.ranges) - 1; {
	case from == to:
	case last >= 0 && r.ranges[last].to == from:
		r.ranges[last].to = to
	default:
		r.ranges = append(r.ranges, poolRange{from, to})
	}
}

// readRequest reads a model event's input.
func (e *episode) readRequest(event jsonscan.Value) (r request) {
	p := e.pool
	for _, v := range event.Get("input").Elements() {
		place, known := p.places[v.Raw()]
		if !known {
			place = p.add(e.newLogged(v, ""))
			p.places[v.Raw()] = place
		}
		p.extend(&r, place, place+1)
	}
	if r.ranges != nil {
		return r
	}
	for _, ref := range event.Get("input_refs").Elements() {
		from, to, err := readRange(ref, "input_refs", len(e.sample.pool))
		if err != nil {
			e.fail(err)
			return request{}
		}
		p.extend(&r, from, to)
	}
	return r
}

// readRange reads a half-open range of a pool that has size messages.
func readRange(ref jsonscan.Value, key string, size int) (from, to int, err error) {
	first, end := ref.At(0).Int(), ref.At(1).Int()
	if first < 0 || first > end || end > int64(size) {
		return 0, 0, fmt.Errorf("%s has the range %s, but the sample has %d messages", key, source.Clip(ref.Text()), size)
	}
	return int(first), int(end), nil
}

// backward visits a request's messages from the last. With each place it gives
// the message before that one, or nil.
func (p *pool) backward(r request) iter.Seq2[int, *logged] {
	return func(yield func(int, *logged) bool) {
		for i := len(r.ranges) - 1; i >= 0; i-- {
			for place := r.ranges[i].to - 1; place >= r.ranges[i].from; place-- {
				var before *logged
				if place > r.ranges[i].from {
					before = p.messages[place-1]
				} else if i > 0 {
					before = p.messages[r.ranges[i-1].to-1]
				}
				if !yield(place, before) {
					return
				}
			}
		}
	}
}

func (p *pool) see(place int) { p.unseen[place] = max(p.unseen[place], place+1) }

// takeUnseen returns the messages of a request that no other has brought.
func (p *pool) takeUnseen(r request) (messages []*logged) {
	for _, part := range r.ranges {
		for place := p.nextUnseen(part.from); place < part.to; place = p.nextUnseen(place) {
			messages = append(messages, p.messages[place])
			p.see(place)
		}
	}
	return messages
}

// nextUnseen shortens the paths that it follows, so that a long stretch of seen
// messages is soon crossed in one step.
func (p *pool) nextUnseen(place int) int {
	for p.unseen[place] != place {
		p.unseen[place] = p.unseen[p.unseen[place]]
		place = p.unseen[place]
	}
	return place
}
