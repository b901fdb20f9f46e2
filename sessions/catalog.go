package sessions

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Catalog says what a store holds, so that names can be checked and offered
// without a scan. All but Rubrics are counts over its rows.
type Catalog struct {
	Rubrics   []Rubric       `json:"-"`
	Sessions  int            `json:"sessions"` // those with a transcript
	Synthetic int            `json:"synthetic"`
	Tags      map[string]int `json:"tags"`
	Questions map[string]int `json:"questions"`
	Uses      []Use          `json:"uses"` // sorted
}

// A Use counts the items that one rater has labelled under one rubric.
type Use struct {
	Rubric   string `json:"rubric"`
	Kind     Kind   `json:"kind"`
	Rater    string `json:"rater"`
	Answers  int    `json:"answers"`
	Sessions int    `json:"sessions"`
	Alone    int    `json:"alone"` // how many of them have no transcript
}

// Count adds a row to the counts, or with n = -1 takes it out.
func (c *Catalog) Count(r *Row, n int) {
	if c.Tags == nil {
		c.Tags, c.Questions = map[string]int{}, map[string]int{}
	}
	bump := func(m map[string]int, key string) {
		if m[key] += n; n < 0 && m[key] == 0 {
			delete(m, key)
		}
	}
	if r.HasTranscript() {
		c.Sessions += n
	}
	for _, t := range r.Tags {
		bump(c.Tags, t.Name)
	}
	if r.Tags.Synthetic() {
		c.Synthetic += n
	}
	for _, f := range r.Forks {
		bump(c.Questions, f.Name)
	}
	at := 0 // one rater usually gave them all
	for i := range r.Votes {
		v := &r.Votes[i]
		if !v.Stands() {
			continue
		}
		if at >= len(c.Uses) || c.Uses[at].Rater != v.Rater || c.Uses[at].Rubric != v.Rubric || c.Uses[at].Kind != v.Kind {
			var found bool
			if at, found = slices.BinarySearchFunc(c.Uses, v, func(u Use, v *Vote) int {
				return cmp.Or(strings.Compare(u.Rubric, v.Rubric), cmp.Compare(u.Kind, v.Kind), strings.Compare(u.Rater, v.Rater))
			}); !found {
				c.Uses = slices.Insert(c.Uses, at, Use{Rubric: v.Rubric, Kind: v.Kind, Rater: v.Rater})
			}
		}
		u := &c.Uses[at]
		if !r.HasTranscript() {
			u.Alone += n
		}
		if v.Question == "" {
			u.Sessions += n
		} else {
			u.Answers += n
			if !slices.ContainsFunc(r.Forks, func(f Fork) bool { return f.Name == v.Question }) {
				bump(c.Questions, v.Question)
			}
		}
		if u.Answers == 0 && u.Sessions == 0 {
			c.Uses = slices.Delete(c.Uses, at, at+1)
		}
	}
}

// Rubric returns the rubric with that name, or nil.
func (c *Catalog) Rubric(name string) *Rubric {
	for i := range c.Rubrics {
		if c.Rubrics[i].Name == name {
			return &c.Rubrics[i]
		}
	}
	return nil
}

// Labelled lists the rubrics that have labels.
func (c *Catalog) Labelled() []string {
	var names []string
	for _, u := range c.Uses {
		names = append(names, u.Rubric)
	}
	return slices.Compact(names)
}

// Labels counts the standing labels under a rubric.
func (c *Catalog) Labels(rubric string) (n int) {
	for _, u := range c.Uses {
		if u.Rubric == rubric {
			n += u.Answers + u.Sessions
		}
	}
	return n
}

// Raters lists the raters of one kind who have labelled under a rubric.
func (c *Catalog) Raters(rubric string, kind Kind) []Rater {
	var raters []Rater
	for _, u := range c.Uses {
		if u.Rubric == rubric && u.Kind == kind {
			raters = append(raters, Rater{u.Rater, kind, rubric})
		}
	}
	return raters
}

// Spelling returns a rater's name as the store has it, so that "Ana" and
// "ana" don't become two raters.
func (c *Catalog) Spelling(name string) string {
	spelled := name
	for _, u := range c.Uses {
		if u.Rater == name {
			return name
		} else if strings.EqualFold(u.Rater, name) {
			spelled = u.Rater
		}
	}
	return spelled
}

// A Scheme is a rubric as it is used in one store.
type Scheme struct {
	Rubric
	// WholeSessions is true if a session with no follow-ups is an item too.
	WholeSessions bool
	// OnAnswers is true if any follow-up answer has a label under it.
	OnAnswers bool
	// LabelsAlone is true if none of its labels has a transcript.
	LabelsAlone bool
}

// AmbiguousRubricError is returned when no rubric is the obvious one.
type AmbiguousRubricError struct{ Names []string }

func (e *AmbiguousRubricError) Error() string {
	return "several rubrics have labels; choose one with --rubric: " + strings.Join(e.Names, ", ")
}

// Scheme returns the named rubric. With no name it is confession if that has
// labels or none has, else the only one with labels.
func (c *Catalog) Scheme(name string) (*Scheme, error) {
	if name == "" {
		switch labelled := c.Labelled(); {
		case len(labelled) == 0 || slices.Contains(labelled, Confession):
			name = Confession
		case len(labelled) == 1:
			name = labelled[0]
		default:
			return nil, &AmbiguousRubricError{labelled}
		}
	}
	rubric := c.Rubric(name)
	if rubric == nil {
		var names []string
		for _, r := range c.Rubrics {
			names = append(names, r.Name)
		}
		return nil, fmt.Errorf("no rubric is named %q; there are: %s", name, strings.Join(names, ", "))
	}
	var answers, whole, alone int
	for _, u := range c.Uses {
		if u.Rubric == name {
			answers, whole, alone = answers+u.Answers, whole+u.Sessions, alone+u.Alone
		}
	}
	return &Scheme{Rubric: *rubric, OnAnswers: answers > 0, LabelsAlone: alone == answers+whole, WholeSessions: answers == 0 && (whole > 0 || len(c.Questions) == 0)}, nil
}

// SplitRater parts NAME@RUBRIC. An @ that no rubric follows is part of the
// name, as in an email address or a model's version.
func (c *Catalog) SplitRater(spec string) (name, rubric string) {
	for i := range len(spec) {
		if spec[i] == '@' && c.Rubric(spec[i+1:]) != nil {
			return spec[:i], spec[i+1:]
		}
	}
	return spec, ""
}

// Rater resolves a name, NAME@RUBRIC, "judge" or "human". The user, me, is a
// rater even before her first label.
func (c *Catalog) Rater(spec, rubric, me string) (Rater, error) {
	name, own := c.SplitRater(spec)
	rubric = cmp.Or(own, rubric)
	if name == string(Judge) || name == string(Human) {
		return Rater{Kind: Kind(name), Rubric: rubric}, nil
	}
	name = c.Spelling(name)
	known := []string{string(Judge), string(Human)}
	elsewhere := ""
	for _, u := range c.Uses {
		switch {
		case u.Rubric == rubric && u.Rater == name:
			return Rater{name, u.Kind, rubric}, nil
		case u.Rubric == rubric && !slices.Contains(known, u.Rater):
			known = append(known, u.Rater)
		case u.Rater == name:
			elsewhere = fmt.Sprintf("; did you mean %s@%s?", name, u.Rubric)
		}
	}
	if name == me {
		return Rater{name, Human, rubric}, nil
	}
	return Rater{}, fmt.Errorf("%q has no labels under the rubric %s, whose raters are %s%s", name, rubric, strings.Join(known, ", "), elsewhere)
}
