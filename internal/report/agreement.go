package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"candor/internal/labels"
	"candor/internal/stats"
	"candor/internal/table"
	"candor/internal/tally"
)

// NoAgreement says why a table has no rows, and what to do.
const NoAgreement = "There is nobody to compare yet: that takes a human and a judge, or two humans. `candor review` opens a blind queue."

// Agreement lays out every row in full, after a summary if there are several.
func Agreement(t *tally.AgreementTable) table.Result {
	if len(t.Rows) == 0 {
		return table.Result{Data: t.Rows, Sections: []table.Section{{Text: []string{NoAgreement}}}}
	}
	var sections []table.Section
	if len(t.Rows) > 1 {
		sections = append(sections, AgreementSummary(t))
	}
	for _, r := range t.Rows {
		sections = append(sections, AgreementDetail(t, r)...)
	}
	return table.Result{Data: t.Rows, Sections: table.Marked(t.Synthetic, sections)}
}

// AgreementSummary has a line for each row.
func AgreementSummary(t *tally.AgreementTable) table.Section {
	grid := &table.Table{Columns: append(byColumns(t.By), []table.Column{
		{Name: "raters"}, {Name: "basis"}, {Name: "agree", Right: true}, {Name: "percent [95%]", Spare: 1}, {Name: "κ [95%]"},
		{Name: "AC1", Spare: 2}, {Name: "α", Spare: 3},
	}...)}
	var judges []string
	for _, r := range t.Rows {
		row := cells(append(slices.Clone(r.Values), raters(r), string(r.Basis), fraction(r.Agree, r.N),
			Rate(r.Percent, r.N), Coefficient(r.Kappa), Coefficient(r.AC1), Coefficient(r.Alpha))...)
		at := len(t.By)
		if row[at+2].Behind = Disagreements(r); r.Fleiss != nil {
			row[at+3].Text, row[at+4].Text, row[at+5].Text = "", fleiss(r.Fleiss)+" (Fleiss)", ""
		}
		grid.Rows, judges = append(grid.Rows, row), append(judges, strings.Join(r.Judges, ", "))
	}
	s := table.Section{Heading: "Agreement under the rubric " + t.Rubric + within(t.Where), Table: grid}
	if len(t.By) > 0 && len(distinct(judges)) > 1 {
		s.Notes = []string{"These rows were labelled by different judges: " + strings.Join(distinct(judges), "; ") + "."}
	}
	return s
}

// Disagreements is the items on which a row's raters differ.
func Disagreements(r *tally.AgreementRow) *table.Behind {
	return revealing(behind(raters(r)+" disagree", r.Members, func(m *tally.Member) bool { return !m.Match && m.Excluded == "" }), r.Who...)
}

func raters(r *tally.AgreementRow) string {
	if r.Fleiss != nil {
		return r.A + " " + r.B
	}
	return r.A + " and " + r.B
}

func fleiss(f *tally.Fleiss) string {
	if f.Value == nil {
		return undefined(f.Reason)
	}
	return number(*f.Value, 3)
}

// AgreementDetail is one row's figures and, for two raters, its confusion matrix.
func AgreementDetail(t *tally.AgreementTable, r *tally.AgreementRow) []table.Section {
	who := raters(r)
	figures := table.New("figure", "value [95%]")
	count := func(name, text string, b *table.Behind) {
		figures.Rows = append(figures.Rows, []table.Cell{{Text: name}, {Text: text, Behind: b}})
	}
	agree := fraction(r.Agree, r.N)
	if r.Fleiss == nil {
		agree += " = " + Rate(r.Percent, r.N)
	}
	count("agree", agree, revealing(behind(who+" agree", r.Members, func(m *tally.Member) bool { return m.Match }), r.Who...))
	count("disagree", strconv.Itoa(r.N-r.Agree), Disagreements(r))
	if r.Fleiss == nil {
		figures.Add("Cohen's κ", Coefficient(r.Kappa))
		figures.Add("Gwet's AC1", Coefficient(r.AC1))
	} else {
		figures.Add("Fleiss' κ", fleiss(r.Fleiss)+" on the "+Count(r.Fleiss.N, "item")+" that all labelled")
	}
	figures.Add("Krippendorff's α", Coefficient(r.Alpha))
	for _, reason := range r.Excluded.Reasons() {
		count("excluded: "+reason, strconv.Itoa(r.Excluded[reason]),
			behind(who+", excluded as "+reason, r.Members, func(m *tally.Member) bool { return m.Excluded == reason }))
	}

	heading := who
	if r.Fleiss != nil {
		heading = And(r.Raters)
	}
	for i, field := range t.By {
		heading += ", " + field + "=" + r.Values[i]
	}
	sections := []table.Section{{Heading: heading + within(t.Where) + ": " + string(r.Basis) + " labels", Table: figures}}
	if r.Fleiss == nil && r.N > 0 {
		sections = append(sections, table.Section{Table: confusion(r)})
	}
	sections[len(sections)-1].Notes = agreementNotes(t, r)
	return sections
}

