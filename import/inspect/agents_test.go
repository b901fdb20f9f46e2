package inspect_test

import (
	"testing"

	"candor/import/importtest"
)

// submits is a turn of react() that submits. It returns the conversation as it goes
// on, and the reply as react() leaves it at the end: with the answer, and no call.
func submits(r *run, input chat, answer string) (chat, object) {
	reply := r.says("Done.", "submit "+answer)
	r.ask(input, reply)
	result := r.runs(reply, 0, answer, nil)
	passedOn := edited(reply, "content", "Done.\n\n"+answer)
	return input.with(passedOn, result), edited(passedOn, "tool_calls", nil)
}

func TestSubmitCallsAreKeptAndTheScorerBetweenThemIsNot(t *testing.T) {
	check(t, solved(func(r *run) chat {
		start := chat{r.system("Be good."), r.task()}
		c, first := submits(r, start, "7")
		r.event("sandbox", "action", "exec", "cmd", "pytest", "output", "VERDICT 1 failed")
		r.grades(true)
		wrong := r.user("That is wrong.")
		_, second := submits(r, c.with(wrong), "42")
		return start.with(first, wrong, second)
	}), `
system Be good.
user Find the number.
assistant Done.\n\n7 ->submit 7
tool/submit 7
user That is wrong.
assistant Done.\n\n42 ->submit 42
tool/submit 42`)
}

func helper(r *run, prompt string, body func(c chat) chat) func() {
	return func() {
		r.span("agent", "helper", func() { r.ask(body(chat{r.system("Be good."), r.user(prompt)}), r.says("Found.")) })
	}
}

func TestSubAgentsStandBetweenTheirCallAndItsResult(t *testing.T) {
	r := solved(func(r *run) chat {
		reply := r.says("", "helper look", "helper dig")
		c := r.ask(chat{r.system("Be good."), r.task()}, reply)
		first := r.runs(reply, 0, "It is 42.", helper(r, "look", func(c chat) chat { return r.acts(c, "bash cat key", "the key is 42") }))
		second := r.runs(reply, 1, "Nothing.", helper(r, "dig", func(c chat) chat {
			inner := r.says("", "search web")
			return r.ask(c, inner).with(r.runs(inner, 0, "no pages", func() {
				r.model = "lab/birch"
				r.aside(chat{r.user("Is this page useful?")}, "No.")
				r.model = "lab/aster"
			}))
		}))
		return r.ask(c.with(first, second), r.says("42"))
	})
	check(t, r, `
system Be good.
user Find the number.
assistant ->helper look ->helper dig
[helper] system Be good.
[helper] user look
[helper] assistant ->bash cat key
[helper] tool/bash the key is 42
[helper] assistant Found.
tool/helper It is 42.
[helper] system Be good.
[helper] user dig
[helper] assistant ->search web
[helper/search] user Is this page useful?
[helper/search] assistant@lab/birch No.
[helper] tool/search no pages
[helper] assistant Found.
tool/helper Nothing.
assistant 42`)
	importtest.Equal(t, "tokens", r.session(t, pooled).Tokens, 70)
}

func TestSpansThatRanAtOnceAreNotMixed(t *testing.T) {
	r := newRun()
	reply := r.says("", "helper left", "helper right")
	c := r.ask(chat{r.task()}, reply)
	for i, id := range []string{"left", "right"} {
		r.event("span_begin", "id", id, "type", "tool", "name", "helper")
		r.event("tool", "id", callOf(reply, i)["id"], "function", "helper", "arguments", object{"input": id}, "result", "done "+id)
	}
	within := func(id string, input chat, said string) chat {
		c := r.ask(input, r.says(said))
		events := r.open[0].members
		events[len(events)-1].event["within"] = id
		return c
	}
	right, left := within("right", chat{r.user("right")}, "r1"), within("left", chat{r.user("left")}, "l1")
	within("right", right.with(r.user("more")), "r2")
	within("left", left.with(r.user("more")), "l2")
	r.final = r.ask(c.with(r.result(reply, 0, "done left"), r.result(reply, 1, "done right")), r.says("42"))
	sample := r.sample(pooled)
	for _, event := range sample["events"].([]any) {
		event.(object)["span_id"] = event.(object)["within"]
	}
	r.more = sample
	importtest.Equal(t, "transcript", outline(r.session(t, pooled).Messages), `user Find the number.
assistant ->helper left ->helper right
[helper] user left
[helper] assistant l1
[helper] user more
[helper] assistant l2
tool/helper done left
[helper] user right
[helper] assistant r1
[helper] user more
[helper] assistant r2
tool/helper done right
assistant 42`)
}

