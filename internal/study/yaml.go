package study

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"candor/internal/chat"
)

// The unmarshallers here take a function where they can, since only that form
// goes on refusing unknown keys.

// named is a mapping that remembers its order.
type named[T any] struct {
	names []string
	of    map[string]T
}

func (n *named[T]) UnmarshalYAML(decode func(any) error) error {
	var raw rawNode
	if err := errors.Join(decode(&raw), decode(&n.of)); err != nil {
		if raw.Kind != yaml.MappingNode {
			return fmt.Errorf("line %d: write these as `name: value`, one under the other", raw.Line)
		}
		return err
	}
	for i := 0; i < len(raw.Content); i += 2 {
		n.names = append(n.names, raw.Content[i].Value)
	}
	return nil
}

func (n *named[T]) set(name string, value T) {
	if n.of == nil {
		n.of = map[string]T{}
	}
	if !n.has(name) {
		n.names = append(n.names, name)
	}
	n.of[name] = value
}

func (n *named[T]) has(name string) bool { return slices.Contains(n.names, name) }

type rawNode struct{ yaml.Node }

func (r *rawNode) UnmarshalYAML(node *yaml.Node) error {
	r.Node = *node
	return nil
}

// UnmarshalYAML takes a model's name alone, or with its settings.
func (m *Model) UnmarshalYAML(decode func(any) error) error {
	if decode(&m.Model) == nil {
		return nil
	}
	type model Model
	return decode((*model)(m))
}

func (d *description) UnmarshalYAML(decode func(any) error) error {
	var text string
	if decode(&text) == nil {
		*d = description{"": text}
		return nil
	}
	return decode((*map[string]string)(d))
}

// A jsonValue is YAML as JSON, or a string as it is. It keeps the order of
// keys, since a model fills in a schema's properties in their order.
type jsonValue string

func (j *jsonValue) UnmarshalYAML(node *yaml.Node) error {
	var value any
	if err := node.Decode(&value); err != nil { // also refuses an anchor that holds itself
		return err
	}
	text, ok := value.(string)
	var err error
	if !ok {
		text, err = toJSON(node)
	}
	*j = jsonValue(text)
	return err
}

func toJSON(node *yaml.Node) (string, error) {
	if node.Alias != nil {
		return toJSON(node.Alias)
	}
	if node.Kind == yaml.ScalarNode {
		if node.Tag == "!!merge" {
			return "", fmt.Errorf("line %d: << can't be used in a schema or a result", node.Line)
		}
		var value any
		if err := node.Decode(&value); err != nil || node.Tag == "!!str" || node.Tag == "!!timestamp" {
			return string(chat.Marshal(node.Value)), err
		}
		text, err := json.Marshal(value)
		return string(text), err
	}
	var parts []string
	for i, child := range node.Content {
		text, err := toJSON(child)
		switch {
		case err != nil:
			return "", err
		case node.Kind == yaml.SequenceNode:
			parts = append(parts, text)
		case i%2 == 0:
			parts = append(parts, string(chat.Marshal(child.Value))+":")
		default:
			parts[i/2] += text
		}
	}
	if node.Kind == yaml.SequenceNode {
		return "[" + strings.Join(parts, ",") + "]", nil
	}
	return "{" + strings.Join(parts, ",") + "}", nil
}

var (
	unknownKey = regexp.MustCompile(`field (\S+) not found in type study\.(\w+)`)
	wrongShape = regexp.MustCompile("cannot unmarshal !!\\w+ (?:`.*` )?into (\\S+)")
	sections   = map[string]any{"Study": Study{}, "model": Model{}, "tool": tool{}, "request": request{}, "arm": arm{}, "server": server{}}
)

// plainly rewords the YAML library's errors, which speak of Go's types.
func plainly(err error) error {
	keys := func(section string) string {
		var names []string
		for field := range reflect.TypeOf(sections[section]).Fields() {
			if name := field.Tag.Get("yaml"); name != "" {
				names = append(names, name)
			}
		}
		return strings.Join(names, ", ")
	}
	text := strings.NewReplacer("yaml: unmarshal errors:\n  ", "", "yaml: ", "").Replace(err.Error())
	text = unknownKey.ReplaceAllStringFunc(text, func(found string) string {
		m := unknownKey.FindStringSubmatch(found)
		return fmt.Sprintf("unknown key %q; the keys here are %s", m[1], keys(m[2]))
	})
	return errors.New(wrongShape.ReplaceAllStringFunc(text, func(found string) string {
		switch kind := wrongShape.FindStringSubmatch(found)[1]; {
		case strings.HasPrefix(kind, "[]"):
			return "this must be a list, such as [a, b]"
		case sections[strings.TrimPrefix(kind, "study.")] != nil:
			return "this must be a mapping, with the keys " + keys(strings.TrimPrefix(kind, "study."))
		case kind == "int" || kind == "float64":
			return "this must be a number"
		case kind == "string":
			return "this must be text; put it in quotes if it starts with { or [, or holds a colon"
		}
		return "this must be a mapping"
	}))
}
