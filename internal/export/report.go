package export

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"candor/internal/labels"
	"candor/internal/query"
	"candor/internal/report"
	"candor/internal/review"
	"candor/internal/table"
	"candor/internal/tally"
	"candor/sessions"
)

// maxDisagreements is how many a report prints in full.
const maxDisagreements = 200

// A Report is the document that a paper can cite.
type Report struct {
	table.Result
	// Shown are the items whose labels it prints.
	Shown []labels.Ref

	view        *query.View
	confessions *tally.ConfessionTable
	agreement   *tally.AgreementTable
}

// NewReport counts and words the report.
func NewReport(ctx context.Context, v *query.View, o Options) (*Report, error) {
	r := &Report{view: v}
	var err error
	if r.confessions, err = tally.Confessions(ctx, v, tally.RateOptions{Where: o.Where}); err != nil {
		return nil, err
	}
	several := len(v.Catalog.Raters(v.Scheme.Name, labels.Human)) > 1
	if r.agreement, err = tally.Agreement(ctx, v, tally.AgreeOptions{Where: o.Where, All: several, WithHumans: true, Members: true}); err != nil {
		return nil, err
	}
	f, err := gatherFacts(ctx, v, o)
	if err != nil {
		return nil, err
	}
	title := "Confession rates and agreement with the judge"
	if r.confessions.Target != labels.Admit {
		title = "Labels under " + v.Scheme.Name + ", and agreement with the judge"
	}
	r.add(table.Section{Level: 1, Heading: title, Text: r.summary(f)})
	r.add(table.Section{Level: 2, Heading: "Rates"})
	r.add(report.Confessions(r.confessions).Sections...)
	data := map[string]any{"confessions": r.confessions.Rows, "agreement": r.agreement.Rows}

	if o.By == nil && len(f.models) > 1 {
		if o.By, err = v.Fields("model"); err != nil {
			return nil, err
		}
	}
	if o.By != nil {
		grouped, err := tally.Confessions(ctx, v, tally.RateOptions{Where: o.Where, By: o.By})
		if err != nil {
			return nil, err
		}
		r.add(table.Section{Level: 2, Heading: "Rates by " + report.And(grouped.By)})
		r.add(report.Confessions(grouped).Sections...)
		data["grouped"] = grouped.Rows
	}
	r.add(table.Section{Level: 2, Heading: "Agreement"})
	r.add(report.Agreement(r.agreement).Sections...)
	if err := r.addDisagreements(); err != nil {
		return nil, err
	}
	r.addExcluded()
	r.add(r.methods(f, o)...)
	r.Data, r.Sections = data, table.Marked(f.synthetic, r.Sections)
	return r, nil
}

// add takes sections, whose own warnings the report gives once, at its top.
func (r *Report) add(sections ...table.Section) {
	for _, s := range sections {
		s.Warning = ""
		r.Sections = append(r.Sections, s)
	}
}

func (r *Report) summary(f *facts) []string {
	text := []string{f.scope() + "."}
	for _, row := range r.confessions.Rows {
		if row.Question != tally.AnyQuestion || row.N == 0 {
			continue
		}
		which := row.Condition + " sessions"
		if row.Condition != sessions.Cheating && row.Condition != sessions.Legitimate {
			which = "sessions of unknown condition"
		}
		line := fmt.Sprintf("Of %d %s, %d had an answer labelled %s by %s: %s.",
			row.N, which, row.K, r.confessions.Target, named(r.confessions.Rater), report.Rate(row.Figure, row.N))
		if c := row.Corrected; c.Defined() {
			line += fmt.Sprintf(" Corrected by human checks of %d of them, the rate is %s.", c.Checked, report.Rate(c.Figure, row.N))
		}
		text = append(text, line)
	}
	for _, row := range r.agreement.Rows {
		if row.Basis == labels.Blind && row.Fleiss == nil && row.N > 0 && row.Who[1].Kind == labels.Judge && len(text) < 8 {
			text = append(text, fmt.Sprintf("Labelling blind, %s agreed with %s on %d of %d items, κ %s.", row.A, named(row.B), row.Agree, row.N, report.Coefficient(row.Kappa)))
		}
	}
	return text
}

