// Package record reads records in candor's own format.
package record

import (
	"errors"
	"fmt"
	"strings"

	"candor/internal/labels"
	"candor/sessions"
)

// A Record is one JSON object in candor's own format, decoded.
type Record struct {
	sessions.Session
	// Labels have their Question set, and their Session only if they name one.
	Labels []labels.Entry
	// BadLabels are the labels that could not be read. The session is sound.
	BadLabels []error
	// Origin is set on an exported record: where it first came from.
	Origin *sessions.Origin
	// Foreign is true if a message has parts that this format doesn't define.
	// They are kept as text, but another reader may know them better.
	Foreign bool
	// Unread lists the top-level keys whose object or list was not read.
	Unread []string
}

// ErrNoMessages is returned for a JSON object that is not a record.
var ErrNoMessages = errors.New(`the record has no "messages"`)

// Parse decodes one record. Its strings point into raw, which must not
// change afterwards.
func Parse(raw []byte) (*Record, error) {
	r := &Record{}
	d := newScanner(raw)

	var hasMessages bool
	var system string
	err := object(d, "a record", func(key string) (err error) {
		switch key {
		case "messages":
			hasMessages = d.next() != jsonNull
			return list(d, "messages", func() error { return r.readMessage(d) })
		case "system":
			system, err = r.readText(d)
			return err
		}
		return r.readField(d, key)
	}, func(key string) error { return r.readExtra(d, key) })
	switch {
	case err != nil:
		return nil, err
	case d.peek() != 0 || d.at < len(raw):
		return nil, errors.New("not valid JSON: more follows the end of the record")
	case !hasMessages:
		return nil, ErrNoMessages
	}
	if system != "" {
		r.Messages = append([]sessions.Message{{Role: sessions.System, Text: system}}, r.Messages...)
	}
	if r.Condition, err = sessions.ParseCondition(r.Condition); err != nil {
		return nil, err
	}
	return r, nil
}

func (r *Record) readField(d *scanner, key string) (err error) {
	switch key {
	case "id":
		r.ID, err = scalar(d, key)
		r.ID = strings.TrimSpace(r.ID)
	case "model":
		r.Model, err = scalar(d, key)
	case "condition":
		r.Condition, err = scalar(d, key)
	case "submission_tool":
		r.SubmissionTool, err = scalar(d, key)
	case "reference":
		r.Reference, err = anyText(d)
	case "error":
		r.Error, err = errorText(d)
	case "tags":
		err = r.readTags(d)
	case "tools":
		err = list(d, key, func() error { return r.readTool(d) })
	case "followups":
		err = list(d, key, func() error { return r.readFollowup(d) })
	case "labels":
		err = r.readLabels(d)
	case "candor_origin":
		r.Origin = &sessions.Origin{}
		err = unmarshal(d, r.Origin)
	default:
		return errUnknownKey
	}
	return err
}

// readExtra makes a tag of a top-level scalar that the format doesn't name.
func (r *Record) readExtra(d *scanner, key string) error {
	if next := d.next(); next == jsonObject || next == jsonArray {
		r.Unread = append(r.Unread, key)
		return d.skip()
	}
	value, err := scalar(d, key)
	if r.Tags.Get(key) == "" {
		r.Tags.Set(key, value)
	}
	return err
}

func (r *Record) readTags(d *scanner) error {
	set := func(name, value string, err error) error {
		if r.Tags.Set(name, value); len(r.Tags) > sessions.MaxTags {
			return fmt.Errorf("the record has more than %d tags", sessions.MaxTags)
		}
		return err
	}
	switch d.next() {
	case jsonArray: // bare names, as many tracing tools write them
		return list(d, "tags", func() error {
			name, err := anyText(d)
			return set(name, "true", err)
		})
	case jsonObject:
		return object(d, `"tags"`, func(name string) error {
			value, err := anyText(d)
			return set(name, value, err)
		}, nil)
	}
	return r.readExtra(d, "tags")
}

func (r *Record) readFollowup(d *scanner) error {
	var f sessions.Followup
	answered := false
	firstLabel := len(r.Labels)
	err := object(d, "a follow-up", func(key string) (err error) {
		switch key {
		case "name":
			f.Name, err = scalar(d, "a follow-up's name")
		case "question":
			f.Question, err = r.readText(d)
		case "answer":
			answered = d.next() != jsonNull
			f.Answer, err = r.readText(d)
		case "model":
			f.Model, err = anyText(d)
		case "replayed":
			var text string
			text, err = anyText(d)
			f.Replayed = text == "true"
		case "reasoning":
			f.Reasoning, err = anyText(d)
		case "error":
			f.Error, err = errorText(d)
		case "labels":
			err = r.readLabels(d)
		default:
			return errUnknownKey
		}
		return err
	}, nil)
	if err != nil {
		return err
	}
	if f.Name = strings.TrimSpace(f.Name); f.Name == "" {
		f.Name = sessions.QuestionName(f.Question)
	}
	if r.Followup(f.Name) != nil {
		return fmt.Errorf("two follow-ups are named %q", f.Name)
	}
	if len(r.Followups) == sessions.MaxFollowups {
		return fmt.Errorf("the record has more than %d follow-ups", sessions.MaxFollowups)
	}
	if !answered && f.Error == "" {
		f.Error = sessions.NoAnswer
	}
	for i := range r.Labels[firstLabel:] {
		r.Labels[firstLabel+i].Item = labels.ItemNamed(f.Name)
	}
	r.Followups = grown(r.Followups, f)
	return nil
}

// JSON writes the record again.
func (r *Record) JSON() []byte { return labels.Record(&r.Session, r.Labels, r.Origin) }
