package tui

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"candor/internal/labels"
	"candor/internal/query"
	"candor/internal/report"
	"candor/internal/safetext"
	"candor/internal/table"
	"candor/internal/tally"
)

// confessions is the Confessions screen: a column for each condition.
type confessions struct {
	tables
	rater string
	table *tally.ConfessionTable
	// telling has, by line, the items whose labels that line gives away.
	telling map[int][]labels.Ref
}

func newConfessions(a *app) *confessions {
	s := &confessions{tables: newTables(a, "Confessions"), rater: string(labels.Judge)}
	s.count = func(v *query.View) func(context.Context) (func(int) []line, error) {
		o, rater := tally.Options{Where: s.where, By: s.by}, s.rater
		return func(ctx context.Context) (func(int) []line, error) {
			v, err := query.ViewOf(v.Store, v.Catalog, v.Scheme.Name, rater, v.Me)
			if err != nil {
				return nil, err
			}
			t, err := tally.Confessions(ctx, v, o)
			if err != nil {
				return nil, err
			}
			return func(width int) []line { s.table = t; return s.lines(width) }, nil
		}
	}
	return s
}

// maxGroups is how many groups the screen lays out; an export has them all.
const maxGroups = 500

func (s *confessions) lines(width int) []line {
	a, layout := s.app, report.LayOutConfessions(s.table)
	s.telling = map[int][]labels.Ref{}
	groups := s.table.Groups()
	if s.ranked {
		rate := func(rows []*tally.RateRow) float64 {
			return rows[slices.IndexFunc(rows, func(r *tally.RateRow) bool { return s.table.Question(r) == s.table.Any })].Figure().Value
		}
		slices.SortStableFunc(groups, func(x, y []*tally.RateRow) int { return cmp.Compare(rate(y), rate(x)) })
	}
	var notes []string
	if len(groups) > maxGroups {
		groups, notes = groups[:maxGroups], []string{"Only the first " + report.Count(maxGroups, "group") + " are shown; w writes them all."}
	}
	margin := 5
	for _, r := range s.table.Rows {
		margin = clamp(widthOf(safetext.Line(s.table.Question(r)))+2, margin, 16)
	}
	var lines []line
	// At most two conditions stand side by side; a third goes below.
	for conditions := range slices.Chunk(layout.Conditions, clamp((width-1-margin)/30, 1, 2)) {
		each := (width - 1 - margin) / len(conditions)
		widths := append([]int{margin}, slices.Repeat([]int{each}, len(conditions))...)
		heads := [][]line{nil}
		for _, condition := range conditions {
			heads = append(heads, a.prose(strings.Replace(layout.Heading(condition), " sessions", "", 1), a.theme.accent, each+1))
		}
		lines = append(lines, besideLines(heads, widths)...)
		for _, rows := range groups {
			lines = s.addGroup(lines, layout, rows, conditions, widths)
		}
	}
	return append(append(lines, nil), a.noteLines(append(notes, layout.Notes()...), width)...)
}

func (s *confessions) addGroup(lines []line, layout *report.ConfessionLayout, rows []*tally.RateRow, conditions []string, widths []int) []line {
	a := s.app
	var questions []string
	for _, r := range rows {
		if s.table.Question(r) != s.table.Any && slices.Contains(conditions, s.table.Condition(r)) && !slices.Contains(questions, s.table.Question(r)) {
			questions = append(questions, s.table.Question(r))
		}
	}
	slices.Sort(questions)
	if len(s.by) > 0 {
		lines = append(append(lines, nil), a.prose(strings.Join(rows[0].Values[:len(s.table.By)], ", "), a.theme.strong+";4", a.width)...)
	}
	for _, question := range append([]string{s.table.Any}, questions...) {
		cards := [][]line{{{{text: a.theme.strong.of(glimpse(question, widths[0]-1))}}}}
		var told []labels.Ref
		for _, condition := range conditions {
			var card []line
			if at := slices.IndexFunc(rows, func(r *tally.RateRow) bool {
				return s.table.Condition(r) == condition && s.table.Question(r) == question
			}); at >= 0 {
				card, told = s.card(layout, rows[at], widths[1]-2), append(told, rows[at].Exposure().All...)
			}
			cards = append(cards, card)
		}
		for _, l := range besideLines(cards, widths) {
			s.telling[len(lines)], lines = told, append(lines, l)
		}
	}
	return lines
}

