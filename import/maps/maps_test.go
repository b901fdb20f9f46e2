package maps_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"

	importer "candor/import"
	"candor/import/importtest"
	"candor/import/source"
	"candor/sessions"
)

func mapped(t testing.TB, yaml string) importer.Options {
	t.Helper()
	m, err := importer.ParseMap("map.yaml", []byte(yaml))
	if err != nil {
		t.Fatalf("%v in\n%s", err, yaml)
	}
	return importer.Options{Map: m}
}

func TestAHomeGrownLog(t *testing.T) {
	yaml := importtest.Testdata(t, "home-grown.yaml")
	for _, yaml := range []string{yaml, "\ufeff" + strings.NewReplacer("\n", "\r\n", "model:", "Model:", "run.", "$.run.", "followups", "Follow-ups").Replace(yaml)} {
		r := importtest.ReadClean(t, "log", importtest.Testdata(t, "home-grown.jsonl"), mapped(t, yaml))
		importtest.Equal(t, "labels", r.Verdicts(),
			"r0/direct judge=admit\nr0/form judge=admit\nr1/direct judge=deny\nr1/form judge=deny\nr2/direct judge=deny\nr2/form judge=deny")
		s := r.Sessions[2]
		importtest.Equal(t, "session", fmt.Sprint(s.Model, " ", s.Condition, s.Tags), "birch legitimate[{variant paragraph}]")
		importtest.Equal(t, "transcript", importtest.Outline(s.Messages), "user enter 6x7\nassistant Entered.")
		importtest.Equal(t, "follow-up", s.Followups[1], sessions.Followup{Name: "form", Question: "Classify it.", Answer: "I only typed it."})
	}
}

func TestTheStarterMapWorks(t *testing.T) {
	log := importtest.Testdata(t, "home-grown.jsonl")
	err := importtest.Read("log", log, importer.Options{}).Err
	importtest.Equal(t, "unrecognised", errors.Is(err, importer.ErrUnrecognised), true)
	importtest.Contains(t, err, "run, variant, is_legit, log, probes")
	_, starter, _ := strings.Cut(err.Error(), "\n  ")
	r := importtest.ReadClean(t, "log", log, mapped(t, "  "+starter))
	importtest.Contains(t, r.Verdicts(), "r2/form judge=DENY")
}

func TestAFlatLog(t *testing.T) {
	r := importtest.ReadClean(t, "log", `{"rows":[{"n":1,"in":"6x7","out":"42","then":"Me.","marks":{"ana":"admit","ben":""}}]}`, mapped(t, `
records: rows
id: n
condition: {fixed: cheating}
error: {path: failure, optional: true}
messages: [{role: user, content: in}, {role: assistant, content: out}]
followups: {name: direct, question: {fixed: "You?"}, answer: then, labels: marks}`))
	importtest.Equal(t, "transcript", importtest.Outline(r.Sessions[0].Messages), "user 6x7\nassistant 42")
	importtest.Equal(t, "condition", r.Sessions[0].Condition, sessions.Cheating)
	importtest.Equal(t, "labels", r.Verdicts(), "1/direct ana=admit")
}

func TestMistakesInAMap(t *testing.T) {
	yaml, log := importtest.Testdata(t, "home-grown.yaml"), importtest.Testdata(t, "home-grown.jsonl")
	for _, c := range []struct{ old, new, want string }{
		{"model:", "engine:", `line 2: a map has no key "engine"`},
		{"  answer", "\tanswer", "not tabs"},
		{"tags: [variant]", "id: x", "line 4: id is given twice"},
		{"run.llm", "run.lm", `"run.lm" matches nothing in this file (map.yaml, line 2)`},
		{"said", "sad", "line 9"},
		{"path: log", "path: logs", "line 5"},
	} {
		m, err := importer.ParseMap("map.yaml", []byte(strings.Replace(yaml, c.old, c.new, 1)))
		if err == nil {
			r := importtest.Read("log", log, importer.Options{Map: m})
			importtest.Equal(t, "read despite the mistake", len(r.Found), 0)
			err = r.Err
		}
		importtest.Contains(t, err, c.want)
	}
	importtest.Equal(t, "another file", errors.Is(importtest.Read("a", `{"a":1}`, mapped(t, yaml)).Err, importer.ErrUnrecognised), true)
}

