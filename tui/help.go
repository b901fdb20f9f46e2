package tui

import (
	"fmt"
	"strings"

	"candor/internal/labels"
	"candor/internal/report"
	"candor/internal/safetext"
)

func (a *app) showHelp() {
	var text strings.Builder
	list := func(title string, keys []binding) {
		fmt.Fprintf(&text, "## %s\n\n```\n", title)
		for _, b := range keys {
			for i, line := range safetext.Wrap(safetext.Line(b.help), a.width-25) {
				fmt.Fprintf(&text, "%s %s\n", fit(either(i == 0, b.names(), ""), 18), line)
			}
		}
		text.WriteString("```\n\n")
	}
	list("On this screen", a.front().keys())
	list("Everywhere", a.globalKeys())
	text.WriteString("## Filters\n\nAll terms must hold: `model=a,b` `outcome!=called` `reply~42` `judge=admit human=deny`. " +
		"A bare word searches all that was said. In a filter, tab completes fields and values.\n\n" +
		"## Blind labels\n\nA label is **blind** if you gave it before seeing any other on that item. Agreement is measured on those. " +
		"Revealing, filtering on labels and opening a count all record what you were shown. The Review screen shows nothing.\n")
	a.page("Help", []block{{kind: rendered, text: text.String()}}, 1).help = true
}

func rubricBlocks(r *labels.Rubric) []block {
	s := report.Rubric(r)
	blocks := []block{{kind: aside, text: strings.Join(s.Text, "\n")}}
	for i, f := range s.Facts {
		blocks = append(blocks, block{kind: spoken, title: fmt.Sprint(i+1, " ", f.Name, ":"), text: f.Text})
	}
	return blocks
}

func (a *app) showRubric() { a.page("The rubric "+a.Rubric, rubricBlocks(&a.view.Scheme.Rubric), 1) }