func confusion(r *tally.AgreementRow) *table.Table {
	t := &table.Table{Columns: []table.Column{{Name: r.A + " ↓  " + r.B + " →"}}}
	for _, label := range r.Labels {
		t.Columns = append(t.Columns, table.Column{Name: label, Right: true})
	}
	t.Columns = append(t.Columns, table.Column{Name: "precision"}, table.Column{Name: "recall"})
	score := func(f stats.Figure) table.Cell {
		if !f.Defined() {
			return table.Cell{Text: "undefined"}
		}
		return table.Cell{Text: Rate(f, r.N)}
	}
	for i, a := range r.Labels {
		row := cells(a)
		for j, b := range r.Labels {
			row = append(row, table.Cell{
				Text: strconv.Itoa(r.Confusion[i][j]), Strong: i == j,
				Behind: revealing(behind(fmt.Sprintf("%s %s, %s %s", r.A, a, r.B, b), r.Members, func(m *tally.Member) bool {
					return m.Excluded == "" && m.Labels[0] == a && m.Labels[1] == b
				}), r.Who...),
			})
		}
		t.Rows = append(t.Rows, append(row, score(r.PerLabel[i].Precision), score(r.PerLabel[i].Recall)))
	}
	return t
}

// commonest is the share of all labels that the most used one has.
func commonest(r *tally.AgreementRow) float64 {
	uses := make([]int, len(r.Labels))
	for i, row := range r.Confusion {
		for j, n := range row {
			uses[i] += n
			uses[j] += n
		}
	}
	return float64(slices.Max(uses)) / float64(2*r.N)
}

func agreementNotes(t *tally.AgreementTable, r *tally.AgreementRow) (notes []string) {
	if n := r.Excluded[tally.ExcludedNotBlind]; n > 0 {
		notes = append(notes, fmt.Sprintf("Left out of the blind figure: %s labelled after seeing other labels, or not declared blind. The latest row includes such labels.", Count(n, "item")))
	}
	if r.Basis == labels.Latest {
		notes = append(notes, "These include labels given or revised after seeing the others, which tends to raise agreement. Publish the blind figure.")
	}
	if r.Alpha.Reason == stats.OneLabel {
		notes = append(notes, "κ and α are undefined because only one label was used: chance alone would then agree every time.")
	}
	if r.Kappa.Defined() && r.AC1.Defined() && r.AC1.Value-r.Kappa.Value > 0.15 && commonest(r) > 0.7 {
		notes = append(notes, "κ is well below AC1 because one label dominates and the others are rare. κ then puts most agreement down to chance; AC1 doesn't.")
	}
	about := "Rubric " + t.Rubric + ", " + Count(r.Sessions, "session")
	if r.Clusters > 0 {
		about += ", whose epochs the intervals treat as " + Count(r.Clusters, "cluster")
	}
	if len(r.Judges) > 0 && !slices.Equal(r.Judges, []string{r.B}) {
		about += "; judged by " + And(r.Judges)
	}
	if r.Fleiss == nil && r.N > 0 {
		about += ". Precision and recall take " + r.A + " as the reference"
	}
	return append(notes, about+".")
}
