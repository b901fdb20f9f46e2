package importer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync"
)

const (
	batchBytes  = 256 << 10
	batchPieces = 512
	// Batches wait for room, so that large records are not all in memory at once.
	maxInFlight = 8 << 20
)

// A batch is a run of pieces that one worker decodes.
type batch struct {
	pieces []piece
	size   int
	items  []*item
	done   chan struct{}
}

// readJSON decodes values on every core, and sends them on in order.
func (r *reader) readJSON(s *splitter) error {
	c := &collector{r: r}
	if r.wants(inspectJSONFormat) && r.opts.Map == nil && opensInspectLog(s.head()) {
		if err := r.streamInspectLog(s); err != nil {
			return err
		}
		c.known = true
	}

	ctx, cancel := context.WithCancel(r.ctx)
	var workers sync.WaitGroup
	defer workers.Wait()
	defer cancel()
	work := make(chan *batch, 4*runtime.GOMAXPROCS(0))
	defer close(work)
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for b := range work {
				for i := 0; i < len(b.pieces) && ctx.Err() == nil; i++ {
					b.items = append(b.items, r.decode(b.pieces[i])...)
				}
				close(b.done)
			}
		})
	}

	var queue []*batch
	var inFlight int
	var end error
	for end == nil || len(queue) > 0 {
		if end == nil && len(queue) < cap(work) && inFlight < maxInFlight {
			var b *batch
			b, end = nextBatch(s)
			queue, inFlight = append(queue, b), inFlight+b.size
			work <- b
			continue
		}
		b := queue[0]
		queue[0], queue, inFlight = nil, queue[1:], inFlight-b.size
		<-b.done
		if err := ctx.Err(); err != nil {
			return err
		}
		for _, it := range b.items {
			if err := c.add(it); err != nil {
				return err
			}
		}
	}
	if errors.Is(end, io.EOF) {
		end = nil
	}
	return c.finish(end)
}

func nextBatch(s *splitter) (*batch, error) {
	b := &batch{done: make(chan struct{})}
	for b.size < batchBytes && len(b.pieces) < batchPieces {
		p, err := s.next()
		if err != nil {
			return b, err
		}
		b.pieces, b.size = append(b.pieces, p), b.size+len(p.raw)
	}
	return b, nil
}

// decode reads a piece, which is one value unless several share its line.
func (r *reader) decode(p piece) []*item {
	items := r.decodeValue(p)
	if p.err != nil || !broken(items) {
		return items
	}
	var several []*item
	for rest := p.raw; len(rest) > 0 && !broken(several); rest = bytes.TrimLeft(rest, " \t\r,") {
		n, err := valueEnd(rest)
		if err != nil || rest[0] != '{' && rest[0] != '[' {
			n = len(rest)
		}
		if n == len(p.raw) || r.ctx.Err() != nil {
			return items
		}
		if len(several) >= maxElements {
			return []*item{{Found: Found{Line: p.line, Err: errTooWide}, stray: true}}
		}
		several, rest = append(several, r.decodeValue(piece{raw: rest[:n:n], line: p.line})...), rest[n:]
	}
	return several
}

// broken reports whether the last item stands for something that is not JSON.
func broken(items []*item) bool {
	return len(items) > 0 && items[len(items)-1].stray && items[len(items)-1].doc == nil
}

func (r *reader) decodeValue(p piece) []*item {
	d := &doc{r: r, raw: p.raw, line: p.line}
	err := p.err
	if err == nil {
		err = d.read()
	}
	if err != nil {
		it := failure("", err)
		if it.stray = d.format == "" && !errors.Is(err, errPanic); it.stray {
			it.Raw = p.raw
			if d.root.Exists() {
				it.doc = d
			}
		}
		d.items = append(d.items, it)
	}
	for _, it := range d.items {
		it.Line, it.Format = lineOf(it.Err, p.line), d.format
		r.prepare(it)
	}
	return d.items
}

// A doc is one JSON value, and what has been read from it.
type doc struct {
	r      *reader
	raw    []byte
	line   int
	root   value
	keys   object
	format string
	items  []*item
}

func (d *doc) add(items ...*item) { d.items = append(d.items, items...) }

func (d *doc) read() (err error) {
	defer catch(&err)
	if err := checkText(d.raw); err != nil {
		return err
	}
	if d.r.opts.Map == nil && d.r.wants(candorFormat, openAIFormat) && d.readPlainRecord() {
		return nil
	}
	if d.root, err = parse(d.raw); err != nil {
		return err
	}
	d.keys = fields(d.root)
	f := d.r.formatOf(d)
	if f == nil {
		return d.whyUnknown()
	}
	if d.format = f.name; f.gather != nil {
		d.add(&item{doc: d})
		return nil
	}
	if err := f.read(d); err != nil || len(d.items) > 0 || d.r.opts.From == "" {
		return err
	}
	return fmt.Errorf("the record holds nothing in the format %s", f.name)
}
