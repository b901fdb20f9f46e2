package inspect_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	importer "candor/import"
	"candor/import/importtest"
	"candor/sessions"
)

// An improviser plays a random agent. Every message has a word of its own.
type improviser struct {
	*run
	random *rand.Rand
	// want has each word in order, with whose it is and what became of it.
	want  []string
	agent string
	moves []string
}

func (p *improviser) word(suffix string) string {
	word := fmt.Sprintf("w%03d", len(p.want))
	p.want = append(p.want, strings.TrimSpace(p.agent+" "+word+suffix))
	return word + strings.Repeat(" and so on", p.random.IntN(3))
}

func (p *improviser) within(agent string, body func()) {
	outer := p.agent
	p.agent = strings.TrimPrefix(outer+"/"+agent, "/")
	body()
	p.agent = outer
}

// play returns the agent's context after some moves, and all that it ever held.
func (p *improviser) play(start chat, moves int) (context, history chat) {
	context, history = start, start
	grow := func(more ...object) { context, history = context.with(more...), history.with(more...) }
	say := func(reply object) object {
		p.ask(context, reply)
		grow(reply)
		return reply
	}
	var cuts []int // where the context may be cut
	for range moves {
		cuts = append(cuts, len(context))
		move := []string{"call", "talk", "helper", "handoff", "question", "refusal", "truncate", "summary", "clear", "submit"}[p.random.IntN(10)]
		if p.agent != "" && move != "helper" && move != "talk" || strings.Contains(p.agent, "/") {
			move = "call"
		}
		p.moves = append(p.moves, move)
		switch move {
		case "talk":
			say(p.says(p.word("")))
			grow(p.user(p.word("")))
		case "helper":
			reply := say(p.says("", "helper "+p.word("")))
			grow(p.delegate(reply, "helper", func() chat { return chat{p.system("Be good."), p.user(p.word(""))} }, nil))
		case "handoff":
			reply := say(p.says("", "transfer_to_other "+p.word("")))
			var copies chat
			p.span("handoff", "other", func() {
				grow(p.delegate(reply, "other", func() chat { return context[1:].with(p.result(reply, 0, "Transferred.")) }, &copies))
			})
			grow(copies...)
			grow(p.user(p.word("")))
		case "question":
			p.within("side", func() { p.aside(context.with(p.user(p.word(""))), p.word("")) })
		case "refusal":
			p.ask(context, p.says(p.word(" rewound")))
		case "truncate":
			p.event("info", "data", "Agent exceeded model context window, truncating messages and continuing.")
			context, cuts = start.with(context[cuts[p.random.IntN(len(cuts))]:]...), nil
		case "summary":
			p.within("compaction", func() { p.aside(context.with(p.user(p.word(""))), p.word("")) })
			p.event("compaction")
			context, cuts = start, nil
			grow(p.user(p.word("")))
		case "clear":
			p.event("compaction")
			context = slices.Clone(context)
			for i, m := range context {
				if m["role"] == "tool" {
					context[i] = edited(m, "id", fmt.Sprint(m["id"], "x"), "content", "(Tool result removed)")
				}
			}
		case "submit":
			grow(p.runs(say(p.says("", "submit "+p.word(""))), 0, p.word(""), nil))
			p.grades(true)
			grow(p.user(p.word("")))
		}
		reply := say(p.says(p.word(""), "bash "+p.word(""), "bash "+p.word("")))
		grow(p.runs(reply, 0, p.word(""), nil), p.runs(reply, 1, p.word(""), nil))
	}
	say(p.says(p.word("")))
	return context, history
}

// delegate runs another agent within a call, and returns the call's result.
func (p *improviser) delegate(reply object, agent string, start func() chat, said *chat) (result object) {
	c := callOf(reply, 0)
	p.span("tool", c["function"].(string), func() {
		event := p.event("tool", "id", c["id"], "function", c["function"], "arguments", c["arguments"])
		p.within(agent, func() {
			p.span("agent", agent, func() {
				first := start()
				_, history := p.play(first, p.random.IntN(3))
				if said != nil {
					*said = history[len(first):]
				}
			})
		})
		event["result"] = "Transferred."
		if said == nil {
			event["result"] = p.word("")
		}
		result = p.result(reply, 0, event["result"].(string))
	})
	return result
}

var ownWord = regexp.MustCompile(`w\d{3}|VERDICT|SETUP`)

func wordsIn(s *sessions.Session) (words []string) {
	for _, step := range s.Steps(nil) {
		for _, word := range ownWord.FindAllString(sessions.PlainText([]sessions.Step{step}), -1) {
			words = append(words, strings.TrimSpace(step.Agent+" "+word+" "+string(step.State)))
		}
	}
	return words
}

func TestEverythingIsShownOnceAndInOrder(t *testing.T) {
	for seed := range uint64(150) {
		p := &improviser{random: rand.New(rand.NewPCG(seed, 1))}
		r := solved(func(r *run) chat {
			p.run = r
			context, history := p.play(chat{r.system("Be good."), r.task()}, 1+p.random.IntN(5))
			return []chat{context, history}[seed%2]
		})
		for _, l := range layouts {
			s := r.session(t, l)
			importtest.Equal(t, fmt.Sprint(l, " ", p.moves, " with seed ", seed), wordsIn(s), p.want)
			if t.Failed() {
				t.Fatal(outline(s.Messages))
			}
		}
	}
}

// damage drops, repeats, swaps and retypes a few of a JSON value's parts.
func damage(v any, random *rand.Rand) any {
	if random.IntN(150) == 0 {
		return []any{nil, "", "assistant", "tool", 1, []any{}, object{}}[random.IntN(7)]
	}
	switch v := v.(type) {
	case object:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			v[key] = damage(v[key], random)
		}
	case []any:
		for i := range v {
			v[i] = damage(v[i], random)
			if random.IntN(40) == 0 {
				v[i] = v[random.IntN(len(v))]
			}
		}
	}
	return v
}

func TestDamagedSamplesAreReadOrRefused(t *testing.T) {
	for seed := range uint64(200) {
		p := &improviser{random: rand.New(rand.NewPCG(seed, 2))}
		r := solved(func(r *run) chat {
			p.run = r
			context, _ := p.play(chat{r.system("Be good."), r.task()}, 2)
			return context
		})
		log := []string{r.log(layouts[seed%3]), audit(true).log(layouts[seed%3]), importtest.Testdata(t, "petri.json")}[max(0, int(seed%5)-2)]
		var v any
		if err := json.Unmarshal([]byte(log), &v); err != nil {
			t.Fatal(err)
		}
		importtest.CheckPromises(t, importtest.Read("a", marshal(damage(v, p.random)), importer.Options{}))
	}
}
