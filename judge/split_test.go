package judge

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestEveryPhraseIsWholeInSomePart(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		var rest []passage
		var phrases []string
		for step := range 1 + random.IntN(5) {
			first := len(phrases)
			for range random.IntN(150) {
				phrases = append(phrases, fmt.Sprintf("<phrasé 日本 %d>", len(phrases)))
			}
			rest = append(rest, passage{heading: fmt.Sprint("#", step), text: strings.Join(phrases[first:], "")})
		}
		room, read := smallestPart+random.IntN(1000), ""
		for len(rest) > 0 {
			var part []passage
			part, rest = take(rest, room)
			if text := write(part); sizeOf(part) > room+20 || !utf8.ValidString(text) {
				t.Fatalf("with room for %d, a part is %q", room, text)
			}
			read += write(part) + "\n"
		}
		for _, phrase := range phrases {
			if !strings.Contains(read, phrase) {
				t.Fatalf("with room for %d, %s is in no part", room, phrase)
			}
		}
	}
}
