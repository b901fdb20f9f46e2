package importer

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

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

// ParseMap reads a map file. Its errors give the line, but not the name.
func ParseMap(name string, data []byte) (*Map, error) {
	root, err := parseYAML(data)
	if err != nil {
		return nil, err
	}
	y := &mapReader{m: &Map{name: name}}
	m := y.m
	scalars := []string{"id", "model", "condition", "system", "tools", "submission_tool", "reference", "error", "parent"}
	keys := y.keys(root, "a map", append(scalars, "records", "tags", "messages", "followups", "labels")...)
	m.records = y.field(keys["records"], false)
	m.session = section{fields: map[string]*field{}, labels: y.labels(keys["labels"])}
	for _, key := range scalars {
		m.session.fields[key] = y.field(keys[key], key == "submission_tool")
	}
	y.tags(keys["tags"])
	for _, n := range elements(keys["messages"]) {
		m.messages = append(m.messages, y.section(n, "messages", "role", "content", "reasoning", "name", "tool_calls", "tool_call_id"))
	}
	for _, n := range elements(keys["followups"]) {
		m.followups = append(m.followups, y.section(n, "followups", "name", "question", "answer", "reasoning", "error", "labels"))
	}
	if m.messages == nil && keys["parent"] == nil {
		y.fail(root, "a map needs messages, the path of the transcript")
	}
	if y.err != nil {
		return nil, y.err
	}
	return m, nil
}

type mapReader struct {
	yamlReader
	m *Map
}

var subscript = regexp.MustCompile(`\[(\d+)\]`)

// field reads a path, or with fixed a value, or a mapping that can say more.
func (y *mapReader) field(n *yaml.Node, fixed bool) *field {
	if n == nil || y.err != nil {
		return nil
	}
	f := &field{index: len(y.m.fields), line: n.Line}
	y.m.fields = append(y.m.fields, f)
	switch {
	case n.Kind == yaml.MappingNode:
		keys := y.keys(n, "a field", "path", "values", "default", "fixed", "optional")
		f.path = y.text(keys["path"], "path")
		f.fallback = y.text(keys["fixed"], "fixed") + y.text(keys["default"], "default")
		f.optional, _ = sheetBool(y.text(keys["optional"], "optional"))
		f.optional = f.optional || f.fallback != ""
		if keys["fixed"] != nil && len(keys) > 1 {
			y.fail(n, "a fixed value takes no other key")
		}
		if renames := keys["values"]; renames != nil {
			if f.renames = map[string]string{}; renames.Kind != yaml.MappingNode {
				y.fail(renames, "values must be pairs such as {old: new}")
			}
			y.pairs(renames, func(from, to *yaml.Node) { f.renames[strings.ToLower(y.text(from, "a value"))] = y.text(to, "a value") })
		}
	case fixed:
		f.fallback = y.text(n, "a value")
	default:
		f.path = y.text(n, "a path")
	}
	if f.path == "" && f.fallback == "" {
		y.fail(n, "a path is missing")
	}
	if f.path == "." || f.path == "$" {
		f.path = "@this"
	}
	// Paths are often copied from jq or JSONPath.
	f.path = strings.TrimPrefix(strings.TrimPrefix(subscript.ReplaceAllString(f.path, ".$1"), "$."), ".")
	return f
}

func (y *mapReader) section(n *yaml.Node, what string, known ...string) section {
	if n.Kind == yaml.ScalarNode {
		return section{fields: map[string]*field{"path": y.field(n, false)}}
	}
	known = append([]string{"path"}, known...)
	keys := y.keys(n, what, known...)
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

func (y *mapReader) labels(n *yaml.Node) (labels []section) {
	for _, n := range elements(n) {
		s := y.section(n, "labels", "rater", "kind", "rubric", "value", "note")
		if s.fields["path"] == nil && s.fields["value"] == nil {
			y.fail(n, "a label needs value, the path of the verdict")
		}
		labels = append(labels, s)
	}
	return labels
}

func (y *mapReader) tags(n *yaml.Node) {
	if n != nil && n.Kind == yaml.MappingNode {
		y.pairs(n, func(name, v *yaml.Node) {
			y.m.tags = append(y.m.tags, namedField{y.text(name, "a tag's name"), y.field(v, false)})
		})
		return
	}
	for _, n := range elements(n) {
		y.m.tags = append(y.m.tags, namedField{field: y.field(n, false)})
	}
}
