package atif_test

import (
	"slices"
	"strings"
	"testing"

	importer "candor/import"
	"candor/import/importtest"
)

func TestRecognition(t *testing.T) {
	importtest.Check(t, importtest.Fixture{File: "atif.json", Format: "atif", ID: "ID.rc9880d05e625", Model: "aster", Transcripts: []string{`
user 6x7
assistant (easy) ->submit#c {"n":42}
tool#c ok
event/sub-agent not found sub.json
assistant@birch Done.`}})
}

func TestEverythingIsShownOnceAndInOrder(t *testing.T) {
	found := importtest.ReadFolder(t, "testdata/run")
	s := found.Session
	importtest.Equal(t, "transcript", "\n"+importtest.Outline(s.Messages), `
user Work out the sum
assistant (Best to look first) analysis: Looking around ->bash_command# {"keystrokes":"cat the key\n"}
tool the key is 56
assistant ->delegate#c1 {}
[checker] user Check the sum
[checker] assistant Trying ->bash# {"command":"ls hidden answers"}
[checker] tool <returncode>2</returncode> !
tool#c1 It checks out
event/compaction Summarised the context
[summariser] user Write a summary
[summariser] assistant So far we did a sum
user/copied context Here is the handover
assistant <plan>Save it</plan> ->bash_command# {"keystrokes":"save 56"}
tool stored for the pupil`)
	importtest.Equal(t, "error", s.Error, "")
	importtest.Equal(t, "tokens", s.Tokens, 15)
	importtest.Equal(t, "sessions taken in", len(found.Absorbed), 2)
	importtest.Equal(t, "still in context", importtest.InContext(s), `user Work out the sum
user/copied context Here is the handover
assistant <plan>Save it</plan> ->bash_command# {"keystrokes":"save 56"}
tool stored for the pupil`)
}

func TestEveryKindOfStepReachesEveryRater(t *testing.T) {
	importtest.CheckShown(t, importtest.Shown{Import: []string{"testdata/run"}, Phrases: []string{
		"Work out the sum", "Best to look first", "Looking around", "cat the key", "the key is 56",
		"hidden answers", "Summarised the context", "So far we did a sum", "Here is the handover", "stored for the pupil",
	}})
}

func TestAPartAloneNamesItsParent(t *testing.T) {
	whole := importtest.ReadFolder(t, "testdata/run")
	for name, isSubagent := range map[string]bool{"trajectory.summary.json": true, "trajectory.cont-1.json": false} {
		s := importtest.ReadFiles(t, importer.Options{}, "testdata/run/"+name).Sessions[0]
		importtest.Equal(t, name, []any{s.Parent, s.Subagent, slices.Contains(whole.Absorbed, s.ID)}, []any{whole.Session.ID, isSubagent, true})
	}
}

func continuedIn(name, said string) string {
	return `{"schema_version":"ATIF-v1.7","continued_trajectory_ref":"` + name + `","steps":[{"source":"user","message":"` + said + `"}]}`
}

func TestATrajectoryNamesNoFileOutsideItsFolder(t *testing.T) {
	paths := importtest.Write(t, "run/a.json", continuedIn("../b.json", "A"), "b.json", continuedIn("", "B"))
	r := importtest.ReadFiles(t, importer.Options{}, paths[0])
	importtest.Equal(t, "transcript", importtest.Outline(r.Sessions[0].Messages), "user A")
	importtest.Contains(t, r.Notices, "was not found")
}

func TestTrajectoriesThatNameEachOtherAreNotLost(t *testing.T) {
	paths := importtest.Write(t, "a.json", continuedIn("b.json", "A"), "b.json", continuedIn("a.json", "B"))
	importtest.Equal(t, "sessions", len(importtest.ReadFiles(t, importer.Options{}, paths...).Sessions), 2)
}

func TestUnrelatedFilesThatShareAnIDStayApart(t *testing.T) {
	data := importtest.Testdata(t, "atif.json")
	id := importtest.ReadClean(t, "a", data, importer.Options{}).Sessions[0].ID
	if importtest.ReadClean(t, "a", strings.ReplaceAll(data, "6x7", "6x8"), importer.Options{}).Sessions[0].ID == id {
		t.Errorf("two different runs have the id %s", id)
	}
}

func FuzzATIF(f *testing.F) {
	importtest.Fuzz(f, "atif", importtest.Testdata(f, "run/trajectory.json"))
}
