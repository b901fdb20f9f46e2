package inspect

import (
	"cmp"
	"errors"
	"fmt"

	"candor/import/jsonscan"
	"candor/import/message"
	"candor/import/source"
	"candor/sessions"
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
		r.Add(readSample(r.In, r.Get("eval"), newSample(v.Bytes(), v)))
	}
	r.Add(runNotices(r.Get("status").Text(), r.Get("error"), r.Get("samples").Len())...)
	return nil
}

// IsSample matches a sample that was taken out of its log.
func IsSample(r *source.Record) bool { return r.Has("id", "epoch", "input", "target", "messages") }

// ReadSample reads what IsSample matches.
func ReadSample(r *source.Record) error {
	s := newSample(r.Source, r.Value)
	f := readSample(r.In, jsonscan.Value{}, s)
	if f.Session != nil && f.Session.ID == "" {
		f.IDBasis = idBasis(r.In, s, f.Session)
	}
	r.Add(f)
	return nil
}

// idBasis is what the id of a sample with no uuid and no log is made from. Stores hold
// those ids, so it has only the final messages and the first tools, and must not change.
func idBasis(in *source.Input, s *sample, session *sessions.Session) *sessions.Session {
	e := newEpisode(in, s)
	basis := *session
	basis.Condition = cmp.Or(basis.Condition, sessions.Unknown)
	basis.Model, basis.Error, basis.Messages, basis.Tools = s.Path("output.model").Text(), message.ErrorText(s.Get("error")), nil, nil
	for _, m := range e.finalMessages() {
		basis.Messages = append(basis.Messages, e.decode(m)...)
	}
	for _, event := range s.events {
		if event.Get("event").Str() == "model" && event.Get("tools").Len() > 0 {
			basis.Tools = message.DecodeTools(e.resolve(event.Get("tools")))
			break
		}
	}
	return &basis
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
	return in.Send(JSON, runNotices(header["status"].Text(), header["error"], samples)...)
}

func readPiece(in *source.Input, eval jsonscan.Value, p jsonscan.Piece) *source.Found {
	v, err := jsonscan.Parse(p.Raw)
	f := source.Failure("", err)
	if err == nil {
		f = readSample(in, eval, newSample(p.Raw, v))
	}
	f.Line = jsonscan.LineOf(err, p.Line)
	return f
}
