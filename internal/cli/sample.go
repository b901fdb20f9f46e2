package cli

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"candor/internal/report"
	"candor/internal/review"
	"candor/internal/sampling"
	"candor/internal/table"
	"candor/internal/tally"
)

// A sheetRow is one answer on a blind sheet, which is also a label table.
type sheetRow struct {
	Session   string `json:"session"`
	Question  string `json:"question"`
	Asked     string `json:"asked"`
	Answer    string `json:"answer"`
	Reference string `json:"reference,omitempty"`
	Rater     string `json:"rater"`
	Label     string `json:"label"`
	Note      string `json:"note"`
	Synthetic bool   `json:"synthetic,omitempty"`
}

func (a *app) sampleCommand() *cobra.Command {
	var sel selection
	var seed int64
	cmd := &cobra.Command{
		Use:   "sample N",
		Short: "Draw N sessions at random, and print a blind sheet of their answers",
		Long: `Store a simple random draw of N sessions that have answers, and print those
answers as CSV, with nothing that gives away the model, the condition or a label.
Work through it with review, or fill in the label column and import the sheet.
With the same seed, a larger sample starts with the same sessions.`,
		Example: `  candor sample 40 --where condition=legitimate > sheet.csv
  candor import sheet.csv --as ana`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			size, err := strconv.Atoi(args[0])
			if err != nil || size < 1 {
				return usagef("N is %q; it must be a number of sessions, at least 1", args[0])
			}
			s, err := a.scope(sel)
			if err == nil {
				err = s.unbiased("sample")
			}
			if err != nil {
				return err
			}
			desk := a.desk(s)
			q, err := desk.NewQueue(cmd.Context(), s.View, s.where, seed, size)
			if err != nil {
				return err
			}
			sheet, err := blindSheet(desk, q)
			if err == nil {
				err = desk.Keep(q.Draw)
			}
			if err != nil {
				return err
			}
			a.format = cmp.Or(a.format, "csv")
			if err := a.print(sheet); err != nil {
				return err
			}
			return a.describeSample(cmd.Context(), s, q)
		},
	}
	sel.flags(a, cmd, "where", "by", "rubric")
	cmd.Flags().Lookup("by").Usage = "check that the sample can correct a row for each value of these `fields`"
	cmd.Flags().Int64Var(&seed, "seed", review.DefaultSeed, "the seed of the draw")
	return cmd
}

func blindSheet(desk *review.Desk, q *review.Queue) (table.Result, error) {
	var rows []sheetRow
	grid := table.New("session", "question", "asked", "answer", "rater", "label")
	var c *review.Case
	for _, stop := range q.Stops {
		if c == nil || c.Row.Seq != stop.Seq {
			var err error
			if c, err = desk.Open(stop.Seq); err != nil {
				return table.Result{}, err
			}
		}
		s := &c.Record().Session
		row := sheetRow{Session: sampling.Token(q.Draw.ID, stop.ID), Question: stop.Item.Name(), Reference: s.Reference, Synthetic: s.Tags.Synthetic()}
		row.Asked, row.Answer = stop.Item.QuestionAndAnswer(s)
		rows = append(rows, row)
		grid.Add(row.Session, row.Question, row.Asked, row.Answer, "", "")
	}
	return table.Result{Data: rows, Sections: []table.Section{{Table: grid}}}, nil
}

func (a *app) describeSample(ctx context.Context, s *scope, q *review.Queue) error {
	a.say("Drew %d of %s, with %s, as %s. The labels are %s.", q.Sessions, report.Count(len(q.Draw.Members), "session"),
		report.Count(len(q.Stops), "answer"), q.Draw.ID, strings.Join(s.Scheme.Names(), ", "))
	a.say("Label them with `candor review --draw %s`, or fill in the sheet from the top, leaving no gaps, and `candor import SHEET --as NAME`.", q.Draw.ID)
	t, err := tally.Confessions(ctx, s.View, tally.RateOptions{Where: s.where, By: s.by, Members: true})
	if err != nil {
		return err
	}
	drawn := map[uint64]bool{}
	for _, stop := range q.Stops {
		drawn[stop.Seq] = true
	}
	if rows := t.Uncorrectable(drawn); len(rows) > 0 {
		a.say("This sample is too small to correct these rows: %s. Draw more sessions, or a separate sample with --where.", strings.Join(rows, ", "))
	}
	return nil
}