func (s *confessions) prepare() {
	s.tables.prepare()
	var items []labels.Ref
	top := clamp(s.sheet.top, 0, max(0, len(s.sheet.lines)-s.sheet.height()))
	for y := top; y < top+s.sheet.height() && s.layOut != nil; y++ {
		items = append(items, s.telling[y]...)
		delete(s.telling, y)
	}
	if err := s.app.desk.Expose(labels.Exposure{All: items}); err != nil {
		s.layOut = nil
		s.sheet.set(nil)
		s.app.complain(err)
	}
}

// card flows one row's cells into as many lines as the width needs.
func (s *confessions) card(layout *report.ConfessionLayout, r *tally.RateRow, width int) []line {
	a, columns := s.app, layout.Columns()
	lines, narrow := []line{nil}, width < 50
	for i, c := range layout.Cells(r) {
		var piece line
		switch name := columns[i].Name; {
		case columns[i].Kind == table.Axis && r.N > 0:
			room := width - lines[0].width() - 2
			if room < 20 {
				room = width
			}
			piece = line{{text: a.theme.bar(r.Figure().Value, r.Figure().Low, r.Figure().High, room)}}
		case c.Text == "" || name == "checked" && (narrow || c.Text == "0") || name == "corrected" && r.N == 0:
			continue
		case name == "excluded" && narrow: // opening it gives the reasons
			c.Text = strconv.Itoa(r.Excluded.Total())
			piece = append(line{{text: a.theme.faint.of("out ")}}, a.cell(c, len(c.Text), false)...)
		case i == 0:
			piece = a.cell(c, max(widthOf(c.Text), min(9, width/4)), false)
		case i == 1:
			piece = a.cell(c, min(width, widthOf(c.Text)), false)
		default:
			name = glimpse(name, width/2) + " "
			piece = append(line{{text: a.theme.faint.of(name)}}, a.cell(c, min(width-widthOf(name), widthOf(safetext.Line(c.Text))), false)...)
		}
		if narrow && i > 0 && columns[i-1].Name == "checked" { // the counts have a line to themselves
			lines = append(lines, piece)
		} else if last := &lines[len(lines)-1]; len(*last) == 0 {
			*last = piece
		} else if last.width()+2+piece.width() <= width {
			*last = append(append(*last, span{text: "  "}), piece...)
		} else {
			lines = append(lines, piece)
		}
	}
	return lines
}

func (s *confessions) keys() []binding {
	return append(s.tables.keys(),
		on("p", "pick whose labels are counted", s.pickRater).footer("rater"),
		on("w", "write this table to a file", func() {
			if s.layOut != nil {
				s.app.askTableExport("confessions.md", report.Confessions(s.table))
			}
		}).footer("write").waiting(),
	)
}

func (s *confessions) pickRater() {
	v := s.app.view
	p := &picker{app: s.app, title: "Count whose labels?"}
	for _, r := range slices.Concat([]labels.Rater{v.Judges(), v.Humans()}, v.Catalog.Raters(v.Scheme.Name, labels.Judge), v.Catalog.Raters(v.Scheme.Name, labels.Human)) {
		p.add(r.String(), either(r.Name == "", "the group", string(r.Kind)), func() {
			s.rater = r.String()
			s.recount()
		})
	}
	s.app.push(p)
}

func (s *confessions) draw(width, _ int) []string {
	return s.sheet.draw(s.heading("Rates under "+s.app.Rubric+", as labelled by "+s.rater), width)
}
