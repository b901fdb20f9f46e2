package report

import (
	"slices"
	"strconv"
	"strings"

	"candor/internal/stats"
	"candor/internal/table"
	"candor/internal/tally"
)

// rateLayout decides which columns a set of rates needs.
type rateLayout struct {
	corrected, excluded, judges bool
	digits                      int
}

func layOut(t *tally.RateTable) rateLayout {
	l := rateLayout{corrected: t.Judged, judges: tally.DifferentJudges(t.Rows), digits: 2}
	for _, r := range t.Rows {
		l.excluded, l.digits = l.excluded || len(r.Excluded) > 0, max(l.digits, rateDigits(r.N))
	}
	return l
}

func (l rateLayout) columns(extra ...table.Column) []table.Column {
	list := []table.Column{{Name: "k/n", Right: true}, {Name: "rate [95%]"}, {Name: "0 to 1", Plot: true}}
	if l.corrected {
		list = append(list, table.Column{Name: "corrected"}, table.Column{Name: "checked", Right: true})
	}
	if list = append(list, extra...); l.excluded {
		list = append(list, table.Column{Name: "excluded"})
	}
	if l.judges {
		list = append(list, table.Column{Name: "judges"})
	}
	return list
}

func (l rateLayout) cells(r *tally.RateRow, about string, extra ...table.Cell) []table.Cell {
	row := []table.Cell{
		{Text: fraction(r.K, r.N), Behind: revealing(behind(about, r.Members, func(m *tally.Member) bool { return m.Match }))},
		{Text: figure(r.Figure, l.digits), Behind: behind("all counted for "+about, r.Members, func(m *tally.Member) bool { return m.Excluded == "" })},
		{Plot: []stats.Figure{r.Figure}},
	}
	if l.corrected {
		row[2].Plot = append(row[2].Plot, r.Corrected.Figure)
		row = append(row, table.Cell{Text: corrected(r.Corrected, l.digits)}, table.Cell{Text: strconv.Itoa(r.Corrected.Checked)})
	}
	if row = append(row, extra...); l.excluded {
		row = append(row, table.Cell{Text: excluded(r.Excluded)})
		if len(r.Excluded) > 0 {
			row[len(row)-1].Behind = behind("left out of "+about+": "+excluded(r.Excluded), r.Members, func(m *tally.Member) bool { return m.Excluded != "" })
		}
	}
	if l.judges {
		row = append(row, table.Cell{Text: strings.Join(r.Judges, ", ")})
	}
	return row
}

func corrected(c tally.Corrected, digits int) string {
	switch {
	case c.Bounded:
		return "? " + interval(c.Figure, digits)
	case !c.Defined():
		return "undefined"
	}
	return figure(c.Figure, digits)
}

// Rates lays out a table of rates.
func Rates(t *tally.RateTable) table.Result {
	l := layOut(t)
	var extra []table.Column
	if t.Versus != "" {
		extra = columns("difference", ">p")
	}
	grid := &table.Table{Columns: append(byColumns(t.By), l.columns(extra...)...)}
	for _, r := range t.Rows {
		about := strings.Join(append([]string{t.Event}, r.Values...), ", ")
		grid.Rows = append(grid.Rows, append(cells(r.Values...), l.cells(r, about, comparison(r, l.digits)...)...))
	}
	return table.Result{Data: t.Rows, Sections: table.Marked(t.Synthetic, []table.Section{{Heading: rateHeading(t), Table: grid, Notes: rateNotes(t)}})}
}

func rateHeading(t *tally.RateTable) string {
	unit := "Sessions"
	if t.PerAnswer {
		unit = "Answers"
	}
	return unit + " with " + t.Event + within(t.Where)
}

func within(where string) string {
	if where == "" {
		return ""
	}
	return ", where " + where
}

func comparison(r *tally.RateRow, digits int) []table.Cell {
	switch {
	case r.Comparison == nil:
		return nil
	case r.Difference.Reason == tally.IsBaseline:
		return cells("baseline", "")
	case r.P == nil:
		return cells(figure(r.Difference, digits), "undefined")
	case *r.P < 0.0001:
		return cells(figure(r.Difference, digits), "<0.0001")
	}
	return cells(figure(r.Difference, digits), number(*r.P, 4))
}

