package importer

import (
	"cmp"

	"candor/sessions"
)

// decodeTools takes a list of tool definitions, or an object of them by name.
func decodeTools(v value) []sessions.Tool {
	var tools []sessions.Tool
	add := func(name string, v value) {
		o := fields(v)
		if o == nil && name == "" {
			name = text(v)
		}
		kind := o.text("type")
		if inner := o.first("function", "custom", "toolSpec"); inner.IsObject() {
			o = fields(inner)
		}
		tools = append(tools, sessions.Tool{
			Name:        cmp.Or(o.text("name"), name, kind),
			Description: o.text("description", "doc"),
			Parameters:  text(embedded(o.first("parameters", "input_schema", "inputSchema", "params"))),
		})
	}
	each(v, add)
	for _, tool := range list(v) {
		group := list(fields(tool).first("functionDeclarations", "function_declarations"))
		if group == nil {
			group = []value{tool}
		}
		for _, tool := range group {
			add("", tool)
		}
	}
	return tools
}
