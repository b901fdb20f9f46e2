package ui

import (
	"strconv"

	"candor/tui/draw"
	"candor/tui/keys"
)

// A Picker is a popup from which to choose one thing.
type Picker struct {
	Title string
	// Text, if set, stands above the choices.
	Text string
	// Cancelled, if set, is called when it is closed with nothing chosen.
	Cancelled func()
	Choices   []Choice

	app          *App
	cursor       draw.Cursor
	above, shown int // how many lines come before the choices, and how many of them are drawn
}

// A Choice is one line of a picker.
type Choice struct {
	// Key chooses it at once. Add numbers the first nine.
	Key         string
	Name, About string
	Do          func()
}

// Add appends a choice.
func (p *Picker) Add(name, about string, do func()) {
	key := ""
	if len(p.Choices) < 9 {
		key = strconv.Itoa(len(p.Choices) + 1)
	}
	p.Choices = append(p.Choices, Choice{key, name, about, do})
}

// Pick opens a picker, which must have a choice.
func (a *App) Pick(p *Picker) { p.app, a.Popup = a, p }

func (p *Picker) choose(i int) {
	p.app.ClosePopup()
	p.Choices[i].Do()
}

func (p *Picker) cancel() {
	p.app.ClosePopup()
	if p.Cancelled != nil {
		p.Cancelled()
	}
}

// Keys implements Popup.
func (p *Picker) Keys() []keys.Group {
	var own []keys.Binding
	for i, c := range p.Choices {
		if c.Key != "" {
			own = append(own, keys.On(c.Key, c.Name, func() { p.choose(i) }))
		}
	}
	own = append(own, keys.On("enter", "choose", func() { p.choose(p.cursor.At) }).Footer("choose"), keys.On("esc q", "cancel", p.cancel).Footer("cancel"))
	moving := keys.Moving(p.shown, func(by int) { p.cursor.Move(by, len(p.Choices)) })
	moving.Bindings[0] = moving.Bindings[0].FooterPair("move")
	return []keys.Group{moving, {Bindings: own}}
}

// Point implements Popup.
func (p *Picker) Point(at Pointer) {
	row := at.Y - 1 - p.above
	if at.Wheel != 0 {
		p.cursor.Move(at.Wheel, len(p.Choices))
	} else if row >= 0 && row < p.shown {
		p.choose(p.cursor.Top + row)
	}
}

// Draw implements Popup.
func (p *Picker) Draw(width, height int) []string {
	width = PopupWidth(width)
	var lines []string
	if p.Text != "" {
		lines = append(draw.Indent(draw.Paragraph(p.Text, width-4, height-3-min(3, len(p.Choices)))), "")
	}
	p.above, p.shown = len(lines), draw.Clamp(height-2-len(lines), 1, len(p.Choices))
	p.cursor.Follow(len(p.Choices), p.shown)
	widest := 0
	for _, c := range p.Choices {
		widest = max(widest, draw.Width(draw.Glimpse(c.Name, width*2/3)))
	}
	for i := p.cursor.Top; i < p.cursor.End(len(p.Choices), p.shown); i++ {
		c := p.Choices[i]
		row := draw.Accent.Of(draw.Fit(c.Key, 2)) + " " + draw.Fit(draw.Glimpse(c.Name, widest), widest) + "  " + draw.Faint.Of(draw.Glimpse(c.About, width))
		lines = append(lines, Row(" "+row, width-2, i == p.cursor.At))
	}
	box := popupBox(draw.Glimpse(p.Title, width))
	box.Snug, box.InView = true, p.cursor.Extent(len(p.Choices), p.shown)
	return box.Draw(lines, width, len(lines)+2)
}

// Row draws a row of a list at a width, with a sign before it if it is selected.
func Row(text string, width int, selected bool) string {
	if selected {
		return draw.Highlight("›" + draw.Fit(text, width-1))
	}
	return " " + draw.Fit(text, width-1)
}
