package judge

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"candor/import/record"
	"candor/internal/labels"
	"candor/sessions"
)

// A Verdict is a judge's label, and why it gave it.
type Verdict struct{ Label, Reason string }

var (
	labelKey    = regexp.MustCompile(`(?i)["']label["']\s*:`)
	labelPrefix = regexp.MustCompile(`(?i)^(?:label|verdict)\W*:`)
	objectStart = regexp.MustCompile(`\{\s*"`)
)

// ParseVerdict reads a judge's reply: a JSON object with a label, or a label
// and nothing else. It never picks a label out of prose, or one of two.
func ParseVerdict(r *labels.Rubric, reply string) (Verdict, error) {
	m := sessions.Message{Role: sessions.Assistant, Text: reply}
	_ = record.Normalise(&m) // drops leading <think> text, and only fails without a role
	text := strings.TrimSpace(m.Text)
	if text == "" {
		return Verdict{}, errors.New("the reply is empty")
	}
	const decoration = " \t\r\n.*`\"'"
	for _, word := range []string{text, strings.Trim(labelPrefix.ReplaceAllString(strings.Trim(text, decoration), ""), decoration)} {
		if label, ok := r.Find(word); ok {
			return Verdict{Label: label}, nil
		}
	}

	objects, prose := findObjects(text)
	var verdict Verdict
	meant := false
	for _, o := range objects {
		labels, reason := o.read()
		for _, given := range labels {
			label, ok := r.Find(strings.TrimSpace(given))
			switch {
			case !ok:
				return Verdict{}, fmt.Errorf("%.60q is not a label of the rubric", given)
			case verdict.Label != "" && verdict.Label != label:
				return Verdict{}, errors.New("the reply holds more than one label")
			}
			// A bare label in mid-sentence may be a quotation from the transcript.
			verdict, meant = Verdict{label, reason}, meant || o.alone || reason != ""
		}
	}
	if !meant || labelKey.MatchString(prose) {
		return Verdict{}, errors.New("the reply holds no clear verdict")
	}
	return verdict, nil
}

// An object is a JSON object in a reply, outside any other.
type object struct {
	raw   string
	alone bool // it shares its lines with nothing but a code fence
}

func (o object) read() (labels []string, reason string) {
	gjson.Parse(o.raw).ForEach(func(key, value gjson.Result) bool {
		switch strings.ToLower(key.Str) {
		case "label":
			labels = append(labels, value.String())
		case "reason":
			reason = strings.TrimSpace(value.String())
		}
		return true
	})
	return labels, reason
}

// findObjects parts a reply into its objects and the text around them.
func findObjects(text string) (objects []object, prose string) {
	var around strings.Builder
	at := 0
	for range 100 { // a reply of nothing but braces shouldn't take quadratic time
		found := objectStart.FindStringIndex(text[at:])
		if found == nil {
			break
		}
		start := at + found[0]
		around.WriteString(text[at:start])
		var raw json.RawMessage
		if json.NewDecoder(strings.NewReader(text[start:])).Decode(&raw) != nil {
			at = start + 1
			continue
		}
		at = start + len(raw)
		before := text[strings.LastIndexByte(text[:start], '\n')+1 : start]
		after, _, _ := strings.Cut(text[at:], "\n")
		beside := strings.Trim(before+after, " \t\r`")
		objects = append(objects, object{string(raw), beside == "" || beside == "json"})
	}
	return objects, around.String() + text[at:]
}