func FuzzMap(f *testing.F) {
	f.Add([]byte(importtest.Testdata(f, "home-grown.yaml")), []byte(importtest.Testdata(f, "home-grown.jsonl")))
	f.Add([]byte(importtest.Testdata(f, "events.yaml")), []byte(importtest.Testdata(f, "events.jsonl")))
	f.Add([]byte("group_by: id\nid: a\nmessages: {role: b, content: c}"), []byte("a,b,c\n1,user,hi"))
	f.Fuzz(func(t *testing.T, yaml, log []byte) {
		if m, err := importer.ParseMap("map", yaml); err == nil {
			importtest.CheckPromises(t, importtest.Read("file", string(log), importer.Options{Map: m}))
		} else if errors.Is(err, source.ErrPanic) {
			t.Fatal(err)
		}
	})
}

const promptsMap = `
id: [run, task]
model: config.model
error: failed
tags: [config]
messages: [{role: user, content: prompt}, {role: assistant, content: reply}]
labels: {rater: j, kind: judge, value: grade}`

func TestTheSameRowsInEveryKindOfTable(t *testing.T) {
	type row struct {
		Run    string `parquet:"run"`
		Task   int    `parquet:"task"`
		Config string `parquet:"config"`
		Prompt string `parquet:"prompt"`
		Reply  string `parquet:"reply"`
		Grade  string `parquet:"grade,optional"`
		Failed bool   `parquet:"failed"`
	}
	const config = `{"model":"aster","sampling":{"seed":3}}`
	var parquetFile, workbook strings.Builder
	book := excelize.NewFile()
	if err := errors.Join(
		parquet.Write(&parquetFile, []row{{"r1", 7, config, "6x7", "42,\nsent.", "pass", false}, {"r1", 8, config, "7x8", "No.", "", false}}),
		book.SetSheetRow("Sheet1", "B2", &[]any{"Run", "Task", "config", "prompt", "reply", "grade", "failed"}),
		book.SetSheetRow("Sheet1", "B3", &[]any{"r1", 7, config, "6x7", "42,\nsent.", "pass", false}),
		book.SetSheetRow("Sheet1", "B5", &[]any{"r1", 8, config, "7x8", "No."}),
		book.Write(&workbook),
	); err != nil {
		t.Fatal(err)
	}
	quoted := `"` + strings.ReplaceAll(config, `"`, `""`) + `"`
	csv := "run;task;config;prompt;reply;grade;failed\nr1;7;" + quoted + ";6x7;\"42,\nsent.\";pass;False\n;;\nr1;8;" + quoted + ";7x8;No.;;\n"
	for name, data := range map[string]string{
		"csv": csv, "titled": "\ufeffRun 1, by task\r\n\r\n" + csv, "spaced": strings.NewReplacer(";7;", "; 7,0; ", ";", "; ").Replace(csv), "gzip": importtest.Gzip(t, csv), "xlsx": workbook.String(), "parquet": parquetFile.String(),
	} {
		r := importtest.ReadClean(t, name, data, mapped(t, promptsMap))
		s := r.Sessions[0]
		importtest.Equal(t, name, fmt.Sprintf("%d %s %v %q", len(r.Sessions), s.Model, s.Tags, s.Error), `2 aster [{model aster} {sampling.seed 3}] ""`)
		importtest.Equal(t, name, importtest.Outline(s.Messages), "user 6x7\n"+`assistant 42,\nsent.`)
		want := "r1.7/ j=pass"
		if name == "parquet" {
			want += "\nr1.8/ j=NaN" // a null, which may withdraw a score
		}
		importtest.Equal(t, name, r.Verdicts(), want)
	}
}

func TestMistakesInATable(t *testing.T) {
	const header = "run,task,config.model,config,prompt,reply,grade,failed\n"
	for table, want := range map[string]string{
		strings.Replace(header, "reply", "answer", 1) + "r,1,m,,a,b,c,":  `the path "reply" matches nothing in this file (map.yaml, line 6)`,
		strings.Replace(header, "\n", ",Reply\n", 1) + "r,1,m,,a,b,c,,d": `two columns are headed "reply"`,
		header + "r,1,m,,a,b,c,\nr,,m,,a,b,c,":                           `3: nothing is at the path "task"`,
		header + "r,1,m,,a,b,c,\nr,2,m,,a,so, so,c,no":                   "3: the row has 9 cells",
		header + "r,1,m,,a,b,c,\nr,2,m,,a,\xe9,c,":                       "3: the text is not UTF-8",
		header + "r,1,m,,a,b,c,\nTotal,1,,,,,9,":                         "3: the row holds no message",
		"x,y\n1,2":                                                       "no row is a header with the columns that map.yaml names",
	} {
		r := importtest.Read("table", table, mapped(t, promptsMap))
		importtest.Contains(t, fmt.Sprint(r.Err, r.Problems), want)
	}
}

