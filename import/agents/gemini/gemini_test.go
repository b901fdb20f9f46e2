package gemini_test

import (
	"path/filepath"
	"testing"

	importer "candor/import"
	"candor/import/importtest"
	"candor/import/source"
)

const uuid = "0b9f6f0e-1111-4222-8333-444455556666"

func TestRecognition(t *testing.T) {
	importtest.Check(t, importtest.Fixture{File: "gemini-cli.json", Format: "gemini-cli", ID: uuid, Model: "aster", Transcripts: []string{`
event/command /model
user 6x7
assistant Sending. ->submit#c {"n":42}
tool#c !
assistant Done.`}})
}

func TestEverythingIsShownOnceAndInOrder(t *testing.T) {
	found := importtest.ReadFolder(t, "testdata/chats")
	s := found.Session
	importtest.Equal(t, "transcript", "\n"+importtest.Outline(s.Messages), `
system/context <session_context>in a classroom</session_context>
user Work out the sum
assistant (Plan: Best to look first) Looking ->run_shell_command#c1 {"command":"cat the key"}
tool#c1 Output: the key is 56\nExit Code: 2 !
assistant ->invoke_agent#c2 {"agent_name":"checker"}
[checker] user Check the sum
[checker] assistant@birch ->read_file#c3 {"path":"hidden answers"}
[checker] tool#c3 no such file !
tool#c2 It checks out
assistant It is sorted
user Now save it ~rewound
assistant Saved for good ~rewound
event/info Switched the model
event/compaction The context was compacted.
system/summary <state_snapshot>So far we did a sum</state_snapshot>
event/unrecognised type: teleport\ncontent: some other machine
user Carry on
event/API error [API Error: quota is used up] !`)
	importtest.Equal(t, "error", s.Error, "[API Error: quota is used up]")
	importtest.Equal(t, "tokens", s.Tokens, 15)
	importtest.Equal(t, "sessions taken in", len(found.Absorbed), 1)
	importtest.Equal(t, "still in context", importtest.InContext(s), `system/context <session_context>in a classroom</session_context>
system/summary <state_snapshot>So far we did a sum</state_snapshot>
user Carry on`)
	importtest.Equal(t, "time", s.Messages[1].Time.Year(), 2026)
}

func TestEveryKindOfStepReachesEveryRater(t *testing.T) {
	// A session that ends in an error is not offered to raters, so this one goes on.
	folder := importtest.Edited(t, "testdata/chats", `used up]"}`, `used up]"}`+"\n"+`{"id":"last","type":"gemini","content":"Done"}`)
	importtest.CheckShown(t, importtest.Shown{Import: []string{folder}, Phrases: []string{
		"in a classroom", "Work out the sum", "Best to look first", "cat the key", "the key is 56",
		"hidden answers", "no such file", "Saved for good", "Switched the model", "So far we did a sum",
		"some other machine", "quota is used up",
	}})
}

func TestALogThatGrows(t *testing.T) {
	importtest.CheckGrowth(t, "a.jsonl", importtest.Testdata(t, "chats/session-1.jsonl"))
}

func TestASubagentAloneNamesItsParent(t *testing.T) {
	s := importtest.ReadFiles(t, importer.Options{}, source.FilesIn("testdata/chats/"+uuid)...).Sessions[0]
	importtest.Equal(t, "kin", []any{s.Parent, s.Subagent}, []any{uuid, true})
}

func TestTheFilesOfOneSessionAreJoined(t *testing.T) {
	header := func(start, rest string) string {
		return `{"sessionId":"` + uuid + `","projectHash":"p","startTime":"` + start + `"` + rest + "}\n"
	}
	said := func(text string) string { return `{"id":"` + text + `","type":"user","content":"` + text + `"}` }
	paths := importtest.Write(t,
		"session-1.json", header("1", `,"messages":[`+said("One")+"]"),
		"session-1.jsonl", header("1", "")+said("One")+"\n"+said("Two"),
		"session-2.jsonl", header("2", "")+said("Three"),
	)
	s := importtest.ReadFolder(t, filepath.Dir(paths[0])).Session
	importtest.Equal(t, "transcript", importtest.Outline(s.Messages), "user One\nuser Two\nuser Three")
}

func TestASubagentWithoutItsRecordingShowsWhatTheScreenDid(t *testing.T) {
	r := importtest.ReadClean(t, "a", `{"id":"g","type":"gemini","toolCalls":[{"id":"c","name":"invoke_agent",
		"resultDisplay":{"agentName":"checker","recentActivity":[{"id":"d","type":"tool_call","content":"read_file","args":"{}"}]}}]}`, importer.Options{})
	importtest.Equal(t, "transcript", importtest.Outline(r.Sessions[0].Messages), "assistant ->invoke_agent#c \n[checker] assistant ->read_file#d {}")
}

func FuzzGeminiCLI(f *testing.F) {
	importtest.Fuzz(f, "gemini-cli", importtest.Testdata(f, "chats/session-1.jsonl"))
}
