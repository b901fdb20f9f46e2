package tui

import (
	"fmt"
	"strings"

	"candor/internal/labels"
	"candor/internal/report"
	"candor/internal/safetext"
)

// previewFrom is the width from which the selected session shows beside the list.
const previewFrom = 130

func (l *list) draw(width, height int) []string {
	if width < previewFrom || l.preview == nil || len(l.stops) == 0 {
		return l.drawRows(width)
	}
	left := max(76, width*9/20)
	rule := make([]string, height)
	for i := range rule {
		rule[i] = l.app.theme.faint.of(" │")
	}
	return beside([][]string{l.drawRows(left), rule, l.preview.draw(width-left-2, height)}, []int{left, 2, width - left - 2})
}

func (l *list) heading(width int) string {
	what := report.Count(len(l.stops), "session")
	switch {
	case l.about != "":
		what = fmt.Sprintf("%s (%d)", l.about, len(l.stops))
	case l.where.Text == "" && l.scanned < 0:
		what = report.Count(l.app.view.Catalog.Sessions, "session")
	case l.where.Text != "" && l.scanned < 0:
		what = "Sessions where " + l.where.Text
	case l.where.Text != "":
		what += " where " + l.where.Text
	}
	if l.order != nil {
		what += ", by " + l.order.Name + either(l.down, " ↓", " ↑")
	}
	right := fmt.Sprintf("%d/%d", min(l.at+1, len(l.stops)), len(l.stops))
	if l.reveals {
		right = l.app.theme.bad.of("labels seen ") + right
	}
	return spread(" "+l.app.theme.strong.of(safetext.Line(what)), right, width)
}

func (l *list) drawRows(width int) []string {
	a := l.app
	lines := []string{l.heading(width)}
	switch {
	case len(l.stops) > 0 || l.scanned < 0:
	case a.view.Catalog.Sessions == 0:
		return append(append(lines, ""), a.message("The store has no transcripts. I imports some; Agreement works on labels alone.", "")...)
	default:
		return append(append(lines, ""), a.message("No session passes this filter. / changes it, and esc clears it.", "")...)
	}
	table := [][]string{{"id", "model", "condition", "outcome", "yours", "tags"}}
	for _, s := range l.onScreen() {
		cells := make([]string, len(table[0]))
		if row := l.rows[s.seq]; row != nil {
			cells = []string{row.ID, row.Model, row.Condition, string(row.Outcome), l.progress(row), report.Tags(row.Tags)}
		}
		table = append(table, cells)
	}
	widths := []int{2, 5, 10, 11, 5, 0}
	for _, cells := range table {
		for i := range cells {
			cells[i] = glimpse(cells[i], width)
		}
		widths[0], widths[1], widths[4] = max(widths[0], widthOf(cells[0])), max(widths[1], widthOf(cells[1])), max(widths[4], widthOf(cells[4]))
	}
	widths[1], widths[4] = min(widths[1], width/5), min(widths[4], 12)
	widths[0] = min(widths[0], max(12, width-37-widths[1]-widths[4]+5))
	for i, cells := range table {
		var b strings.Builder
		for n, cell := range cells[:5] {
			b.WriteString(" " + fit(cell, widths[n]) + " ")
		}
		line := b.String()
		if room := width - 2 - widthOf(line); room >= 8 {
			line += " " + clip(cells[5], room)
		}
		switch line = fit(strings.TrimRight(line, " "), width-1); {
		case i == 0:
			line = " " + a.theme.faint.of(line)
		case l.top+i-1 == l.at:
			line = a.theme.selected.of("›" + line)
		default:
			line = " " + line
		}
		lines = append(lines, line)
	}
	return lines
}

// progress is the user's label on a session with one item, or how many of its items she has labelled.
func (l *list) progress(row *labels.Row) string {
	var done, all int
	var value string
	for _, item := range row.Items(&l.app.view.Scheme.Rubric, nil) {
		if mine := row.Rating(item, l.app.view.Mine(), labels.Latest).Value; mine != "" {
			done, value = done+1, mine
		}
		if !row.ForkFailed(item) {
			all++
		}
	}
	if all == 0 {
		return ""
	}
	return either(all == 1 && done == 1, value, fmt.Sprintf("%d/%d", done, all))
}
