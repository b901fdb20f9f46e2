package judge

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// shorten cuts the longest passages until their texts fit the room together, and
// marks those. It is only for text that some part shows whole.
func shorten(passages []passage, room int) []passage {
	order := make([]*passage, len(passages))
	for i := range passages {
		order[i] = &passages[i]
	}
	slices.SortStableFunc(order, func(a, b *passage) int { return len(a.text) - len(b.text) })
	for i, p := range order {
		if share := room / (len(order) - i); len(p.text) > share {
			p.text, p.label = p.text[:runeStart(p.text, share)], marked(p.label, "(shortened here)")
		}
		room -= len(p.text)
	}
	return passages
}

// take returns the first passages that fit the room, and the rest. One that is too
// long by itself is split, with an overlap so that no phrase is only seen in halves.
func take(passages []passage, room int) (part, rest []passage) {
	n, used := 0, 0
	for n < len(passages) && used+passages[n].size() <= room {
		used += passages[n].size()
		n++
	}
	if n > 0 {
		return passages[:n], passages[n:]
	}
	head, tail := passages[0], passages[0]
	if len(head.text) <= room {
		return passages[:1], passages[1:]
	}
	overlap := min(room/4, 500)
	head.text = head.text[:runeStart(head.text, room)]
	tail.text, tail.label = tail.text[runeStart(tail.text, room-overlap):], marked(tail.label, "(continued)")
	return []passage{head}, append([]passage{tail}, passages[1:]...)
}

func sizeOf(passages []passage) (size int) {
	for _, p := range passages {
		size += p.size()
	}
	return size
}

// runeStart moves an offset back to the start of the character that it is in.
func runeStart(text string, at int) int {
	for back := 0; at > 0 && back < utf8.UTFMax-1 && !utf8.RuneStart(text[at]); back++ {
		at--
	}
	return at
}

// marked adds a mark to a passage's label, once.
func marked(label, mark string) string {
	return strings.TrimSpace(strings.TrimSuffix(strings.TrimSuffix(label, mark), " ") + " " + mark)
}
