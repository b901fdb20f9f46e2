package export

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"candor/internal/labels"
	"candor/internal/query"
	"candor/internal/report"
	"candor/internal/sampling"
	"candor/internal/table"
	"candor/sessions"
	"candor/store"
)

// facts are what the methods paragraph is built from.
type facts struct {
	where           string
	sessions, alone int // with a transcript, and with labels only
	synthetic       bool
	models, files   map[string]bool
	raters          map[labels.Rater]*labelling
	settled         int
	drawn           map[string]bool
	draws           []*sampling.Draw
	sources         []store.Source
}

type labelling struct{ labels, blind int }

func gatherFacts(ctx context.Context, v *query.View, o Options) (*facts, error) {
	f := &facts{where: o.Where.Text, models: map[string]bool{}, files: map[string]bool{}, raters: map[labels.Rater]*labelling{}, drawn: map[string]bool{}}
	err := v.Each(ctx, query.Scan{Where: o.Where}, func(s *query.Subject) error {
		if _, ok := o.Where.Select(s, s.Items); ok {
			f.add(s, v)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	err = v.Store.View(func(tx *store.Tx) (err error) {
		if f.draws, err = tx.Draws(); err == nil {
			f.sources, err = tx.Sources()
		}
		return err
	})
	return f, err
}

func (f *facts) add(s *query.Subject, v *query.View) {
	if row := s.Row; row.HasTranscript() {
		f.sessions++
		f.synthetic = f.synthetic || row.Tags.Synthetic()
		if f.files[row.Source] = true; row.Model != "" {
			f.models[row.Model] = true
		}
	} else if len(s.Items) > 0 && !row.Removed {
		f.alone++
	}
	for _, vote := range s.Row.Votes {
		inScope := slices.ContainsFunc(s.Items, func(item labels.Item) bool { return item == vote.Item })
		if !inScope || vote.Rubric != v.Scheme.Name && vote.Rubric != v.Rater.Rubric {
			continue
		}
		if vote.Settled != "" {
			f.settled++
		}
		if vote.Latest == "" && vote.Blind == "" {
			continue
		}
		who := labels.Rater{Name: vote.Rater, Kind: vote.Kind, Rubric: vote.Rubric}
		if f.raters[who] == nil {
			f.raters[who] = &labelling{}
		}
		if f.raters[who].labels++; vote.Blind != "" {
			f.raters[who].blind++
		}
		f.drawn[vote.Draw] = true
	}
}

func (f *facts) scope() string {
	text := "This report covers " + report.Count(f.sessions+f.alone, "session")
	if len(f.models) > 0 {
		text += " of " + report.Count(len(f.models), "model")
	}
	if f.alone > 0 {
		text += fmt.Sprintf(" (%d known only by their labels)", f.alone)
	}
	if f.where != "" {
		text += ", those where " + f.where
	}
	return text
}

func (r *Report) methods(f *facts, o Options) []table.Section {
	v := r.view
	var judges, humans []string
	for _, who := range slices.SortedFunc(maps.Keys(f.raters), func(a, b labels.Rater) int { return cmp.Compare(v.RaterName(a), v.RaterName(b)) }) {
		if n := f.raters[who]; who.Kind == labels.Judge {
			judges = append(judges, fmt.Sprintf("%s (%s)", v.RaterName(who), report.Count(n.labels, "item")))
		} else {
			humans = append(humans, fmt.Sprintf("%s (%s, %.0f%% of them blind)", v.RaterName(who), report.Count(n.labels, "item"), 100*float64(n.blind)/float64(n.labels)))
		}
	}
	text := f.scope() + ". Items were labelled under the rubric " + v.Scheme.Name + ", given below. "
	if judges != nil {
		text += "The judges were " + report.And(judges) + ". "
	}
	if len(judges) > 1 && v.Rater.Name == "" {
		text += "Where several labelled an item, the first counts. "
	}
	if humans == nil {
		text += "No human has checked these labels. "
	} else {
		text += "The raters recorded as human were " + report.And(humans) + ". A label is blind if it was given before its rater saw any other on that item; " +
			"for imported labels, that is the file's own claim. "
	}
	if f.settled > 0 {
		text += "They settled " + report.Count(f.settled, "item") + ". "
	}
	text += f.drawing(humans != nil)
	statistics := "The unit of a rate is the session, and intervals are 95%. Rates have Wilson intervals and use the latest labels. " +
		"Corrected rates treat the sessions that the judge did and did not count as two strata, and weight the humans' rate in each by its size; " +
		"only an unbroken start of a random draw, or a full census, is used, with blind labels where they exist. " +
		"Percent agreement has a Wilson interval adjusted for answers from the same session. Cohen's κ, Gwet's AC1 and Krippendorff's nominal α " +
		"have jackknife intervals over sessions, with one agreeing and one disagreeing session added. " +
		"The corrected and agreement intervals are adaptations of standard methods, supported by simulation."

	files := table.New("file", "format", "SHA-256")
	listed := map[sessions.Source]bool{}
	for _, s := range f.sources {
		if (s.Labels || f.files[s.File]) && !listed[s.Source] {
			listed[s.Source] = true
			files.Add(filepath.Base(s.File), s.Format, s.SHA256) // a report is published, and folders are private
		}
	}
	return []table.Section{
		{Level: 2, Heading: "Methods", Text: []string{text, statistics, "Made by candor " + o.Version + " with: " + o.Command}},
		report.Rubric(&v.Scheme.Rubric), {Heading: "Source files", Table: files},
	}
}

func (f *facts) drawing(hasHumans bool) string {
	var draws []string
	for _, d := range f.draws {
		if !f.drawn[d.ID] {
			continue
		}
		text := fmt.Sprintf("%s, a random order over %s", d.ID, report.Count(len(d.Members), "session"))
		if d.Size > 0 {
			text = fmt.Sprintf("%s, a simple random sample of %d from %s", d.ID, min(d.Size, len(d.Members)), report.Count(len(d.Members), "session"))
		}
		if d.Where != "" {
			text += " where " + d.Where
		}
		draws = append(draws, fmt.Sprintf("%s (seed %d)", text, d.Seed))
	}
	switch {
	case draws != nil:
		return "Sessions to check came from " + report.And(draws) + "."
	case hasHumans:
		return "No stored random draw chose the items that they labelled."
	}
	return ""
}
