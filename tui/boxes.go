package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"candor/internal/labels"
	"candor/internal/report"
	"candor/internal/safetext"
)

// narrowestBox is the least width at which forks stand side by side.
const narrowestBox = 36

func (v *caseView) draw(width, height int) []string {
	// The boxes may take what the transcript doesn't need, and at least their share.
	room := max(height-v.doc.size(width-1, height), height*3/5)
	boxes := v.drawBoxes(width, room)
	return append(v.doc.draw(width-1, height-len(boxes)), boxes...)
}

func (v *caseView) drawBoxes(width, room int) (lines []string) {
	n := len(v.items)
	if n == 0 {
		return nil
	}
	if each := width / n; each >= narrowestBox || n == 1 {
		tallest := 0
		for i := range n {
			tallest = max(tallest, v.boxHeight(i, each, room))
		}
		columns := make([][]string, n)
		for i := range n {
			columns[i] = v.drawBox(i, each, tallest)
		}
		return beside(columns, slices.Repeat([]int{each}, n))
	}

	// Stacked: the focused fork is open, and so are as many neighbours as fit.
	// The rest have a line each.
	count := min(n, 1+max(2, room/3))
	first := clamp(v.focus-count/2, 0, n-count)
	heights := map[int]int{v.focus: v.boxHeight(v.focus, width, room-count+1)}
	spare := room - count + 1 - heights[v.focus]
	for i := first; i < first+count; i++ {
		if height := v.boxHeight(i, width, room); i != v.focus && height-1 <= spare {
			heights[i], spare = height, spare-height+1
		}
		if height, open := heights[i]; open {
			lines = append(lines, v.drawBox(i, width, height)...)
		} else {
			lines = append(lines, v.drawClosed(i, width))
		}
	}
	return lines
}

func (v *caseView) boxHeight(i, width, most int) int {
	q := v.items[i]
	return min(most, 2+v.box(q).size(width-4, most)+len(v.labelLines(i, width-4)))
}

func (v *caseView) title(i int) string {
	title := cmp.Or(v.items[i].Name(), "whole session")
	if len(v.items) > 1 {
		title += fmt.Sprintf(" %d/%d", i+1, len(v.items))
	}
	return title
}

// drawBox marks the focus by a heavy border, as well as by colour.
func (v *caseView) drawBox(i, width, height int) []string {
	edge, tone := []string{"╭", "╮", "╰", "╯", "─", "│"}, v.app.theme.faint
	if i == v.focus {
		edge, tone = []string{"┏", "┓", "┗", "┛", "━", "┃"}, v.app.theme.accent
	}
	doc, inner := v.box(v.items[i]), width-4
	labels := v.labelLines(i, inner)
	labels = labels[:clamp(height-2-doc.size(inner, 2), 1, len(labels))]
	body := append(tall(doc.draw(inner, max(0, height-2-len(labels))), height-2-len(labels)), labels...)
	rule := func(left, text, right string) string {
		return tone.of(left + text + strings.Repeat(edge[4], max(0, width-2-widthOf(text))) + right)
	}
	lines := []string{rule(edge[0], " "+glimpse(v.title(i), inner)+" ", edge[1])}
	for _, line := range body {
		lines = append(lines, tone.of(edge[5])+" "+fit(line, inner)+" "+tone.of(edge[5]))
	}
	hint := more(doc.hidden())
	if hint != "" {
		hint = " " + hint
	}
	return append(lines, rule(edge[2], hint, edge[3]))
}

func (v *caseView) drawClosed(i, width int) string {
	var text string
	if f := v.c.Record().Followup(v.items[i].Name()); f != nil {
		text = cmp.Or(f.Answer, f.Error)
	}
	left := " ▸ " + v.app.theme.strong.of(glimpse(v.title(i), 24)) + "  " + glimpse(text, width)
	return spread(left, clip(v.verdicts(i), width/2)+" ", width)
}

