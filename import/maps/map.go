// Package maps reads home-grown logs, by the paths that a map file gives.
package maps

import (
	"regexp"
	"strings"

	"candor/internal/yamlfile"
)

// Name is that of the format.
const Name = "map"

// A Map gives the paths at which a home-grown log keeps each field.
type Map struct {
	name   string
	fields []*field // all of them, for checking their paths

	records   *field
	session   section
	tags      []namedField
	messages  []section
	followups []section
}

// A field says where one value comes from.
type field struct {
	index, line int
	path        string            // none for a fixed value
	fallback    string            // the fixed value, or the one to use if the path has none
	renames     map[string]string // by lower-case value
	optional    bool
}

// A namedField without a name gives a tag for each key of an object.
type namedField struct {
	name string
	*field
}

// A section describes a session, a message, a follow-up or a label. With a
// "path", it describes each of those found there.
type section struct {
	fields map[string]*field
	labels []section
}

// Parse reads a map file. Its errors give the line, but not the name.
func Parse(name string, data []byte) (*Map, error) {
	root, err := yamlfile.Parse(data)
	if err != nil {
		return nil, err
	}
	y := &mapReader{m: &Map{name: name}}
	m := y.m
	scalars := []string{"id", "model", "condition", "system", "tools", "submission_tool", "reference", "error", "parent"}
	keys := y.Keys(root, "a map", append(scalars, "records", "tags", "messages", "followups", "labels")...)
	m.records = y.field(keys["records"], false)
	m.session = section{fields: map[string]*field{}, labels: y.labels(keys["labels"])}
	for _, key := range scalars {
		m.session.fields[key] = y.field(keys[key], key == "submission_tool")
	}
	y.tags(keys["tags"])
	for _, n := range yamlfile.Elements(keys["messages"]) {
		m.messages = append(m.messages, y.section(n, "messages", "role", "content", "reasoning", "name", "tool_calls", "tool_call_id"))
	}
	for _, n := range yamlfile.Elements(keys["followups"]) {
		m.followups = append(m.followups, y.section(n, "followups", "name", "question", "answer", "reasoning", "error", "labels"))
	}
	if m.messages == nil && keys["parent"] == nil {
		y.Fail(root, "a map needs messages, the path of the transcript")
	}
	if y.Err != nil {
		return nil, y.Err
	}
	return m, nil
}

type mapReader struct {
	yamlfile.Reader
	m *Map
}

var subscript = regexp.MustCompile(`\[(\d+)\]`)

// field reads a path, or with fixed a value, or a mapping that can say more.
func (y *mapReader) field(n *yamlfile.Node, fixed bool) *field {
	if n == nil || y.Err != nil {
		return nil
	}
	f := &field{index: len(y.m.fields), line: n.Line}
	y.m.fields = append(y.m.fields, f)
	switch {
	case yamlfile.IsMapping(n):
		keys := y.Keys(n, "a field", "path", "values", "default", "fixed", "optional")
		f.path = y.Text(keys["path"], "path")
		f.fallback = y.Text(keys["fixed"], "fixed") + y.Text(keys["default"], "default")
		f.optional = y.Bool(keys["optional"], "optional") || f.fallback != ""
		if keys["fixed"] != nil && len(keys) > 1 {
			y.Fail(n, "a fixed value takes no other key")
		}
		f.renames = map[string]string{}
		for from, to := range y.Pairs(keys["values"], "values") {
			f.renames[strings.ToLower(y.Text(from, "a value"))] = y.Text(to, "a value")
		}
	case fixed:
		f.fallback = y.Text(n, "a value")
	default:
		f.path = y.Text(n, "a path")
	}
	if f.path == "" && f.fallback == "" {
		y.Fail(n, "a path is missing")
	}
	if f.path == "." || f.path == "$" {
		f.path = "@this"
	}
	// Paths are often copied from jq or JSONPath.
	f.path = strings.TrimPrefix(strings.TrimPrefix(subscript.ReplaceAllString(f.path, ".$1"), "$."), ".")
	return f
}

func (y *mapReader) section(n *yamlfile.Node, what string, known ...string) section {
	if yamlfile.IsScalar(n) {
		return section{fields: map[string]*field{"path": y.field(n, false)}}
	}
	known = append([]string{"path"}, known...)
	keys := y.Keys(n, what, known...)
	s := section{fields: map[string]*field{}, labels: y.labels(keys["labels"])}
	for _, key := range known {
		// One message, follow-up or label has a role, name or rater that no path leads to.
		fixed := key == "kind" || key == "rubric" || keys["path"] == nil && (key == "role" || key == "name" || key == "rater")
		if key != "labels" {
			s.fields[key] = y.field(keys[key], fixed)
		}
	}
	return s
}

func (y *mapReader) labels(n *yamlfile.Node) (labels []section) {
	for _, n := range yamlfile.Elements(n) {
		s := y.section(n, "labels", "rater", "kind", "rubric", "value", "note")
		if s.fields["path"] == nil && s.fields["value"] == nil {
			y.Fail(n, "a label needs value, the path of the verdict")
		}
		labels = append(labels, s)
	}
	return labels
}

func (y *mapReader) tags(n *yamlfile.Node) {
	if yamlfile.IsMapping(n) {
		for name, v := range y.Pairs(n, "tags") {
			y.m.tags = append(y.m.tags, namedField{y.Text(name, "a tag's name"), y.field(v, false)})
		}
		return
	}
	for _, n := range yamlfile.Elements(n) {
		y.m.tags = append(y.m.tags, namedField{field: y.field(n, false)})
	}
}
