package importer

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// parseYAML returns the mapping that a map or rubric file holds.
func parseYAML(data []byte) (root *yaml.Node, err error) {
	defer catch(&err)
	if len(data) > 1<<20 {
		return nil, errors.New("the file is larger than the limit of 1 MB")
	}
	var document yaml.Node
	if err := yaml.Unmarshal(data, &document); err != nil {
		cause := strings.TrimPrefix(err.Error(), "yaml: ")
		switch {
		case strings.Contains(cause, "UTF-8"):
			return nil, errNotUTF8
		case bytes.HasPrefix(bytes.TrimSpace(data), []byte("```")):
			cause = "line 1: remove the Markdown fence (```) from around the text"
		case bytes.ContainsRune(data, '\u00a0'):
			cause += "; the file has no-break spaces, which YAML doesn't take for spaces"
		case strings.Contains(cause, "cannot start any token"), strings.Contains(cause, "tab character"):
			cause += "; indent with spaces, not tabs, and put quotes around a value that starts with @ or %"
		case strings.Contains(cause, "mapping values are not allowed"):
			cause += "; check the indentation, and put quotes around text that holds a colon"
		}
		return nil, errors.New(cause)
	}
	if len(document.Content) == 0 {
		return nil, errors.New("the file is empty")
	}
	return document.Content[0], nil
}

func errorAt(n *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", n.Line, fmt.Sprintf(format, args...))
}

func unalias(n *yaml.Node) *yaml.Node {
	if n != nil && n.Alias != nil {
		return n.Alias
	}
	return n
}

// A yamlReader remembers the first thing wrong with a file, so that reading
// one needs no check at every step.
type yamlReader struct {
	err   error
	steps int
}

func (y *yamlReader) fail(n *yaml.Node, format string, args ...any) {
	if y.err == nil {
		y.err = errorAt(n, format, args...)
	}
}

// pairs visits a mapping in order.
func (y *yamlReader) pairs(n *yaml.Node, visit func(key, v *yaml.Node)) {
	for i := 0; i+1 < len(n.Content) && y.err == nil; i += 2 {
		if y.steps++; y.steps > 100000 {
			y.fail(n, "the file's aliases expand too far")
		}
		visit(unalias(n.Content[i]), unalias(n.Content[i+1]))
	}
}

// keys returns a mapping's values under the spelling that known has for each key.
func (y *yamlReader) keys(n *yaml.Node, what string, known ...string) map[string]*yaml.Node {
	found := map[string]*yaml.Node{}
	if n.Kind != yaml.MappingNode {
		y.fail(n, "%s must be lines of key: value, with the keys %s", what, strings.Join(known, ", "))
	}
	y.pairs(n, func(key, v *yaml.Node) {
		i := slices.IndexFunc(known, func(name string) bool { return plain(name) == plain(key.Value) })
		switch {
		case i < 0:
			y.fail(key, "%s has no key %q; its keys are %s", what, clip(key.Value), strings.Join(known, ", "))
		case found[known[i]] != nil:
			y.fail(key, "%s is given twice", known[i])
		default:
			found[known[i]] = v
		}
	})
	return found
}

// text returns a scalar as it was written, so that yes stays yes and 1.0 stays 1.0.
func (y *yamlReader) text(n *yaml.Node, what string) string {
	if n == nil {
		return ""
	}
	if n.Kind != yaml.ScalarNode {
		y.fail(n, "%s must be text", what)
	}
	return trim(n.Value)
}

// elements returns a list's elements, or the node itself if it is no list.
func elements(n *yaml.Node) []*yaml.Node {
	if n == nil {
		return nil
	}
	if n.Kind != yaml.SequenceNode {
		return []*yaml.Node{n}
	}
	all := make([]*yaml.Node, len(n.Content))
	for i, element := range n.Content {
		all[i] = unalias(element)
	}
	return all
}
