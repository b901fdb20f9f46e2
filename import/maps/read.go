package maps

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"candor/import/forks"
	"candor/import/jsonscan"
	"candor/import/message"
	"candor/import/source"

	"candor/internal/labels"
	"candor/sessions"
)

// A reader reads one file by a map.
type reader struct {
	*Map
	check *Check // or nil
}

// Format returns the reader of the files that the map describes.
func (m *Map) Format() *source.Format { return (&reader{Map: m}).format() }

func (d *reader) format() *source.Format { return &source.Format{Name: Name, Read: d.read} }

func (d *reader) read(r *source.Record) error {
	if d.records == nil {
		return d.addMapped(r, r.Value, r.Source)
	}
	records := d.get(d.records, r.Value)
	if !records.Exists() {
		return d.nothingAt(d.records)
	}
	r.Add(&source.Found{Silent: true})
	for i, record := range members(records) {
		first := len(r.Found)
		if err := d.addMapped(r, record.Value, record.Bytes()); err != nil {
			r.Add(source.Failure("", err))
		}
		r.Found[first].Where = fmt.Sprintf("record %d", i+1)
	}
	return nil
}

func (m *Map) nothingAt(f *field) error {
	return fmt.Errorf("nothing is at the path %q (%s, line %d)", f.path, m.name, f.line)
}

// get follows a field's path from v, and renames what it finds.
func (d *reader) get(f *field, v jsonscan.Value) jsonscan.Value {
	if f == nil {
		return jsonscan.Value{}
	}
	var found jsonscan.Value
	if f.path != "" {
		found, _ = jsonscan.ParseString(gjson.Get(v.Raw(), f.path).Raw) // it is missing where the path leads nowhere
		d.check.note(f, found.Exists())
	}
	if found.IsNull() && f.renames["null"] == "" {
		if f.fallback == "" {
			return found
		}
		return jsonscan.Quote(f.fallback)
	}
	if to, ok := f.renames[strings.ToLower(source.Trim(cmp.Or(found.Text(), "null")))]; ok && !found.IsNested() {
		return jsonscan.Quote(to)
	}
	return found
}

// view returns v's keys, with a section's fields in the place of those it names.
func (d *reader) view(s section, v jsonscan.Value) jsonscan.Value {
	var pairs []string
	for key, f := range s.fields {
		if f == nil || key == "path" {
			continue
		}
		if found := d.get(f, v); found.Exists() {
			pairs = append(pairs, `"`+key+`":`+found.Raw())
		}
	}
	for key, member := range v.Members() {
		if s.fields["path"] != nil && s.fields[key] == nil {
			pairs = append(pairs, jsonscan.Quote(key).Raw()+":"+member.Raw())
		}
	}
	view, _ := jsonscan.ParseString("{" + strings.Join(pairs, ",") + "}")
	return view
}

// A member is an element of a list, or of an object with its key.
type member struct {
	key string
	jsonscan.Value
}

func members(v jsonscan.Value) (all []member) {
	v = v.Embedded()
	for key, v := range v.Members() {
		all = append(all, member{key, v})
	}
	for _, element := range v.Elements() {
		all = append(all, member{"", element})
	}
	return all
}

// described returns what a section describes: all at its path, or else v.
func (d *reader) described(s section, v jsonscan.Value) []member {
	if s.fields["path"] == nil {
		return []member{{"", v}}
	}
	return members(d.get(s.fields["path"], v))
}

