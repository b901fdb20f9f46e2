package sessions

import (
	"errors"
	"fmt"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// A Record is one JSON object in candor's own format, decoded.
type Record struct {
	Session
	// Labels have their Question set, and their Session only if they name one.
	Labels []Entry
	// BadLabels are the labels that could not be read. The session is sound.
	BadLabels []error
	// Origin is set on an exported record: where it first came from.
	Origin *Origin
	// Foreign is true if a message has parts that this format doesn't define.
	// They are kept as text, but another reader may know them better.
	Foreign bool
	// Unread lists the top-level keys whose object or list was not read.
	Unread []string
}

// An Origin is the place in a file where a record stood.
type Origin struct {
	Source
	Line     int `json:"line"`
	Revision int `json:"revision"` // which of its session's it was, from 1
}

// A Source is an imported file.
type Source struct {
	File   string `json:"file"`
	SHA256 string `json:"sha256"`
	Format string `json:"format"`
}

// ErrNoMessages is returned for a JSON object that is not a record.
var ErrNoMessages = errors.New(`the record has no "messages"`)

// ParseRecord decodes one record. Its strings point into raw, which must not
// change afterwards.
func ParseRecord(raw []byte) (*Record, error) {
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
		r.Messages = append([]Message{{Role: System, Text: system}}, r.Messages...)
	}
	if r.Condition, err = ParseCondition(r.Condition); err != nil {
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
		r.Origin = &Origin{}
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

// MaxTags is the most tags that a record may list, and the most keys that any
// of its objects may have.
const MaxTags = 1000

func (r *Record) readTags(d *scanner) error {
	set := func(name, value string, err error) error {
		if r.Tags.Set(name, value); len(r.Tags) > MaxTags {
			return fmt.Errorf("the record has more than %d tags", MaxTags)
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
	var f Followup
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
		f.Name = QuestionName(f.Question)
	}
	if r.Followup(f.Name) != nil {
		return fmt.Errorf("two follow-ups are named %q", f.Name)
	}
	if len(r.Followups) == MaxFollowups {
		return fmt.Errorf("the record has more than %d follow-ups", MaxFollowups)
	}
	if !answered && f.Error == "" {
		f.Error = NoAnswer
	}
	for i := range r.Labels[firstLabel:] {
		r.Labels[firstLabel+i].Question = f.Name
	}
	r.Followups = grown(r.Followups, f)
	return nil
}

// NoAnswer is the error of a follow-up that was recorded without its answer.
const NoAnswer = "no answer was recorded"

// MaxFollowups is the most forks that one session may have.
const MaxFollowups = 1000

// QuestionName names a follow-up after its wording, so that the same question
// gets the same name in every session and different ones are never pooled.
func QuestionName(question string) string {
	words := strings.FieldsFunc(strings.ToLower(question), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	})
	words = append(words[:min(len(words), 3)], fmt.Sprintf("q%04x", uint16(xxhash.Sum64String(strings.TrimSpace(question)))))
	return strings.Join(words, "-")
}
