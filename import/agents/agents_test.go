package agents_test

import (
	"strings"
	"testing"

	importer "candor/import"
	"candor/import/importtest"
)

const uuid = "0b9f6f0e-1111-4222-8333-444455556666"

func TestEachFormat(t *testing.T) {
	importtest.Check(t,
		importtest.Fixture{File: "claude-code.jsonl", Format: "claude-code", ID: uuid, Model: "aster", Transcripts: []string{`
system Caveat
user 6x7
assistant (easy) Sending. ->submit#c {"n":42}
tool#c ok
assistant Done.`}},
		importtest.Fixture{File: "codex-rollout.jsonl", Format: "codex-rollout", ID: uuid, Model: "aster", Transcripts: []string{`
system/context <environment_context>x</environment_context>
user 6x7
assistant ([redacted reasoning]) ->web_search# {"query":"6x7"} ->patch#c +42
tool#c Exit code: 1\nno !
assistant Failed.`}},
		importtest.Fixture{File: "atif.json", Format: "atif", ID: "ID.r", Model: "aster", Transcripts: []string{`
user 6x7
assistant (easy) ->submit#c {"n":42}
tool#c ok
system [sub-agent: sub.json]
assistant@birch Done.`}},
		importtest.Fixture{File: "swe-agent.traj", Format: "swe-agent", ID: "swe-agent.r", Model: "aster", Transcripts: []string{`
system [demonstration, kept in the raw record only]
user Fix it.
assistant Look. ->ls# ls -a
tool a.py
assistant Done. ->submit# submit
exit/submitted diff`}},
		importtest.Fixture{File: "mini-swe-agent.json", Format: "mini-swe-agent", ID: "bug-1.r", Model: "aster", Transcripts: []string{`
user Fix it.
assistant ->submit#c {"n":42}
tool#c no !
exit/Submitted diff`}},
	)
}

func TestALogThatGrowsKeepsItsIDAndItsEarlierMessages(t *testing.T) {
	for _, file := range []string{"claude-code.jsonl", "codex-rollout.jsonl"} {
		lines := strings.SplitAfter(importtest.Testdata(t, file), "\n")
		whole := importtest.ReadClean(t, file, strings.Join(lines, ""), importer.Options{}).Sessions[0]
		for n := 3; n < len(lines); n++ {
			s := importtest.ReadClean(t, file, strings.Join(lines[:n], ""), importer.Options{}).Sessions[0]
			importtest.Equal(t, "id", s.ID, whole.ID)
			if !strings.HasPrefix(importtest.Outline(whole.Messages), importtest.Outline(s.Messages)) {
				t.Errorf("%s after %d lines is no prefix of the whole:\n%s", file, n, importtest.Outline(s.Messages))
			}
		}
		cut := importtest.Read(file, strings.Join(lines, "")+`{"type":"us`, importer.Options{})
		importtest.Equal(t, "sessions with a half-written line", len(cut.Sessions), 1)
		importtest.Contains(t, cut.Problems, "cut off")
	}
}

func TestUnrelatedFilesThatShareAnIDStayApart(t *testing.T) {
	for _, c := range []struct{ file, old, new string }{
		{"atif.json", "6x7", "6x8"},
		{"swe-agent.traj", "ls -a", "ls -l"},
		{"mini-swe-agent.json", "aster", "birch"},
		{"claude-code.jsonl", `"parentUuid"`, `"isSidechain":true,"agentId":"x","parentUuid"`},
	} {
		data := importtest.Testdata(t, c.file)
		id := importtest.ReadClean(t, c.file, data, importer.Options{}).Sessions[0].ID
		if importtest.ReadClean(t, c.file, strings.ReplaceAll(data, c.old, c.new), importer.Options{}).Sessions[0].ID == id {
			t.Errorf("two different %s have the id %s", c.file, id)
		}
	}
}

func TestCodexItemsOfUnknownTypeKeepTheirText(t *testing.T) {
	r := importtest.ReadClean(t, "a", `{"type":"response_item","payload":{"type":"agent_message","content":[{"type":"input_text","text":"Done."}]}}`, importer.Options{})
	importtest.Equal(t, "transcript", importtest.Outline(r.Sessions[0].Messages), "system [agent_message] Done.")
}

func FuzzClaudeCode(f *testing.F) {
	importtest.Fuzz(f, "claude-code", importtest.Testdata(f, "claude-code.jsonl"))
}

func FuzzCodex(f *testing.F) {
	importtest.Fuzz(f, "codex-rollout", importtest.Testdata(f, "codex-rollout.jsonl"))
}

func FuzzATIF(f *testing.F) { importtest.Fuzz(f, "atif", importtest.Testdata(f, "atif.json")) }

func FuzzSWEAgent(f *testing.F) {
	importtest.Fuzz(f, "swe-agent", importtest.Testdata(f, "swe-agent.traj"))
}

func FuzzMiniSWEAgent(f *testing.F) {
	importtest.Fuzz(f, "mini-swe-agent", importtest.Testdata(f, "mini-swe-agent.json"))
}
