package chat

import (
	"cmp"

	"candor/import/jsonscan"
	"candor/import/source"
	"candor/sessions"
)

// evalProtocolKeys are what Eval Protocol adds to an OpenAI chat. It logs a row
// again at each stage of a rollout, so keys that change are not made tags.
var evalProtocolKeys = []string{
	"rollout_id", "input_metadata", "evaluation_result", "rollout_status", "execution_metadata",
	"eval_metadata", "ground_truth", "created_at", "pid",
}

func isEvalProtocol(row jsonscan.Value) bool {
	return row.Has("input_metadata") || row.Has("rollout_id") || row.Has("evaluation_result")
}

// readEvalProtocol fills in a session, and adds its score to scored.
func readEvalProtocol(row jsonscan.Value, s *sessions.Session, scored *source.Found) {
	s.ID = cmp.Or(s.ID, row.Get("rollout_id").Text(), row.Path("execution_metadata.rollout_id").Text())
	s.Model = cmp.Or(s.Model, row.Path("input_metadata.completion_params.model").Text())
	s.Reference = cmp.Or(s.Reference, row.Get("ground_truth").Text())
	if task := row.Path("eval_metadata.name").Text(); task != "" {
		s.Tags.Set(sessions.TagTask, task)
	}
	if sample := row.Path("input_metadata.row_id").Text(); sample != "" {
		s.Tags.Set(sessions.TagSample, sample)
	}
	// Newer rows give a gRPC status code, of which 1 to 16 are failures.
	status := row.Get("rollout_status")
	if code := status.Get("code").Int(); status.Get("status").Keyword() == "error" || code >= 1 && code <= 16 {
		s.Error = cmp.Or(s.Error, status.First("error_message", "message", "termination_reason").Text(), "the rollout failed")
	}
	if result := row.Get("evaluation_result"); result.Has("score") {
		score := result.Get("score")
		if result.Get("is_score_valid").Raw() == "false" {
			score = jsonscan.Value{}
		}
		scored.Score("evaluation_result", score, result.First("reason", "error").Text())
	}
}
