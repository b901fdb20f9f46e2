// Package draw makes the lines of a frame: styles, columns, boxes and bars.
// Unless a function says otherwise, it takes text that is already safe to print.
package draw

import (
	"regexp"
	"slices"
	"strings"
)

// A Style is the parameters of one SGR sequence.
type Style string

// The styles use only the terminal's own colours, which suit its background,
// light or dark. No colour is ever the only sign of anything.
const (
	Plain    Style = ""
	Strong   Style = "1"
	Faint    Style = "2"
	Italic   Style = "3"
	Selected Style = "7"
	Red      Style = "31"
	Green    Style = "32"
	Magenta  Style = "35"
	Cyan     Style = "36"
	Bad      Style = "1;31"
	Good     Style = "1;32"
	Flag     Style = "1;35"
	Accent   Style = "1;36"
)

const reset = "\x1b[0m"

// These mark a piece of text without ending the style that it has.
const (
	ReverseOn  = "\x1b[7m"
	ReverseOff = "\x1b[27m"
)

// Of styles a text. Styles within it add to this one.
func (s Style) Of(text string) string {
	if s == "" || text == "" {
		return text
	}
	open := "\x1b[" + string(s) + "m"
	return open + strings.ReplaceAll(text, reset, reset+open) + reset
}

// OfEach styles each line, in place.
func (s Style) OfEach(lines []string) []string {
	for i := range lines {
		lines[i] = s.Of(lines[i])
	}
	return lines
}

var styleSequence = regexp.MustCompile("\x1b\\[[0-9;]*m")

// WithoutColour keeps bold, faint and the like, for NO_COLOR.
func WithoutColour(frame string) string {
	isColour := func(code string) bool { return len(code) == 2 && strings.ContainsRune("349", rune(code[0])) }
	return styleSequence.ReplaceAllStringFunc(frame, func(sequence string) string {
		codes := slices.DeleteFunc(strings.Split(sequence[2:len(sequence)-1], ";"), isColour)
		if len(codes) == 0 {
			return ""
		}
		return "\x1b[" + strings.Join(codes, ";") + "m"
	})
}

// CarryStyles closes the styles that are open at the end of each line, and opens
// them again on the next, so that any line can be drawn alone. It works in place.
func CarryStyles(lines []string) []string {
	open := ""
	for i, line := range lines {
		line = open + line
		last := strings.LastIndex(line, reset)
		open = strings.Join(styleSequence.FindAllString(line[last+1:], -1), "")
		open = strings.ReplaceAll(open, ReverseOn+ReverseOff, "")
		if open != "" {
			line += reset
		}
		lines[i] = line
	}
	return lines
}
