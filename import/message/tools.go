package message

import (
	"cmp"

	"candor/import/jsonscan"
	"candor/sessions"
)

// MaxTools is the most tools that one session may be offered.
const MaxTools = 10_000

// DecodeTools takes a list of tool definitions, or an object of them by name. It
// stops one past MaxTools, and import then refuses the session.
func DecodeTools(v jsonscan.Value) (tools []sessions.Tool) {
	add := func(name string, definition jsonscan.Value) {
		if len(tools) <= MaxTools {
			tools = append(tools, decodeTool(name, definition))
		}
	}
	for name, definition := range v.Members() {
		add(name, definition)
	}
	for _, definition := range v.Elements() {
		group := definition.First("functionDeclarations", "function_declarations") // Gemini's
		for _, member := range group.Elements() {
			add("", member)
		}
		if group.Len() == 0 {
			add("", definition)
		}
	}
	return tools
}

func decodeTool(name string, v jsonscan.Value) sessions.Tool {
	if !v.IsObject() {
		return sessions.Tool{Name: cmp.Or(name, v.Text())}
	}
	if kind := v.Find("type").Text(); kind != "function" {
		name = cmp.Or(name, kind) // a provider's own tool, such as web_search
	}
	if inner := v.Find("function").Or(v.First("custom", "toolSpec")); inner.IsObject() {
		v = inner
	}
	return sessions.Tool{
		Name:        cmp.Or(v.Find("name").Text(), name),
		Description: v.Find("description").Or(v.Get("doc")).Text(),
		Parameters:  v.Find("parameters").Or(v.First("input_schema", "inputSchema", "params")).Embedded().Text(),
	}
}
