package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"candor/internal/export"
	"candor/internal/tally"
)

func (a *app) exportCommand() *cobra.Command {
	var sel selection
	var mine bool
	cmd := &cobra.Command{
		Use:   "export FILE",
		Short: "Write the report (.html, .md), the labels (.csv) or everything (.jsonl)",
		Long: `Write what the file's extension calls for. Whatever is written as .csv or .jsonl,
import reads back. The file is replaced whole or not at all, and never if it is
the store or was imported into it.`,
		Example: "  candor export report.html --by model\n  candor export ana.csv --mine\n  candor export study.jsonl",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			format := export.Format(args[0])
			if !slices.Contains(export.Formats, format) {
				return usage(export.ErrExtension)
			}
			s, err := a.scope(sel)
			if isReport := format == "md" || format == "html"; err == nil && isReport {
				if err = s.unbiased("a report"); mine {
					err = usagef("--mine is for .csv and .jsonl")
				}
			}
			if err != nil {
				return err
			}
			o := a.exportOptions(s)
			if mine {
				o.Only = s.Me
			}
			if err := export.File(cmd.Context(), s.View, args[0], o); err != nil {
				return err
			}
			return a.print(sentence(map[string]string{"file": args[0]}, "Wrote %s.", args[0]))
		},
	}
	sel.flags(a, cmd, "where", "by", "rubric", "rater")
	cmd.Flags().BoolVar(&mine, "mine", false, "write only your own labels, to send to another reviewer")
	return cmd
}

func (a *app) exportOptions(s *scope) export.Options {
	words := []string{"candor"}
	for _, arg := range a.args {
		words = append(words, tally.ShellQuote(arg))
	}
	return export.Options{Where: s.where, By: s.by, Command: strings.Join(words, " "), Version: Version()}
}