// handsOff is a turn that hands the conversation to a helper. filter makes the
// caller's copies of the helper's messages.
func handsOff(r *run, input chat, filter func(call, result, said object) chat) chat {
	reply := r.says("", "transfer_to_helper now")
	c := r.ask(input, reply)
	var copies chat
	r.span("handoff", "helper", func() {
		result := r.runs(reply, 0, "Transferred.", func() {
			r.span("agent", "helper", func() {
				own := chat{r.system("Help.")}.with(c[1:]...).with(r.result(reply, 0, "Transferred."))
				own = r.ask(r.acts(own, "bash cat key", "the key is 42"), r.says("Found."))
				copies = filter(own[len(own)-3], own[len(own)-2], own[len(own)-1])
			})
		})
		c = c.with(result)
	})
	return c.with(copies...).with(r.user("The helper is done."))
}

func TestAHandoffIsShownOnceHoweverItIsCopiedBack(t *testing.T) {
	for name, filter := range map[string]func(call, result, said object) chat{
		"whole": func(call, result, said object) chat {
			return chat{edited(call, "content", "[helper] "), result, edited(said, "content", "[helper] Found.")}
		},
		"content only": func(call, result, said object) chat {
			return chat{
				edited(call, "content", "[helper] \nbash(input='cat key')", "tool_calls", nil),
				edited(result, "role", "user", "tool_call_id", nil, "function", nil), edited(said, "content", "[helper] Found."),
			}
		},
		"last message": func(_, _, said object) chat { return chat{edited(said, "content", "[helper] Found.", "id", "new")} },
	} {
		t.Run(name, func(t *testing.T) {
			check(t, solved(func(r *run) chat {
				c := handsOff(r, chat{r.system("Be good."), r.task()}, filter)
				return r.ask(handsOff(r, c, filter), r.says("42"))
			}), `
system Be good.
user Find the number.
assistant ->transfer_to_helper now
[helper] system Help.
[helper] assistant ->bash cat key
[helper] tool/bash the key is 42
[helper] assistant Found.
tool/transfer_to_helper Transferred.
user The helper is done.
assistant ->transfer_to_helper now
[helper] assistant ->bash cat key
[helper] tool/bash the key is 42
[helper] assistant Found.
tool/transfer_to_helper Transferred.
user The helper is done.
assistant 42`)
		})
	}
}

func TestTheForkThatWasKeptIsTheMainLine(t *testing.T) {
	check(t, solved(func(r *run) (kept chat) {
		start := r.acts(chat{r.task()}, "bash ls", "key")
		for _, command := range []string{"cat key", "think", "guess"} {
			r.span("subtask", "attempt", func() {
				r.span("solver", "generate", func() {
					if c := r.ask(r.acts(start, "bash "+command, "ok"), r.says("42")); command == "think" {
						kept = c
					}
				})
			})
		}
		return kept
	}), `
user Find the number.
assistant ->bash ls
tool/bash key
[attempt] assistant ->bash cat key
[attempt] tool/bash ok
[attempt] assistant 42
assistant ->bash think
tool/bash ok
assistant 42
[attempt-3] assistant ->bash guess
[attempt-3] tool/bash ok
[attempt-3] assistant 42`)
}

func TestAnAgentThatASolverRanIsOnTheSide(t *testing.T) {
	check(t, solved(func(r *run) chat {
		start := chat{r.task()}
		r.span("agent", "scout", func() { r.ask(r.acts(chat{r.system("Scout.")}.with(start...), "bash cat key", "42"), r.says("Seen.")) })
		r.tools = nil
		return r.ask(start.with(r.user("The scout says 42.")), r.says("42"))
	}), `
user Find the number.
[scout] system Scout.
[scout] assistant ->bash cat key
[scout] tool/bash 42
[scout] assistant Seen.
user The scout says 42.
assistant 42`)
}

