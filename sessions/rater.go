package sessions

// A Rater says whose label counts: one rater by name, or, with no name, the
// group of all raters of that kind.
type Rater struct {
	Name   string
	Kind   Kind
	Rubric string
}

// String is the rater's name, or the group's.
func (r Rater) String() string {
	if r.Name == "" {
		return string(r.Kind)
	}
	return r.Name
}

// Basis says which of a rater's labels is meant.
type Basis string

// The bases.
const (
	Latest Basis = "latest"
	Blind  Basis = "blind"
	// BlindFirst is the blind label where there is one, else the latest.
	BlindFirst Basis = "blind-first"
)

// A Verdict is a rater's label on an item.
type Verdict struct {
	Value string // "" if there is none
	Split bool   // the humans differ, and nobody has settled it
	By    string // the rater who gave it, where that is one rater
}

// String is the value as a query spells it.
func (v Verdict) String() string {
	switch {
	case v.Split:
		return Split
	case v.Value == "":
		return None
	}
	return v.Value
}

// Verdict returns the rater's label on one item of the session.
func (r *Row) Verdict(question string, rater Rater, basis Basis) Verdict {
	return r.verdict(question, &rater, basis) // inlined, this spares a tally's inner loop a copy
}

func (r *Row) verdict(question string, rater *Rater, basis Basis) Verdict {
	if basis == BlindFirst {
		if v := r.verdict(question, rater, Blind); v.Value != "" {
			return v
		}
		basis = Latest
	}
	var humans Verdict
	for i := range r.Votes {
		v := &r.Votes[i]
		if v.Question != question || v.Kind != rater.Kind || v.Rubric != rater.Rubric || rater.Name != "" && v.Rater != rater.Name {
			continue
		}
		value, settled := v.Latest, v.Settled
		// Blindness is a reviewer's matter: a judge has only its latest label.
		if basis == Blind && v.Kind == Human {
			value, settled = v.Blind, v.SettledBlind
		}
		switch {
		case rater.Name != "" || rater.Kind == Judge:
			if value != "" {
				return Verdict{Value: value, By: v.Rater}
			}
		case settled != "":
			return Verdict{Value: settled}
		case value == "" || humans.Split:
		case humans.Value == "":
			humans.Value = value
		case humans.Value != value:
			humans = Verdict{Split: true}
		}
	}
	return humans
}

// Failure returns Unparsed or Failed if the rater, a judge, tried the item
// and gave no label.
func (r *Row) Failure(question string, rater Rater) Action {
	for i := range r.Votes {
		v := &r.Votes[i]
		if v.Failure != "" && v.Question == question && v.Kind == rater.Kind && v.Rubric == rater.Rubric && (rater.Name == "" || v.Rater == rater.Name) {
			return v.Failure
		}
	}
	return ""
}
