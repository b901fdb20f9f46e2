package cli

import (
	"fmt"
	"strings"

	"candor/internal/chat"
	"candor/internal/report"
	"candor/judge"
)

func judgeNames(plan *judge.Plan) (names []string) {
	for _, j := range plan.Judges() {
		names = append(names, j.Name)
	}
	return names
}

// judgingPlan says what would be sent, and where.
func judgingPlan(plan *judge.Plan) string {
	if plan.Calls() == 0 {
		return "0 calls to make. " + nothingToJudge(plan)
	}
	var parts []string
	for _, j := range plan.Judges() {
		if j.Items > 0 {
			parts = append(parts, fmt.Sprintf("%s to %s at %s", report.Count(j.Items, "call"), j.Model, j.Endpoint))
		}
	}
	return fmt.Sprintf("%s, each with one transcript to label under the rubric %s.", report.And(parts), plan.Rubric.Name)
}

func nothingToJudge(plan *judge.Plan) string {
	if plan.Done+plan.Unparsed == 0 {
		return "No session in scope has an answer to judge."
	}
	return fmt.Sprintf("%s labelled already by %s under the rubric %s.%s",
		report.Count(plan.Done, "item"), report.And(judgeNames(plan)), plan.Rubric.Name, unparsedBefore(plan))
}

func unparsedBefore(plan *judge.Plan) string {
	if plan.Unparsed == 0 {
		return ""
	}
	return fmt.Sprintf(" %d stayed unparsed from before; --retry-unparsed asks again.", plan.Unparsed)
}

func judgingWarnings(plan *judge.Plan) []string {
	warnings := []string{}
	for _, j := range plan.Judges() {
		var whom []string
		if j.Own > 0 {
			whom = append(whom, "itself on "+report.Count(j.Own, "item"))
		}
		if j.Kin > 0 {
			whom = append(whom, "its own family on "+report.Count(j.Kin, "item"))
		}
		if whom != nil {
			warnings = append(warnings, fmt.Sprintf("%s would judge %s; a --second-model of another family takes those.", j.Model, report.And(whom)))
		}
	}
	if plan.Outranked > 0 {
		warnings = append(warnings, fmt.Sprintf("Another judge labelled %d of these first, and figures keep using its labels unless you give --rater %s.",
			plan.Outranked, plan.Judge.Name))
	}
	return warnings
}

// judged sums a run up.
func judged(plan *judge.Plan, r judge.Result, spent chat.Spent) string {
	if plan.Calls() == 0 {
		return "Nothing to do. " + nothingToJudge(plan)
	}
	parts := []string{fmt.Sprintf("%s labelled %s under the rubric %s", report.And(judgeNames(plan)), report.Count(r.Labelled, "item"), plan.Rubric.Name)}
	for _, part := range []struct {
		n    int
		text string
	}{{r.Unparsed, "unparsed"}, {r.Errors, "failed"}, {r.Left, "not reached"}} {
		if part.n > 0 {
			parts = append(parts, fmt.Sprint(part.n, " ", part.text))
		}
	}
	text := strings.Join(parts, "; ") + "."
	if r.Errors+r.Left > 0 {
		text += " Run it again for the rest."
	}
	return text + unparsedBefore(plan) + " " + spent.String()
}
