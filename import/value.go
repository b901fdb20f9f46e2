package importer

import (
	"strings"

	"candor/import/record"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"
)

// A value is JSON that parse has checked.
type value = gjson.Result

// An object is a value's keys, found in one pass. It is empty for a value of
// any other type.
type object map[string]value

func fields(v value) object {
	if !v.IsObject() {
		return nil
	}
	return v.Map()
}

// has reports whether each key is there, even if null.
func (o object) has(keys ...string) bool {
	for _, key := range keys {
		if !o[key].Exists() {
			return false
		}
	}
	return true
}

// first returns the first of the keys' values that is neither null nor "".
func (o object) first(keys ...string) value {
	for _, key := range keys {
		if v := o[key]; v.Type != gjson.Null && v.Raw != `""` {
			return v
		}
	}
	return value{}
}

func (o object) text(keys ...string) string { return text(o.first(keys...)) }

// keyword is text in which letter case and stray spaces mean nothing.
func (o object) keyword(key string) string { return strings.ToLower(strings.TrimSpace(o.text(key))) }

// text gives a scalar as text, and an object or a list as compact JSON.
func text(v value) string {
	switch v.Type {
	case gjson.Null:
		return ""
	case gjson.String:
		return v.Str
	case gjson.Number:
		return record.Number(v.Raw)
	case gjson.JSON:
		return string(pretty.Ugly([]byte(v.Raw)))
	}
	return v.String()
}

// list returns a list's elements, and nothing for any other value.
func list(v value) []value {
	if !v.IsArray() {
		return nil
	}
	return v.Array()
}

// each visits an object's keys in the file's order.
func each(v value, visit func(key string, v value)) {
	if v.IsObject() {
		v.ForEach(func(key, v value) bool {
			visit(key.Str, v)
			return true
		})
	}
}

// errorText reads a failure given as text, a flag, or an object with a message.
func errorText(v value) string {
	if o := fields(v); o.text("message") != "" {
		return join(": ", o.text("type"), o.text("message"))
	}
	switch s := text(v); {
	case v.Type == gjson.String:
		return s
	case s == "true":
		return "failed"
	case s == "false", s == "0", s == "{}", s == "[]":
		return ""
	default:
		return s
	}
}

// join is strings.Join without the empty parts.
func join(separator string, parts ...string) string {
	var kept []string
	for _, p := range parts {
		if p != "" {
			kept = append(kept, p)
		}
	}
	return strings.Join(kept, separator)
}

// clip shortens text from a file for use in a message.
func clip(s string) string {
	if len(s) <= 60 {
		return s
	}
	return strings.ToValidUTF8(s[:60], "") + "…"
}
