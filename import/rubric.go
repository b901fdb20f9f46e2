package importer

import (
	"cmp"
	"path/filepath"
	"strings"

	"candor/internal/labels"

	"go.yaml.in/yaml/v3"
)

// ParseRubric reads a rubric file. Its errors give the line, but not the name.
func ParseRubric(name string, data []byte) (*labels.Rubric, error) {
	root, err := parseYAML(data)
	if err != nil {
		return nil, err
	}
	var y yamlReader
	keys := y.keys(root, "a rubric", "name", "question", "unit", "values")
	rubric := &labels.Rubric{
		Name:     cmp.Or(y.text(keys["name"], "name"), strings.TrimSuffix(filepath.Base(name), filepath.Ext(name))),
		Question: y.text(keys["question"], "question"),
		Unit:     labels.Unit(strings.ToLower(y.text(keys["unit"], "unit"))),
	}
	if strings.Contains(rubric.Name, "@") {
		y.fail(cmp.Or(keys["name"], root), "a rubric's name can't hold @, which parts a rater from a rubric")
	}
	if rubric.Unit != "" && rubric.Unit != labels.PerAnswer && rubric.Unit != labels.PerSession {
		y.fail(keys["unit"], "unit is %q; it must be answer or session", clip(string(rubric.Unit)))
	}

	seen := map[string]bool{}
	add := func(name, definition *yaml.Node) {
		v := labels.Value{Name: y.text(name, "a value's name"), Definition: y.text(definition, "a definition")}
		switch key := strings.ToLower(v.Name); {
		case key == "":
			y.fail(name, "a value has no name")
		case key == labels.None || key == labels.Split:
			y.fail(name, "a value can't be called %s, which has a meaning of its own in queries", v.Name)
		case seen[key]:
			y.fail(name, "the value %q is given twice", clip(v.Name))
		default:
			seen[key], rubric.Values = true, append(rubric.Values, v)
		}
	}
	values := keys["values"]
	for _, n := range elements(values) {
		switch {
		case n.Kind != yaml.MappingNode:
			add(n, nil)
		case n == values || len(n.Content) == 2 && plain(n.Content[0].Value) != "name":
			y.pairs(n, add)
		default:
			v := y.keys(n, "a value", "name", "definition")
			add(cmp.Or(v["name"], &yaml.Node{Kind: yaml.ScalarNode, Line: n.Line}), v["definition"])
		}
	}
	if len(rubric.Values) < 2 {
		y.fail(cmp.Or(values, root), "a rubric needs at least two values, each on its own line as name: definition")
	}
	if err := cmp.Or(y.err, rubric.Validate()); err != nil {
		return nil, err
	}
	return rubric, nil
}
