package record

import (
	"encoding/json"
	"testing"
	"unicode/utf8"
)

// The scanner must accept exactly what encoding/json does, and read the same text.
func FuzzScanner(f *testing.F) {
	for _, seed := range []string{
		`{"a": [1, -0.5e+3, true, null, {"b": ""}], "c": "\u00e9\n\"\\\/ \ud83d\ude42 \ud800 答え and some more"}`, `"0123456\"89abcdef\\"`, `"\ud800\u0041"`,
		`[1,]`, `{"a":1,}`, `{"a" 1}`, `[01]`, `1.`, `-`, `1e`, `nul`, "\"a\nb\"", `"\x"`, `"\u12g4"`, `"abc`, `"a\`, `[}`, `{1:2}`, "1\x00", ``,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		d := newScanner([]byte(text))
		err := d.skip()
		if ok := err == nil && d.peek() == 0 && d.at == len(text); ok != json.Valid([]byte(text)) {
			t.Fatalf("%q: valid is %v (%v)", text, ok, err)
		}
		var want string
		if d = newScanner([]byte(text)); d.next() == jsonString && utf8.ValidString(text) && json.Unmarshal([]byte(text), &want) == nil {
			if got, err := d.text(); err != nil || got != want {
				t.Fatalf("%q reads as %q (%v), want %q", text, got, err, want)
			}
		}
	})
}
