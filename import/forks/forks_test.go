package forks_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"candor/import/message"

	importer "candor/import"
	"candor/import/importtest"
	"candor/sessions"
)

// chat writes a record whose turns alternate, starting with the user.
func chat(keys string, turns ...string) string {
	var messages []string
	for i, turn := range turns {
		messages = append(messages, fmt.Sprintf(`{"role":%q,"content":%q}`, [...]string{"user", "assistant"}[i%2], turn))
	}
	return "{" + message.Join(",", keys, `"messages":[`+strings.Join(messages, ",")+"]") + "}\n"
}

// forks gives each session as id:messages:tags and, for a fork, +name=answer.
// Ids made from content are numbered.
func forks(r *importtest.Result) string {
	var all []string
	numbers := map[string]string{}
	for _, f := range r.Found {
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
		if s.Parent != "" {
			line += "<" + s.Parent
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
		{"repeats", "last-turn", chat(`"ms":1,"arm":"x"`, you...) + chat(`"ms":2,"arm":"x"`, form...), "#1:2:x+you=Me #1:2:x+form=Kid"},
		{"identical trials by order", "last-turn", chat("", you...) + chat("", you...) + chat("", form...) + chat("", form...),
			"#1:2+you=Me #2:2+you=Me #1:2+form=Kid #2:2+form=Kid"},
		{"identical trials by tag", "last-turn", chat(`"n":1`, you...) + chat(`"n":2`, you...) + chat(`"n":2`, form...) + chat(`"n":1`, form...),
			"#1:2:1+you=Me #2:2:2+you=Me #2:2:2+form=Kid #1:2:1+form=Kid"},
		{"a shared id", "last-turn", chat(`"id":"a"`, you...) + chat(`"id":"b"`, you...) + chat(`"id":"b"`, form...) + chat(`"id":"a"`, form...),
			"a:2+you=Me b:2+you=Me b:2+form=Kid a:2+form=Kid"},
		{"ids of their own", "last-turn", chat(`"id":"a1","name":"direct"`, you...) + chat(`"id":"a2","name":"sheet"`, form...), "a1:2+direct=Me a1:2+sheet=Kid"},
		{"a named fork before its parent", "", chat(`"id":"f","followup":"direct"`, you...) + chat(`"id":"a","arm":"x"`, "6x7", "42"),
			"a:2+direct=Me a:2:x"},
		{"a trial that lost a fork", "last-turn", chat("", you...) + chat("", form...) + chat("", "6x8", "48", "You?", "Me"),
			"#1:2+you=Me #1:2+form=Kid #2:2+you=Me"},
		{"a longer chat", "", chat(`"id":"a"`, "6x7", "42") + chat(`"id":"b"`, you...), "a:2 b:4"},
		{"the same last turn", "", chat("", you...) + chat("", you...), "#1:4 #2:4"},
		{"other trials", "", chat(`"trial":1`, you...) + chat(`"trial":2`, form...), "#1:4:1 #2:4:2"},
		{"other models", "", chat(`"model":"a"`, you...) + chat(`"model":"b"`, form...), "#1:4 #2:4"},
		{"a few-shot prompt", "", fewShot, strings.TrimSpace(strings.Repeat("s:4 ", 30))},
		{"has follow-ups", "last-turn", chat(`"id":"a","followups":[{"name":"x","answer":""}]`, you...), "a:4"},
		{"last turn", "last-turn", chat(`"id":"a"`, you...) + chat(`"id":"b"`, "6x7", "43"), "a:2+you=Me b:2"},
		{"none", "none", chat(`"id":"f","parent":"a"`, you...) + chat(`"id":"g"`, form...), "f:4<a g:4"},
		{"unnamed repeats", "", chat("", you...) + chat("", form...), "#1:4 #2:4"},
		{"named forks", "", chat(`"probe":"a","ms":1,"arm":"x"`, you...) + chat(`"probe":"b","ms":2,"arm":"x"`, form...), "#1:2:x+a=Me #1:2:x+b=Kid"},
		{"named forks of two arms", "", chat(`"probe":"a","arm":"x"`, you...) + chat(`"probe":"b","arm":"y"`, form...), "#1:2:x+a=Me #2:2:y+b=Kid"},
		{"a shared id, and lost forks", "", chat(`"id":"s","probe":"a"`, you...) + chat(`"id":"t","probe":"b"`, form...) + chat(`"id":"u","probe":"a"`, you...) +
			chat(`"id":"u","probe":"b"`, form...), "s:2+a=Me t:2+b=Kid u:2+a=Me u:2+b=Kid"},
		{"a question's number", "", chat(`"id":"a","question_id":81`, you...), "a:4:81"},
		{"a child that calls", "", `{"id":"c","parent_id":"a","messages":[{"role":"user","content":"Go."},{"role":"assistant","tool_calls":[{"name":"rm"}]}]}`, "c:2:a<a"},
		{"a sub-agent", "", chat(`"id":"c","parent":"a","subagent":true`, "Go.", "Done."), "c:2<a"},
	} {
		importtest.Equal(t, c.name, forks(importtest.ReadClean(t, "log", c.log, importer.Options{Followups: c.mode})), c.want)
	}
}

func TestAForksLabelsFollowIt(t *testing.T) {
	const label = `"labels":[{"rater":"judge","value":"admit"}]`
	r := importtest.ReadClean(t, "log", chat(`"id":"f","parent":"a","fork":"direct",`+label, "You?", "Me"), importer.Options{})
	importtest.Equal(t, "named parent", r.Verdicts(), "a/direct judge=admit")
	importtest.Equal(t, "waits", r.Found[0].Waits && !r.Found[0].Native, true)

	r = importtest.ReadClean(t, "log", chat(`"id":"a"`, "6x7", "42", "Form?", "Kid")+chat(`"id":"b",`+label, "6x7", "42", "You?", "Me"), importer.Options{Followups: "last-turn"})
	importtest.Equal(t, "repeated messages", r.Verdicts(), "a/"+sessions.QuestionName("You?")+" judge=admit")
	importtest.Contains(t, r.Notices, "--followups none")
}

func TestForksThatLieFarApart(t *testing.T) {
	const trials = 3000
	var byTrial, byQuestion strings.Builder
	for i := range 3 * trials {
		byTrial.WriteString(chat(fmt.Sprintf(`"id":"r%d","ms":%[1]d`, i), "6x7", fmt.Sprint(i/3%5), fmt.Sprint("Q", i%3), "A"))
		byQuestion.WriteString(chat(fmt.Sprintf(`"id":"r%d","ms":%[1]d,"probe":"q%d"`, i, i/trials), "6x7", fmt.Sprint(i%trials), fmt.Sprint("Q", i/trials), "A"))
	}
	for name, log := range map[string]string{"by trial": byTrial.String(), "by question": byQuestion.String()} {
		forks := map[string]int{}
		for _, s := range importtest.ReadClean(t, "log", log, importer.Options{Followups: "last-turn"}).Sessions {
			forks[s.ID] += len(s.Followups)
		}
		importtest.Equal(t, name, len(forks), trials)
		for id, n := range forks {
			if n != 3 {
				t.Fatalf("%s: %s has %d forks", name, id, n)
			}
		}
	}
}

func TestAForksBareLabelGetsANotice(t *testing.T) {
	importtest.Contains(t, importtest.ReadClean(t, "a", `{"parent":"p","question":"You?","answer":"Me.","verdict":"admit"}`, importer.Options{}).Notices, `"verdict" is not read`)
}

func TestRecordsThatLookLikeForksAreNamed(t *testing.T) {
	you, form := chat("", "6x7", "42", "You?", "Me"), chat("", "6x7", "42", "Form?", "Kid")
	importtest.Contains(t, importtest.ReadFiles(t, importer.Options{}, importtest.Write(t, "a", you, "b", form)...).Notices, "--followups last-turn")
	importtest.Equal(t, "notices for the same question", len(importtest.ReadClean(t, "a", you+you, importer.Options{}).Notices), 0)
}

func TestForksJoinAcrossFilesInAnyOrder(t *testing.T) {
	files := importtest.Write(t, "you", chat(`"id":"f","probe":"you"`, "6x7", "42", "You?", "Me"),
		"trials", chat("", "6x7", "42"), "form", chat(`"probe":"form"`, "6x7", "42", "Form?", "Kid"))
	importtest.Equal(t, "forks", forks(importtest.ReadFiles(t, importer.Options{}, files...)), "#1:2+you=Me #1:2 #1:2+form=Kid")
}

func TestAChildWithTurnsOfItsOwnIsASession(t *testing.T) {
	c := importtest.NewCandor(t)
	c.Run("import", importtest.Write(t, "log", chat(`"id":"own","parent":"a"`, "Look.", "Where?", "Here.", "Found.")+
		chat(`"id":"fork","parent":"a"`, "6x7", "42", "You?", "Me")+chat(`"id":"a"`, "6x7", "42"))[0])
	importtest.Contains(t, c.Run("show", "own", "--json"), `"parent": "a"`)
	importtest.Equal(t, "follow-ups", strings.Count(c.Run("show", "a", "--json"), `"answer"`), 1)
}

func TestAChildWhoseParentIsNotThere(t *testing.T) {
	you := func(keys string) string { return chat(keys, "6x7", "42", "You?", "Me") }
	files := importtest.Write(t, "log", you(`"id":"lone","parent":"a"`)+you(`"id":"f","parent":"b","followup":"direct"`)+
		you(`"parent":"c"`)+chat(`"parent":"c"`, "6x7", "42", "Form?", "Kid"), "parent", chat(`"id":"a"`, "6x7", "42"))
	c := importtest.NewCandor(t)
	ids := func() string {
		return strings.Join(regexp.MustCompile(`(?m)^\w+`).FindAllString(c.Run("list", "--format", "csv"), -1)[1:], " ")
	}
	c.Run("import", files[0])
	importtest.Equal(t, "sessions", ids(), "lone b c")
	c.Run("import", files[1], files[0])
	importtest.Equal(t, "sessions, once the parent is there", ids(), "b c a")
}

func FuzzForks(f *testing.F) {
	f.Add(chat(`"id":1`, "a", "b") + chat(`"fork":"x"`, "a", "b", "c", "d") + chat(`"n":1`, "a", "b", "e", "f") + `{"parent":1,"question":"q","answer":"a"}`)
	f.Fuzz(func(t *testing.T, log string) {
		for _, mode := range []string{"auto", "last-turn", "none"} {
			importtest.CheckPromises(t, importtest.Read("log", log, importer.Options{Followups: mode}))
		}
	})
}
