package tui

import "strings"

// A style is the parameters of one SGR sequence.
type style string

func (s style) of(text string) string {
	if s == "" || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

// A theme uses only the terminal's own colours, which suit its background,
// light or dark. No colour is the only sign of anything.
type theme struct {
	strong, faint, selected   style
	accent, good, bad         style
	user, assistant, toolCall style
}

func newTheme(getenv func(string) string) theme {
	t := theme{strong: "1", faint: "2", selected: "7", accent: "1", bad: "1", user: "1", assistant: "1", toolCall: "1"}
	if getenv("NO_COLOR") == "" {
		t.accent, t.good, t.bad = "1;36", "32", "1;31"
		t.user, t.assistant, t.toolCall = "1;32", "1;36", "1;35"
	}
	return t
}

// bar draws a rate from 0 to 1: solid up to the interval, shaded across it,
// with a mark at the value.
func (t theme) bar(value, low, high float64, width int) string {
	at := func(x float64) int { return min(width-1, int(x*float64(width))) }
	from, mark, to := at(low), at(value), at(high)
	return t.accent.of(strings.Repeat("━", from)+strings.Repeat("▒", max(0, mark-from))+"█"+strings.Repeat("▒", max(0, to-mark))) +
		t.faint.of(strings.Repeat("·", width-1-max(to, mark)))
}
