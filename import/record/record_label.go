package record

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"candor/internal/labels"
	"candor/sessions"
)

func (r *Record) readLabels(d *scanner) error {
	if next := d.next(); next != jsonArray && next != jsonNull {
		r.BadLabels = append(r.BadLabels, wrongType(d, `"labels"`, "a list of {rater, kind, value}"))
		return d.skip()
	}
	return list(d, "labels", func() error {
		if next := d.next(); next != jsonObject {
			r.BadLabels = append(r.BadLabels, wrongType(d, "a label", "an object with rater, kind and value"))
			return d.skip()
		}
		e, bad, err := readEntry(d)
		if bad != nil {
			r.BadLabels = append(r.BadLabels, bad)
		} else {
			r.Labels = grown(r.Labels, e)
		}
		return err
	})
}

// ParseEntry decodes a label that stands alone, as in an export. Like
// Parse, it keeps raw.
func ParseEntry(raw []byte) (labels.Entry, error) {
	e, bad, err := readEntry(newScanner(raw))
	if err != nil {
		return e, err
	}
	return e, bad
}

// readEntry returns bad for a label that makes no sense, and err for JSON that
// can't be read any further.
func readEntry(d *scanner) (e labels.Entry, bad, err error) {
	var question, revision, when, blind, fingerprint, evidence, parts, noReasoning string
	err = object(d, "a label", func(key string) (err error) {
		var field *string
		switch key {
		case "id":
			field = &e.ID
		case "session":
			field = &e.Session
		case "question":
			field = &question
		case "rater":
			field = &e.Rater
		case "kind":
			field = (*string)(&e.Kind)
		case "rubric":
			field = &e.Rubric
		case "action":
			field = (*string)(&e.Action)
		case "value", "label":
			field = &e.Value
		case "note", "reason":
			field = &e.Note
		case "draw":
			field = &e.Draw
		case "revision":
			field = &revision
		case "time":
			field = &when
		case "fingerprint":
			field = &fingerprint
		case "evidence":
			field = &evidence
		case "cancels":
			field = &e.Cancels
		case "parts":
			field = &parts
		case "no_reasoning":
			field = &noReasoning
		case "blind":
			field = &blind
		default:
			return errUnknownKey
		}
		*field, err = anyText(d)
		return err
	}, nil)
	if err != nil {
		return e, nil, err
	}
	e.Item, e.Blind = labels.ItemNamed(question), true
	if blind != "" {
		if e.Blind, bad = strconv.ParseBool(blind); bad != nil {
			return e, fmt.Errorf("a label's blind is %q; it must be true or false", blind), nil
		}
	}
	if revision != "" {
		if e.Revision, bad = strconv.Atoi(revision); bad != nil || e.Revision < 0 {
			return e, fmt.Errorf("a label's revision is %q; it must be a whole number", revision), nil
		}
	}
	if when != "" {
		if e.Time, bad = ParseTime(when); bad != nil {
			return e, bad, nil
		}
	}
	return e, cmp.Or(ReadBasis(&e, fingerprint, evidence, parts, noReasoning), e.Normalise()), nil
}

// ParseTime reads a time that starts with the year, or Unix seconds. One
// without a zone is taken as UTC.
func ParseTime(s string) (time.Time, error) {
	for _, layout := range [...]string{
		time.RFC3339Nano, "2006-01-02 15:04:05Z07:00", "2006-01-02T15:04:05", "2006-01-02 15:04:05",
		"2006-01-02T15:04", "2006-01-02 15:04", time.DateOnly,
	} {
		if t, err := time.Parse(layout, s); err == nil {
			return t.UTC(), nil
		}
	}
	if seconds, err := strconv.ParseFloat(s, 64); err == nil && seconds > 1e8 && seconds < 1e10 {
		return time.UnixMicro(int64(seconds * 1e6)).UTC(), nil
	}
	return time.Time{}, fmt.Errorf("the time %q is not written like 2026-03-31T14:05:00Z", s)
}

// ReadBasis sets what an entry rests on, from the text of its keys or columns.
func ReadBasis(e *labels.Entry, fingerprint, evidence, parts, noReasoning string) (err error) {
	if e.Fingerprint, err = sessions.ParseFingerprint(fingerprint); err != nil {
		return err
	}
	if evidence != "" && json.Unmarshal([]byte(evidence), &e.Evidence) != nil {
		// Sheets have long had columns of prose under this heading.
		e.Evidence, e.Note = nil, joinText(e.Note, "Evidence: "+evidence)
	}
	if parts != "" {
		if e.Parts, err = strconv.Atoi(parts); err != nil || e.Parts < 0 {
			return fmt.Errorf("a label's parts is %.40q; it must be a whole number", parts)
		}
	}
	e.NoReasoning = strings.EqualFold(noReasoning, "true")
	return nil
}