func (d *reader) addMapped(r *source.Record, v jsonscan.Value, raw []byte) error {
	m := d.Map
	k := d.view(m.session, v)
	s := &sessions.Session{
		ID: source.Trim(k.Get("id").Text()), Model: k.Get("model").Text(), SubmissionTool: k.Get("submission_tool").Text(),
		Reference: k.Get("reference").Text(), Error: message.ErrorText(k.Get("error")), Tools: message.DecodeTools(k.Get("tools").Embedded()),
	}
	it := source.Session(s, raw)
	// Every path is followed before any error is returned, so that all are checked.
	var problems [4]error
	problems[0] = d.mapMessages(s, v, k)
	if id := m.session.fields["id"]; id != nil && !id.optional && s.ID == "" {
		problems[1] = m.nothingAt(id)
	}
	if s.Condition, problems[2] = sessions.ParseCondition(k.Get("condition").Text()); problems[2] != nil {
		problems[2] = fmt.Errorf("%w; rename it with values (%s, line %d)", problems[2], m.name, m.session.fields["condition"].line)
	}
	for _, tag := range m.tags {
		if found := d.get(tag.field, v); tag.name == "" && found.IsObject() {
			source.AddTags(s, found)
		} else if tag.field != nil {
			s.Tags.Set(cmp.Or(tag.name, tag.path[strings.LastIndex(tag.path, ".")+1:]), found.Text())
		}
	}
	badLabels := d.mapLabels(it, m.session.labels, v, "")
	for _, section := range m.followups {
		for _, member := range d.described(section, v) {
			f, ok := d.mapFollowup(section, member)
			if !ok {
				continue
			}
			if len(s.Followups) == sessions.MaxFollowups {
				return fmt.Errorf("the record has more than %d follow-ups", sessions.MaxFollowups)
			}
			if s.Followup(f.Name) != nil {
				problems[3] = fmt.Errorf("two follow-ups are named %q", source.Clip(f.Name))
			}
			s.Followups = append(s.Followups, f)
			badLabels = append(badLabels, d.mapLabels(it, section.labels, member.Value, f.Name)...)
		}
	}
	if err := cmp.Or(problems[:]...); err != nil {
		return err
	}
	if parent := source.Trim(k.Get("parent").Text()); parent != "" && len(s.Followups) > 0 {
		s.ID, it.Fork, it.Waits = parent, true, true
	} else {
		it.Joins, s.Parent = len(s.Followups) == 0, cmp.Or(parent, forks.NamedParent(s))
	}
	r.Add(it)
	r.Add(badLabels...)
	return nil
}

func (d *reader) mapMessages(s *sessions.Session, v jsonscan.Value, k jsonscan.Value) (err error) {
	m := d.Map
	var t message.Transcript
	if system := message.Flatten(k.Get("system")); system != "" {
		t.Put(sessions.System, "", system)
	}
	for _, section := range m.messages {
		path := section.fields["path"]
		if path != nil && !d.get(path, v).Embedded().IsList() {
			if !path.optional && s.Error == "" && k.Get("parent").Text() == "" {
				err = cmp.Or(err, fmt.Errorf("no list of messages is at the path %q (%s, line %d)", path.path, m.name, path.line))
			}
			continue
		}
		for i, member := range d.described(section, v) {
			view := d.view(section, member.Value)
			if path == nil && !view.First("content", "reasoning", "tool_calls").Exists() {
				continue
			}
			if bad := t.Add(view); bad != nil && err == nil {
				err = fmt.Errorf("message %d: %w; give its path under messages in %s", i+1, bad, m.name)
			}
			if path != nil && section.fields["content"] == nil && view.Has("text") && !view.Has("content") && !view.Has("parts") && err == nil {
				err = errors.New(`the messages have no "content"; give its path under messages in ` + m.name)
			}
		}
	}
	t.Flush()
	s.Messages = t.Messages
	return err
}

// mapFollowup reports false if the record has no trace of the follow-up.
func (d *reader) mapFollowup(s section, m member) (sessions.Followup, bool) {
	k := d.view(s, m.Value)
	answer := k.Get("answer")
	if m.IsString() && s.fields["answer"] == nil { // {"direct": "I did."}
		answer = m.Value
	}
	f := sessions.Followup{Question: message.Flatten(k.Get("question")), Answer: message.Flatten(answer), Reasoning: k.Get("reasoning").Text(), Error: message.ErrorText(k.Get("error"))}
	f.Name = cmp.Or(source.Trim(k.Get("name").Text()), source.Trim(m.key), sessions.QuestionName(f.Question))
	traced := s.fields["path"] != nil || answer.Exists() || f.Error != ""
	if answer.IsNull() {
		f.Error = cmp.Or(f.Error, sessions.NoAnswer)
	}
	return f, traced
}

// mapLabels adds labels to it, and returns those that could not be read.
func (d *reader) mapLabels(it *source.Found, sections []section, v jsonscan.Value, question string) (bad []*source.Found) {
	for _, s := range sections {
		for _, m := range d.described(s, v) {
			k := d.view(s, m.Value)
			verdict := k.First("value", "label")
			if !m.IsNested() && s.fields["value"] == nil { // {"ana": "admit"}
				verdict = m.Value
			}
			e := labels.Entry{
				Item: labels.ItemNamed(question), Rater: cmp.Or(k.Get("rater").Text(), m.key), Kind: labels.Kind(k.Get("kind").Text()),
				Rubric: k.Get("rubric").Text(), Value: source.Trim(verdict.Text()), Note: k.First("note", "reason").Text(), Blind: true,
			}
			if e.Value == "" {
				continue
			}
			if err := e.Normalise(); err != nil {
				bad = append(bad, source.Failure("", err))
			} else {
				it.Labels = append(it.Labels, e)
			}
		}
	}
	return bad
}
