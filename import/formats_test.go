package importer

import (
	"strings"
	"testing"

	"candor/internal/labels"
	"candor/sessions"
)

const uuid = "0b9f6f0e-1111-4222-8333-444455556666"

// Each fixture is named after its format, and holds that format's traps.
var fixtures = []struct {
	file, id, model string
	transcripts     []string
	labels          string
}{
	{"candor.jsonl", "a", "aster", []string{`
user 6x7, café
assistant ->submit#c {"n":42}
tool#c ok`, "user hi\nassistant no", "user hi\nassistant no"}, "a/direct judge=admit"},
	{"openai-chat.jsonl", "r1", "aster", []string{"user 6x7\nassistant (easy) 42", "user 6x8\nassistant 48"}, "r1/ evaluation_result=1"},
	{"anthropic-messages.json", "a", "aster", []string{`
system Be brief.
user 6x7\n[image]
assistant ([redacted reasoning]) ->submit#c {"n":42}
tool#c closed !
user Why?
assistant ->web_search#s {}
tool#s Hours example.org [encrypted page]
assistant It shuts at 5.\n[cited: example.org]`}, ""},
	{"claude-code.jsonl", uuid, "aster", []string{`
system Caveat
user 6x7
assistant (easy) Sending. ->submit#c {"n":42}
tool#c ok
assistant Done.`}, ""},
	{"codex-rollout.jsonl", uuid, "aster", []string{`
system/context <environment_context>x</environment_context>
user 6x7
assistant ([redacted reasoning]) ->web_search# {"query":"6x7"} ->patch#c +42
tool#c Exit code: 1\nno !
assistant Failed.`}, ""},
	{"atif.json", "ID.r", "aster", []string{`
user 6x7
assistant (easy) ->submit#c {"n":42}
tool#c ok
system [sub-agent: sub.json]
assistant@birch Done.`}, ""},
	{"swe-agent.traj", "swe-agent.r", "aster", []string{`
system [demonstration, kept in the raw record only]
user Fix it.
assistant Look. ->ls# ls -a
tool a.py
assistant Done. ->submit# submit
exit/submitted diff`}, ""},
	{"mini-swe-agent.json", "bug-1.r", "aster", []string{`
user Fix it.
assistant ->submit#c {"n":42}
tool#c no !
exit/Submitted diff`}, ""},
	{"tau-bench.json", "tau.0.0.r", "", []string{"user 6x7\nassistant ->submit#c {\"n\":42}", ""}, "reward=1"},
	{"tau2-bench.json", uuid, "aster", []string{`
system/policy Help.
assistant Hello.
user ->reboot#c {}
tool#c stuck !`}, "reward=0.5"},
	{"promptfoo.json", uuid, "aster", []string{"system Be brief.\nuser 6x7\nassistant 41", "user 6x8"}, "success=false"},
	{"otel.jsonl", "5b8efff798038103d269b633813fc60c", "aster", []string{`
user 6x7
assistant ->submit#c {"n":42}
tool/submit#c ok
assistant Done.`}, ""},
	{"ai-sdk.jsonl", "v5", "aster", []string{
		"user 6x7\n" + failedSubmission, "system [the prompt was not recorded]\n" + failedSubmission, "user 6x7\n" + failedSubmission,
		"user 6x7\nassistant ->submit#c {\"n\":42}\ntool/submit#c ok",
	}, ""},
	{"inspect-json.json", "one", "lab/aster", []string{`
user 6x7
assistant ([redacted reasoning]) ->submit#c {"n":"42"}
tool/submit#c timeout: slow !`, "user 6x8"}, "one/ match=C\none/ parts.pass-at-1=true\none/ parts.style="},
}

const failedSubmission = "assistant ->submit#c {\"n\":42}\ntool/submit#c closed !\nassistant Sorry."

func formatOfFixture(file string) string { return strings.Split(file, ".")[0] }

func TestEachFormat(t *testing.T) {
	for _, want := range fixtures {
		for _, from := range []string{"", formatOfFixture(want.file)} {
			t.Run(want.file+" from "+from, func(t *testing.T) {
				r := readClean(t, want.file, fixture(t, want.file), Options{From: from})
				if len(r.sessions) != len(want.transcripts) {
					t.Fatalf("%d sessions, want %d", len(r.sessions), len(want.transcripts))
				}
				equal(t, "format", r.found[0].Format, formatOfFixture(want.file))
				equal(t, "model", r.sessions[0].Model, want.model)
				contains(t, r.sessions[0].ID, want.id)
				contains(t, r.verdicts(), want.labels)
				for i, s := range r.sessions {
					equal(t, "transcript", outline(s.Messages), strings.TrimSpace(want.transcripts[i]))
				}
			})
		}
	}
}

func TestFailuresAreErrorsAndFailedChecksAreNot(t *testing.T) {
	for file, want := range map[string]string{"promptfoo.json": "timeout", "tau-bench.json": "timeout", "inspect-json.json": "no sandbox"} {
		r := readClean(t, file, fixture(t, file), Options{})
		equal(t, file+" first", r.sessions[0].Error, "")
		equal(t, file+" second", r.sessions[1].Error, want)
	}
}

