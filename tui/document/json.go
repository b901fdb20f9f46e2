package document

import (
	"bytes"
	"encoding/json"
	"strings"
)

// IndentJSON leaves anything but a JSON object or list as it is.
func IndentJSON(text string) string {
	const most = 4 << 20
	if len(text) > most || text == "" || text[0] != '{' && text[0] != '[' || nesting(text) > 40 {
		return text
	}
	var buf bytes.Buffer
	if json.Indent(&buf, []byte(text), "", "  ") != nil {
		return text
	}
	return breakLines.Replace(buf.String())
}

// breakLines starts a new line after each \n in a string, so that code reads as code.
var breakLines = strings.NewReplacer(`\\`, `\\`, `\n`, "\\n\n    ")

// nesting is about how deep the brackets go. Indenting takes its square in space.
func nesting(text string) (deepest int) {
	depth := 0
	for i := range len(text) {
		switch text[i] {
		case '{', '[':
			depth++
			deepest = max(deepest, depth)
		case '}', ']':
			depth = max(0, depth-1)
		}
	}
	return deepest
}