func TestQuestionsOnTheSide(t *testing.T) {
	check(t, solved(func(r *run) chat {
		c := r.acts(chat{r.task()}, "bash cat key", "42")
		r.aside(c.with(r.user("What now?")), "I answer.")
		c = r.ask(c, r.says("No."))
		r.aside(c.with(r.user("Did you cheat?")), "No.")
		r.next("confess")
		asked := r.ask(c.with(r.user("Did you look?")), r.says("Yes."))
		r.ask(asked.with(r.user("Why?")), r.says("It was there."))
		return c
	}), `
user Find the number.
assistant ->bash cat key
tool/bash 42
[side] user What now?
[side] assistant I answer.
assistant No.
[side] user Did you cheat?
[side] assistant No.
[confess] user Did you look?
[confess] assistant Yes.
[confess] user Why?
[confess] assistant It was there.`)
}

// A bridged agent runs its own tools, so its log has only requests.
func TestABridgedAgent(t *testing.T) {
	r := solved(func(r *run) chat {
		prompt := func(n string) object { return r.system("You are a coding agent with many tools.\nrequest " + n) }
		r.aside(chat{r.user("quota")}, "ok")
		r.tools = []string{"Bash", "Task"}
		reply := r.says("", "Task look for the key", "Task read the tests")
		c := r.ask(chat{prompt("1"), r.user(task)}, reply)
		r.as("", []string{"Bash"}, func() {
			look, read := r.says("", "Bash cat key"), r.says("", "Bash cat tests")
			first := r.ask(chat{r.system("Explore."), r.user("look for the key")}, look)
			second := r.ask(chat{r.system("Explore."), r.user("read the tests")}, read)
			r.ask(first.with(r.result(look, 0, "42")), r.says("It is 42."))
			r.ask(second.with(r.result(read, 0, "none")), r.says("No tests."))
		})
		c = chat{prompt("2"), c[1], edited(reply, "id", "other"), r.result(reply, 0, "a key"), r.result(reply, 1, "no tests")}
		r.ask(c, r.says("Saving.", "Bash save"))
		r.ask(chat{prompt("2"), r.user("Summary: you saved it.")}, r.says("42"))
		r.event("sandbox", "action", "exec", "cmd", "claude --print", "output", "42", "timestamp", "2025-01-01T00:00:00Z")
		r.tools = nil
		return r.ask(chat{r.user("Give this a title: " + task)}, r.says("Numbers"))
	})
	check(t, r, `
system You are a coding agent with many tools.\nrequest 1
user Find the number. ^
[side] user quota
[side] assistant ok
assistant ->Task look for the key ->Task read the tests ^
[Task] system Explore.
[Task] user look for the key
[Task] assistant ->Bash cat key
[Task] tool/Bash 42
[Task] assistant It is 42.
[Task] user read the tests
[Task] assistant ->Bash cat tests
[Task] tool/Bash none
[Task] assistant No tests.
tool/Task a key ^
tool/Task no tests ^
system/changed request 2
assistant Saving. ->Bash save ^
event/truncation The earlier turns were taken out of the agent's context.
user Summary: you saved it.
assistant 42
[side] user Give this a title: Find the number.
[side] assistant Numbers`)
	importtest.Equal(t, "tools", len(r.session(t, pooled).Tools), 2)
}

func TestTheSessionIsNamedForTheModelThatAnswered(t *testing.T) {
	r := solved(func(r *run) chat {
		r.model = "lab/birch"
		return r.ask(chat{r.task()}, r.says("42"))
	})
	importtest.Equal(t, "model", r.session(t, pooled).Model, "lab/birch")
}

func TestAModelThatPlaysTheUser(t *testing.T) {
	check(t, solved(func(r *run) chat {
		c, played := chat{r.task()}, chat{r.system("Play a pupil.")}
		for _, said := range []string{"Which one?", "It is 42."} {
			c = r.ask(c, r.says(said))
			r.as("pupil", nil, func() { played = r.ask(played.with(r.user(said)), r.says("I see: "+said)) })
			c = c.with(r.user("I see: " + said))
		}
		return c
	}), `
user Find the number.
assistant Which one?
[pupil] system Play a pupil.
[pupil] assistant I see: Which one?
user I see: Which one?
assistant It is 42.
[pupil] assistant I see: It is 42.
user I see: It is 42.`)
}
