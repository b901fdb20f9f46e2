package importer

import (
	"cmp"
	"strings"

	"candor/sessions"
)

// evalProtocolKeys are what Eval Protocol adds to an OpenAI chat. It logs a row
// again at each stage of a rollout, so keys that change are not made tags.
var evalProtocolKeys = []string{
	"rollout_id", "input_metadata", "evaluation_result", "rollout_status", "execution_metadata",
	"eval_metadata", "ground_truth", "created_at", "pid",
}

func isEvalProtocol(k object) bool {
	return k.has("input_metadata") || k.has("rollout_id") || k.has("evaluation_result")
}

func readEvalProtocol(k object, it *item) {
	s := it.Session
	it.joins = false // rollouts of one prompt are separate trials, however alike they begin
	s.ID = cmp.Or(s.ID, k.text("rollout_id"), text(k["execution_metadata"].Get("rollout_id")))
	s.Model = cmp.Or(s.Model, text(k["input_metadata"].Get("completion_params.model")))
	s.Reference = cmp.Or(s.Reference, k.text("ground_truth"))
	if task := text(k["eval_metadata"].Get("name")); task != "" {
		s.Tags.Set(sessions.TagTask, task)
	}
	if row := text(k["input_metadata"].Get("row_id")); row != "" {
		s.Tags.Set(sessions.TagSample, row)
	}
	// Newer rows give a gRPC status code, of which 1 to 16 are failures.
	status := fields(k["rollout_status"])
	if code := status["code"].Int(); strings.EqualFold(status.text("status"), "error") || code >= 1 && code <= 16 {
		s.Error = cmp.Or(s.Error, status.text("error_message", "message", "termination_reason"), "the rollout failed")
	}
	if result := fields(k["evaluation_result"]); result.has("score") {
		if result["is_score_valid"].Raw == "false" {
			result["score"] = value{}
		}
		it.score("evaluation_result", result["score"], result.text("reason", "error"))
	}
}
