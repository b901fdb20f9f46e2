package inspect

import (
	"cmp"
	"errors"
	"fmt"

	"candor/import/jsonscan"
	"candor/import/source"
)

// IsLog matches a whole log.
func IsLog(r *source.Record) bool {
	return r.Get("eval").Has("task") && r.First("status", "samples", "plan", "version").Exists()
}

// ReadLog reads each sample of a log that could not be streamed.
func ReadLog(r *source.Record) error {
	if !r.Get("eval").IsObject() {
		return errors.New(`an Inspect log needs "eval"`)
	}
	for _, v := range r.Get("samples").Elements() {
		r.Add(inspectItem(r.In, r.Get("eval"), newInspectSample(v.Bytes(), v)))
	}
	r.Add(inspectNotices(r.Get("status").Text(), r.Get("error"), r.Get("samples").Len())...)
	return nil
}

// IsSample matches a sample that was taken out of its log.
func IsSample(r *source.Record) bool { return r.Has("id", "epoch", "input", "target", "messages") }

// ReadSample reads what IsSample matches.
func ReadSample(r *source.Record) error {
	r.Add(inspectItem(r.In, jsonscan.Value{}, newInspectSample(r.Source, r.Value)))
	return nil
}

// OpensLog reports whether the file starts with a log whose "eval" comes before
// its samples, as Inspect writes it. The head may stop anywhere.
func OpensLog(head []byte) bool {
	return jsonscan.Peek(head, "eval", "samples", "messages").Has("task", "run_id")
}

// StreamLog reads a log one sample at a time, since logs grow far beyond the
// limit on a record, and one that was cut off still has sound samples.
func StreamLog(in *source.Input, s *jsonscan.Splitter) error {
	header, samples := map[string]jsonscan.Value{}, 0
	pipeline := source.NewPipeline(func(f *source.Found) error { return in.Send(JSON, f) })
	err := s.EachMember(func(key string) error {
		if key == "samples" && s.AtList() {
			eval := header["eval"]
			return s.EachElement(func(p jsonscan.Piece) error {
				samples++
				return pipeline.Go(len(p.Raw), func() *source.Found { return readPiece(in, eval, p) })
			})
		}
		p, err := s.Value()
		if err == nil && (key == "eval" || key == "status" || key == "error") {
			if header[key], err = jsonscan.Parse(p.Raw); err != nil {
				return fmt.Errorf("line %d: %w", jsonscan.LineOf(err, p.Line), err)
			}
		}
		return err
	})
	if err := cmp.Or(pipeline.Wait(), err); err != nil {
		return err
	}
	return in.Send(JSON, inspectNotices(header["status"].Text(), header["error"], samples)...)
}

func readPiece(in *source.Input, eval jsonscan.Value, p jsonscan.Piece) *source.Found {
	v, err := jsonscan.Parse(p.Raw)
	f := source.Failure("", err)
	if err == nil {
		f = inspectItem(in, eval, newInspectSample(p.Raw, v))
	}
	f.Line = jsonscan.LineOf(err, p.Line)
	return f
}
