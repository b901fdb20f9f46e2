package importer

import (
	"errors"
	"fmt"

	"github.com/tidwall/gjson"
)

func isInspectLog(d *doc) bool {
	return d.keys["eval"].Get("task").Exists() && d.keys.first("status", "samples", "plan", "version").Exists()
}

func readInspectLog(d *doc) error {
	if !d.keys["eval"].IsObject() {
		return errors.New(`an Inspect log needs "eval"`)
	}
	eval, samples := fields(d.keys["eval"]), list(d.keys["samples"])
	for _, v := range samples {
		d.add(d.r.inspectItem(eval, newInspectSample([]byte(v.Raw), v)))
	}
	d.add(inspectNotices(d.keys, len(samples))...)
	return nil
}

// isInspectSample matches a sample that was taken out of its log.
func isInspectSample(d *doc) bool { return d.keys.has("id", "epoch", "input", "target", "messages") }

func readInspectSample(d *doc) error {
	d.add(d.r.inspectItem(nil, newInspectSample(d.raw, d.root)))
	return nil
}

// opensInspectLog reports whether the file starts with a log whose "eval" comes
// before its samples, as Inspect writes it. The head may stop anywhere.
func opensInspectLog(head []byte) bool {
	root, found := gjson.ParseBytes(head), false
	if root.IsObject() {
		root.ForEach(func(key, v value) bool {
			found = key.Str == "eval" && v.Get("task").Exists() && v.Get("run_id").Exists()
			return !found && key.Str != "samples" && key.Str != "messages"
		})
	}
	return found
}

// streamInspectLog reads a log one sample at a time, since logs grow far beyond
// the limit on a record, and one that was cut off still has sound samples.
func (r *reader) streamInspectLog(s *splitter) error {
	s.peek()
	s.take(1)
	header, samples := object{}, 0
	for {
		if c, _ := s.peek(); c == '}' {
			s.take(1)
			return r.sendAs(inspectJSONFormat, inspectNotices(header, samples)...)
		}
		key, err := s.element()
		if err != nil {
			return err
		}
		if c, _ := s.peek(); c != ':' {
			return fmt.Errorf("line %d: not valid JSON: the log is cut off or damaged", s.line)
		}
		s.take(1)
		name := gjson.ParseBytes(key.raw).Str
		if c, _ := s.peek(); name == "samples" && c == '[' {
			if samples, err = r.streamSamples(s, fields(header["eval"])); err != nil {
				return err
			}
			continue
		}
		p, err := s.element()
		if err != nil {
			return err
		}
		if name == "eval" || name == "status" || name == "error" {
			if header[name], err = parse(p.raw); err != nil {
				return fmt.Errorf("line %d: %w", lineOf(err, p.line), err)
			}
		}
	}
}

func (r *reader) streamSamples(s *splitter, eval object) (int, error) {
	s.take(1)
	for n := 0; ; n++ {
		if c, _ := s.peek(); c == ']' {
			s.take(1)
			return n, nil
		}
		p, err := s.element()
		if err != nil {
			return n, err
		}
		v, err := parse(p.raw)
		it := failure("", err)
		if err == nil {
			it = r.inspectItem(eval, newInspectSample(p.raw, v))
		}
		it.Line = lineOf(err, p.line)
		if err := r.sendAs(inspectJSONFormat, it); err != nil {
			return n, err
		}
	}
}
