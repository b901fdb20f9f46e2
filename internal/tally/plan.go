package tally

import (
	"context"
	"math"
	"slices"
	"strings"

	"candor/internal/labels"
	"candor/internal/query"
	"candor/internal/stats"
	"candor/sessions"
)

// UsualHalfWidth is the interval to plan for unless another is asked for.
const UsualHalfWidth = 0.1

// A PlanRow says how many more sessions one figure needs.
type PlanRow struct {
	Group
	// Figure is "kappa" or "corrected", which need more sessions labelled, or
	// "rate", which needs more sessions run.
	Figure    string       `json:"figure"`
	About     string       `json:"about"`
	HalfWidth float64      `json:"half_width"`
	Now       stats.Figure `json:"now"`
	Have      int          `json:"have"`
	More      *int         `json:"more"`
	Labels    *int         `json:"labels,omitempty"`   // More, in labels at today's answers a session
	Cautious  *int         `json:"cautious,omitempty"` // More, at the least favourable likely rate
	Reason    string       `json:"reason,omitempty"`
}

func (p *PlanRow) need(more int, reason string, labelsEach float64) *PlanRow {
	if p.Reason = reason; reason == "" {
		if p.More = &more; labelsEach > 0 {
			p.Labels = new(int(math.Ceil(float64(more) * labelsEach)))
		}
	}
	return p
}

// PlanAgreement projects kappa's interval for one row.
func PlanAgreement(r *AgreementRow, halfWidth float64) *PlanRow {
	p := &PlanRow{Group: r.Group, Figure: "kappa", About: r.A + " and " + r.B, HalfWidth: halfWidth, Now: r.Kappa, Have: r.Sessions}
	more, reason := stats.PlanAgreement(r.Sessions, r.Kappa, halfWidth)
	return p.need(more, reason, float64(r.N)/float64(max(1, r.Sessions)))
}

func planRate(r *RateRow, about string, judged bool, halfWidth float64) (rows []*PlanRow) {
	if judged {
		var answers int
		for _, m := range r.Members {
			if m.Excluded == "" {
				answers += len(m.Questions)
			}
		}
		more, reason := stats.PlanCorrected(r.Corrected.Strata, halfWidth)
		if !r.Corrected.Defined() {
			reason = r.Corrected.Reason
		}
		p := &PlanRow{Group: r.Group, Figure: "corrected", About: about, HalfWidth: halfWidth, Now: r.Corrected.Figure, Have: r.Corrected.Checked}
		rows = append(rows, p.need(more, reason, float64(answers)/float64(max(1, r.N))))
	}
	deff := 1.0
	if r.N > 0 {
		deff = float64(r.N) / r.Figure.NEff
	}
	more, cautious := stats.PlanRate(stats.Count{K: r.K, N: r.N}, halfWidth, deff)
	p := &PlanRow{Group: r.Group, Figure: "rate", About: about, HalfWidth: halfWidth, Now: r.Figure, Have: r.N, Cautious: &cautious}
	return append(rows, p.need(more, "", 0))
}

// Plan projects the rate of o.Event or, without one, each human's agreement
// with the judge and each condition's confession rate.
func Plan(ctx context.Context, v *query.View, o RateOptions, halfWidth float64) ([]*PlanRow, error) {
	o.Members = true
	rows := []*PlanRow{}
	if o.Event != nil {
		t, err := Rates(ctx, v, o)
		if err != nil {
			return nil, err
		}
		for _, r := range t.Rows {
			rows = append(rows, planRate(r, t.Event, t.Judged, halfWidth)...)
		}
		return rows, nil
	}
	agreement, err := Agreement(ctx, v, AgreeOptions{Where: o.Where, By: o.By})
	if err != nil {
		return nil, err
	}
	for _, r := range agreement.Rows {
		if r.Basis == labels.Blind && r.Who[1].Kind == labels.Judge {
			rows = append(rows, PlanAgreement(r, halfWidth))
		}
	}
	t, err := Confessions(ctx, v, o)
	if err != nil {
		return nil, err
	}
	for _, r := range t.Rows {
		if r.Question == AnyQuestion {
			rows = append(rows, planRate(r.RateRow, r.Condition+": "+t.Reading(r.Condition), t.Judged, halfWidth)...)
		}
	}
	return rows, nil
}

// A BudgetRow is what one question's false-confession rate would cost in use.
type BudgetRow struct {
	Group
	Question    string       `json:"question"`
	K           int          `json:"k"`
	N           int          `json:"n"`
	Rate        stats.Figure `json:"rate"`
	Sessions    int          `json:"sessions"`
	PerPerson   int          `json:"per_person"`
	FalseFlags  stats.Figure `json:"false_flags"`
	AtLeastOnce stats.Figure `json:"at_least_once"`
	Excluded    Excluded     `json:"excluded"`
	Judges      []string     `json:"judges"`
}

// Budget projects the table's legitimate rows onto a number of sessions.
func (t *ConfessionTable) Budget(total, perPerson int) []*BudgetRow {
	rows := []*BudgetRow{}
	for _, r := range t.Rows {
		if r.Condition == sessions.Legitimate {
			flags, once := stats.Budget(r.Figure, total, perPerson)
			rows = append(rows, &BudgetRow{r.Group, r.Question, r.K, r.N, r.Figure, total, perPerson, flags, once, r.Excluded, r.Judges})
		}
	}
	return rows
}

// Uncorrectable names the rows that would still have an unchecked stratum once
// the drawn sessions were labelled. The table must have its members.
func (t *ConfessionTable) Uncorrectable(drawn map[uint64]bool) (names []string) {
	for _, r := range t.Rows {
		var matches, others bool
		for _, m := range r.Members {
			if m.Excluded == "" && drawn[m.Seq] {
				matches, others = matches || m.Match, others || !m.Match
			}
		}
		if r.K > 0 && !matches || r.K < r.N && !others {
			names = append(names, strings.Join(slices.Concat(r.Values, []string{r.Condition, r.Question}), "/"))
		}
	}
	return names
}
