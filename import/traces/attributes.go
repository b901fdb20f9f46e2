package traces

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"candor/import/agents/thread"
	"candor/import/jsonscan"
	"candor/import/source"

	"github.com/go-faster/jx"
)

// attributes are a span's or an event's values by key.
type attributes map[string]jsonscan.Value

// Get, Has and First are as on a JSON object.
func (a attributes) Get(key string) jsonscan.Value { return a[key] }

func (a attributes) Has(key string) bool { return a[key].Exists() }

func (a attributes) First(keys ...string) (first jsonscan.Value) {
	for _, key := range keys {
		if !a[key].IsBlank() {
			return a[key]
		}
	}
	return first
}

func (a attributes) hasAny(prefixes ...string) bool {
	for key := range a {
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) }) {
			return true
		}
	}
	return false
}

func attributesOf(v jsonscan.Value) attributes {
	a := attributes{}
	for key, value := range v.Members() {
		a[key] = value
		if nestedFamilies[key] {
			a.flatten(key, value, 0)
		}
	}
	for _, attribute := range v.Elements() {
		a[attribute.Get("key").Str()] = plain(attribute.Get("value"))
	}
	return a
}

// nestedFamilies are the keys under which Phoenix exports attributes as nested objects.
var nestedFamilies = thread.Set("llm llm.input_messages llm.output_messages llm.tools input output tool agent openinference gen_ai")

func (a attributes) flatten(key string, v jsonscan.Value, depth int) {
	const deepest, longest = 8, 200
	a[key] = v
	if depth == deepest || len(key) > longest {
		return
	}
	for name, member := range v.Members() {
		a.flatten(key+"."+name, member, depth+1)
	}
	for i, element := range v.Elements() {
		a.flatten(key+"."+strconv.Itoa(i), element, depth+1)
	}
}

// group collects the attributes prefix+"N.rest" into one set for each N, in order.
func (a attributes) group(prefix string) []attributes {
	byIndex := map[int]attributes{}
	for key, v := range a {
		rest, ok := strings.CutPrefix(key, prefix)
		if !ok {
			continue
		}
		index, name, _ := strings.Cut(rest, ".")
		if n, err := strconv.Atoi(index); err == nil {
			if byIndex[n] == nil {
				byIndex[n] = attributes{}
			}
			for _, wrapper := range [...]string{"message.", "message_content.", "tool_call.", "function."} {
				name = strings.TrimPrefix(name, wrapper)
			}
			byIndex[n][name] = v
		}
	}
	var ordered []attributes
	for _, n := range slices.Sorted(maps.Keys(byIndex)) {
		ordered = append(ordered, byIndex[n])
	}
	return ordered
}

// plain takes a value out of the object in which OTLP gives its type.
func plain(typed jsonscan.Value) jsonscan.Value {
	if typed.Has("stringValue") {
		return typed.Get("stringValue")
	}
	for key := range typed.Members() {
		if typed.Len() == 1 && strings.HasSuffix(source.Plain(key), "value") {
			var e jx.Encoder
			untype(&e, typed, 0)
			v, _ := jsonscan.Parse(e.Bytes()) // it was valid before it was unwrapped
			return v
		}
		break
	}
	return typed
}

// untype writes OTLP's tagged value as plain JSON.
func untype(e *jx.Encoder, typed jsonscan.Value, depth int) {
	var kind string
	var v jsonscan.Value
	for key, inner := range typed.Members() {
		kind, v = source.Plain(key), inner
	}
	switch {
	case !v.Exists():
		e.Null()
	case kind == "arrayvalue" && depth < 16:
		e.Arr(func(e *jx.Encoder) {
			for _, element := range v.Get("values").Elements() {
				untype(e, element, depth+1)
			}
		})
	case kind == "kvlistvalue" && depth < 16:
		e.Obj(func(e *jx.Encoder) {
			for _, pair := range v.Get("values").Elements() {
				e.FieldStart(pair.Get("key").Str())
				untype(e, pair.Get("value"), depth+1)
			}
		})
	default:
		e.RawStr(v.Raw())
	}
}
