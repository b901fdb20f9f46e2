package tui

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"candor/internal/safetext"
)

// These take text that is already safe, and may be styled.

func widthOf(s string) int { return ansi.StringWidth(s) }

func clip(s string, width int) string { return ansi.Truncate(s, max(0, width), "…") }

// fit makes s exactly that wide.
func fit(s string, width int) string {
	w := widthOf(s)
	if w > width {
		s = clip(s, width)
		w = widthOf(s)
	}
	return s + strings.Repeat(" ", max(0, width-w))
}

// spread puts left and right at the two ends of a line; left gives way.
func spread(left, right string, width int) string {
	right = clip(right, width-1)
	return fit(left, width-widthOf(right)-1) + " " + right
}

func styled(s style, lines []string) []string {
	for i := range lines {
		lines[i] = s.of(lines[i])
	}
	return lines
}

// beside joins columns of lines, each as wide as its entry in widths.
func beside(columns [][]string, widths []int) (lines []string) {
	for row := 0; ; row++ {
		var b strings.Builder
		more := false
		for i, column := range columns {
			var line string
			if row < len(column) {
				line, more = column[row], true
			}
			b.WriteString(fit(line, widths[i]))
		}
		if !more {
			return lines
		}
		lines = append(lines, b.String())
	}
}

// tall makes lines exactly that many.
func tall(lines []string, height int) []string {
	height = max(0, height)
	return append(lines[:min(len(lines), height):min(len(lines), height)], make([]string, max(0, height-len(lines)))...)
}

// glimpse is the start of untrusted text, safe and on one line, however long the text.
func glimpse(text string, width int) string {
	if most := 8 * max(1, width); len(text) > most {
		text = strings.ToValidUTF8(text[:most], "") + "…"
	}
	return clip(safetext.Line(text), width)
}

func clamp(n, low, high int) int { return max(low, min(n, high)) }

func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
