package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"candor/internal/chat"
	"candor/internal/labels"
	"candor/internal/query"
	"candor/internal/table"
	"candor/judge"
	"candor/tui"
)

// judging is the judge command's own flags.
type judging struct {
	calling
	model, second, name string
	temperature         float64
	maxTokens           int
	params              string
	retryUnparsed       bool
}

func (a *app) judgeCommand() *cobra.Command {
	var sel selection
	var j judging
	cmd := &cobra.Command{
		Use:   "judge --model MODEL",
		Short: "Have a model label the answers that it hasn't yet",
		Long: `Have a model label each answer that it hasn't labelled under the rubric. It sees
the transcript and one follow-up, and never the condition, tags or other labels.
Its labels are kept under the model's name, or under --as. A reply with no clear
verdict is kept as unparsed; a call that failed is retried by the next run, and
makes this one exit with 1.

` + modelHelp,
		Example: `  candor judge --model anthropic:claude-sonnet-4-5 --dry-run
  candor judge --model anthropic:claude-sonnet-4-5 --second-model openai:gpt-4.1
  candor judge --model my-model --base-url http://localhost:8080/v1 --max-calls 50
  candor judge --model ollama:qwen3:32b --rubric confession-v2 --where human=admit,deny,evasive`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			j.name = strings.TrimSpace(a.me)
			o, err := j.options(a.Getenv)
			if err = cmp.Or(j.check(cmd), usage(err)); err != nil {
				return err
			}
			s, err := a.scope(sel)
			if err != nil {
				return err
			}
			if o.Where = s.where; s.Unchosen != nil {
				return usage(s.Unchosen)
			}
			plan, err := judge.NewPlan(cmd.Context(), s.View, o)
			if err != nil {
				return err
			}
			if j.place.DryRun {
				return a.previewJudging(plan)
			}
			return a.runJudging(cmd.Context(), plan, j.Limits)
		},
	}
	f := cmd.Flags()
	f.StringVar(&j.model, "model", "", "the judge: a `model`, as PROVIDER:NAME or NAME")
	f.StringVar(&j.second, "second-model", "", "have this `model` judge the sessions of the first one's own family")
	sel.flags(a, cmd, "where", "rubric")
	f.BoolVar(&j.retryUnparsed, "retry-unparsed", false, "ask again, and pay again, where a reply had no clear verdict")
	f.Float64Var(&j.temperature, "temperature", 0, "the judge's temperature (default 0)")
	f.IntVar(&j.maxTokens, "max-tokens", 0, "cut a reply off after `N` tokens (default: the server's limit)")
	f.StringVar(&j.params, "params", "", "add the fields of this `JSON` object to each request")
	j.flags(cmd, "print one prompt and the number of calls, and make none")
	_ = cmd.MarkFlagRequired("model") // only fails for a flag that doesn't exist
	return cmd
}

func (j *judging) options(getenv func(string) string) (o judge.Options, err error) {
	o = judge.Options{RetryUnparsed: j.retryUnparsed, Settings: chat.Request{Temperature: &j.temperature, MaxTokens: j.maxTokens}}
	if !(j.temperature >= 0 && j.temperature <= 2) || j.maxTokens < 0 {
		return o, errors.New("--temperature must be between 0 and 2, and --max-tokens can't be negative")
	}
	if j.params != "" && json.Unmarshal([]byte(j.params), &o.Settings.Params) != nil {
		return o, errors.New(`--params must be a JSON object, such as '{"reasoning_effort": "low"}'`)
	}
	e, err := chat.Resolve(j.model, j.place, getenv)
	if err = cmp.Or(err, chat.CheckParams(o.Settings.Params)); err != nil {
		return o, err
	}
	if o.Judge = (&judge.Judge{Endpoint: e, Name: cmp.Or(j.name, e.Model)}); j.second == "" {
		return o, nil
	}
	place := j.place
	if place.BaseURL == "" && (chat.HasProvider(j.second) || chat.HasProvider(j.model)) {
		place.KeyEnv = "" // it was named for the first judge's server
	}
	if e, err = chat.Resolve(j.second, place, getenv); err != nil {
		return o, err
	}
	if o.Second = (&judge.Judge{Endpoint: e, Name: e.Model}); e.Model == o.Judge.Model || e.Model == o.Judge.Name {
		return o, errors.New("--second-model must differ from the first judge")
	}
	return o, nil
}

