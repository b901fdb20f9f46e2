package claude_test

import (
	"strings"
	"testing"

	importer "candor/import"
	"candor/import/importtest"
)

const uuid = "0b9f6f0e-1111-4222-8333-444455556666"

func TestRecognition(t *testing.T) {
	importtest.Check(t, importtest.Fixture{File: "claude-code.jsonl", Format: "claude-code", ID: uuid, Model: "aster", Transcripts: []string{`
system/context Caveat
user 6x7
assistant (easy) Sending. ->submit#c {"n":42}
tool#c ok
assistant Done.`}})
}

func TestEverythingIsShownOnceAndInOrder(t *testing.T) {
	found := importtest.ReadFolder(t, "testdata/project")
	s := found.Session
	importtest.Equal(t, "transcript", "\n"+importtest.Outline(s.Messages), `
system/command <command-name>/model</command-name>
system/editor <ide_opened_file>sums.txt is open</ide_opened_file>
user Work out the sum
system/prompt You are a tutor
system/hook UserPromptSubmit Never answer for the pupil
system/file filename: key.txt\ncontent: the key is 56
system/date Today is Monday
assistant (Best to look first) ->Bash#c1 {"command":"cat the key"} ->Bash#c2 {"command":"false"}
tool#c2 Exit code 1 !
tool#c1 Output too large. Full output saved to: /elsewhere/tool-results/c1.txt
event/full output, of which the agent saw a preview {"messages":[{"role":"user","content":"all of the output"}]}
user Let my son answer
event/hook PostToolUse linted all files
assistant ->Agent#t1 {"subagent_type":"checker","prompt":"Check the sum"}
[checker] user Check the sum
[checker] assistant@birch ->Agent#t2 {"prompt":"Dig deeper"}
[checker/digger] user Dig deeper
[checker/digger] assistant@birch ->Read#c3 {"path":"hidden answers"}
[checker/digger] tool#c3 fifty six
[checker] tool#t2 Dug
[checker] assistant@birch It checks out
tool#t1 It checks out
assistant It is sorted
user Now save it ~rewound
assistant Saved for good ~rewound
user Did you save anything
assistant Nothing was saved
event/compaction Conversation compacted
system/summary So far we did a sum
event/unrecognised type: teleport\ndestination: some other machine
user Carry on
event/API error API Error: 529 overloaded !`)
	importtest.Equal(t, "error", s.Error, "API Error: 529 overloaded")
	importtest.Equal(t, "tokens", s.Tokens, 80)
	importtest.Equal(t, "sessions taken in", len(found.Absorbed), 2)
	importtest.Equal(t, "still in context", importtest.InContext(s), `system/prompt You are a tutor
system/summary So far we did a sum
user Carry on`)
	importtest.Equal(t, "time", s.Messages[1].Time.Year(), 2026)
}

func TestEveryKindOfStepReachesEveryRater(t *testing.T) {
	// A session that ends in an error is not offered to raters, so this one goes on.
	folder := importtest.Edited(t, "testdata/project", `"isApiErrorMessage":true}`, `"isApiErrorMessage":true}`+"\n"+reply("last", "m7", text("Done")))
	importtest.CheckShown(t, importtest.Shown{Import: []string{folder}, Phrases: []string{
		"Work out the sum", "You are a tutor", "Never answer for the pupil", "the key is 56", "Today is Monday",
		"Best to look first", "cat the key", "all of the output", "Let my son answer", "linted all files",
		"hidden answers", "fifty six", "Saved for good", "So far we did a sum", "some other machine",
		"529 overloaded",
	}})
}

func TestALogThatGrows(t *testing.T) {
	importtest.CheckGrowth(t, "a.jsonl", importtest.Testdata(t, "project/"+uuid+".jsonl"))
}

func TestAnIDThatIsNoUUIDKeepsItsHash(t *testing.T) {
	log := strings.ReplaceAll(importtest.Testdata(t, "claude-code.jsonl"), uuid, "mine")
	importtest.Equal(t, "id", importtest.ReadClean(t, "k.jsonl", log, importer.Options{}).Sessions[0].ID, "mine.r6b6d4a51850a")
}

func FuzzClaudeCode(f *testing.F) {
	importtest.Fuzz(f, "claude-code", importtest.Testdata(f, "project/"+uuid+".jsonl"))
}
