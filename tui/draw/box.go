package draw

import "math"

// A Box is a frame around some lines.
type Box struct {
	Title string // in the top edge
	Foot  string // in the bottom edge, at the right
	// Tone is the frame's style. The default is Faint.
	Tone Style
	// Heavy draws thick lines, which show the focus without colour.
	Heavy bool
	// Snug leaves no space between the sides and the text.
	Snug bool
	// InView is drawn as a scrollbar in the right edge.
	InView Extent
}

// An Extent is the part of something that is on screen, from 0 to 1. The zero
// Extent is all of it.
type Extent struct{ From, To float64 }

// Partial reports whether there is more above or below.
func (e Extent) Partial() bool { return e.From > 0 || e.To > 0 && e.To < 1 }

// thumb returns the first row of a scrollbar's thumb, and the one after its
// last. It only touches an end of the track when that end is in view.
func (e Extent) thumb(height int) (from, to int) {
	if !e.Partial() {
		return 0, 0
	}
	size := Clamp(int(math.Round((e.To-e.From)*float64(height))), 1, height-1)
	switch {
	case e.From == 0:
	case e.To >= 1:
		from = height - size
	default:
		from = Clamp(int(math.Round(e.From*float64(height))), 1, height-size-1)
	}
	return from, from + size
}

// Scrollbar is a column of that height, blank if everything is in view.
func (e Extent) Scrollbar(height int) []string {
	column := Tall(nil, height)
	from, to := e.thumb(height)
	for y := range column {
		if y >= from && y < to {
			column[y] = Accent.Of("┃")
		} else if e.Partial() {
			column[y] = Faint.Of("│")
		}
	}
	return column
}

// Draw returns the box at exactly that size.
func (b Box) Draw(lines []string, width, height int) []string {
	corners, across, down, thumb := []string{"╭", "╮", "╰", "╯"}, "─", "│", "┃"
	if b.Heavy {
		corners, across, down, thumb = []string{"┏", "┓", "┗", "┛"}, "━", "┃", "█"
	}
	tone, pad := b.Tone, " "
	if tone == Plain {
		tone = Faint
	}
	if b.Snug {
		pad = ""
	}
	caption := func(text string) (string, string) {
		if text != "" {
			text = " " + Clip(text, width-4) + " "
		}
		return text, Repeat(across, width-2-Width(text))
	}

	title, rule := caption(b.Title)
	box := []string{tone.Of(corners[0]) + title + tone.Of(rule+corners[1])}
	from, to := b.InView.thumb(height - 2)
	for y, line := range Tall(lines, height-2) {
		right := tone.Of(down)
		if y >= from && y < to {
			right = Strong.Of(thumb)
		}
		box = append(box, tone.Of(down)+pad+Fit(line, width-2-2*len(pad))+pad+right)
	}
	foot, rule := caption(b.Foot)
	return append(box, tone.Of(corners[2]+rule)+foot+tone.Of(corners[3]))
}

// Progress is a bar that fills as work is done.
func Progress(done, total, width int) string {
	filled := width * done / max(1, total)
	return Cyan.Of(Repeat("█", filled)) + Faint.Of(Repeat("░", width-filled))
}
