//go:build linux

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
)

// A textMaker makes text like that of a coding session: lines of made-up words and
// numbers, with the quotes and line breaks that JSON must escape. It compresses
// about as well as real prose and code.
type textMaker struct {
	*rand.Rand
	words []string
	zipf  *rand.Zipf
}

func newTextMaker() *textMaker {
	const letters = "eeeeetttaaaooiinnsshhrrdlcumwfgypbvk"
	t := &textMaker{Rand: rand.New(rand.NewPCG(1, 2)), words: make([]string, 20_000)}
	for i := range t.words {
		word := make([]byte, 2+t.IntN(8))
		for n := range word {
			word[n] = letters[t.IntN(len(letters))]
		}
		t.words[i] = string(word)
	}
	t.zipf = rand.NewZipf(t.Rand, 1.05, 2, uint64(len(t.words)-1))
	return t
}

func (t *textMaker) word() string { return t.words[t.zipf.Uint64()] }

// text returns about size bytes.
func (t *textMaker) text(size int) string {
	var b strings.Builder
	for b.Len() < size {
		switch t.IntN(4) {
		case 0:
			fmt.Fprintf(&b, "    %s = %s(\"%s\", %d)", t.word(), t.word(), t.word(), t.IntN(10_000))
		default:
			for range 4 + t.IntN(10) {
				b.WriteString(t.word() + " ")
			}
		}
		b.WriteByte('\n')
	}
	return b.String()
}

// uuid returns an id of the kind that most logs use.
func (t *textMaker) uuid() string {
	return fmt.Sprintf("%08x-%04x-4%03x-8%03x-%012x", t.Uint32(), t.IntN(1<<16), t.IntN(1<<12), t.IntN(1<<12), t.Uint64()>>16)
}

// object is a JSON object to be written.
type object = map[string]any

func writeLine(w *bufio.Writer, v any) {
	must(w.Write(append(must(json.Marshal(v)), '\n')))
}
