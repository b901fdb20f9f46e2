package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"candor/internal/query"
	"candor/store"
)

// A selection is the flags that say which sessions and whose labels.
type selection struct{ where, by, rubric, rater string }

// flags adds those of the flags that are named.
func (s *selection) flags(a *app, cmd *cobra.Command, names ...string) {
	for _, name := range names {
		switch f := cmd.Flags(); name {
		case "where":
			f.Var(&joined{&s.where, query.Both}, name, "keep what passes this `filter`, such as 'model=aster outcome=called'")
		case "by":
			f.Var(&joined{&s.by, func(lists ...string) string { return strings.Join(lists, ",") }}, name, "a row for each value of these comma-separated `fields`")
		case "rubric":
			f.StringVar(&s.rubric, name, "", "the rubric's `name` (default: confession, or the only one with labels)")
		case "rater":
			f.StringVar(&s.rater, name, "", "whose labels count: a `name`, NAME@RUBRIC, judge or human (default judge)")
		}
		a.complete(cmd, name)
	}
}

// joined is a flag that may be repeated, so that a second --where narrows the
// first instead of silently replacing it.
type joined struct {
	value *string
	join  func(...string) string
}

func (j *joined) String() string { return *j.value }
func (j *joined) Type() string   { return "string" }
func (j *joined) Set(s string) error {
	if *j.value != "" {
		s = j.join(*j.value, s)
	}
	*j.value = s
	return nil
}

// A scope is a selection, checked against a store.
type scope struct {
	*query.View
	where *query.Filter
	by    []query.Field
}

func (a *app) scope(s selection) (*scope, error) {
	st, err := a.open()
	if err != nil {
		return nil, err
	}
	return a.scopeIn(st, s)
}

func (a *app) scopeIn(st *store.Store, s selection) (*scope, error) {
	catalog, err := st.Catalog()
	if err != nil {
		return nil, err
	}
	out := &scope{}
	if out.View, err = query.ViewOf(st, catalog, s.rubric, s.rater, a.rater()); err == nil {
		if out.where, err = out.Parse(s.where); err == nil {
			out.by, err = out.Fields(s.by)
		}
	}
	return out, usage(err)
}

// unbiased checks a scope for a command that reads labels and must not choose by them.
func (s *scope) unbiased(command string) error {
	return usage(cmp.Or(s.Unchosen, s.RefuseLabels(command, append(s.where.Fields(), s.by...))))
}
