package tui

import (
	"slices"
	"strings"

	"candor/internal/safetext"
	"candor/internal/table"
)

// A span is a piece of a line. One with something behind it can be selected.
type span struct {
	text   string // safe, and perhaps styled
	behind *table.Behind
}

type line []span

func (l line) width() (n int) {
	for _, s := range l {
		n += widthOf(s.text)
	}
	return n
}

func (l line) padded(width int) line {
	return append(slices.Clip(l), span{text: strings.Repeat(" ", max(0, width-l.width()))})
}

// A sheet is a page of tables, with a cursor that moves between the counts.
type sheet struct {
	app     *app
	lines   []line
	targets []target // in reading order
	at, top int
}

type target struct {
	line, span, x int
	behind        *table.Behind
}

// set replaces the page, and keeps the cursor as near as it can.
func (s *sheet) set(lines []line) {
	s.lines, s.targets = lines, nil
	for y, l := range lines {
		x := 0
		for i, piece := range l {
			if piece.behind != nil {
				s.targets = append(s.targets, target{y, i, x, piece.behind})
			}
			x += widthOf(piece.text)
		}
	}
	s.at = clamp(s.at, 0, max(0, len(s.targets)-1))
}

func (s *sheet) height() int { return max(1, s.app.bodyHeight()-1) }

func (s *sheet) selected() *table.Behind {
	if len(s.targets) == 0 {
		return nil
	}
	return s.targets[s.at].behind
}

// move goes to the nearest count about that many lines away. Where the next is
// off the screen it scrolls instead, so that the text between can be read.
func (s *sheet) move(by int) {
	if max(by, -by) > 1 {
		s.top = clamp(s.top+by, 0, max(0, len(s.lines)-s.height()))
	}
	if len(s.targets) == 0 {
		s.top += clamp(by, -1, 1)
		return
	}
	now, best := s.targets[s.at], -1
	distance := func(t target) int {
		dy := t.line - clamp(now.line+by, 0, len(s.lines))
		return max(dy, -dy)*1000 + max(t.x-now.x, now.x-t.x)
	}
	for i, t := range s.targets {
		onScreen := t.line >= s.top-1 && t.line <= s.top+s.height()
		if (t.line-now.line)*clamp(by, -1, 1) > 0 && onScreen && (best < 0 || distance(t) < distance(s.targets[best])) {
			best = i
		}
	}
	if best < 0 {
		s.top += clamp(by, -1, 1)
		return
	}
	s.moveTo(best)
}

func (s *sheet) moveTo(at int) {
	if len(s.targets) > 0 {
		s.at = clamp(at, 0, len(s.targets)-1)
		s.top = clamp(s.top, s.targets[s.at].line-s.height()+1, s.targets[s.at].line)
	}
}

func (s *sheet) keys() []binding {
	keys := append([]binding{
		on("enter", "open the sessions behind the selected count", func() {
			if b := s.selected(); b != nil {
				s.app.openBehind(b)
			} else {
				s.app.say("There is no count here yet.")
			}
		}).footer("open").waiting(),
		step("left right h l", "select the previous or next count", func(by int) { s.moveTo(s.at + by) }),
	}, moving("the selection", s.height(), s.move)...)
	for i := range keys {
		keys[i] = keys[i].waiting()
	}
	return keys
}

func (s *sheet) draw(heading string, width int) []string {
	s.top = clamp(s.top, 0, max(0, len(s.lines)-s.height()))
	lines := []string{spread(" "+s.app.theme.strong.of(safetext.Line(heading)), more(s.top > 0, s.top+s.height() < len(s.lines)), width)}
	for y := s.top; y < min(len(s.lines), s.top+s.height()); y++ {
		text := " "
		for i, piece := range s.lines[y] {
			if piece.behind != nil && s.targets[s.at].line == y && s.targets[s.at].span == i {
				// The mark takes the place of the space that comes before every count.
				text, piece.text = strings.TrimSuffix(text, " "), s.app.theme.selected.of("›"+piece.text)
			}
			text += piece.text
		}
		lines = append(lines, clip(strings.TrimRight(text, " "), width))
	}
	return lines
}

func (a *app) prose(text string, tone style, width int) (lines []line) {
	for _, l := range safetext.Wrap(safetext.Line(text), width-2) {
		lines = append(lines, line{{text: tone.of(l)}})
	}
	return lines
}

// cell makes a cell's spans, exactly that wide.
func (a *app) cell(c table.Cell, width int, right bool) line {
	text := glimpse(c.Text, width)
	pad := span{text: strings.Repeat(" ", max(0, width-widthOf(text)))}
	if c.Strong {
		text = a.theme.strong.of(text)
	}
	if right {
		return line{pad, {text, c.Behind}}
	}
	return line{{text, c.Behind}, pad}
}

// tableLines drops spare columns, and then narrows the widest, until the table fits.
func (a *app) tableLines(t *table.Table, width int) (lines []line) {
	widths := make([]int, len(t.Columns))
	total := 0
	var rows [][]table.Cell
	for row := range t.Rows() {
		rows = append(rows, row.Cells)
	}
	for i, column := range t.Columns {
		widths[i] = widthOf(safetext.Line(column.Name))
		for _, row := range rows {
			widths[i] = max(widths[i], widthOf(glimpse(row[i].Text, width)))
		}
		total += widths[i] + 2
	}
	for total-2 > width-1 {
		spare := -1
		for i, column := range t.Columns {
			if widths[i] > 0 && column.Spare > 0 && (spare < 0 || column.Spare > t.Columns[spare].Spare) {
				spare = i
			}
		}
		if widest := slices.Index(widths, slices.Max(widths)); spare >= 0 {
			total, widths[spare] = total-widths[spare]-2, 0
		} else if widths[widest] > 4 {
			total, widths[widest] = total-1, widths[widest]-1
		} else {
			break
		}
	}
	header := make([]table.Cell, len(t.Columns))
	for i, column := range t.Columns {
		header[i].Text = column.Name
	}
	for y, row := range append([][]table.Cell{header}, rows...) {
		var l line
		for i, c := range row {
			if widths[i] > 0 {
				l = append(append(l, a.cell(c, widths[i], t.Columns[i].Right)...), span{text: "  "})
			}
		}
		for i := range l {
			if y == 0 {
				l[i].text = a.theme.faint.of(l[i].text)
			}
		}
		lines = append(lines, l)
	}
	return lines
}

// besideLines puts blocks of lines side by side, each as wide as its entry in widths.
func besideLines(blocks [][]line, widths []int) (lines []line) {
	for i, block := range blocks {
		before := 0
		for _, w := range widths[:i] {
			before += w
		}
		for y, l := range block {
			if y == len(lines) {
				lines = append(lines, nil)
			}
			lines[y] = append(lines[y].padded(before), l...)
		}
	}
	return lines
}