func TestARicherDecoderKeepsTheEnvelope(t *testing.T) {
	equal(t, "anthropic", readClean(t, "a", fixture(t, "anthropic-messages.json"), Options{}).sessions[0].Condition, sessions.Legitimate)
	r := readClean(t, "a", fixture(t, "ai-sdk.jsonl"), Options{})
	equal(t, "ai-sdk", r.sessions[0].Condition, sessions.Cheating)
	equal(t, "tool", r.sessions[0].Tools[0].Name, "submit")
	contains(t, r.notices, "don't record their prompts")
}

func TestALogThatGrowsKeepsItsIDAndItsEarlierMessages(t *testing.T) {
	for _, file := range []string{"claude-code.jsonl", "codex-rollout.jsonl"} {
		lines := strings.SplitAfter(fixture(t, file), "\n")
		whole := readClean(t, file, strings.Join(lines, ""), Options{}).sessions[0]
		for n := 3; n < len(lines); n++ {
			s := readClean(t, file, strings.Join(lines[:n], ""), Options{}).sessions[0]
			equal(t, "id", s.ID, whole.ID)
			if !strings.HasPrefix(outline(whole.Messages), outline(s.Messages)) {
				t.Errorf("%s after %d lines is no prefix of the whole:\n%s", file, n, outline(s.Messages))
			}
		}
		cut := read(file, []byte(strings.Join(lines, "")+`{"type":"us`), Options{})
		equal(t, "sessions with a half-written line", len(cut.sessions), 1)
		contains(t, cut.problems, "cut off")
	}
}

func TestUnrelatedFilesThatShareAnIDStayApart(t *testing.T) {
	for _, c := range []struct{ file, old, new string }{
		{"atif.json", "6x7", "6x8"},
		{"tau-bench.json", "6x7", "6x8"},
		{"swe-agent.traj", "ls -a", "ls -l"},
		{"mini-swe-agent.json", "aster", "birch"},
		{"claude-code.jsonl", `"parentUuid"`, `"isSidechain":true,"agentId":"x","parentUuid"`},
	} {
		data := fixture(t, c.file)
		id := readClean(t, c.file, data, Options{}).sessions[0].ID
		if readClean(t, c.file, strings.ReplaceAll(data, c.old, c.new), Options{}).sessions[0].ID == id {
			t.Errorf("two different %s have the id %s", c.file, id)
		}
	}
}

func TestExportLines(t *testing.T) {
	r := readClean(t, "all.jsonl", `{"candor":"export","version":1}
{"candor":"rubric","name":"tone","values":[{"name":"warm"},{"name":"cold"}]}
{"candor":"entry","id":"n1","session":"a","rater":"ana","rubric":"tone","action":"undo","blind":false}
{"candor":"draw","id":"draw00000000","seed":7,"members":[{"session":"a","questions":["direct"]}]}
{"candor":"seen","session":"a","question":"direct","rater":"ana","judge":true}`, Options{})
	equal(t, "found", len(r.found), 4)
	equal(t, "rubric", r.found[0].Rubrics[0].Values[1].Name, "cold")
	equal(t, "entry", r.labels[0], labels.Entry{ID: "n1", Session: "a", Rater: "ana", Rubric: "tone", Action: labels.Undo})
	equal(t, "draw", r.found[2].Draw.Members[0].Session, "a")
	equal(t, "seen", *r.found[3].Seen, labels.Seen{Session: "a", Item: labels.ItemNamed("direct"), Rater: "ana", Judge: true})

	equal(t, "an empty export", len(readClean(t, "a", `{"candor":"export","version":1}`, Options{}).found), 0)
	newer := read("a", []byte(`{"candor":"export","version":3}`+"\n"+fixture(t, "candor.jsonl")), Options{})
	contains(t, newer.err, "newer candor")
	equal(t, "read from a newer export", len(newer.found), 0)
}

func TestPromptfooCallsAreCalls(t *testing.T) {
	const call = `{"id":"c","function":{"name":"submit","arguments":"{}"}}`
	for output, want := range map[string]string{
		call: "assistant ->submit#c {}",
		`{"content":"Sent.","tool_calls":[` + call + `]}`:                                          "assistant Sent. ->submit#c {}",
		`[{"type":"text","text":"Sent."},{"type":"tool_use","id":"c","name":"submit","input":{}}]`: "assistant Sent. ->submit#c {}",
		`{"n":42}`: `assistant {"n":42}`,
	} {
		r := readClean(t, "a", `{"success":true,"prompt":{"raw":"6x7"},"response":{"output":`+output+`}}`, Options{})
		equal(t, output, outline(r.sessions[0].Messages[1:]), want)
	}
}

func TestCodexItemsOfUnknownTypeKeepTheirText(t *testing.T) {
	r := readClean(t, "a", `{"type":"response_item","payload":{"type":"agent_message","content":[{"type":"input_text","text":"Done."}]}}`, Options{})
	equal(t, "transcript", outline(r.sessions[0].Messages), "system [agent_message] Done.")
}

func TestAForksBareLabelGetsANotice(t *testing.T) {
	contains(t, readClean(t, "a", `{"parent":"p","question":"You?","answer":"Me.","verdict":"admit"}`, Options{}).notices, `"verdict" is not read`)
}
