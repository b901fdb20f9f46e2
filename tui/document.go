package tui

import (
	"strings"
	"unicode/utf8"
)

// reading is how the user has chosen to see transcripts.
type reading struct {
	markdown, folded, pretty bool
	search                   string // in lower case
}

// A document scrolls through blocks of any size. They are cut into small
// parts, and only the parts on screen are ever laid out, so a key costs the
// same in a huge session as in a small one.
type document struct {
	app    *app
	blocks []block
	gutter int
	cursor int // the block that is marked, or -1

	how           reading
	width, height int
	parts         []part
	cache         map[int][]string
	top           position
	end           *position // the lowest that top can go, once known
	match         position  // the search match that was last gone to
	renderer      markdown
}

type part struct {
	block       int
	text        string
	overlap     string // text and a little of what follows, so a search sees across the cut
	first, more bool   // it starts its block, and doesn't end it
}

// A position is a line of a part.
type position struct{ part, line int }

func (p position) before(q position) bool {
	return p.part < q.part || p.part == q.part && p.line < q.line
}

const (
	partSize    = 4 << 10
	gutterWidth = 11
)

func (a *app) newDocument(blocks []block, gutter int) *document {
	return &document{app: a, blocks: blocks, gutter: gutter, cursor: -1, match: position{-1, 0}}
}

// resize lays the document out for a size and for the user's current choices,
// keeping the same text at the top.
func (d *document) resize(width, height int) {
	how := d.app.reading
	recut := d.cache == nil || how.folded != d.how.folded || how.pretty != d.how.pretty
	if recut || width != d.width || how != d.how {
		d.how, d.width, d.cache, d.end = how, width, map[int][]string{}, nil
	}
	if recut {
		d.cut()
	}
	if height != d.height {
		d.height, d.end = height, nil
	}
	d.scroll(0)
}

func (d *document) cut() {
	atTop := 0
	if d.top.part < len(d.parts) {
		atTop = d.parts[d.top.part].block
	}
	d.parts, d.match = make([]part, 0, len(d.blocks)), position{-1, 0}
	for i := range d.blocks {
		b := &d.blocks[i]
		if i == atTop {
			d.top = position{len(d.parts), 0}
		}
		rest := b.text
		if len(rest) > partSize && b.kind.isJSON() && (d.how.pretty || b.kind == call) {
			rest = indentJSON(rest)
		}
		for first := true; first || rest != ""; first = false {
			text, next := rest, ""
			if len(rest) > partSize && b.kind != rendered {
				text, next = cutPart(rest)
			}
			d.parts = append(d.parts, part{i, text, rest[:min(len(rest), len(text)+200)], first, next != ""})
			if rest = next; d.how.folded && b.kind.folds() {
				break
			}
		}
	}
}

// cutPart cuts at a line's end if it can, else at a space, else between characters.
func cutPart(s string) (text, rest string) {
	if at := strings.LastIndexByte(s[:partSize], '\n'); at >= 0 {
		return strings.TrimSuffix(s[:at], "\r"), s[at+1:]
	}
	at := strings.LastIndexByte(s[partSize/2:partSize], ' ') + 1 + partSize/2
	if at == partSize/2 {
		for at = partSize; at > partSize-utf8.UTFMax && !utf8.RuneStart(s[at]); {
			at--
		}
	}
	return s[:at], s[at:]
}

// lines returns a part's lines, without the gutter. There is at least one.
func (d *document) lines(part int) []string {
	lines, ok := d.cache[part]
	if !ok {
		if len(d.cache) > 2000 {
			clear(d.cache)
		}
		lines = d.layOut(&d.parts[part])
		d.cache[part] = lines
	}
	return lines
}

// moved is p moved by that many lines, as far as the document goes.
func (d *document) moved(p position, by int) position {
	for p.line += by; p.line < 0 && p.part > 0; {
		p.part--
		p.line += len(d.lines(p.part))
	}
	for p.part+1 < len(d.parts) && p.line >= len(d.lines(p.part)) {
		p.line -= len(d.lines(p.part))
		p.part++
	}
	p.line = clamp(p.line, 0, len(d.lines(p.part))-1)
	return p
}

func (d *document) bottom() position {
	if d.end == nil {
		last := len(d.parts) - 1
		d.end = new(d.moved(position{last, len(d.lines(last)) - 1}, 1-max(1, d.height)))
	}
	return *d.end
}

// scroll reports whether anything moved.
func (d *document) scroll(by int) bool {
	if len(d.parts) == 0 {
		return false
	}
	const far = 1 << 20
	before := d.top
	switch {
	case by < -far:
		d.top = position{}
	case by > far:
		d.top = d.bottom()
	default:
		d.top.line = min(d.top.line, len(d.lines(d.top.part))-1) // the part may have been laid out anew
		d.top = d.moved(d.top, by)
	}
	// Only near the end is it worth laying out the end.
	if len(d.parts)-d.top.part <= d.height && d.bottom().before(d.top) {
		d.top = d.bottom()
	}
	return d.top != before
}

// size is the number of lines at a width, or most if there are more.
func (d *document) size(width, most int) (n int) {
	d.resize(width, d.height)
	for i := 0; i < len(d.parts) && n < most; i++ {
		n += len(d.lines(i))
	}
	return min(n, most)
}

// hidden reports whether there is more above and below what is on screen.
func (d *document) hidden() (above, below bool) {
	return d.top != position{}, len(d.parts) > 0 && (len(d.parts)-d.top.part > d.height || d.top.before(d.bottom()))
}

// onScreen reports whether a position is among the lines drawn.
func (d *document) onScreen(p position) bool {
	return !p.before(d.top) && !d.moved(d.top, d.height-1).before(p)
}

// jump marks the next block in a direction that accept takes, and shows it.
func (d *document) jump(by int, accept func(blockKind) bool) bool {
	if len(d.parts) == 0 {
		return false
	}
	from := d.cursor
	if from < 0 || !d.onScreen(position{d.firstPart(from), 0}) && from != d.parts[d.top.part].block {
		if from = d.parts[d.top.part].block; by > 0 && d.top == (position{}) {
			from--
		}
	}
	for i := from + by; i >= 0 && i < len(d.blocks); i += by {
		if accept(d.blocks[i].kind) {
			d.cursor, d.top = i, position{d.firstPart(i), 0}
			d.scroll(0)
			return true
		}
	}
	return false
}

// current is the marked block or, with none, the one at the top.
func (d *document) current() *block {
	switch {
	case len(d.parts) == 0:
		return nil
	case d.cursor >= 0:
		return &d.blocks[d.cursor]
	}
	return &d.blocks[d.parts[d.top.part].block]
}
