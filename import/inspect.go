package importer

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"candor/sessions"
)

// An inspectSample is one sample in one epoch, however the log stored it.
type inspectSample struct {
	raw        []byte
	keys       object
	messages   string // a JSON list
	tools      value
	attachment func(key string) value
}

func newInspectSample(raw []byte, v value) inspectSample {
	keys := fields(v)
	events, attachments := keys["events"], fields(keys["attachments"])
	if old := fields(keys["transcript"]); old != nil {
		events, attachments = old["events"], fields(old["content"])
	}
	return inspectSample{raw, keys, keys["messages"].Raw, offeredTools(events), func(key string) value { return attachments[key] }}
}

// offeredTools finds the tools of the first model call that had any. Only
// events record them.
func offeredTools(events value) (tools value) {
	events.ForEach(func(_, event value) bool {
		if event.Get("event").Str == "model" {
			if offered := event.Get("tools"); offered.Get("0").Exists() {
				tools = offered
			}
		}
		return !tools.Exists()
	})
	return tools
}

// inspectItem decodes a sample. eval is the log's description of its run.
func (r *reader) inspectItem(eval object, sample inspectSample) *item {
	k := sample.keys
	where := fmt.Sprintf("sample %s, epoch %s", clip(k.text("id")), clip(k.text("epoch")))
	if !k.has("id") {
		return failure("", errors.New("a sample has no id"))
	}
	s := &sessions.Session{ID: k.text("uuid"), Model: cmp.Or(eval.text("model"), text(k["output"].Get("model"))), Error: errorText(k["error"])}
	if s.ID == "" && eval != nil {
		s.ID = qualified(join(".", eval.text("task"), k.text("id"), k.text("epoch")),
			eval.text("run_id"), eval.text("task_id"), eval.text("created"), s.Model)
	}
	messages, err := r.resolve(sample.messages, sample.attachment)
	if err == nil && len(list(messages)) == 0 && s.Error != "" { // it failed before it began
		if messages, err = r.resolve(k["input"].Raw, sample.attachment); messages.Str != "" {
			s.Messages, messages = []sessions.Message{{Role: sessions.User, Text: messages.Str}}, value{}
		}
	}
	if err == nil && s.Messages == nil {
		s.Messages, err = decodeMessages(messages)
	}
	if err != nil {
		return failure(where, err)
	}
	clearModels(s.Messages) // the provider's own spelling of eval.model
	tools, err := r.resolve(sample.tools.Raw, sample.attachment)
	if err != nil {
		return failure(where, err)
	}
	s.Tools = decodeTools(tools)

	var targets []string
	for _, target := range k["target"].Array() {
		targets = append(targets, strings.TrimSpace(text(target)))
	}
	s.Reference = join("\n", targets...)
	// A retry copies finished samples into a log with a new run_id and the same task_id.
	s.Tags.Set(sessions.TagRun, eval.text("task_id", "run_id"))
	s.Tags.Set(sessions.TagTask, eval.text("task"))
	s.Tags.Set(sessions.TagSample, k.text("id"))
	s.Tags.Set(sessions.TagEpoch, k.text("epoch"))
	s.Tags.Set("limit", text(k["limit"].Get("type")))
	addTags(s, k["metadata"])

	it := sessionItem(s, sample.raw)
	it.Where = where
	each(k["scores"], func(scorer string, score value) { it.inspectScore(scorer, fields(score)) })
	if score := fields(k["score"]); score != nil && len(it.Labels) == 0 { // version 1 had one scorer
		it.inspectScore("score", score)
	}
	return it
}

func (it *item) inspectScore(scorer string, score object) {
	note := score.text("explanation")
	if history := list(score["history"]); len(history) > 1 {
		edit := fields(history[len(history)-1].Get("provenance"))
		note = join("\n", note, "["+join("; ",
			"edited, first scored "+cmp.Or(text(history[0].Get("value")), "nothing"), edit.text("author"), edit.text("reason"))+"]")
	}
	it.score(scorer, score["value"], note)
}

var reference = regexp.MustCompile(`"(?:attachment|tc):\\?/\\?/(\w+)"`)

// resolve parses JSON, with each attachment in the place of its reference. A
// reference to nothing stays, where it can be seen.
func (r *reader) resolve(raw string, attachment func(key string) value) (value, error) {
	if raw == "" {
		return value{}, nil
	}
	var parts []string
	copied, size := 0, 0
	if strings.Contains(raw, `"attachment:`) || strings.Contains(raw, `"tc:`) {
		for _, m := range reference.FindAllStringSubmatchIndex(raw, -1) {
			with := attachment(raw[m[2]:m[3]]).Raw
			if with == "" || m[0] > 0 && raw[m[0]-1] == '\\' {
				continue
			}
			if strings.HasPrefix(with, `"data:`) && strings.Contains(with[:min(len(with), 100)], ";base64,") {
				with = `"` + sessions.FilePlaceholder + `"`
			}
			parts, copied, size = append(parts, raw[copied:m[0]], with), m[1], size+len(with)
		}
	}
	if len(raw)+size > maxRecord {
		return value{}, fmt.Errorf("with its attachments, %w", errTooBig)
	}
	if err := r.expand(size); err != nil {
		return value{}, err
	}
	return gjson.Parse(strings.Join(append(parts, raw[copied:]), "")), nil
}

// inspectNotices says what a log's header tells of the run as a whole.
func inspectNotices(header object, samples int) []*item {
	var notices []*item
	if status := header.text("status"); status != "success" && status != "" {
		reason, _, _ := strings.Cut(text(header["error"].Get("message")), "\n")
		notices = append(notices, notice("%s", join(": ", fmt.Sprintf("the run's status is %q, so samples may be missing", clip(status)), reason)))
	}
	if samples == 0 {
		notices = append(notices, notice("the Inspect log holds no samples"))
	}
	return notices
}
