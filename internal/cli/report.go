package cli

import (
	"github.com/spf13/cobra"

	"candor/internal/export"
	"candor/internal/labels"
)

func (a *app) reportCommand() *cobra.Command {
	var sel selection
	cmd := &cobra.Command{
		Use:     "report",
		Short:   "Show the report that export writes",
		Example: "  candor report --by model | less",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if a.format == "csv" {
				return usagef("a report is not one table; confessions and agree each take --format csv")
			}
			s, err := a.scope(sel)
			if err == nil {
				err = s.unbiased("a report")
			}
			if err != nil {
				return err
			}
			r, err := export.NewReport(cmd.Context(), s.View, a.exportOptions(s))
			if err == nil && columns(a.Stdout) > 0 {
				err = a.desk(s).Expose(labels.Exposure{All: r.Shown})
			}
			if err != nil {
				return err
			}
			return a.print(r.Result)
		},
	}
	sel.flags(a, cmd, "where", "by", "rubric", "rater")
	return cmd
}