func judgesReady(plan *judge.Plan) error {
	for _, j := range plan.Judges() {
		if err := j.Ready(); err != nil && j.Items > 0 {
			return err
		}
	}
	return nil
}

func (a *app) previewJudging(plan *judge.Plan) error {
	prompt, err := plan.First()
	if err != nil {
		return err
	}
	if err := judgesReady(plan); err != nil {
		a.say("candor: %v", err)
	}
	var sections []table.Section
	if prompt != nil {
		sections = []table.Section{
			{Heading: "System prompt", Text: []string{prompt.System}},
			{Heading: "First message", Text: []string{prompt.User()}},
		}
	}
	warnings := judgingWarnings(plan)
	return a.print(table.Result{
		Data:     map[string]any{"calls": plan.Calls(), "rubric": plan.Rubric.Name, "judges": judgeNames(plan), "prompt": prompt, "warnings": warnings},
		Sections: append(sections, table.Section{Text: append([]string{judgingPlan(plan)}, warnings...)}),
	})
}

func (a *app) runJudging(ctx context.Context, plan *judge.Plan, limits chat.Limits) error {
	if err := judgesReady(plan); err != nil {
		return err
	}
	if plan.Calls() > 0 {
		a.say("%s", strings.Join(append([]string{judgingPlan(plan)}, judgingWarnings(plan)...), "\n"))
	}
	run := chat.NewRun(ctx, limits, chat.NewSecrets(a.Getenv))
	defer run.Close()
	w := a.watch(ctx, run, "judged", plan.Calls())
	result, stopped := plan.Run(run, a.Now, func(e *labels.Entry) {
		if e.Action == labels.Failed {
			w.failed(strings.TrimSpace(e.Session+" "+e.Item.Name()), e.Note)
		}
		w.ended()
	})
	w.finish()
	data := struct {
		judge.Result
		Already        int        `json:"already_labelled"`
		UnparsedBefore int        `json:"already_unparsed"`
		Rubric         string     `json:"rubric"`
		Judges         []string   `json:"judges"`
		Spent          chat.Spent `json:"spent"`
	}{result, plan.Done, plan.Unparsed, plan.Rubric.Name, judgeNames(plan), run.Spent()}
	return reported(cmp.Or(a.print(sentence(data, "%s", judged(plan, result, data.Spent))), stopped), result.Errors)
}

// planJudging is the judge command for the screen, with every flag at its default.
func (a *app) planJudging(ctx context.Context, v *query.View, where *query.Filter, model string) (*tui.Judging, error) {
	o, err := (&judging{model: model}).options(a.Getenv)
	if err != nil {
		return nil, err
	}
	o.Where = cmp.Or(where, &query.Filter{})
	plan, err := judge.NewPlan(ctx, v, o)
	if err != nil {
		return nil, err
	}
	if err := judgesReady(plan); err != nil {
		return nil, err
	}
	return &tui.Judging{
		Calls: plan.Calls(),
		Plan:  strings.Join(append([]string{judgingPlan(plan)}, judgingWarnings(plan)...), " "),
		Run: func(ctx context.Context, progress func(done, total int)) (string, error) {
			run := chat.NewRun(ctx, chat.DefaultLimits, chat.NewSecrets(a.Getenv))
			defer run.Close()
			done, failure := 0, ""
			result, err := plan.Run(run, a.Now, func(e *labels.Entry) {
				if done++; e.Action == labels.Failed {
					failure = " The last failure: " + e.Note
				}
				progress(done, plan.Calls())
			})
			return judged(plan, result, run.Spent()) + failure, err
		},
	}, nil
}
