package tui

import (
	"strings"

	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"

	"candor/internal/safetext"
)

// A prompt takes one line of text at the foot of the screen.
type prompt struct {
	label, hint string
	// submit gets the trimmed text. An error is shown in place, and the prompt stays.
	submit func(text string) error
	// complete returns what the end of the text could become, and the text before that end.
	complete func(text string) (before string, endings []string)

	input textinput.Model
	err   error
	cycle []string // while tab is going through them, the whole texts on offer
}

func (a *app) ask(p *prompt, text string) {
	p.input = textinput.New()
	p.input.Cursor.SetMode(cursor.CursorStatic)
	p.input.KeyMap.Paste.SetEnabled(false) // it runs a clipboard program; the terminal's own paste works
	p.input.SetValue(text)
	p.input.Focus()
	a.prompt = p
}

func (p *prompt) press(a *app, k tea.KeyMsg) {
	switch keyName(k) {
	case "esc":
		a.prompt = nil
	case "enter":
		a.prompt = nil
		if p.err = p.submit(strings.TrimSpace(p.input.Value())); p.err != nil {
			a.prompt = p
		}
	case "tab":
		p.next()
	default:
		p.input, _ = p.input.Update(k) // a static cursor has no commands
		p.err, p.cycle = nil, nil
	}
}

// next takes the only completion, or the next of several.
func (p *prompt) next() {
	if p.complete != nil && len(p.cycle) < 2 {
		before, endings := p.complete(p.input.Value())
		p.cycle = nil
		for _, ending := range endings {
			p.cycle = append(p.cycle, before+ending)
		}
	}
	if len(p.cycle) > 0 {
		p.input.SetValue(p.cycle[0])
		p.input.CursorEnd()
		p.cycle, p.err = append(p.cycle[1:], p.cycle[0]), nil
	}
}

func (p *prompt) draw(a *app) []string {
	label := " " + a.theme.accent.of(clip(p.label, a.width-20)+":") + " "
	text := []rune(p.input.Value() + " ")
	at := p.input.Position()
	before := safetext.Line(string(text[max(0, at-a.width):at]))
	for room := a.width - widthOf(label) - 2; widthOf(before) > room; {
		before = string([]rune(before)[1:])
	}
	line := label + before + a.theme.selected.of(safetext.Line(string(text[at]))) + safetext.Line(string(text[at+1:]))
	lines := []string{clip(line, a.width)}

	var endings []string
	if p.complete != nil {
		_, endings = p.complete(p.input.Value())
	}
	switch {
	case p.err != nil:
		return append(lines, a.message("! "+p.err.Error(), a.theme.bad)...)
	case p.hint != "":
		return append(lines, a.message(p.hint, "")...)
	case len(endings) > 0:
		return append(lines, " "+a.theme.accent.of("tab")+" "+glimpse(strings.Join(endings, "  "), a.width-6))
	}
	return append(lines, " "+a.theme.accent.of("enter")+" done  "+a.theme.accent.of("esc")+" cancel")
}
