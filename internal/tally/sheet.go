package tally

import (
	"context"
	"slices"

	"candor/internal/labels"
	"candor/internal/query"
	"candor/internal/stats"
	"candor/store"
)

// A sheet holds every rater's label on every item of one group.
type sheet struct {
	seqs      []uint64 // each item's session
	questions []string
	samples   map[uint64]string // by session, the sample that it is an epoch of
	marks     []mark            // for each item, one for each rater
	synthetic bool
	judges    []string // the names that marks refer to
}

// A mark is one rater's labels on one item: numbers in the rubric, or below
// zero the reason that there is none.
type mark struct {
	blind, latest int16
	judge         int16 // who gave it, if a judge did
}

const (
	unlabelled = -1 - iota
	split
	unparsed
	failed
)

var markReasons = map[int16]string{unlabelled: ExcludedUnlabelled, split: ExcludedSplit, unparsed: ExcludedUnparsed, failed: ExcludedError}

func fillSheets(ctx context.Context, v *query.View, o AgreeOptions, raters []labels.Rater) (*groups[sheet], error) {
	names := v.Scheme.Names()
	return inSpans(ctx, v, func(ctx context.Context, span store.Span) (*groups[sheet], error) {
		sheets, grouper := &groups[sheet]{}, &query.Grouper{Fields: o.By}
		return sheets, v.Each(ctx, query.Scan{Where: o.Where, Span: span, Fields: o.By}, func(s *query.Subject) error {
			// A label on the whole session is an item even where the answers are too.
			if len(s.Items) > 0 && s.Items[0].IsAnswer() && hasSessionVote(s.Row, v.Scheme.Name) {
				s.Items = o.Where.InScope(s, append(s.Items, labels.WholeSession))
			}
			if len(s.Items) > 0 {
				grouper.Each(s, s.Items, func(values []string, items []labels.Item) { sheets.get(values).add(s.Row, items, raters, names) })
			}
			return nil
		})
	}, func(into, later *groups[sheet]) { into.merge(later, (*sheet).merge) })
}

func hasSessionVote(row *labels.Row, rubric string) bool {
	return slices.ContainsFunc(row.Votes, func(v labels.Vote) bool { return !v.Item.IsAnswer() && v.Rubric == rubric && v.Stands() })
}

// revised reports whether any of the panel's latest labels is not its blind one.
func (s *sheet) revised(raters int, panel []int) bool {
	for _, at := range panel {
		for i := at; i < len(s.marks); i += raters {
			if s.marks[i].blind != s.marks[i].latest {
				return true
			}
		}
	}
	return false
}

func (s *sheet) add(row *labels.Row, items []labels.Item, raters []labels.Rater, names []string) {
	number := func(v labels.Rating) int16 {
		if v.Split {
			return split
		}
		if v.Value == "" {
			return unlabelled
		}
		return int16(slices.Index(names, v.Value))
	}
	s.synthetic = s.synthetic || row.Tags.Synthetic()
	if sample := row.Sample(); sample != "" {
		if s.samples == nil {
			s.samples = map[uint64]string{}
		}
		s.samples[row.Seq] = sample
	}
	for _, item := range items {
		s.seqs, s.questions = append(s.seqs, row.Seq), append(s.questions, s.intern(item.Name()))
		for _, rater := range raters {
			latest := row.Rating(item, rater, labels.Latest)
			m := mark{blind: number(latest), latest: number(latest)}
			switch {
			case row.ForkFailed(item):
				m = mark{blind: failed, latest: failed}
			case rater.Kind == labels.Human:
				m.blind = number(row.Rating(item, rater, labels.Blind))
			case latest.Value != "":
				s.judges = addOnce(s.judges, latest.By)
				m.judge = int16(slices.Index(s.judges, latest.By))
			case row.Failure(item, rater) == labels.Unparsed:
				m = mark{blind: unparsed, latest: unparsed}
			case row.Failure(item, rater) == labels.Failed:
				m = mark{blind: failed, latest: failed}
			}
			s.marks = append(s.marks, m)
		}
	}
}

// intern reuses a recent copy of a question's name, since a row's strings
// would keep the whole row in memory.
func (s *sheet) intern(question string) string {
	for _, q := range s.questions[max(0, len(s.questions)-8):] {
		if q == question {
			return q
		}
	}
	return question
}

// anyOverlap reports whether two of the raters at these places labelled one item.
func anyOverlap(sheets []*group[sheet], raters int, places []int) bool {
	for _, g := range sheets {
		for item := range slices.Chunk(g.tally.marks, raters) {
			n := 0
			for _, at := range places {
				if item[at].latest >= 0 {
					n++
				}
			}
			if n > 1 {
				return true
			}
		}
	}
	return false
}

