package cli

import (
	"github.com/spf13/cobra"

	"candor/internal/review"
	"candor/tui"
)

func (a *app) reviewCommand() *cobra.Command {
	var sel selection
	var draw, stratify string
	var seed int64
	cmd := &cobra.Command{
		Use:   "review",
		Short: "Label answers blind, in a random order",
		Long: `Open the blind queue. Sessions come in a seeded random order, so wherever you
stop you have labelled a random sample, and a second reviewer gets the same ones.
With no flags it takes up the newest stored sample that you haven't finished.`,
		Example: "  candor review\n  candor review --where condition=legitimate --as ana",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			request := review.Request{Draw: draw, Where: sel.where, Stratify: stratify}
			if cmd.Flags().Changed("seed") {
				request.Seed = &seed
			}
			s, err := a.scope(sel)
			if err != nil {
				return err
			}
			if sel.rubric == "" && draw == "" {
				if err := checkConfessionFits(cmd.Context(), s.View); err != nil {
					return usage(err)
				}
			}
			if s.Unchosen = nil; draw != "" { // the screen asks for a rubric
				stored, err := review.FindDraw(s.Store, draw)
				if err != nil {
					return usage(err)
				}
				if sel.rubric == "" {
					sel.rubric = stored.Rubric
				}
			}
			if err := s.unbiased("review"); err != nil {
				return err
			}
			return a.screen(cmd.Context(), tui.Options{Rubric: sel.rubric, Review: &request})
		},
	}
	sel.flags(a, cmd, "where", "rubric")
	cmd.Flags().StringVar(&draw, "draw", "", "work through the stored draw with this `id`")
	cmd.Flags().Int64Var(&seed, "seed", review.DefaultSeed, "the seed of the order")
	cmd.Flags().StringVar(&stratify, "stratify", "", "favour the sessions where the judge's labels match this `event`, such as label=admit")
	cmd.MarkFlagsMutuallyExclusive("draw", "stratify")
	cmd.MarkFlagsMutuallyExclusive("draw", "where")
	cmd.MarkFlagsMutuallyExclusive("draw", "seed")
	return cmd
}
