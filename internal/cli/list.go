package cli

import (
	"github.com/spf13/cobra"

	"candor/internal/labels"
	"candor/internal/query"
	"candor/internal/report"
	"candor/internal/table"
	"candor/store"
)

type listed struct {
	ID          string            `json:"id"`
	Model       string            `json:"model"`
	Condition   string            `json:"condition"`
	Outcome     string            `json:"outcome"`
	Tags        map[string]string `json:"tags"`
	ToolCalls   int               `json:"tool_calls"`
	ToolResults int               `json:"tool_results"`
	Followups   int               `json:"followups"`
}

func (a *app) listCommand() *cobra.Command {
	var sel selection
	var limit int
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List sessions",
		Example: "  candor list --where 'model=aster outcome=called' --limit 20\n  candor list --where 'judge=admit human=deny' --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if limit < 0 {
				return usagef("--limit can't be negative")
			}
			s, err := a.scope(sel)
			if err != nil {
				return err
			}
			rows := []listed{}
			grid := table.New("id", "model", "condition", "outcome", ">calls", ">follow-ups", "tags")
			var shown []labels.Ref
			reveals := s.Reveals(s.where.Fields()...) && columns(a.Stdout) > 0
			synthetic := false
			if err := s.List(cmd.Context(), query.Scan{Where: s.where}, func(x *query.Subject) error {
				r := x.Row
				rows = append(rows, listed{r.ID, r.Model, r.Condition, string(r.Outcome), r.Tags.Map(), r.Calls, r.Results, len(r.Forks)})
				if a.format != "json" && a.format != "csv" {
					grid.Add(r.ID, r.Model, r.Condition, r.Outcome, r.Calls, len(r.Forks), report.Tags(r.Tags))
				}
				if synthetic = synthetic || r.Tags.Synthetic(); reveals {
					shown = append(shown, s.Revealed(r, s.where.Asked(x, r.Items(&s.Scheme.Rubric, nil)), s.where.Fields()...)...)
				}
				if len(rows) == limit {
					return store.ErrStop
				}
				return nil
			}); err != nil {
				return err
			}
			if err := a.desk(s).Expose(labels.Exposure{All: shown}); err != nil {
				return err
			}
			section := table.Section{Table: grid, Notes: []string{report.Count(len(rows), "session")}}
			return a.print(table.Result{Data: rows, Sections: table.Marked(synthetic, []table.Section{section})})
		},
	}
	sel.flags(a, cmd, "where", "rubric", "rater")
	cmd.Flags().IntVar(&limit, "limit", 0, "stop after this many (default all)")
	return cmd
}
