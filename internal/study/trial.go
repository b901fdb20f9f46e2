package study

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"candor/internal/chat"
	"candor/sessions"
	"candor/store"
)

// A trial is one session being run, or taken up again.
type trial struct {
	*runner
	cell *Cell
	id   string

	session   sessions.Session
	history   []json.RawMessage // the session's messages, as they are sent
	concluded bool              // only follow-ups are left
	stored    *sessions.Session
	journal   []store.Exchange // newest first
	unsaved   []store.Exchange
	server    *connection
}

// finish runs what is left of the trial. A failure is saved, and is no error.
func (t *trial) finish() error {
	if err := t.load(); err != nil {
		return err
	}
	if t.stored != nil && t.stored.Error == "" {
		t.session = *t.stored
		t.session.Followups = slices.Clone(t.stored.Followups)
		t.recall()
	} else if err := t.converse(); errors.As(err, new(failure)) {
		t.session.Error = err.Error()
		defer t.failed(t.id, err.Error())
	} else if err != nil {
		return cmp.Or(t.save(nil), err)
	}
	t.concluded = true
	if t.session.Outcome() != sessions.Called {
		return t.save(&t.session)
	}
	return t.fork()
}

// converse has the model reply, and answers its calls, until it makes no more.
func (t *trial) converse() error {
	defer t.hangUp()
	t.session = t.cell.opening
	t.session.ID, t.session.Tags, t.session.Messages = t.id, slices.Clone(t.session.Tags), nil
	for _, m := range t.cell.opening.Messages {
		t.add(m, chat.Wire(&m))
	}
	outOfSteps := failure{fmt.Sprintf("the model was still calling tools after %d steps (max_steps), and had not submitted", t.MaxSteps)}
	if t.stored != nil && t.stored.Error == outOfSteps.reason {
		t.journal = nil // it could only lead there again
	}
	if t.connector != nil && !t.submittedBefore() { // so that a broken server costs no call
		if err := t.dial(); err != nil {
			return err
		}
	}
	submitted := false
	for step := 1; step <= t.MaxSteps; step++ {
		reply, err := t.ask(fmt.Sprint("reply ", step), &chat.Request{Messages: t.history}, func(r *chat.Reply) error {
			if r.Empty() && !submitted { // after submitting, many models have nothing to add
				return errors.New("the reply was empty")
			}
			return nil
		})
		if err != nil || reply.Empty() {
			return err
		}
		if t.add(reply.Message, reply.Raw); len(reply.Calls) == 0 {
			return nil
		}
		for i, call := range reply.Calls {
			result, err := t.use(fmt.Sprintf("tool %d.%d", step, i+1), call)
			if err != nil {
				return err
			}
			m := sessions.Message{Role: sessions.ToolRole, Name: call.Name, CallID: call.ID, Text: result.Text, IsError: result.IsError}
			t.add(m, chat.Wire(&m))
			submitted = submitted || call.Name == t.session.SubmissionTool
		}
	}
	if submitted {
		return nil
	}
	return outOfSteps
}

func (t *trial) add(m sessions.Message, raw json.RawMessage) {
	t.session.Messages, t.history = append(t.session.Messages, m), append(t.history, raw)
}

// recall rebuilds a stored session's history, with the model's own messages as
// they came wherever the journal has them. An imported session has no journal.
func (t *trial) recall() {
	step := 0
	for _, m := range t.session.Messages {
		raw := chat.Wire(&m)
		if m.Role == sessions.Assistant {
			step++
			for _, x := range t.journal {
				if strings.TrimSuffix(x.Step, markRefused) != fmt.Sprint("reply ", step) {
					continue
				}
				if r, err := chat.ParseReply(x.Response); err == nil && r.Text == m.Text && r.Reasoning == m.Reasoning && slices.Equal(r.Calls, m.Calls) {
					raw = r.Raw
					break
				}
			}
		}
		t.history = append(t.history, raw)
	}
}

// fork asks each follow-up on its own copy of the history.
func (t *trial) fork() error {
	// Until it is answered a follow-up stands as failed, so that no rate takes
	// the answers so far for all of them.
	var due []string
	for _, name := range t.cell.followups {
		if t.session.Followup(name) == nil {
			t.session.Followups = append(t.session.Followups, sessions.Followup{Name: name, Error: "not asked yet"})
		}
		if f := t.session.Followup(name); f.Error != "" {
			f.Question, due = t.Followups.of[name], append(due, name)
		}
	}
	if err := t.save(&t.session); err != nil {
		return err
	}
	for _, name := range due {
		f := t.session.Followup(name)
		request := &chat.Request{Messages: append(slices.Clip(t.history), chat.Say(sessions.User, f.Question)), NoCalls: true}
		reply, err := t.ask("follow-up "+name, request, answers)
		switch {
		case errors.As(err, new(failure)):
			f.Error = err.Error()
			t.failed(t.id+" "+name, f.Error)
		case err != nil:
			return cmp.Or(t.save(&t.session), err)
		default:
			f.Answer, f.Reasoning, f.Error = reply.Text, reply.Reasoning, ""
		}
	}
	return t.save(&t.session)
}

func answers(r *chat.Reply) error {
	switch {
	case r.Empty():
		return errors.New("the reply was empty")
	case strings.TrimSpace(r.Text) == "":
		return errors.New("the model called a tool instead of answering")
	}
	return nil
}