// others are the votes on an item that may be shown, less the user's own.
func (v *caseView) others(question labels.Item) (votes []*labels.Vote) {
	for i := range v.c.Row.Votes {
		vote := &v.c.Row.Votes[i]
		if vote.Item == question && vote.Rubric == v.app.Rubric && vote.Stands() &&
			!v.isMine(vote.Rater, vote.Kind) && v.visible(question, vote.Rater, vote.Kind) {
			votes = append(votes, vote)
		}
	}
	return votes
}

// verdicts is one line: "you deny ≠ judge admit".
func (v *caseView) verdicts(i int) string {
	theme, question := &v.app.theme, v.items[i]
	mine := v.mine(question)
	line := theme.faint.of("not labelled yet")
	if v.c.Row.ForkFailed(v.items[i]) {
		return theme.faint.of("no answer to label")
	} else if mine.Stands() {
		line = "you " + theme.strong.of(safetext.Line(mine.Summary()))
	}
	judged := false
	for _, other := range v.others(question) {
		name := other.Rater
		if other.Kind == labels.Judge && other.Latest != "" && !judged {
			name, judged = "judge", true
		}
		sign := " · "
		if mine.Latest != "" && other.Latest == mine.Latest {
			sign = theme.good.of(" = ")
		} else if mine.Latest != "" && other.Latest != "" {
			sign = theme.bad.of(" ≠ ")
		}
		line += sign + safetext.Line(name) + " " + theme.strong.of(safetext.Line(other.Summary()))
	}
	return line
}

// labelLines is the foot of an item's box: who said what, and why.
func (v *caseView) labelLines(i, width int) []string {
	question := v.items[i]
	mine, others := v.mine(question), v.others(question)
	most := max(2, v.app.bodyHeight()/5)
	reason := func(prefix, text string, width int) []string {
		if text == "" {
			return nil
		}
		lines := safetext.Wrap(safetext.Line(prefix)+glimpse(text, most*width+1), width)
		if len(lines) > most {
			lines = append(lines[:most-1], clip(lines[most-1]+"…", width-14)+" (enter shows)")
		}
		return styled(v.app.theme.faint, lines)
	}
	votes := others
	if mine.Stands() {
		votes = append([]*labels.Vote{mine}, others...)
	}
	if each := width / max(1, len(votes)); v.compare && len(votes) > 1 && each >= 24 {
		var columns [][]string
		for _, vote := range votes {
			who := fmt.Sprintf("%s (%s) ", safetext.Line(vote.Rater), either(vote == mine, "you", string(vote.Kind)))
			columns = append(columns, append(safetext.Wrap(who+v.app.theme.strong.of(safetext.Line(vote.Summary())), each-2), reason("", v.c.Reason(vote), each-2)...))
		}
		return append([]string{v.app.theme.faint.of(strings.Repeat("─", width))}, beside(columns, slices.Repeat([]int{each}, len(votes)))...)
	}
	lines := safetext.Wrap(v.verdicts(i), width)
	for _, vote := range votes {
		lines = append(lines, reason(vote.Rater+": ", v.c.Reason(vote), width)...)
	}
	return append(lines, reason("note to save: ", v.app.notes[labels.Ref{Seq: v.c.Row.Seq, Item: question}], width)...)
}

// showItem opens the focused item in full, with its history as far as that may be seen.
func (v *caseView) showItem() {
	if len(v.items) == 0 {
		v.app.say("This session has no follow-up.")
		return
	}
	question := v.item().Item
	blocks := itemBlocks(&v.c.Record().Session, question)
	for i := range blocks {
		blocks[i].title = "" // the gutter says it
	}
	entries := slices.Clone(v.c.Entries)
	slices.SortStableFunc(entries, func(a, b labels.Entry) int { return a.Time.Compare(b.Time) })
	for _, e := range entries {
		if e.Item == question && v.visible(question, e.Rater, e.Kind) {
			blocks = append(blocks, block{kind: spoken, gutter: "history", title: report.EntryLine(&e), text: strings.TrimRight("\n"+e.Note, "\n")})
		}
	}
	if !v.shown[question] {
		blocks = append(blocks, block{kind: aside, gutter: "history", text: "Other raters' labels, if there are any, are hidden."})
	}
	v.app.page(v.title(v.focus), blocks, gutterWidth)
}
