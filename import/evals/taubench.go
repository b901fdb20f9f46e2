package evals

import (
	"errors"

	"candor/import/jsonscan"
	"candor/import/message"
	"candor/import/source"

	"candor/sessions"
)

// IsTauBench matches a tau-bench run.
func IsTauBench(r *source.Record) bool { return r.Has("task_id", "traj", "reward") }

// ReadTauBench reads a run as one session.
func ReadTauBench(r *source.Record) (err error) {
	k := r.Value
	if !k.Has("traj") {
		return errors.New(`a tau-bench run needs "traj"`)
	}
	s := &sessions.Session{Error: message.ErrorText(k.Get("info").Get("error"))}
	if s.Messages, err = message.Decode(k.Get("traj")); err != nil {
		return err
	}
	task := k.Get("info").Get("task")
	s.Reference = message.Join("\n", labelled("actions", task.Get("actions")), labelled("outputs", task.Get("outputs")))
	s.Tags.Set(sessions.TagRun, r.In.Name)
	s.Tags.Set(sessions.TagTask, "tau-bench")
	s.Tags.Set(sessions.TagSample, k.Get("task_id").Text())
	s.Tags.Set(sessions.TagEpoch, k.Get("trial").Text())
	// Every file counts tasks and trials from 0. A run is written once, whole.
	said := []string{r.In.Name, s.Error}
	for _, m := range s.Messages {
		said = append(said, m.CallID, m.Text)
	}
	s.ID = source.Qualified(message.Join(".", "tau", k.Get("task_id").Text(), k.Get("trial").Text()), said...)
	it := source.Session(s, r.Source)
	if k.Has("reward") {
		it.Score("reward", k.Get("reward"), "")
	}
	r.Add(it)
	return nil
}

// labelled shows a list of expectations, if there are any.
func labelled(name string, v jsonscan.Value) string {
	if !v.At(0).Exists() {
		return ""
	}
	return name + ": " + v.Text()
}
