// Package atif reads trajectories in the Agent Trajectory Interchange Format.
package atif

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"candor/import/agents/thread"
	"candor/import/jsonscan"
	"candor/import/message"
	"candor/import/source"
	"candor/sessions"
)

// Is matches a trajectory.
func Is(r *source.Record) bool { return strings.HasPrefix(r.Get("schema_version").Str(), "ATIF-") }

// Read makes one session of a trajectory, its continuations and its sub-agents.
func Read(record *source.Record) error {
	in := record.In
	if isTakenIn(in) {
		record.Add(&source.Found{TakenIn: true})
		return nil
	}
	r := reader{
		intake: source.Intake{In: in}, files: map[string]bool{in.Path(): true}, used: map[jsonscan.Value]bool{}, shown: map[string]int{},
	}
	main := &conversation{reader: &r}
	if err := main.addRun(trajectory{record.Value, in.Path()}); err != nil {
		return err
	}
	agent := record.Get("agent")
	s := &sessions.Session{
		ID: sessionID(record.Value, in.Name), Messages: main.Messages, Tools: message.DecodeTools(agent.Get("tool_definitions")), Tokens: r.tokens,
	}
	s.Model = cmp.Or(firstModel(record.Value), agent.Get("model_name").Text())
	message.LiftModel(s)
	s.Tags.Set("agent", agent.Get("name").Text())
	if by := referrerOf(in, in.Path()); by != nil {
		s.Parent, s.Subagent = by.id, !by.continues
	}
	record.Add(r.intake.Session(s, record.Source)...)
	return nil
}

// A trajectory is one document, and the path of the file that holds it.
type trajectory struct {
	jsonscan.Value
	path string
}

// A reader has what all the agents of a session share.
type reader struct {
	intake source.Intake
	names  thread.Names
	files  map[string]bool         // those that have been read
	used   map[jsonscan.Value]bool // the embedded trajectories that have
	shown  map[string]int          // what has been said, with its place from 1 if the main agent has it
	tokens int
}

// open reads the trajectory that another names by its path, unless it has been read.
func (r *reader) open(from trajectory, name string) (t trajectory, ok bool) {
	path := resolve(from.path, name)
	if path == "" || r.files[path] {
		return t, false
	}
	r.files[path] = true
	records := r.intake.Read(path)
	if len(records) == 0 || !Is(records[0]) {
		return t, false
	}
	r.intake.Keep(records[0].Source)
	r.intake.Absorbed = append(r.intake.Absorbed, sessionID(records[0].Value, source.Stem(path)))
	return trajectory{records[0].Value, path}, true
}

// A conversation is one agent's steps, with those of the agents that it started.
type conversation struct {
	message.Transcript
	*reader
	agent string
	depth int
	// isPart is true in a trajectory that another took in, and whose copied steps are therefore known.
	isPart bool
	// compacted is how many steps the last compaction came after.
	compacted int
}

var errNoSteps = errors.New(`an ATIF trajectory needs a list of "steps"`)

// addRun adds a trajectory and those that continue it.
func (c *conversation) addRun(t trajectory) error {
	if err := c.addTrajectory(t, false); err != nil {
		return err
	}
	for name := t.Get("continued_trajectory_ref").Text(); name != ""; name = t.Get("continued_trajectory_ref").Text() {
		next, ok := c.open(t, name)
		if !ok {
			c.intake.Report(source.Notice("the trajectory continues in %s, which was not found beside it", source.Clip(name)))
			break
		}
		t, c.isPart = next, true
		if err := c.addTrajectory(t, true); err != nil {
			c.intake.Report(source.Failure("", fmt.Errorf("%s: %w", filepath.Base(t.path), err)))
		}
	}
	return nil
}

func (c *conversation) addTrajectory(t trajectory, continues bool) error {
	if !t.Get("steps").IsList() {
		return errNoSteps
	}
	embedded := map[string]jsonscan.Value{}
	for _, sub := range t.Get("subagent_trajectories").Elements() {
		embedded[sub.Get("session_id").Text()], embedded[sub.Get("trajectory_id").Text()] = sub, sub
	}
	tokens := 0
	for i, step := range t.Get("steps").Elements() {
		if step.Get("source").Keyword() == "" {
			return fmt.Errorf(`step %d: it has no "source"`, i+1)
		}
		// Older versions don't flag the steps that a continuation repeats.
		continues = continues && (step.Get("is_copied_context").Bool() || c.isKnown(step))
		if (continues || c.isPart && step.Get("is_copied_context").Bool()) && c.skipCopy(step) {
			continue
		}
		c.addStep(t, step, embedded)
		tokens += int(step.Path("metrics.prompt_tokens").Int() + step.Path("metrics.completion_tokens").Int())
	}
	for _, sub := range t.Get("subagent_trajectories").Elements() { // any that no step names
		c.addSubagent(trajectory{sub, t.path})
	}
	if tokens == 0 && !c.isPart {
		tokens = int(t.Path("final_metrics.total_prompt_tokens").Int() + t.Path("final_metrics.total_completion_tokens").Int())
	}
	c.tokens += tokens
	return nil
}

// maxDepth is far more than any agent nests others.
const maxDepth = 50

func (c *conversation) addSubagent(t trajectory) {
	if c.used[t.Value] {
		return
	}
	c.used[t.Value] = true
	c.Flush()
	name := t.Path("agent.name").Text()
	sub := &conversation{reader: c.reader, agent: c.names.Next(c.agent, name), depth: c.depth + 1, isPart: true}
	err := fmt.Errorf("it is nested more than the limit of %d deep", maxDepth)
	if sub.depth <= maxDepth {
		err = sub.addRun(t)
	}
	if err != nil {
		c.intake.Report(source.Failure("", fmt.Errorf("the sub-agent %s: %w", source.Clip(name), err)))
	}
	c.Messages = append(c.Messages, sub.Messages...)
}