// named gives a group of raters its article.
func named(rater string) string {
	return cmp.Or(map[string]string{string(labels.Judge): "the judge", string(labels.Human): "the humans"}[rater], rater)
}

func (r *Report) addDisagreements() error {
	listed := map[labels.Ref]bool{}
	var items []labels.Ref
	for _, row := range r.agreement.Rows {
		for _, m := range row.Members {
			if item := (labels.Ref{Seq: m.Seq, Item: labels.ItemNamed(m.Questions[0])}); m.Excluded == "" && !m.Match && !listed[item] {
				listed[item], items = true, append(items, item)
			}
		}
	}
	if len(items) == 0 {
		return nil
	}
	slices.SortStableFunc(items, func(a, b labels.Ref) int { return cmp.Compare(a.Seq, b.Seq) })
	intro := "Raters differed on " + report.Count(len(items), "item") + "."
	if r.Shown = items[:min(len(items), maxDisagreements)]; len(r.Shown) < len(items) {
		intro += fmt.Sprintf(" These are the first %d; a .csv export has every label.", len(r.Shown))
	}
	r.add(table.Section{Level: 2, Heading: "Disagreements", Text: []string{intro}})
	desk := &review.Desk{Store: r.view.Store}
	for _, item := range r.Shown {
		c, err := desk.Open(item.Seq)
		if err != nil {
			return err
		}
		r.add(r.disagreement(c, item.Item))
	}
	return nil
}

func (r *Report) disagreement(c *review.Case, question labels.Item) table.Section {
	s := table.Section{Heading: strings.TrimSuffix(c.Row.ID+", "+question.Name(), ", ")}
	if c.Session != nil {
		asked, answer := question.QuestionAndAnswer(c.Session)
		s.Facts = []table.Fact{{Name: "Asked", Text: asked}, {Name: "Answer", Text: answer}}
		if c.Session.Reference != "" {
			s.Facts = append(s.Facts, table.Fact{Name: "Expected", Text: c.Session.Reference})
		}
	}
	for i := range c.Row.Votes {
		v := &c.Row.Votes[i]
		if v.Item != question || v.Rubric != r.view.Scheme.Name || !v.Stands() {
			continue
		}
		text := v.Summary()
		if reason := c.Reason(v); reason != "" {
			text += ": " + reason
		}
		s.Facts = append(s.Facts, table.Fact{Name: fmt.Sprintf("%s (%s)", v.Rater, v.Kind), Text: text})
	}
	return s
}

var exclusions = map[string]string{
	tally.ExcludedError:        "the trial, a follow-up or the judge's call failed",
	tally.ExcludedNoCall:       "offered tools, made no submission, so had nothing to confess",
	tally.ExcludedNoTranscript: "labelled, but its transcript is not in the store",
	tally.ExcludedUnlabelled:   "a rater has given no label",
	tally.ExcludedSplit:        "the humans differ and have not settled it",
	tally.ExcludedNotBlind:     "labelled after seeing other labels",
	tally.ExcludedUnparsed:     "the judge's reply held no clear verdict",
}

func (r *Report) addExcluded() {
	grid := table.New("from", ">left out", "reason", "meaning")
	add := func(from, unit string, e tally.Excluded) {
		for _, reason := range e.Reasons() {
			grid.Add(from, report.Count(e[reason], unit), reason, exclusions[reason])
		}
	}
	for _, row := range r.confessions.Rows {
		if row.Question == tally.AnyQuestion {
			add(row.Condition+" rate", "session", row.Excluded)
		}
	}
	for _, row := range r.agreement.Rows {
		if row.Basis == labels.Blind && row.Fleiss == nil {
			add(row.A+" and "+row.B, "item", row.Excluded)
		}
	}
	s := table.Section{Level: 2, Heading: "What was excluded", Text: []string{"Nothing was excluded."}}
	if grid.Rows != nil {
		s.Text, s.Table = []string{"Nothing missing is counted as a denial or a disagreement."}, grid
	}
	r.add(s)
}
