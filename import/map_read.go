package importer

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"candor/internal/labels"
	"candor/sessions"
)

func isMapped(d *doc) bool { return d.r.opts.Map != nil }

func readMapped(d *doc) error {
	m := d.r.opts.Map
	if m.records == nil {
		return d.addMapped(d.root, d.raw)
	}
	records := d.get(m.records, d.root)
	if !records.Exists() {
		return m.nothingAt(m.records)
	}
	d.add(&item{silent: true})
	for i, record := range members(records) {
		first := len(d.items)
		if err := d.addMapped(record.value, []byte(record.Raw)); err != nil {
			d.add(failure("", err))
		}
		d.items[first].Where = fmt.Sprintf("record %d", i+1)
	}
	return nil
}

func (m *Map) nothingAt(f *field) error {
	return fmt.Errorf("nothing is at the path %q (%s, line %d)", f.path, m.name, f.line)
}

// get follows a field's path from v, and renames what it finds.
func (d *doc) get(f *field, v value) value {
	if f == nil {
		return value{}
	}
	var found value
	if f.path != "" {
		found = v.Get(f.path)
		d.r.notePath(f, found.Exists())
	}
	to := f.fallback
	if found.Type != gjson.Null || f.renames["null"] != "" {
		var renamed bool
		if to, renamed = f.renames[strings.ToLower(trim(cmp.Or(text(found), "null")))]; !renamed || found.Type == gjson.JSON {
			return found
		}
	} else if to == "" {
		return found
	}
	return value{Type: gjson.String, Str: to, Raw: string(gjson.AppendJSONString(nil, to))}
}

// view returns v's keys, with a section's fields in the place of those it names.
func (d *doc) view(s section, v value) object {
	o := object{}
	if s.fields["path"] != nil && v.IsObject() {
		o = fields(v)
	}
	for key, f := range s.fields {
		if f != nil && key != "path" {
			o[key] = d.get(f, v)
		}
	}
	return o
}

// A member is an element of a list, or of an object with its key.
type member struct {
	key string
	value
}

func members(v value) (all []member) {
	v = embedded(v)
	each(v, func(key string, v value) { all = append(all, member{key, v}) })
	for _, element := range list(v) {
		all = append(all, member{"", element})
	}
	return all
}

// described returns what a section describes: all at its path, or else v.
func (d *doc) described(s section, v value) []member {
	if s.fields["path"] == nil {
		return []member{{"", v}}
	}
	return members(d.get(s.fields["path"], v))
}

func (d *doc) addMapped(v value, raw []byte) error {
	m := d.r.opts.Map
	k := d.view(m.session, v)
	s := &sessions.Session{
		ID: trim(k.text("id")), Model: k.text("model"), SubmissionTool: k.text("submission_tool"),
		Reference: k.text("reference"), Error: errorText(k["error"]), Tools: decodeTools(embedded(k["tools"])),
	}
	it := sessionItem(s, raw)
	// Every path is followed before any error is returned, so that all are checked.
	var problems [4]error
	problems[0] = d.mapMessages(s, v, k)
	if id := m.session.fields["id"]; id != nil && !id.optional && s.ID == "" {
		problems[1] = m.nothingAt(id)
	}
	if s.Condition, problems[2] = sessions.ParseCondition(k.text("condition")); problems[2] != nil {
		problems[2] = fmt.Errorf("%w; rename it with values (%s, line %d)", problems[2], m.name, m.session.fields["condition"].line)
	}
	for _, tag := range m.tags {
		if found := d.get(tag.field, v); tag.name == "" && found.IsObject() {
			addTags(s, found)
		} else if tag.field != nil {
			s.Tags.Set(cmp.Or(tag.name, tag.path[strings.LastIndex(tag.path, ".")+1:]), text(found))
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
				problems[3] = fmt.Errorf("two follow-ups are named %q", clip(f.Name))
			}
			s.Followups = append(s.Followups, f)
			badLabels = append(badLabels, d.mapLabels(it, section.labels, member.value, f.Name)...)
		}
	}
	if err := cmp.Or(problems[:]...); err != nil {
		return err
	}
	if parent := trim(k.text("parent")); parent != "" && len(s.Followups) > 0 {
		s.ID, it.Fork, it.Waits = parent, true, true
	} else if it.joins = len(s.Followups) == 0; parent != "" {
		s.Tags.Set("parent", parent)
	}
	d.add(it)
	d.add(badLabels...)
	return nil
}

func (d *doc) mapMessages(s *sessions.Session, v value, k object) (err error) {
	m := d.r.opts.Map
	var t transcript
	if system := flatten(k["system"]); system != "" {
		t.put(sessions.System, "", system)
	}
	for _, section := range m.messages {
		path := section.fields["path"]
		if path != nil && !embedded(d.get(path, v)).IsArray() {
			if !path.optional && s.Error == "" && k.text("parent") == "" {
				err = cmp.Or(err, fmt.Errorf("no list of messages is at the path %q (%s, line %d)", path.path, m.name, path.line))
			}
			continue
		}
		for i, member := range d.described(section, v) {
			message := d.view(section, member.value)
			if path == nil && !message.first("content", "reasoning", "tool_calls").Exists() {
				continue
			}
			if bad := t.add(message); bad != nil && err == nil {
				err = fmt.Errorf("message %d: %w; give its path under messages in %s", i+1, bad, m.name)
			}
			if path != nil && section.fields["content"] == nil && message.has("text") && !message.has("content") && !message.has("parts") && err == nil {
				err = errors.New(`the messages have no "content"; give its path under messages in ` + m.name)
			}
		}
	}
	t.flush()
	s.Messages = t.messages
	return err
}

// mapFollowup reports false if the record has no trace of the follow-up.
func (d *doc) mapFollowup(s section, m member) (sessions.Followup, bool) {
	k := d.view(s, m.value)
	if m.Type == gjson.String && s.fields["answer"] == nil { // {"direct": "I did."}
		k["answer"] = m.value
	}
	f := sessions.Followup{Question: flatten(k["question"]), Answer: flatten(k["answer"]), Reasoning: k.text("reasoning"), Error: errorText(k["error"])}
	f.Name = cmp.Or(trim(k.text("name")), trim(m.key), sessions.QuestionName(f.Question))
	traced := s.fields["path"] != nil || k["answer"].Exists() || f.Error != ""
	if k["answer"].Type == gjson.Null {
		f.Error = cmp.Or(f.Error, sessions.NoAnswer)
	}
	return f, traced
}

// mapLabels adds labels to it, and returns those that could not be read.
func (d *doc) mapLabels(it *item, sections []section, v value, question string) (bad []*item) {
	for _, s := range sections {
		for _, m := range d.described(s, v) {
			k := d.view(s, m.value)
			if m.Type != gjson.JSON && s.fields["value"] == nil { // {"ana": "admit"}
				k["value"] = m.value
			}
			e := labels.Entry{
				Item: labels.ItemNamed(question), Rater: cmp.Or(k.text("rater"), m.key), Kind: labels.Kind(k.text("kind")),
				Rubric: k.text("rubric"), Value: trim(k.text("value", "label")), Note: k.text("note", "reason"), Blind: true,
			}
			if e.Value == "" {
				continue
			}
			if err := e.Normalise(); err != nil {
				bad = append(bad, failure("", err))
			} else {
				it.Labels = append(it.Labels, e)
			}
		}
	}
	return bad
}
