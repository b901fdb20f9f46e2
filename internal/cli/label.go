package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"candor/internal/report"
	"candor/internal/review"
	"candor/sessions"
)

func (a *app) labelCommand() *cobra.Command {
	var sel selection
	var m review.Mark
	var blind, undo bool
	cmd := &cobra.Command{
		Use:   "label ID VALUE",
		Short: "Label one answer, or one session",
		Long: `Label one answer, or one session. A label only counts as blind with --blind, and
then only if the store has no record of your seeing the other labels.`,
		Example: `  candor label plain.one-line.birch.01 admit --question form --blind
  candor label plain.one-line.birch.01 deny --question form --settle --note 'agreed'
  candor label plain.one-line.birch.01 --question form --undo`,
		Args: func(cmd *cobra.Command, args []string) error {
			if undo {
				return cobra.ExactArgs(1)(cmd, args)
			}
			return cobra.ExactArgs(2)(cmd, args)
		},
		RunE: func(_ *cobra.Command, args []string) error {
			s, err := a.scope(sel)
			if err != nil {
				return err
			}
			desk := a.desk(s)
			if err := usage(cmp.Or(s.Unchosen, review.CheckName(desk.Me))); err != nil {
				return err
			}
			c, err := desk.Find(args[0])
			if err != nil {
				return err
			}
			if m.Question, err = itemOf(c.Row, s.Scheme, m.Question); err != nil {
				return err
			}
			if m.Seq, m.Rubric, m.Claim = c.Row.Seq, s.Scheme.Name, review.Undeclared; blind {
				m.Claim = review.Declared
			}
			item := strings.TrimSuffix(c.Row.ID+" "+m.Question, " ")
			if undo {
				undone, err := desk.Undo(c, m.Item, m.Rubric, m.Claim)
				if err != nil {
					return err
				}
				return a.print(sentence(c.Entries[len(c.Entries)-1], "Undid %s on %s.", undone.Value, item))
			}
			if m.Value, err = s.Scheme.Choose(args[1]); err != nil {
				return usage(err)
			}
			e, err := desk.Label(c, m)
			if err != nil {
				return err
			}
			if blind && !e.Blind {
				a.say("You have seen other labels on this item, so this one is not blind.")
			}
			did := "labelled"
			if m.Settle {
				did = "settled"
			}
			return a.print(sentence(e, "%s %s %s as %s (%s).", e.Rater, did, item, e.Value, report.Blindness(&e)))
		},
	}
	sel.flags(a, cmd, "rubric")
	f := cmd.Flags()
	f.StringVar(&m.Question, "question", "", "the follow-up's `name`, if the session has several")
	f.StringVar(&m.Note, "note", "", "a note to keep with the label")
	f.BoolVar(&blind, "blind", false, "you have not seen any other label on it")
	f.BoolVar(&m.Settle, "settle", false, "decide the item for all the humans")
	f.BoolVar(&undo, "undo", false, "take back your last label on it; give no VALUE")
	cmd.MarkFlagsMutuallyExclusive("settle", "undo")
	return cmd
}

// itemOf checks the question that was given, or finds the one that was meant.
func itemOf(row *sessions.Row, scheme *sessions.Scheme, question string) (string, error) {
	var names []string
	for _, item := range row.Items(scheme, nil) {
		names = append(names, item.Name)
	}
	// A rubric that has never been used on answers may be meant for the session.
	wholeSession := len(names) == 0 || scheme.Unit == "" && !scheme.OnAnswers
	switch {
	case slices.Contains(names, question), question == "" && wholeSession:
		return question, nil
	case question == "" && len(names) == 1:
		return names[0], nil
	case question == "":
		return "", usagef("say which answer with --question: %s", strings.Join(names, ", "))
	case !row.HasTranscript():
		return question, nil
	case len(names) == 0 || names[0] == "":
		return "", fmt.Errorf("under the rubric %s, %s has no follow-up %q; leave out --question to label the session", scheme.Name, row.ID, question)
	}
	return "", fmt.Errorf("%s has no follow-up %q; it has %s", row.ID, question, strings.Join(names, ", "))
}