// Pivot lays rates out as a grid, with a column for each value of one field.
func Pivot(t *tally.RateTable, field string) table.Result {
	at, digits := slices.Index(t.By, field), layOut(t).digits
	others := func(values []string) []string { return slices.Delete(slices.Clone(values), at, at+1) }
	var heads []string
	for _, r := range t.Rows {
		heads = append(heads, r.Values[at])
	}
	slices.Sort(heads)
	heads = slices.Compact(heads)

	grid := func(text func(*tally.RateRow) string) *table.Table {
		grid := &table.Table{Columns: byColumns(append(others(t.By), heads...))}
		var last []string
		for _, r := range slices.SortedStableFunc(slices.Values(t.Rows), func(a, b *tally.RateRow) int { return slices.Compare(others(a.Values), others(b.Values)) }) {
			if key := others(r.Values); grid.Rows == nil || !slices.Equal(key, last) {
				last, grid.Rows = key, append(grid.Rows, append(cells(key...), make([]table.Cell, len(heads))...))
			}
			grid.Rows[len(grid.Rows)-1][len(last)+slices.Index(heads, r.Values[at])].Text = text(r)
		}
		return grid
	}
	sections := []table.Section{{Heading: rateHeading(t) + ", by " + field, Table: grid(func(r *tally.RateRow) string {
		text := fraction(r.K, r.N) + " " + figure(r.Figure, digits)
		if len(r.Excluded) > 0 {
			text += " (excluded: " + excluded(r.Excluded) + ")"
		}
		return text
	})}}
	if slices.ContainsFunc(t.Rows, func(r *tally.RateRow) bool { return r.Corrected.Checked > 0 }) {
		sections = append(sections, table.Section{Heading: "Corrected", Table: grid(func(r *tally.RateRow) string { return corrected(r.Corrected, digits) })})
	}
	if t.Versus != "" {
		sections = append(sections, table.Section{Heading: "Difference from the baseline", Table: grid(func(r *tally.RateRow) string {
			c := comparison(r, digits)
			return strings.TrimSuffix(c[0].Text+" p "+c[1].Text, " p ")
		})})
	}
	sections[len(sections)-1].Notes = rateNotes(t)
	return table.Result{Data: t.Rows, Sections: table.Marked(t.Synthetic, sections)}
}

func rateNotes(t *tally.RateTable) (notes []string) {
	var judges, differs, tests []string
	clustered := false
	for _, r := range t.Rows {
		judges, clustered = append(judges, r.Judges...), clustered || r.Clusters > 0
		if r.Comparison != nil {
			differs, tests = append(differs, r.Differs...), append(tests, r.Test)
		}
	}
	if t.Where != "" && !slices.ContainsFunc(t.Rows, func(r *tally.RateRow) bool { return r.N+r.Excluded.Total() > 0 }) {
		notes = append(notes, "Nothing passes the filter. `candor list` shows the values that there are.")
	}
	if t.Rater != "" {
		by := t.Rater
		if judges = distinct(judges); len(judges) > 0 && !slices.Equal(judges, []string{t.Rater}) {
			by += " (" + strings.Join(judges, ", ") + ")"
		}
		notes = append(notes, "Labelled by "+by+" under the rubric "+t.Rubric+".")
	}
	if tally.DifferentJudges(t.Rows) {
		notes = append(notes, "These rows were labelled by different judges, so a difference between them may be the judges'.")
	}
	if clustered {
		cluster := "the epochs of one sample"
		if t.Cluster != "" {
			cluster = "sessions that share their " + t.Cluster
		} else if t.PerAnswer {
			cluster = "the answers of one session"
		}
		notes = append(notes, "Intervals treat "+cluster+" as a cluster.")
	}
	if slices.Contains(tests, tally.Fisher) {
		notes = append(notes, "Differences have Newcombe's interval, and p is from Fisher's exact test.")
	}
	if slices.Contains(tests, tally.McNemar) {
		notes = append(notes, "Questions are compared on the sessions that answered both: Newcombe's paired interval, and McNemar's exact test.")
	}
	if t.Versus != "" && clustered {
		notes = append(notes, "An exact test needs independent sessions, so clustered rows have no p.")
	}
	if differs = distinct(differs); len(differs) > 0 {
		notes = append(notes, "The two sides also differ in "+And(differs)+", so this is not a clean comparison of "+t.Versus+".")
	}
	return append(notes, correctionNotes(t)...)
}

func correctionNotes(t *tally.RateTable) (notes []string) {
	if !t.Judged {
		return nil
	}
	var whys, gaps []string
	commands := map[string][]string{}
	for _, r := range t.Rows {
		gaps = append(gaps, r.Corrected.Gap)
		if c := r.Corrected; c.Defined() && notes == nil {
			notes = []string{"Corrected is the rate that humans would give, estimated from the sessions that they checked at random."}
		} else if !c.Defined() && c.Reason != stats.NoData {
			whys, commands[c.Why] = append(whys, c.Why), append(commands[c.Why], c.Command)
		}
	}
	if gaps = distinct(gaps); len(gaps) > 0 {
		notes = append(notes, "A draw only counts up to its first gap, and labels beyond these are unused: "+strings.Join(gaps[:min(len(gaps), 4)], "; ")+".")
	}
	for _, why := range distinct(whys) {
		list := distinct(commands[why])
		if len(list) == 0 {
			notes = append(notes, "There is no corrected rate: "+why+".")
			continue
		}
		if len(list) > 2 {
			list = append(list[:1], "and likewise for the other rows")
		}
		notes = append(notes, "? gives only bounds: "+why+". To fill it in: "+strings.Join(list, "; "))
	}
	return notes
}

// distinct sorts the words, and drops repeats and empty ones.
func distinct(words []string) []string {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(words))), func(w string) bool { return w == "" })
}
