// Package inspect reads the logs of Inspect, as .eval archives and as JSON.
package inspect

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"strings"

	"candor/import/jsonscan"
	"candor/import/message"
	"candor/import/source"

	"candor/sessions"
)

// The names of the formats.
const (
	JSON = "inspect-json"
	Eval = "inspect-eval"
)

// An inspectSample is one sample in one epoch, however the log stored it.
type inspectSample struct {
	raw        []byte
	keys       jsonscan.Value
	messages   string // a JSON list
	tools      jsonscan.Value
	metadata   jsonscan.Value
	attachment func(key string) jsonscan.Value
}

func newInspectSample(raw []byte, v jsonscan.Value) inspectSample {
	keys := v
	events, attachments := keys.Get("events"), keys.Get("attachments")
	if old := keys.Get("transcript"); old.IsObject() {
		events, attachments = old.Get("events"), old.Get("content")
	}
	byKey := maps.Collect(attachments.Members())
	return inspectSample{raw, keys, keys.Get("messages").Raw(), offeredTools(events), keys.Get("metadata"), func(key string) jsonscan.Value { return byKey[key] }}
}

// offeredTools finds the tools of the first model call that had any. Only
// events record them.
func offeredTools(events jsonscan.Value) jsonscan.Value {
	for _, event := range events.Elements() {
		if event.Get("event").Str() == "model" && event.Get("tools").At(0).Exists() {
			return event.Get("tools")
		}
	}
	return jsonscan.Value{}
}

// inspectItem decodes a sample. eval is the log's description of its run.
func inspectItem(in *source.Input, eval jsonscan.Value, sample inspectSample) *source.Found {
	k := sample.keys
	where := fmt.Sprintf("sample %s, epoch %s", source.Clip(k.Get("id").Text()), source.Clip(k.Get("epoch").Text()))
	if !k.Has("id") {
		return source.Failure("", errors.New("a sample has no id"))
	}
	s := &sessions.Session{ID: k.Get("uuid").Text(), Model: cmp.Or(eval.Get("model").Text(), k.Get("output").Get("model").Text()), Error: message.ErrorText(k.Get("error"))}
	if s.ID == "" && eval.Exists() {
		s.ID = source.Qualified(message.Join(".", eval.Get("task").Text(), k.Get("id").Text(), k.Get("epoch").Text()),
			eval.Get("run_id").Text(), eval.Get("task_id").Text(), eval.Get("created").Text(), s.Model)
	}
	messages, err := resolve(in, sample.messages, sample.attachment)
	if err == nil && messages.Len() == 0 && s.Error != "" { // it failed before it began
		if messages, err = resolve(in, k.Get("input").Raw(), sample.attachment); messages.Str() != "" {
			s.Messages, messages = []sessions.Message{{Role: sessions.User, Text: messages.Str()}}, jsonscan.Value{}
		}
	}
	if err == nil && s.Messages == nil {
		s.Messages, err = message.Decode(messages)
	}
	if err != nil {
		return source.Failure(where, err)
	}
	message.ClearModels(s.Messages) // the provider's own spelling of eval.model
	tools, err := resolve(in, sample.tools.Raw(), sample.attachment)
	if err != nil {
		return source.Failure(where, err)
	}
	s.Tools = message.DecodeTools(tools)

	var targets []string
	for _, target := range k.Get("target").AsList() {
		targets = append(targets, strings.TrimSpace(target.Text()))
	}
	s.Reference = message.Join("\n", targets...)
	// A retry copies finished samples into a log with a new run_id and the same task_id.
	s.Tags.Set(sessions.TagRun, eval.First("task_id", "run_id").Text())
	s.Tags.Set(sessions.TagTask, eval.Get("task").Text())
	s.Tags.Set(sessions.TagSample, k.Get("id").Text())
	s.Tags.Set(sessions.TagEpoch, k.Get("epoch").Text())
	s.Tags.Set("limit", k.Get("limit").Get("type").Text())
	source.AddTags(s, sample.metadata)

	it := source.Session(s, sample.raw)
	it.Where = where
	for scorer, score := range k.Get("scores").Members() {
		inspectScore(it, scorer, score)
	}
	if score := k.Get("score"); score.IsObject() && len(it.Labels) == 0 { // version 1 had one scorer
		inspectScore(it, "score", score)
	}
	return it
}

func inspectScore(it *source.Found, scorer string, score jsonscan.Value) {
	note := score.Get("explanation").Text()
	if history := score.Get("history").List(); len(history) > 1 {
		edit := history[len(history)-1].Get("provenance")
		note = message.Join("\n", note, "["+message.Join("; ",
			"edited, first scored "+cmp.Or(history[0].Get("value").Text(), "nothing"), edit.Get("author").Text(), edit.Get("reason").Text())+"]")
	}
	it.Score(scorer, score.Get("value"), note)
}

var reference = regexp.MustCompile(`"(?:attachment|tc):\\?/\\?/(\w+)"`)

// resolve parses JSON, with each attachment in the place of its reference. A
// reference to nothing stays, where it can be seen.
func resolve(in *source.Input, raw string, attachment func(key string) jsonscan.Value) (jsonscan.Value, error) {
	if raw == "" {
		return jsonscan.Value{}, nil
	}
	var parts []string
	copied, size := 0, 0
	if strings.Contains(raw, `"attachment:`) || strings.Contains(raw, `"tc:`) {
		for _, m := range reference.FindAllStringSubmatchIndex(raw, -1) {
			with := attachment(raw[m[2]:m[3]]).Raw()
			if with == "" || m[0] > 0 && raw[m[0]-1] == '\\' {
				continue
			}
			if strings.HasPrefix(with, `"data:`) && strings.Contains(with[:min(len(with), 100)], ";base64,") {
				with = `"` + sessions.FilePlaceholder + `"`
			}
			parts, copied, size = append(parts, raw[copied:m[0]], with), m[1], size+len(with)
		}
	}
	if len(raw)+size > jsonscan.MaxSize {
		return jsonscan.Value{}, fmt.Errorf("with its attachments, %w", jsonscan.ErrTooBig)
	}
	if err := in.Expand(size); err != nil {
		return jsonscan.Value{}, err
	}
	return jsonscan.ParseString(strings.Join(append(parts, raw[copied:]), ""))
}

// inspectNotices says what a log's header tells of the run as a whole.
func inspectNotices(status string, failure jsonscan.Value, samples int) []*source.Found {
	var notices []*source.Found
	if status != "success" && status != "" {
		reason, _, _ := strings.Cut(failure.Get("message").Text(), "\n")
		notices = append(notices, source.Notice("%s", message.Join(": ", fmt.Sprintf("the run's status is %q, so samples may be missing", source.Clip(status)), reason)))
	}
	if samples == 0 {
		notices = append(notices, source.Notice("the Inspect log holds no samples"))
	}
	return notices
}
