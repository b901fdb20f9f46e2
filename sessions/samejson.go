package sessions

import (
	"encoding/json"
	"reflect"
	"strings"
)

// SameJSON reports whether two texts are equal, or are the same JSON but for
// spacing, escapes and the order of keys.
func SameJSON(a, b string) bool {
	if a == b {
		return true
	}
	decode := func(text string) (v any, ok bool) {
		d := json.NewDecoder(strings.NewReader(text))
		d.UseNumber() // long integers differ where their floats don't
		ok = d.Decode(&v) == nil && !d.More()
		return v, ok
	}
	x, okA := decode(a)
	y, okB := decode(b)
	return okA && okB && reflect.DeepEqual(x, y)
}
