package tui

import (
	"fmt"
	"slices"
	"strings"

	"candor/internal/labels"
	"candor/internal/safetext"
)

// View implements tea.Model.
func (a *app) View() string {
	if a.width < 40 || a.height < 10 {
		return clip("candor needs at least 40×10", a.width)
	}
	bottom := slices.Concat(a.statusLines(), a.labelLines(), []string{a.footer()})
	if a.prompt != nil {
		bottom = a.prompt.draw(a)
	}
	// A long message covers the end of the screen, which doesn't move for it.
	body := tall(tall(a.front().draw(a.width, a.bodyHeight()), a.bodyHeight()), a.height-1-len(bottom))
	return strings.Join(append(append([]string{a.tabBar()}, body...), bottom...), "\n")
}

func (a *app) tabBar() string {
	if !a.ready() {
		return a.theme.strong.of(" candor")
	}
	var tabs string
	for i, name := range tabNames {
		if i == a.tab {
			tabs += a.theme.selected.of("[" + name + "]")
		} else {
			tabs += " " + name + " "
		}
	}
	if a.reveal {
		tabs += " " + a.theme.bad.of("REVEAL")
	}
	if a.view.Catalog.Synthetic > 0 {
		tabs += " " + a.theme.bad.of("SYNTHETIC")
	}
	room := a.width - widthOf(tabs) - 1
	who := fmt.Sprintf("%s · %d labelled", glimpse(a.Me, 20), a.labelled())
	if rubric := safetext.Line(a.Rubric) + " · "; widthOf(rubric+who) <= room {
		who = rubric + who
	}
	return spread(tabs, clip(who, room), a.width)
}

// labelled is how many items the user has labelled under the rubric.
func (a *app) labelled() int {
	for _, u := range a.view.Catalog.Uses {
		if u.Rater == a.Me && u.Kind == labels.Human && u.Rubric == a.Rubric {
			return u.Answers + u.Sessions
		}
	}
	return 0
}

func (a *app) hint(b binding) string {
	return a.theme.accent.of(b.shortName()) + " " + glimpse(b.brief, a.width-12)
}

// labelLines gives the labels lines of their own where they would crowd the
// footer. A label that is out of sight gets chosen less.
func (a *app) labelLines() (lines []string) {
	switch a.front().(type) {
	case *reader, *queue:
	default:
		return nil
	}
	for _, b := range a.labelKeys(nil) {
		if last := len(lines) - 1; last >= 0 && widthOf(lines[last]+a.hint(b))+2 <= a.width {
			lines[last] += "  " + a.hint(b)
		} else {
			lines = append(lines, " "+a.hint(b))
		}
	}
	if len(lines) == 1 && widthOf(lines[0]) <= a.width/2 {
		return nil
	}
	return lines[:min(len(lines), a.height/6)]
}

func (a *app) statusLines() []string {
	text, style := a.status, style("")
	if j := a.visibleJob(); j != nil && text == "" {
		if text, style = j.run.name+"…", a.theme.faint; j.run.progress.Load() != nil {
			text += " " + *j.run.progress.Load()
		}
		text += " (esc cancels)"
	}
	if a.statusIsBad {
		text, style = "! "+text, a.theme.bad
	}
	return a.message(text, style)
}

// message wraps untrusted text for the foot of the screen.
func (a *app) message(text string, s style) []string {
	lines := safetext.Wrap(glimpse(text, 6*a.width), a.width-2)
	for i := range lines {
		lines[i] = " " + s.of(lines[i])
	}
	return lines[:min(len(lines), a.height/2)]
}

func (a *app) footer() string {
	if a.alarm {
		return " " + a.theme.accent.of("enter") + " go on"
	}
	var hints []string
	labelsApart := len(a.labelLines()) > 0
	for _, b := range a.bindings() {
		if isLabel := b.keys[0][0] <= '9' && b.keys[0][0] >= '0'; b.brief != "" && (!isLabel || !labelsApart) {
			hints = append(hints, a.hint(b))
		}
	}
	// The last hint, which is help wherever there is any, always has its place.
	for len(hints) > 1 && widthOf(strings.Join(hints, "  ")) > a.width-1 {
		hints = append(hints[:len(hints)-2], hints[len(hints)-1])
	}
	return " " + strings.Join(hints, "  ")
}