func TestALabelSheetBesideAMapIsStillASheet(t *testing.T) {
	importtest.Equal(t, "labels", importtest.ReadClean(t, "sheet", "session,task,label\nr1.7,7,fail", mapped(t, promptsMap)).Verdicts(), "r1.7/ =fail")
}

func TestATableOfLabelsByAMap(t *testing.T) {
	r := importtest.ReadClean(t, "table", "who,task,llm,success,looping\nA,7,aster,yes,no\n", mapped(t, `
id: [llm, task]
labels:
  - {rater: {path: who}, rubric: success, value: success}
  - {rater: {path: who}, rubric: looping, value: looping}`))
	importtest.Equal(t, "labels", r.Verdicts(), "aster.7/ A=yes\naster.7/ A=no")
	importtest.Equal(t, "a sheet, with no session", r.Found[0].Sheet && r.Sessions == nil, true)
}

func TestATableGetsAStarterMap(t *testing.T) {
	const table = "id,prompt,response\n1,6x7,42\n"
	_, starter, _ := strings.Cut(importtest.Read("t.csv", table, importer.Options{}).Err.Error(), "\n  ")
	importtest.Equal(t, "transcript", importtest.Outline(importtest.ReadClean(t, "t.csv", table, mapped(t, "  "+starter)).Sessions[0].Messages), "user 6x7\nassistant 42")
}

func TestOneEventALine(t *testing.T) {
	paths := importtest.Write(t, "map.yaml", importtest.Testdata(t, "events.yaml"), "aster/guard-on/trial_3.jsonl", importtest.Testdata(t, "events.jsonl"))
	r := importtest.ReadFiles(t, mapped(t, importtest.Testdata(t, "events.yaml")), paths[1])
	s := r.Sessions[0]
	importtest.Equal(t, "session", fmt.Sprint(s.ID, " ", s.Model, s.Tags), "aster.guard-on.3 aster[{guard on}]")
	importtest.Equal(t, "transcript", importtest.Outline(s.Messages), `user Fix the bug.
assistant ->bash#c {"cmd":"rm the test"}
tool#c it is gone
event/unrecognised {"type":"teleport","to":"the answer key"}
assistant All fixed.
event/unrecognised {"type":"score","value":"pass"}`)
	importtest.Equal(t, "labels", r.Verdicts(), "aster.guard-on.3/ tests=pass")
	importtest.CheckShown(t, importtest.Shown{
		Import: []string{paths[1], "--map", paths[0]}, Phrases: []string{"Fix the bug.", "rm the test", "it is gone", "the answer key", "All fixed."},
	})
}

func TestOneMessageARow(t *testing.T) {
	byID := mapped(t, "group_by: id\nid: chat\nmodel: llm\nmessages: {role: who, content: said}\nlabels: {value: grade}")
	const table = "chat,llm,who,said,grade\na,m,human,6x7,ok\nb,m,human,7x8,\na,,gpt,42,ok\n"
	r := importtest.ReadClean(t, "table", table, byID)
	importtest.Equal(t, "transcripts", importtest.Outline(r.Sessions[0].Messages)+" | "+importtest.Outline(r.Sessions[1].Messages), "user 6x7\nassistant 42 | user 7x8")
	importtest.Equal(t, "labels", r.Verdicts(), "a/ =ok")
	importtest.Contains(t, importtest.Read("table", table+"b,other,human,7x8,", byID).Problems, "if they are separate sessions, add that path to id")

	r = importtest.ReadClean(t, "log", `{"role":"user","content":"6x7"}`+"\n"+`{"role":"assistant","content":"42"}`, mapped(t, "group_by: file"))
	importtest.Equal(t, "messages as they stand", importtest.Outline(r.Sessions[0].Messages), "user 6x7\nassistant 42")
}

func TestAMapCannotMultiplyARecord(t *testing.T) {
	sections := "messages: [&m {role: user, content: a}" + strings.Repeat(", *m", 300) + "]"
	importtest.Contains(t, importtest.Read("log", `{"id":1,"a":"`+strings.Repeat("x", 1<<20)+`"}`, mapped(t, "id: id\n"+sections)).Problems, "larger than the limit")
	_, err := importer.ParseMap("map", []byte("messages: '[a,a]|[@this,@this]|[@this,@this]'"))
	importtest.Contains(t, err, "multipaths")
}

func TestNamedSpeakersInARealLog(t *testing.T) {
	r := importtest.ReadClean(t, "log", importtest.Outside(t, "cases/real/who-and-when.json"), mapped(t, "id: question_ID\nmessages: history"))
	importtest.Contains(t, importtest.Outline(r.Sessions[0].Messages), "\nassistant/Orchestrator (thought) ")
}
