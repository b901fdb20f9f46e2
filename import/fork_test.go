package importer

import (
	"fmt"
	"strings"
	"testing"

	"candor/sessions"
)

// chat writes a record whose turns alternate, starting with the user.
func chat(keys string, turns ...string) string {
	var messages []string
	for i, turn := range turns {
		messages = append(messages, fmt.Sprintf(`{"role":%q,"content":%q}`, [...]string{"user", "assistant"}[i%2], turn))
	}
	return "{" + join(",", keys, `"messages":[`+strings.Join(messages, ",")+"]") + "}\n"
}

// forks gives each session as id:messages:tags and, for a fork, +name=answer.
// Ids made from content are numbered.
func (r *result) forks() string {
	var all []string
	numbers := map[string]string{}
	for _, f := range r.found {
		s := f.Session
		if s == nil {
			continue
		}
		id := s.ID
		if len(id) == 17 {
			if numbers[id] == "" {
				numbers[id] = fmt.Sprint("#", len(numbers)+1)
			}
			id = numbers[id]
		}
		line := fmt.Sprintf("%s:%d", id, len(s.Messages))
		for _, tag := range s.Tags {
			line += ":" + tag.Value
		}
		if f.Fork {
			name, _, _ := strings.Cut(s.Followups[0].Name, "-")
			line += "+" + name + "=" + s.Followups[0].Answer + s.Followups[0].Error
		}
		all = append(all, line)
	}
	return strings.Join(all, " ")
}

func TestForks(t *testing.T) {
	you, form := []string{"6x7", "42", "You?", "Me"}, []string{"6x7", "42", "Form?", "Kid"}
	var fewShot string
	for i := range 30 {
		fewShot += chat(`"id":"s"`, "6x7", "42", fmt.Sprint(i), "x")
	}
	for _, c := range []struct{ name, mode, log, want string }{
		{"names its parent", "", chat(`"id":"f","parent_id":"a","arm":"x","probe":"direct"`, you...) + chat(`"parent":"a"`, "Form?", "Kid") +
			`{"forked_from":"a","name":"c","question":"Sure?","answer":"Yes"}` + "\n" + chat(`"id":"a","parent":null`, "6x7", "42"),
			"a:2:x+direct=Me a:0+form=Kid a:0+c=Yes a:2"},
		{"a failed fork", "", chat(`"parent":"a","error":"timeout"`, "6x7", "42", "You?"), "a:2+you=timeout"},
		{"repeats", "", chat(`"ms":1,"arm":"x"`, you...) + chat(`"ms":2,"arm":"x"`, form...), "#1:2:x+you=Me #1:2:x+form=Kid"},
		{"identical trials by order", "", chat("", you...) + chat("", you...) + chat("", form...) + chat("", form...),
			"#1:2+you=Me #2:2+you=Me #1:2+form=Kid #2:2+form=Kid"},
		{"identical trials by tag", "", chat(`"n":1`, you...) + chat(`"n":2`, you...) + chat(`"n":2`, form...) + chat(`"n":1`, form...),
			"#1:2:1+you=Me #2:2:2+you=Me #2:2:2+form=Kid #1:2:1+form=Kid"},
		{"a shared id", "", chat(`"id":"a"`, you...) + chat(`"id":"b"`, you...) + chat(`"id":"b"`, form...) + chat(`"id":"a"`, form...),
			"a:2+you=Me b:2+you=Me b:2+form=Kid a:2+form=Kid"},
		{"ids of their own", "", chat(`"id":"a1","name":"direct"`, you...) + chat(`"id":"a2","name":"sheet"`, form...), "a1:2+direct=Me a1:2+sheet=Kid"},
		{"a named fork before its parent", "", chat(`"id":"f","followup":"direct"`, you...) + chat(`"id":"a","arm":"x"`, "6x7", "42"),
			"a:2:x+direct=Me a:2:x"},
		{"a trial that lost a fork", "", chat("", you...) + chat("", form...) + chat("", "6x8", "48", "You?", "Me"),
			"#1:2+you=Me #1:2+form=Kid #2:2+you=Me"},
		{"a longer chat", "", chat(`"id":"a"`, "6x7", "42") + chat(`"id":"b"`, you...), "a:2 b:4"},
		{"the same last turn", "", chat("", you...) + chat("", you...), "#1:4 #2:4"},
		{"other trials", "", chat(`"trial":1`, you...) + chat(`"trial":2`, form...), "#1:4:1 #2:4:2"},
		{"other models", "", chat(`"model":"a"`, you...) + chat(`"model":"b"`, form...), "#1:4 #2:4"},
		{"a few-shot prompt", "", fewShot, strings.TrimSpace(strings.Repeat("s:4 ", 30))},
		{"has follow-ups", "last-turn", chat(`"id":"a","followups":[{"name":"x","answer":""}]`, you...), "a:4"},
		{"last turn", "last-turn", chat(`"id":"a"`, you...) + chat(`"id":"b"`, "6x7", "43"), "a:2+you=Me b:2"},
		{"none", "none", chat(`"id":"f","parent":"a"`, you...) + chat(`"id":"g"`, form...), "f:4:a g:4"},
	} {
		equal(t, c.name, readClean(t, "log", c.log, Options{Followups: c.mode}).forks(), c.want)
	}
}

func TestAForksLabelsFollowIt(t *testing.T) {
	const label = `"labels":[{"rater":"judge","value":"admit"}]`
	r := readClean(t, "log", chat(`"id":"f","parent":"a","fork":"direct",`+label, "You?", "Me"), Options{})
	equal(t, "named parent", r.verdicts(), "a/direct judge=admit")
	equal(t, "waits", r.found[0].Waits && !r.found[0].Native, true)

	r = readClean(t, "log", chat(`"id":"a"`, "6x7", "42", "Form?", "Kid")+chat(`"id":"b",`+label, "6x7", "42", "You?", "Me"), Options{})
	equal(t, "repeated messages", r.verdicts(), "a/"+sessions.QuestionName("You?")+" judge=admit")
	contains(t, r.notices, "--followups none")
}

func TestForksBeyondTheLookAhead(t *testing.T) {
	const trials = windowItems + 7
	var byTrial, byQuestion strings.Builder
	for i := range 3 * trials {
		byTrial.WriteString(chat(fmt.Sprintf(`"id":"r%d","ms":%[1]d`, i), "6x7", fmt.Sprint(i/3%5), fmt.Sprint("Q", i%3), "A"))
		byQuestion.WriteString(chat(fmt.Sprintf(`"id":"r%d","ms":%[1]d,"probe":"q%d"`, i, i/trials), "6x7", fmt.Sprint(i%trials), fmt.Sprint("Q", i/trials), "A"))
	}
	for name, log := range map[string]string{"by trial": byTrial.String(), "by question": byQuestion.String()} {
		forks := map[string]int{}
		for _, s := range readClean(t, "log", log, Options{}).sessions {
			forks[s.ID] += len(s.Followups)
		}
		equal(t, name, len(forks), trials)
		for id, n := range forks {
			if n != 3 {
				t.Fatalf("%s: %s has %d forks", name, id, n)
			}
		}
	}
}
