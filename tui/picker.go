package tui

import (
	"fmt"
	"strconv"

	"candor/internal/safetext"
)

// A picker is a numbered list to choose one thing from.
type picker struct {
	plain
	app     *app
	title   string
	choices []choice
	at      int
}

type choice struct {
	name, about string
	do          func()
}

func (p *picker) add(name, about string, do func()) {
	p.choices = append(p.choices, choice{name, about, do})
}

func (p *picker) choose(i int) {
	p.app.pop()
	p.choices[i].do()
}

func (p *picker) keys() []binding {
	keys := append(moving("the choice", p.app.bodyHeight(), func(by int) { p.at = clamp(p.at+by, 0, len(p.choices)-1) }),
		on("enter", "choose", func() { p.choose(p.at) }).footer("choose"))
	for i := range min(9, len(p.choices)) {
		keys = append(keys, on(strconv.Itoa(i+1), "choose that one", func() { p.choose(i) }))
	}
	if len(p.app.stacks[p.app.tab]) == 1 {
		return append(keys, on("q esc", "quit", p.app.quit).footer("quit"))
	}
	return append(keys, on("esc q", "cancel", p.app.pop).footer("cancel"))
}

func (p *picker) draw(width, height int) []string {
	lines := []string{""}
	for _, line := range safetext.Wrap(safetext.Text(p.title), width-2) {
		lines = append(lines, " "+p.app.theme.strong.of(line))
	}
	lines = append(lines[:min(len(lines), height/2)], "")
	widest := 0
	for _, c := range p.choices {
		widest = max(widest, widthOf(glimpse(c.name, width/2)))
	}
	room := height - len(lines)
	first := clamp(p.at-room/2, 0, max(0, len(p.choices)-room))
	for i := first; i < min(len(p.choices), first+room); i++ {
		number := " "
		if i < 9 {
			number = strconv.Itoa(i + 1)
		}
		name := fmt.Sprintf("  %s  %s ", number, fit(glimpse(p.choices[i].name, width/2), widest))
		if i == p.at {
			name = p.app.theme.selected.of("›" + name[1:])
		}
		lines = append(lines, name+" "+p.app.theme.faint.of(glimpse(p.choices[i].about, width-widest-8)))
	}
	return lines
}
