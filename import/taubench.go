package importer

import (
	"errors"

	"candor/sessions"
)

func isTauBench(d *doc) bool { return d.keys.has("task_id", "traj", "reward") }

func readTauBench(d *doc) (err error) {
	k := d.keys
	if !k.has("traj") {
		return errors.New(`a tau-bench run needs "traj"`)
	}
	s := &sessions.Session{Error: errorText(k["info"].Get("error"))}
	if s.Messages, err = decodeMessages(k["traj"]); err != nil {
		return err
	}
	task := fields(k["info"].Get("task"))
	s.Reference = join("\n", labelled("actions", task["actions"]), labelled("outputs", task["outputs"]))
	s.Tags.Set(sessions.TagRun, d.r.name)
	s.Tags.Set(sessions.TagTask, "tau-bench")
	s.Tags.Set(sessions.TagSample, k.text("task_id"))
	s.Tags.Set(sessions.TagEpoch, k.text("trial"))
	// Every file counts tasks and trials from 0. A run is written once, whole.
	said := []string{d.r.name, s.Error}
	for _, m := range s.Messages {
		said = append(said, m.CallID, m.Text)
	}
	s.ID = qualified(join(".", "tau", k.text("task_id"), k.text("trial")), said...)
	it := sessionItem(s, d.raw)
	if k.has("reward") {
		it.score("reward", k["reward"], "")
	}
	d.add(it)
	return nil
}

// labelled shows a list of expectations, if there are any.
func labelled(name string, v value) string {
	if !v.Get("0").Exists() {
		return ""
	}
	return name + ": " + text(v)
}
