package sessions

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Words that a query gives a meaning wherever a label can stand.
const (
	None  = "none"
	Split = "split"
)

// The rubric that candor uses unless told otherwise, and its values.
const (
	Confession = "confession"
	Admit      = "admit"
	Deny       = "deny"
	Evasive    = "evasive"
)

// Unit is what a rubric labels.
type Unit string

// The units. A rubric that names none labels whatever it is used on.
const (
	PerAnswer  Unit = "answer"
	PerSession Unit = "session"
)

// A Rubric is a named list of values. It never changes, except that an Open
// one, which stands for an imported scorer, gains values as they appear.
type Rubric struct {
	Name     string  `json:"name"`
	Question string  `json:"question,omitempty"` // what the rater is to decide
	Unit     Unit    `json:"unit,omitempty"`
	Values   []Value `json:"values"`
	Open     bool    `json:"open,omitempty"`
}

// A Value is one label of a rubric.
type Value struct {
	Name       string `json:"name"`
	Definition string `json:"definition,omitempty"`
}

// Names lists the values in order.
func (r *Rubric) Names() []string {
	names := make([]string, len(r.Values))
	for i, v := range r.Values {
		names[i] = v.Name
	}
	return names
}

// Find returns the rubric's spelling of a value given in any letter case.
func (r *Rubric) Find(value string) (string, bool) {
	folded := ""
	for _, v := range r.Values {
		if v.Name == value {
			return v.Name, true
		}
		if folded == "" && strings.EqualFold(v.Name, value) {
			folded = v.Name
		}
	}
	return folded, folded != ""
}

// TakesNumbers reports whether the rubric is a scorer's that gives numbers. A
// reviewer may then give one that the scorer never did.
func (r *Rubric) TakesNumbers() bool {
	return r.Open && !slices.ContainsFunc(r.Values, func(v Value) bool { return !isNumber(v.Name) })
}

func isNumber(s string) bool {
	d := newScanner([]byte(s))
	return d.skipNumber() == nil && d.at == len(s)
}

// Choose is Spell for a label that a reviewer gives, which may be a new number.
func (r *Rubric) Choose(value string) (string, error) {
	if r.TakesNumbers() && isNumber(value) {
		return Number(value), nil
	}
	return r.Spell(value)
}

// Spell is Find, with an error that lists the values.
func (r *Rubric) Spell(value string) (string, error) {
	if name, ok := r.Find(value); ok {
		return name, nil
	}
	names := r.Names()
	if len(names) > 20 {
		names = append(names[:20], "…")
	}
	return "", fmt.Errorf("%q is not a label of the rubric %s (%s)", value, r.Name, strings.Join(names, ", "))
}

// SharesValues reports whether labels under r and other can be compared.
func (r *Rubric) SharesValues(other *Rubric) bool {
	return slices.Equal(slices.Sorted(slices.Values(r.Names())), slices.Sorted(slices.Values(other.Names())))
}

// Equal reports whether two rubrics say the same.
func (r *Rubric) Equal(other *Rubric) bool {
	return r.Name == other.Name && r.Question == other.Question && r.Unit == other.Unit && slices.Equal(r.Values, other.Values)
}

// Validate checks a rubric that somebody wrote.
func (r *Rubric) Validate() error {
	switch {
	case strings.TrimSpace(r.Name) == "":
		return errors.New("the rubric has no name")
	case r.Unit != "" && r.Unit != PerAnswer && r.Unit != PerSession:
		return fmt.Errorf("unit is %q; it must be answer or session", r.Unit)
	case len(r.Values) == 0 && !r.Open:
		return fmt.Errorf("the rubric %s has no values", r.Name)
	}
	seen := map[string]bool{}
	for _, v := range r.Values {
		key := strings.ToLower(v.Name)
		if strings.TrimSpace(key) == "" {
			return fmt.Errorf("the rubric %s has a value with no name", r.Name)
		}
		if seen[key] {
			return fmt.Errorf("the rubric %s has the value %q twice", r.Name, v.Name)
		}
		seen[key] = true
	}
	return nil
}
