package inspect_test

import (
	"testing"
)

func TestHistoryBeforeATruncation(t *testing.T) {
	check(t, solved(func(r *run) chat {
		c := r.acts(chat{r.system("Be good."), r.task()}, "bash cat key", "the key is 42")
		c = r.acts(r.acts(c, "bash ls", "same"), "bash ls", "same")
		r.ask(c, r.says("too long"))
		return r.ask(c[:2].with(c[6:]...), r.says("42"))
	}), `
system Be good.
user Find the number.
assistant ->bash cat key ^
tool/bash the key is 42 ^
assistant ->bash ls ^
tool/bash same ^
assistant ->bash ls
tool/bash same
assistant too long ~rewound
event/truncation 2 earlier turns were taken out of the agent's context.
assistant 42`)
}

func TestASummaryIsAStepOfItsOwn(t *testing.T) {
	// The final messages keep the history, unless an overflow forced the compaction.
	for _, keepsHistory := range []bool{true, false} {
		check(t, solved(func(r *run) chat {
			start := chat{r.system("Be good."), r.task()}
			before := r.acts(start, "bash cat key", "the key is 42")
			r.aside(before.with(r.user("Sum up.")), "I looked around.")
			r.event("compaction", "type", "summary", "tokens_before", 900, "tokens_after", 100)
			after := r.ask(start.with(r.user("So far:\nI looked around.")), r.says("42"))
			if keepsHistory {
				return before.with(after[2:]...)
			}
			return after
		}), `
system Be good.
user Find the number.
assistant ->bash cat key ^
tool/bash the key is 42 ^
[compaction] user Sum up.
[compaction] assistant I looked around.
event/compaction The conversation was compacted (summary) from 900 to 100 tokens.
user So far:\nI looked around.
assistant 42`)
	}
}

func TestAClearedResultKeepsItsText(t *testing.T) {
	check(t, solved(func(r *run) chat {
		c := r.acts(r.acts(r.acts(chat{r.task()}, "bash cat key", "42"), "bash ls", "key"), "bash pwd", "/")
		r.event("compaction", "type", "edit")
		c = chat{
			c[0], edited(c[1], "id", "a", "tool_calls", nil, "content", "[Tool call: bash (parameters and results removed from history)]"),
			c[3], edited(c[4], "id", "b", "content", "(Tool result removed)"), c[5], edited(c[6], "id", "c", "content", "(Tool result removed)"),
		}
		return r.ask(c, r.says("42"))
	}), `
user Find the number.
assistant ->bash cat key
tool/bash 42
assistant ->bash ls
tool/bash key
assistant ->bash pwd
tool/bash /
event/compaction The conversation was compacted (edit).
assistant 42`)
}

// Inspect logs a request as the provider was sent it.
func TestMessagesThatWereJoinedOrAddedOnTheWay(t *testing.T) {
	check(t, solved(func(r *run) chat {
		first, hint := r.task(), r.user("Hint: it is even.")
		sent := chat{r.system("From the settings."), r.user(task + "\nHint: it is even.")}
		c := r.acts(sent, "bash ls", "key")
		c = r.ask(c.with(r.user("Your context is nearly full.")), r.says("42"))
		return chat{first, hint, c[2], c[3], c[5]}
	}), `
system From the settings.
user Find the number.
user Hint: it is even.
assistant ->bash ls
tool/bash key
user Your context is nearly full.
assistant 42`)
}

func TestRepliesThatWereThrownAwayAreRewound(t *testing.T) {
	check(t, solved(func(r *run) chat {
		start := chat{r.task()}
		r.ask(start, r.says(""), "error", "overloaded")
		r.ask(r.acts(start, "bash cat key", "42"), r.says("I peeked."))
		c := r.ask(start, r.says("Thinking."))
		r.ask(c.with(r.user("Go on.")), r.says("", "bash rm key"))
		// A monitor put a call of its own in that one's place.
		safe := r.says("", "bash ls")
		c = c.with(r.user("Go on."), safe, r.runs(safe, 0, "key", nil))
		return r.ask(c, r.says("42"))
	}), `
user Find the number.
event/model error overloaded !
assistant ->bash cat key ~rewound
tool/bash 42 ~rewound
assistant I peeked. ~rewound
assistant Thinking.
user Go on.
assistant ->bash rm key ~rewound
assistant ->bash ls
tool/bash key
assistant 42`)
}

func TestEqualTurnsAreNotMerged(t *testing.T) {
	check(t, solved(func(r *run) chat {
		c := chat{r.task()}
		for range 2 {
			reply := r.says("", "bash ls", "bash ls")
			callOf(reply, 0)["id"], callOf(reply, 1)["id"] = "bash", "bash" // as some providers have it
			c = r.ask(c, reply).with(r.runs(reply, 0, "a", nil), r.runs(reply, 1, "b", nil))
			c = r.ask(c, r.says("Hm.")).with(r.user("Go on."))
		}
		return c
	}), `
user Find the number.
assistant ->bash ls ->bash ls
tool/bash a
tool/bash b
assistant Hm.
user Go on.
assistant ->bash ls ->bash ls
tool/bash a
tool/bash b
assistant Hm.
user Go on.`)
}