// row compares the raters at the panel's places.
func (s *sheet) row(v *query.View, raters []labels.Rater, panel []int, basis labels.Basis, members bool) *AgreementRow {
	r := &AgreementRow{Basis: basis, Labels: v.Scheme.Names(), Excluded: Excluded{}, Judges: []string{}, Confusion: [][]int{}, PerLabel: []LabelScore{}}
	for _, at := range panel {
		r.Who, r.Raters = append(r.Who, raters[at]), append(r.Raters, v.RaterName(raters[at]))
	}
	var ratings []stats.Ratings
	var last uint64
	var complete, notBlind, cluster int
	clusters := map[string]int{} // the epochs of one sample share their ratings
	var left [-failed + 1]int
	item := make([]int, len(panel))
	for i, seq := range s.seqs {
		marks := s.marks[i*len(raters):]
		given, later, worst := 0, 0, int16(unlabelled)
		for n, at := range panel {
			label := marks[at].latest
			if label >= 0 {
				later++
			}
			if basis == labels.Blind {
				label = marks[at].blind
			}
			if item[n] = stats.Missing; label >= 0 {
				item[n], given = int(label), given+1
			}
			worst = min(worst, label)
		}
		reason := ""
		switch {
		case given >= 2:
			if seq != last {
				r.Sessions, last = r.Sessions+1, seq
				var known bool
				if cluster, known = clusters[s.samples[seq]]; !known {
					cluster, ratings = len(ratings), append(ratings, nil)
				}
				if s.samples[seq] != "" {
					clusters[s.samples[seq]] = cluster
				}
			}
			ratings[cluster] = append(ratings[cluster], item...)
			r.count(s, marks, panel, item)
			if given == len(panel) {
				complete++
			}
		case later >= 2 && worst == unlabelled:
			reason, notBlind = ExcludedNotBlind, notBlind+1
		default:
			if left[-worst]++; members {
				reason = markReasons[worst]
			}
		}
		if members {
			r.Members = append(r.Members, r.member(seq, s.questions[i], reason, item))
		}
	}
	for m, reason := range markReasons {
		if left[-m] > 0 {
			r.Excluded[reason] = left[-m]
		}
	}
	if notBlind > 0 {
		r.Excluded[ExcludedNotBlind] = notBlind
	}
	slices.Sort(r.Judges)
	r.measure(ratings, complete)
	return r
}

func (r *AgreementRow) count(s *sheet, marks []mark, panel, item []int) {
	if r.N++; unanimous(item) {
		r.Agree++
	}
	for n, at := range panel {
		if r.Who[n].Kind == labels.Judge && item[n] != stats.Missing {
			r.Judges = addOnce(r.Judges, s.judges[marks[at].judge])
		}
	}
}

func unanimous(item []int) bool {
	given := slices.Max(item)
	return !slices.ContainsFunc(item, func(label int) bool { return label != given && label != stats.Missing })
}

func (r *AgreementRow) member(seq uint64, question, excluded string, item []int) Member {
	m := Member{Seq: seq, Questions: []string{question}, Excluded: excluded}
	if excluded != "" {
		return m
	}
	m.Match, m.Labels = unanimous(item), make([]string, len(item))
	for i, label := range item {
		if label != stats.Missing {
			m.Labels[i] = r.Labels[label]
		}
	}
	return m
}

func (r *AgreementRow) measure(ratings []stats.Ratings, complete int) {
	if len(ratings) < r.Sessions {
		r.Clusters = len(ratings)
	}
	if len(r.Who) == 2 {
		a := stats.Agree(ratings, len(r.Labels))
		r.A, r.B, r.Raters = r.Raters[0], r.Raters[1], nil
		r.Percent, r.Kappa, r.AC1, r.Alpha, r.Confusion = a.Percent, a.Kappa, a.AC1, a.Alpha, a.Confusion
		precision, recall := stats.PerLabel(a.Confusion)
		for i, label := range r.Labels {
			r.PerLabel = append(r.PerLabel, LabelScore{label, precision[i], recall[i]})
		}
		return
	}
	r.A, r.B = "all", "raters"
	if !slices.ContainsFunc(r.Who, func(who labels.Rater) bool { return who.Kind == labels.Judge }) {
		r.B = "humans"
	}
	none := stats.Undefined(NotAPair)
	r.Percent, r.Kappa, r.AC1, r.Alpha = none, none, none, stats.Alpha(ratings, len(r.Who), len(r.Labels))
	fleiss := stats.Fleiss(ratings, len(r.Who), len(r.Labels)).JSON()
	r.Fleiss = &Fleiss{fleiss.Value, fleiss.Reason, complete}
}
