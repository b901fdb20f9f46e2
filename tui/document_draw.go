package tui

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"candor/internal/query"
	"candor/internal/safetext"
	"candor/sessions"
)

const (
	highlightOn  = "\x1b[7m"
	highlightOff = "\x1b[27m"
	foldedLines  = 2
)

// indentJSON leaves anything but a JSON object or list as it is.
func indentJSON(text string) string {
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

func (d *document) layOut(p *part) []string {
	b, theme := &d.blocks[p.block], &d.app.theme
	width := max(2, d.width-d.gutter)
	whole := p.first && !p.more
	text := p.text
	if whole && b.kind.isJSON() && (d.how.pretty || b.kind == call && len(b.title)+len(text) > width) {
		text = indentJSON(text)
	}
	text = safetext.Text(text)
	if b.kind == rendered || d.how.markdown && b.kind == spoken && whole && b.title == "" && !d.matches(p) {
		if lines := d.renderer.render(text, width); lines != nil {
			return lines
		}
	}

	if d.how.search != "" {
		text = regexp.MustCompile("(?i)"+regexp.QuoteMeta(safetext.Line(d.how.search))).ReplaceAllString(text, highlightOn+"$0"+highlightOff)
	}
	if p.first && b.title != "" {
		text = "\x1b[1m" + glimpse(b.title, 200) + "\x1b[22m " + text
	}
	lines := safetext.Wrap(text, width)
	if d.how.folded && b.kind.folds() && (len(lines) > foldedLines+1 || p.more) {
		lines = append(lines[:min(len(lines), foldedLines)], theme.accent.of(clip(fmt.Sprintf("… folded: %d bytes in all; z unfolds", len(b.text)), width)))
	}
	tone := map[blockKind]style{aside: theme.faint, reasoning: "3", failure: theme.bad}[b.kind]
	lit := false
	for i, line := range lines {
		if lit { // a match that wraps
			line = highlightOn + line
		}
		lit = strings.LastIndex(line, highlightOn) > strings.LastIndex(line, highlightOff)
		if lines[i] = tone.of(line); strings.Contains(line, "\x1b") {
			lines[i] += "\x1b[0m"
		}
	}
	return lines
}

func (d *document) firstPart(block int) int {
	at, _ := slices.BinarySearchFunc(d.parts, block, func(p part, block int) int { return cmp.Compare(p.block, block) })
	return at
}

// draw returns at most height lines.
func (d *document) draw(width, height int) (lines []string) {
	d.resize(width, height)
	for at := d.top; at.part < len(d.parts) && len(lines) < height; at = (position{at.part + 1, 0}) {
		p := &d.parts[at.part]
		own := d.lines(at.part)
		for i := at.line; i < len(own) && len(lines) < height; i++ {
			// The top line keeps its gutter, so it is always clear who is speaking.
			lines = append(lines, d.margin(p.block, p.first && i == 0 || len(lines) == 0)+own[i])
		}
	}
	return lines
}

func (d *document) margin(block int, named bool) string {
	if d.gutter < gutterWidth {
		return strings.Repeat(" ", d.gutter)
	}
	b, theme := &d.blocks[block], &d.app.theme
	mark, name, tone := " ", "", theme.faint
	if block == d.cursor {
		mark = theme.accent.of("▌")
	}
	if named {
		name = glimpse(b.gutter, d.gutter-2)
	}
	switch {
	case b.kind == call:
		tone = theme.toolCall
	case b.kind == failure:
		tone = theme.bad
	case b.gutter == sessions.User:
		tone = theme.user
	case b.gutter == sessions.Assistant || b.gutter == "answer":
		tone = theme.assistant
	}
	return mark + tone.of(name) + strings.Repeat(" ", d.gutter-1-widthOf(name))
}

func (d *document) matches(p *part) bool {
	return d.how.search != "" && query.ContainsFold(p.overlap[:min(len(p.overlap), len(p.text)+len(d.how.search)-1)], d.how.search)
}

// findNext goes to the next line that holds the search text, round the ends.
func (d *document) findNext(by int) bool {
	if d.resize(d.width, d.height); len(d.parts) == 0 || d.how.search == "" {
		return false
	}
	from := d.match
	if from.part < 0 || from.part >= len(d.parts) || !d.onScreen(from) {
		from = position{d.top.part, d.top.line - by}
	}
	for n := 0; n <= len(d.parts); n++ {
		part := ((from.part+n*by)%len(d.parts) + len(d.parts)) % len(d.parts)
		if !d.matches(&d.parts[part]) {
			continue
		}
		var found []int
		for i, line := range d.lines(part) {
			if strings.Contains(line, highlightOn) {
				found = append(found, i)
			}
		}
		if found == nil { // it runs over the cut
			found = []int{len(d.lines(part)) - 1}
		}
		if by < 0 {
			slices.Reverse(found)
		}
		for _, line := range found {
			if n > 0 || (line-from.line)*by > 0 {
				d.match, d.cursor = position{part, line}, d.parts[part].block
				d.top = d.moved(d.match, -d.height/3)
				d.scroll(0)
				return true
			}
		}
	}
	return false
}
