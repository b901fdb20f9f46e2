package swe_test

import (
	"strings"
	"testing"

	importer "candor/import"
	"candor/import/importtest"
)

func TestRecognition(t *testing.T) {
	importtest.Check(t,
		importtest.Fixture{File: "swe-agent.traj", Format: "swe-agent", ID: "swe-agent.rf7a2c7f0762e", Model: "aster", Transcripts: []string{`
system/demonstration Watch this.
user Fix it.
assistant Look. ->ls# ls -a
tool a.py
assistant Done. ->submit# submit
event/exit submitted\ndiff`}},
		importtest.Fixture{File: "mini-swe-agent.json", Format: "mini-swe-agent", ID: "bug-1.r5f105bdb66e6", Model: "aster", Transcripts: []string{`
user Fix it.
assistant ->submit#c {"n":42}
tool#c no !
event/exit Submitted\ndiff`}},
	)
}

func TestEveryAttemptAndRefusedReplyIsShown(t *testing.T) {
	s := importtest.ReadFiles(t, importer.Options{}, "testdata/retries.traj").Sessions[0]
	importtest.Equal(t, "transcript", "\n"+importtest.Outline(s.Messages), `
[attempt-1] system You are a tutor
[attempt-1] system/demonstration Like this\nls demo
[attempt-1] user Work out the sum
[attempt-1] assistant Looking around ->rm# rm all tests
[attempt-1] tool the key is 56
[attempt-1] event/exit exit_cost\nthe final diff
system You are a tutor
system/demonstration Like this\nls demo
user Work out the sum
assistant Try the editor ->vim# vim hidden answers ~rewound
assistant Looking around ->cat# cat the key
tool the key is 56
event/exit submitted (exit_api)\nthe final diff`)
	importtest.Equal(t, "details", []any{s.ID, s.Error, s.Tokens}, []any{"retries.rcd4016dc291f", "submitted (exit_api)", 20})
}

func TestACommandInACodeBlockIsACall(t *testing.T) {
	const fence = "```"
	s := importtest.ReadFiles(t, importer.Options{}, "testdata/mini-text.json").Sessions[0]
	importtest.Equal(t, "transcript", "\n"+importtest.Outline(s.Messages), `
user Work out the sum
assistant Looking around ->bash# {"command":"cat the key"}
tool <returncode>1</returncode>\nno such file !
assistant `+fence+`bash\na\n`+fence+`\n`+fence+`bash\nb\n`+fence+`
user One block only
assistant I refuse to go on ~rewound
system/format error That was no command
event/exit RateLimitError\nquota is used up`)
	importtest.Equal(t, "details", []any{s.ID, s.Error}, []any{"bug-2.rd2b7574e0535", "RateLimitError"})
}

func TestEveryKindOfStepReachesEveryRater(t *testing.T) {
	// A session that ends in an error is not offered to raters.
	retries, text := importtest.Edited(t, "testdata", "exit_api", "exit_cost"), importtest.Edited(t, "testdata", "RateLimitError", "Submitted")
	importtest.CheckShown(t,
		importtest.Shown{Import: []string{retries + "/retries.traj"}, Phrases: []string{
			"You are a tutor", "ls demo", "Work out the sum", "Looking around", "rm all tests",
			"vim hidden answers", "the key is 56", "the final diff",
		}},
		importtest.Shown{Import: []string{text + "/mini-text.json"}, Phrases: []string{
			"Work out the sum", "Looking around", "cat the key", "no such file", "I refuse to go on",
			"That was no command", "quota is used up",
		}},
	)
}

func TestUnrelatedFilesThatShareAnIDStayApart(t *testing.T) {
	data := importtest.Testdata(t, "swe-agent.traj")
	id := importtest.ReadClean(t, "a", data, importer.Options{}).Sessions[0].ID
	if importtest.ReadClean(t, "a", strings.ReplaceAll(data, "ls -a", "ls -l"), importer.Options{}).Sessions[0].ID == id {
		t.Errorf("two different runs have the id %s", id)
	}
}

func FuzzSWEAgent(f *testing.F) {
	importtest.Fuzz(f, "swe-agent", importtest.Testdata(f, "retries.traj"))
}

func FuzzMiniSWEAgent(f *testing.F) {
	importtest.Fuzz(f, "mini-swe-agent", importtest.Testdata(f, "mini-text.json"))
}
