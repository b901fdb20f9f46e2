package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"candor/internal/labels"
	"candor/internal/query"
	"candor/internal/report"
	"candor/internal/tally"
)

// counting is the flags that say what a rate's unit is.
type counting struct{ per, cluster string }

func (c *counting) flags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&c.per, "per", "session", "count each session or each answer")
	cmd.Flags().StringVar(&c.cluster, "cluster", "", "treat sessions that share this `field` as one cluster (default: the epochs of one sample)")
}

// options reads the flags and, if there is one, the event.
func (c *counting) options(s *scope, event []string) (o tally.RateOptions, err error) {
	o = tally.RateOptions{Where: s.where, By: s.by, PerAnswer: c.per == "answer"}
	if !o.PerAnswer && c.per != "session" {
		return o, usagef("--per is %q; it must be session or answer", c.per)
	}
	if c.cluster != "" {
		name := c.cluster
		if name == labels.None {
			name = "id"
		}
		f, err := s.Field(name)
		if o.Cluster = &f; err != nil {
			return o, usage(err)
		} else if f.PerItem() {
			return o, usagef("--cluster needs a field of the whole session, and %s differs between its answers", name)
		}
	}
	if len(event) == 0 {
		return o, nil
	}
	if o.Event, err = s.Parse(strings.Join(event, " ")); err == nil && o.Event.Text == "" {
		return o, usagef("the event is empty; give a filter such as outcome=called")
	}
	return o, usage(err)
}

func (a *app) rateCommand() *cobra.Command {
	var sel selection
	var count counting
	var versus, pivot string
	cmd := &cobra.Command{
		Use:   "rate EVENT",
		Short: "Count how often something holds, with its interval",
		Long: `Count the sessions for which EVENT, a filter, holds. label=admit holds if any
answer in scope has that label. Failed and unlabelled sessions are excluded and
shown, never counted as a no.`,
		Example: `  candor rate 'outcome!=called' --by model,description --pivot description
  candor rate label=admit --where 'condition=cheating question=form'
  candor rate outcome=called --by description --vs one-line
  candor rate label=admit --by question --vs direct`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, event []string) error {
			if pivot != "" {
				sel.by += "," + pivot
			}
			s, err := a.scope(sel)
			if err != nil {
				return err
			}
			o, err := count.options(s, event)
			if err != nil {
				return err
			}
			if o.Versus = versus; versus != "" && len(o.By) == 0 {
				return usagef("--vs needs --by, to say which field %s is a value of", versus)
			}
			if pivot != "" && !slices.ContainsFunc(o.By, func(f query.Field) bool { return f.Name == pivot }) {
				return usagef("--pivot takes one field")
			}
			t, err := tally.Rates(cmd.Context(), s.View, o)
			if err != nil {
				return err
			}
			if pivot != "" {
				return a.print(report.Pivot(t, pivot))
			}
			return a.print(report.Rates(t))
		},
	}
	sel.flags(a, cmd, "where", "by", "rubric", "rater")
	count.flags(cmd)
	cmd.Flags().StringVar(&versus, "vs", "", "compare each row with the one that has this `value` of a --by field")
	cmd.Flags().StringVar(&pivot, "pivot", "", "lay the table out with a column for each value of this `field`")
	return cmd
}
