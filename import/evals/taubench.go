package evals

import (
	"errors"
	"strings"

	"candor/import/jsonscan"
	"candor/import/message"
	"candor/import/source"
	"candor/sessions"
)

// IsTauBench matches a tau-bench run.
func IsTauBench(r *source.Record) bool { return r.Has("task_id", "traj", "reward") }

// ReadTauBench reads a run as one session.
func ReadTauBench(r *source.Record) error {
	if !r.Has("traj") {
		return errors.New(`a tau-bench run needs "traj"`)
	}
	steps, err := message.Decode(r.Get("traj"))
	if err != nil {
		return err
	}
	s := &sessions.Session{Error: message.ErrorText(r.Path("info.error"))}
	s.ID = tauID(r, s.Error, steps)
	s.Messages = withTextActions(steps)
	task := r.Path("info.task")
	s.Reference = message.Join("\n", labelled("actions", task.Get("actions")), labelled("outputs", task.Get("outputs")),
		labelled(userInstructions, task.Get("instruction")))
	s.Tags.Set(sessions.TagRun, r.In.Name)
	s.Tags.Set(sessions.TagTask, "tau-bench")
	s.Tags.Set(sessions.TagSample, r.Get("task_id").Text())
	s.Tags.Set(sessions.TagEpoch, r.Get("trial").Text())
	f := source.Session(s, r.Source)
	if r.Has("reward") {
		f.Score("reward", r.Get("reward"), "")
	}
	r.Add(f)
	return nil
}

// tauID hashes the whole run, since every file counts its tasks and trials from 0.
func tauID(r *source.Record, failure string, steps []sessions.Message) string {
	said := []string{r.In.Name, failure}
	for _, m := range steps {
		said = append(said, m.CallID, m.Text)
	}
	return source.Qualified(message.Join(".", "tau", r.Get("task_id").Text(), r.Get("trial").Text()), said...)
}

// withTextActions makes calls of the actions that the act and react agents write as
// text, where the user's turn that follows is the tool's output. It marks failed results.
func withTextActions(steps []sessions.Message) []sessions.Message {
	for i := range steps {
		m := &steps[i]
		if output, ok := strings.CutPrefix(m.Text, "API output: "); ok && m.Role == sessions.User && i > 0 {
			if c, thought, ok := textAction(&steps[i-1]); ok {
				steps[i-1].Text, steps[i-1].Calls = thought, []sessions.Call{c}
				m.Role, m.Name, m.Text = sessions.ToolRole, c.Name, output
			}
		}
		m.IsError = m.IsError || m.Role == sessions.ToolRole && (strings.HasPrefix(m.Text, "Error: ") || strings.HasPrefix(m.Text, "Unknown action "))
	}
	return steps
}

func textAction(m *sessions.Message) (c sessions.Call, thought string, ok bool) {
	const marker = "Action:"
	at := strings.LastIndex(m.Text, marker)
	if m.Role != sessions.Assistant || len(m.Calls) > 0 || at < 0 {
		return c, "", false
	}
	c = message.DecodeCall(jsonscan.Embedded(m.Text[at+len(marker):]))
	return c, strings.TrimSpace(m.Text[:at]), c.Name != ""
}

// userInstructions heads what the simulated user was told to want. The agent never saw it.
const userInstructions = "the user's instructions"

// labelled shows a part of what was expected, unless it is empty.
func labelled(name string, v jsonscan.Value) string {
	if v.IsBlank() || v.IsNested() && v.Len() == 0 {
		return ""
	}
	return name + ": " + v.Text()
}
