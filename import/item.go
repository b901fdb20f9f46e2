package importer

import (
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/cespare/xxhash/v2"
	"github.com/tidwall/gjson"

	"candor/sessions"
)

// An item is a Found on its way out. Workers make items from values alone;
// what depends on the rest of the file, such as ids and forks, comes after.
type item struct {
	Found
	content uint64 // the session's hash, if it has no id
	joins   bool   // it may be a fork of, or the parent of, another record
	shape   *shape // set if it could be split, or be what others were forked from
	stray   bool   // no reader knew it; Err says so
	silent  bool   // it shows what the file is, and holds nothing to pass on
	doc     *doc   // set for a stray value, and for a part of a longer log
}

func sessionItem(s *sessions.Session, raw []byte) *item {
	return &item{Found: Found{Session: s, Raw: raw}}
}

func failure(where string, err error) *item { return &item{Found: Found{Where: where, Err: err}} }

func notice(format string, args ...any) *item {
	return &item{Found: Found{Notice: fmt.Sprintf(format, args...)}}
}

// score adds a scorer's verdict as a judge's label. Each key of a verdict that
// is an object is a scorer of its own.
func (it *item) score(scorer string, verdict value, note string) {
	if !verdict.IsObject() {
		it.scalarScore(scorer, verdict, note)
	}
	each(verdict, func(key string, v value) { it.scalarScore(scorer+"."+key, v, note) })
}

func (it *item) scalarScore(scorer string, verdict value, note string) {
	// A query would read what follows @ as a rubric.
	if scorer = strings.TrimSpace(strings.ReplaceAll(scorer, "@", "-at-")); scorer == "" {
		scorer = "score"
	}
	e := sessions.Entry{
		Rater: scorer, Rubric: scorer, Kind: sessions.Judge, Action: sessions.Label,
		Value: strings.TrimSpace(text(verdict)), Note: note, Blind: true,
	}
	if e.Value == "" || verdict.Type == gjson.String && e.Value == "NaN" {
		e.Action, e.Value = sessions.Failed, ""
	}
	it.Labels = append(it.Labels, e)
	it.Rubrics = append(it.Rubrics, openRubric(scorer, e.Value))
}

// openRubric offers both values of a two-valued scorer, so that a reviewer can
// disagree with one that only ever gave one.
func openRubric(name, example string) sessions.Rubric {
	rubric := sessions.Rubric{Name: name, Open: true, Unit: sessions.PerSession}
	switch example {
	case "C", "I", "P", "N":
		rubric.Values = []sessions.Value{{Name: "C", Definition: "Correct."}, {Name: "I", Definition: "Incorrect."}}
	case "true", "false":
		rubric.Values = []sessions.Value{{Name: "true"}, {Name: "false"}}
	}
	return rubric
}

// maxTag is the longest value that is taken for a factor and not for content.
const maxTag = 200

// addTags makes tags of an object's short scalars, leaving those already set.
func addTags(s *sessions.Session, v value) {
	each(v, func(name string, v value) {
		if v.Type == gjson.JSON || len(v.Str) > maxTag || len(s.Tags) >= sessions.MaxTags {
			return
		}
		if condition, err := sessions.ParseCondition(text(v)); name == "condition" && err == nil {
			s.Condition = condition
		} else if s.Tags.Get(name) == "" {
			s.Tags.Set(name, text(v))
		}
	})
}

// A hasher hashes a sequence of strings so that their boundaries count.
type hasher struct{ xxhash.Digest }

func newHasher() *hasher {
	h := &hasher{}
	h.Reset()
	return h
}

func (h *hasher) number(n uint64) {
	var b [8]byte
	binary.LittleEndian.PutUint64(b[:], n)
	_, _ = h.Write(b[:]) // a hash never fails
}

func (h *hasher) add(parts ...string) {
	for _, p := range parts {
		h.number(uint64(len(p)))
		_, _ = h.WriteString(p)
	}
}

func (h *hasher) messages(messages []sessions.Message) {
	h.number(uint64(len(messages)))
	for i := range messages {
		m := &messages[i]
		h.add(m.Role, m.Name, m.Model, m.Text, m.Reasoning, m.CallID)
		h.number(uint64(len(m.Calls)))
		for _, c := range m.Calls {
			h.add(c.ID, c.Name, c.Arguments)
		}
	}
}

// contentHash goes into stored ids, so it must never change. It leaves out tool
// schemas, whose spelling depends on what wrote the JSON.
func contentHash(s *sessions.Session) uint64 {
	h := newHasher()
	h.add(s.Model, s.Condition, s.SubmissionTool, s.Reference, s.Error)
	h.messages(s.Messages)
	h.number(uint64(len(s.Tags)))
	for _, t := range s.Tags {
		h.add(t.Name, t.Value)
	}
	for _, t := range s.Tools {
		h.add(t.Name, t.Description)
	}
	return h.Sum64()
}

// contentID names a session that has no id of its own. Like every id made
// here, it starts with a letter so that no spreadsheet takes it for a number.
func (r *reader) contentID(content uint64) string {
	h := newHasher()
	h.number(content)
	h.add(r.name)
	h.number(uint64(r.copies[content]))
	r.copies[content]++
	return fmt.Sprintf("s%016x", h.Sum64())
}

// qualified makes a format's id unique, by adding a hash of what tells its
// session from others that use the same one.
func qualified(id string, distinct ...string) string {
	h := newHasher()
	h.add(distinct...)
	return fmt.Sprintf("%s.r%012x", id, h.Sum64()>>16)
}

// opening hashes a session up to its first reply: the part that is the same in
// a log that has grown, and seldom the same in another run.
func opening(messages []sessions.Message) string {
	end := 0
	for end < len(messages) && messages[end].Role != sessions.Assistant {
		end++
	}
	h := newHasher()
	h.messages(messages[:min(end+1, len(messages))])
	return string(h.Sum(nil))
}

// prepare does what needs no other record, so that workers can share it.
func (r *reader) prepare(it *item) {
	s := it.Session
	if s == nil {
		return
	}
	if s.Condition == "" {
		s.Condition = sessions.Unknown
	}
	if it.joins && r.opts.Followups != followNone {
		forkOfParent(it)
	}
	if !it.Fork && len(s.Followups) == 0 && it.Origin == nil && r.opts.Followups != followNone {
		it.shape = shapeOf(it, r.opts.Followups == followLastTurn)
	}
	if s.ID == "" {
		it.content = contentHash(s)
	}
}

// send passes an item on, by way of the search for forks.
func (r *reader) send(items ...*item) error {
	for _, it := range items {
		if err := r.joinForks(it); err != nil {
			return err
		}
	}
	return nil
}

// sendAs is send for items that no worker has prepared.
func (r *reader) sendAs(format string, items ...*item) error {
	for _, it := range items {
		it.Format = format
		r.prepare(it)
	}
	return r.send(items...)
}

// deliver emits an item. Each notice is given once a file.
func (r *reader) deliver(it *item) error {
	if it.silent {
		return nil
	}
	if it.Notice != "" {
		if r.noticed[it.Notice] || len(r.noticed) >= maxNotices {
			return nil
		}
		r.noticed[it.Notice] = true
	}
	if s := it.Session; s != nil {
		if s.ID == "" {
			s.ID = r.contentID(it.content)
		}
		for i := range it.Labels {
			if it.Labels[i].Session == "" {
				it.Labels[i].Session = s.ID
			}
		}
	}
	return r.emit(&it.Found)
}

const maxNotices = 50
