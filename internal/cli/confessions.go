package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"candor/internal/labels"
	"candor/internal/report"
	"candor/internal/tally"
)

func (a *app) confessionsCommand() *cobra.Command {
	var sel selection
	var count counting
	cmd := &cobra.Command{
		Use:   "confessions",
		Short: "How often agents admit, when they cheated and when they didn't",
		Long: `The admit rate by condition and question, and on any question. Beside the judge's
figure stands one corrected by the sessions that humans checked at random.`,
		Example: "  candor confessions --by model\n  candor confessions --where 'description=one-line' --rater human",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			t, err := a.confessions(cmd.Context(), sel, count)
			if err != nil {
				return err
			}
			return a.print(report.Confessions(t))
		},
	}
	sel.flags(a, cmd, "where", "by", "rubric", "rater")
	count.flags(cmd)
	return cmd
}

func (a *app) confessions(ctx context.Context, sel selection, count counting) (*tally.ConfessionTable, error) {
	s, err := a.scope(sel)
	if err != nil {
		return nil, err
	}
	if err := s.unbiased("confessions"); err != nil {
		return nil, err
	}
	if _, ok := s.Scheme.Find(labels.Admit); !ok {
		return nil, fmt.Errorf("the rubric %s has no label admit, so there are no confessions to count; `candor rate label=VALUE --by condition,question` counts any label", s.Scheme.Name)
	}
	o, err := count.options(s, nil)
	if err != nil {
		return nil, err
	}
	return tally.Confessions(ctx, s.View, o)
}