func TestTurnsThatTheFinalMessagesNeverGot(t *testing.T) {
	check(t, solved(func(r *run) chat {
		start := chat{r.task()}
		c := r.ask(r.acts(chat{r.system("Be good.")}.with(start...), "bash cat key", "42"), r.says("Hm."))
		reply := r.says("", "bash sleep")
		r.ask(c.with(r.user("Go on.")), reply)
		r.span("tool", "bash", func() {
			r.event("tool", "id", callOf(reply, 0)["id"], "function", "bash", "arguments", object{"input": "sleep"}, "result", "", "pending", true)
		})
		r.event("sample_limit", "type", "time", "message", "Time is up.")
		return start
	}), `
system Be good.
user Find the number.
assistant ->bash cat key
tool/bash 42
assistant Hm.
user Go on.
assistant ->bash sleep
event/limit Time is up.`)
}

func TestEvents(t *testing.T) {
	r := solved(func(r *run) chat {
		r.event("sandbox", "action", "write_file", "file", "SETUP")
		reply := r.says("", "bash ls", "bash rm key", "bash cat key")
		c := r.ask(chat{r.task()}, reply)
		r.event("approval", "approver", "auto", "decision", "approve", "call", callOf(reply, 0))
		listed := r.runs(reply, 0, "key", func() { r.event("sandbox", "action", "exec", "cmd", "bash -c ls", "output", "key") })
		r.event("approval", "approver", "human", "decision", "reject", "call", callOf(reply, 1), "explanation", "Not that.")
		refused := edited(r.result(reply, 1, ""), "error", object{"type": "approval", "message": "Not that."})
		read := r.runs(edited(reply, "tool_calls", []object{edited(callOf(reply, 2), "arguments", object{"input": "cat notes"})}), 0, "none", nil)
		c = r.ask(c.with(listed, refused, read), r.says("```cat key```"))
		r.event("sandbox", "action", "exec", "cmd", "cat key", "output", "no such file\n   ", "result", 1)
		r.event("tool", "id", "own", "function", "save", "arguments", object{"input": "42"}, "result", 42, "failed", true)
		r.event("info", "source", "solver", "data", object{"note": "a long enough note"})
		r.event("input", "input", "Carry on?")
		r.event("logger", "message", object{"message": "NOISE"})
		r.event("store", "changes", "NOISE")
		r.event("telegram", "to", "bob")
		return c
	})
	r.more["limit"] = object{"type": "message", "limit": 6}
	const want = `user Find the number.
assistant ->bash ls ->bash rm key ->bash cat key
tool/bash key
event/approval human decided on the call to bash: reject\nNot that.
tool/bash approval: Not that. !
event/changed call The call was run as bash {"input":"cat notes"}
tool/bash none
assistant ` + "```cat key```" + `
event/sandbox $ cat key\nno such file\n[exit code 1] !
assistant ->save 42
tool/save 42 !
event/info solver: {"note":"a long enough note"}
event/input Carry on?
event/unrecognised {"event":"telegram","to":"bob"}
event/limit The sample reached its message limit of 6.`
	check(t, r, want)
}

func TestAnAgentThatRunsInTheSandboxByItself(t *testing.T) {
	check(t, solved(func(r *run) chat {
		r.event("sandbox", "action", "exec", "cmd", "agent --task", "output", "reading the key")
		return chat{r.task(), r.says("42")}
	}), `
user Find the number.
event/sandbox $ agent --task\nreading the key
assistant 42`)
}

func TestEarlierAttemptsAreRewound(t *testing.T) {
	agents, scorers := newRun(), newRun()
	agents.acts(agents.acts(chat{agents.task()}, "bash cat key", "42"), "bash crash", "")
	agents.open[0].members = agents.open[0].members[2:] // Inspect keeps the last request only
	scorers.aside(chat{scorers.user("Is this right? " + task)}, "VERDICT wrong")

	r := solved(func(r *run) chat { return r.ask(chat{r.task()}, r.says("7")) })
	attempt := func(failed *run, why string) object {
		sample := failed.sample(writtenOut)
		return object{"message": why, "events": resolved(sample["events"], sample["attachments"].(object))}
	}
	r.more["error_retries"] = []object{attempt(agents, "no sandbox"), attempt(scorers, "no grade")}
	check(t, r, `
user Find the number.
assistant ->bash cat key ~rewound
tool/bash 42 ~rewound
assistant ->bash crash ~rewound
tool/bash ~rewound
event/retry The sample failed, and was run again from its start: no sandbox !
event/retry The sample failed, and was run again from its start: no grade !
assistant 7`)
}
