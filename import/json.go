package importer

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"

	"candor/import/chat"
	"candor/import/jsonscan"
	"candor/import/source"
)

// A batch is a run of values that one goroutine decodes.
const (
	batchBytes  = 256 << 10
	batchValues = 512
	// objectWeight is about the least that an object takes once it is decoded.
	objectWeight = 64
)

// A decoded is what became of one JSON value.
type decoded struct {
	source.Record
	// format is nil for a stray: a value that is broken, or that no reader knows.
	format *source.Format
	err    error // why it is a stray
}

// readJSON reads a file of JSON values.
func (r *reader) readJSON(s *jsonscan.Splitter) error {
	c := &collector{r: r}
	for _, f := range formats {
		if f.MatchHead != nil && r.mapped == nil && r.in.Wants(f.Name) && f.MatchHead(s.Head()) {
			if err := f.Stream(r.in, s); err != nil {
				return err
			}
			c.known = true
			break
		}
	}
	return r.readValues(c, s.Next)
}

// readValues decodes values, on every core if there are many, and collects them in order.
func (r *reader) readValues(c *collector, next func() (jsonscan.Piece, error)) error {
	pipeline := source.NewPipeline(c.addAll)
	var end error
	for end == nil {
		var batch []jsonscan.Piece
		var size int
		batch, size, end = nextBatch(next)
		if pipeline.Go(size, func() []decoded { return r.decodeAll(batch) }) != nil {
			break
		}
	}
	if err := cmp.Or(pipeline.Wait(), r.in.Context().Err()); err != nil {
		return err
	}
	if errors.Is(end, io.EOF) {
		end = nil
	}
	return c.finish(end)
}

func nextBatch(next func() (jsonscan.Piece, error)) (batch []jsonscan.Piece, size int, end error) {
	for size < batchBytes && len(batch) < batchValues {
		p, err := next()
		if err != nil {
			return batch, size, err
		}
		batch, size = append(batch, p), size+len(p.Raw)+objectWeight*bytes.Count(p.Raw, []byte("{"))
	}
	return batch, size, nil
}

func (r *reader) decodeAll(batch []jsonscan.Piece) []decoded {
	all := make([]decoded, 0, len(batch))
	parser := jsonscan.NewParser()
	defer parser.Free()
	for _, p := range batch {
		if r.in.Context().Err() != nil {
			break
		}
		all = append(all, decoded{})
		d := &all[len(all)-1]
		r.decode(parser, p, d)
		if p.Err == nil && d.isBroken() {
			all = r.decodeSeveral(parser, p, all)
		}
	}
	return all
}

func (d *decoded) isBroken() bool { return d.format == nil && !d.Exists() }

// decodeSeveral reads a piece again as several values that share a line. If it is
// that, they take the place of the last of all.
func (r *reader) decodeSeveral(parser *jsonscan.Parser, p jsonscan.Piece, all []decoded) []decoded {
	values, err := jsonscan.Several(p.Raw)
	if err != nil {
		all[len(all)-1].err = err
	}
	if values == nil {
		return all
	}
	all = all[:len(all)-1]
	for _, raw := range values {
		all = append(all, decoded{})
		d := &all[len(all)-1]
		r.decode(parser, jsonscan.Piece{Raw: raw, Line: p.Line}, d)
		if d.isBroken() || r.in.Context().Err() != nil {
			break
		}
	}
	return all
}

func (r *reader) decode(parser *jsonscan.Parser, p jsonscan.Piece, d *decoded) {
	d.Record = source.Record{In: r.in, Source: p.Raw, Line: p.Line}
	d.err = p.Err
	if d.err == nil {
		d.Value, d.err = parser.Parse(p.Raw)
	}
	if jsonscan.PastLimit(d.err) && p.Err == nil && chat.IsDraw(p.Raw) {
		var draw *Found
		if draw, d.err = chat.ReadDraw(p.Raw); d.err == nil {
			d.format, d.Found = &formats[0], []*Found{draw}
			return
		}
	}
	if d.err != nil {
		d.Line = jsonscan.LineOf(d.err, p.Line)
		return
	}
	d.format = r.formatOf(&d.Record)
	if d.format == nil || d.format.Gather != nil {
		d.Keep()
	}
	switch {
	case d.format == nil && r.opts.From != "":
		d.err = fmt.Errorf("this is JSON, and the format %s is not", r.opts.From)
	case d.format == nil:
		d.err = chat.WhyNotChat(d.Value)
	case d.format.Gather == nil:
		if err := r.readRecord(d); err != nil {
			d.Add(source.Failure("", err))
		}
	}
}

func (r *reader) readRecord(d *decoded) (err error) {
	defer source.Catch(&err)
	if err := d.format.Read(&d.Record); err != nil || len(d.Found) > 0 || r.opts.From == "" {
		return err
	}
	return fmt.Errorf("the record holds nothing in the format %s", d.format.Name)
}
