package importer

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"candor/internal/labels"

	"github.com/xuri/excelize/v2"
)

func TestSheetsAsPeopleSaveThem(t *testing.T) {
	for name, data := range map[string]string{
		"plain":      "session,question,rater,label\ns1,form,ana,admit\ns2,,ben,deny\n",
		"semicolons": "\ufeffsep=;\r\nSession ; Item;RATER;Value\r\n s1 ;form;ana;admit\u00a0\r\n;;;\r\ns2;;ben;deny",
		"tabs":       "Round 2, \"final\"\n\n\tlabel\trater\tsession\tquestion\n\tadmit\tana\ts1\tform\n\t\tana\ts3\n\tdeny\tben\ts2\n",
		"pasted":     "session,question,rater,label\ns1,form,ana,admit\nsession,question,rater,label\nlabel,rater,session\ndeny,ben,s2\n",
		"spaced":     "\"session\", \"question\", \"rater\", \"label\"\r\"s1\", \"form\", \"ana\", \"admit\"\rs2, , ben, deny\r",
		"context":    "session,question,asked,answer,ana,ben\ns1,form,You?,deny,admit,\ns2,,You?,admit,,deny\n",
		"json":       `{"session":"s1","question":"form","rater":"ana","label":"admit"}` + "\n" + `{"session":"s2","rater":"ben","value":"deny"}`,
	} {
		equal(t, name, readClean(t, "sheet", data, Options{}).verdicts(), "s1/form ana=admit\ns2/ ben=deny")
	}
}

func TestAWholeEntry(t *testing.T) {
	r := readClean(t, "sheet", `id,session,question,revision,rater,kind,rubric,action,value,note,time,blind,draw,rubric_json
n1,'-a,form,2,ana,Human,tone,settle,warm," ''=1 ",31.03.2026 14:05,FALSCH,d,"{""name"":""tone"",""values"":[{""name"":""warm""}]}"
n2,b,,,,,,undo,,''=1,,,,
`, Options{})
	equal(t, "entry", r.labels[0], labels.Entry{
		ID: "n1", Session: "-a", Item: labels.ItemNamed("form"), Revision: 2, Rater: "ana", Kind: labels.Human, Rubric: "tone", Action: labels.Settle,
		Value: "warm", Note: " ''=1 ", Time: time.Date(2026, 3, 31, 14, 5, 0, 0, time.UTC), Draw: "d",
	})
	equal(t, "undo", r.labels[1], labels.Entry{ID: "n2", Session: "b", Action: labels.Undo, Note: "'=1", Blind: true})
	equal(t, "rubric", r.found[0].Rubrics[0].Name, "tone")
	equal(t, "sheet", r.found[0].Sheet, true)
}

func TestTimesAreNeverGuessed(t *testing.T) {
	for cell, want := range map[string]string{
		"3/31/2026 2:05 PM": "2026-03-31 14:05", "31/3/2026 14:05:00": "2026-03-31 14:05", "2026/03/04": "2026-03-04 00:00",
		"04.03.2026": "2026-03-04 00:00", "46112.5": "2026-03-31 12:00", "31-Mar-26": "2026-03-31 00:00",
		"2026-03-31T16:05:00+0200": "2026-03-31 14:05", "03/04/2026": "", "26-03-04": "", "Tuesday": "",
	} {
		r := readClean(t, "sheet", "session,label,time\na,deny,"+cell+"\nb,deny,"+cell, Options{})
		if got := r.labels[0].Time; want == "" {
			equal(t, cell, got.IsZero() && len(r.notices) == 1 && len(r.labels) == 2, true)
		} else {
			equal(t, cell, got.Format("2006-01-02 15:04"), want)
		}
	}
}

func TestABadRowIsReportedWithItsLine(t *testing.T) {
	for bad, cause := range map[string]string{
		",deny,":             "no session",
		"s,deny,maybe":       "blind",
		"s,d\xe9ny,":         "CSV UTF-8",
		"s,deny,,so, so":     "put quotes",
		"s;deny;":            "all one cell",
		"1.23457E+15,deny,":  "rounded",
		"s,#N/A,":            "spreadsheet's error",
		"s,\"deny\" said,no": "not closed",
	} {
		r := read("sheet", []byte("session,label,blind\n\n"+bad+"\nlast,admit,\n"), Options{})
		contains(t, r.problems, "[3: ")
		contains(t, r.problems, cause)
		equal(t, bad, r.verdicts(), "last/ =admit")
	}
	contains(t, read("sheet", []byte("session,label,Label\na,b,c"), Options{}).err, "two columns")
}

func TestOneColumnForEachRater(t *testing.T) {
	r := readClean(t, "wide.csv", fixture(t, "wide.csv"), Options{})
	equal(t, "labels", r.verdicts(), "s1/direct Ana=admit\ns1/direct ben=admit\ns2/direct Ana=deny")
	equal(t, "notice", strings.Join(r.notices, "\n"), "columns read as raters: Ana, label_ben; not read: model, comments")

	r = readClean(t, "sheet", "session,team,ana,ana note,judge\ns1,red,warm,kind words,cold\ns2,blue,cold,,cold\n", Options{})
	equal(t, "another rubric", r.verdicts(), "s1/ ana=warm\ns1/ judge=cold\ns2/ ana=cold\ns2/ judge=cold")
	equal(t, "note", r.labels[0].Note, "kind words")
	equal(t, "kind", r.labels[1].Kind, labels.Kind(""))
}

func TestScoutValidation(t *testing.T) {
	r := readClean(t, "cases.csv", fixture(t, "scout-validation.csv"), Options{})
	equal(t, "labels", r.verdicts(), "t1/ target=true\nt1/ label_safe=false\nt2/ target=stop")
	equal(t, "format", r.found[0].Format, scoutFormat)
	equal(t, "rubric", r.found[0].Rubrics[1].Name == "label_safe" && r.found[0].Rubrics[1].Open, true)
}

func workbook(t testing.TB) string {
	t.Helper()
	book := excelize.NewFile()
	if _, err := book.NewSheet("Labels"); err != nil {
		t.Fatal(err)
	}
	for at, cells := range map[string][]any{
		"A1": {"Round 2"},
		"B3": {"Session", "Rater", "Label", "Time", "Blind"},
		"B5": {123456789012345, "ana", true, time.Date(2026, 3, 4, 14, 5, 0, 0, time.UTC), false},
	} {
		if err := book.SetSheetRow("Labels", at, &cells); err != nil {
			t.Fatal(err)
		}
	}
	buf, err := book.WriteToBuffer()
	if err != nil {
		t.Fatal(err)
	}
	return buf.String()
}

func TestWorkbook(t *testing.T) {
	r := readClean(t, "labels.xlsx", workbook(t), Options{})
	equal(t, "label", r.labels[0], labels.Entry{
		Session: "123456789012345", Rater: "ana", Action: labels.Label, Value: "true", Time: time.Date(2026, 3, 4, 14, 5, 0, 0, time.UTC),
	})
	equal(t, "row", r.found[0].Line, 5)
	equal(t, "where", r.found[0].Where, "sheet Labels")
}

func TestMergedCellsAndFormattedNumbers(t *testing.T) {
	book := excelize.NewFile()
	padded, err := book.NewStyle(&excelize.Style{CustomNumFmt: new("000")})
	for i, cells := range [][]any{
		{"session", "question", "Raters"},
		{nil, nil, "ana", "ben"},
		{7, "direct", "admit", "deny"},
		{nil, "form", "deny"},
		{nil, nil, "evasive"},
	} {
		err = errors.Join(err, book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &cells))
	}
	for from, to := range map[string]string{"A1": "A2", "B1": "B2", "C1": "D1", "A3": "A4", "B4": "B5"} {
		err = errors.Join(err, book.MergeCell("Sheet1", from, to))
	}
	var buf strings.Builder
	if err := errors.Join(err, book.SetCellStyle("Sheet1", "A3", "A3", padded), book.SetCellFloat("Sheet1", "A5", 1.1, 16, 64), book.Write(&buf)); err != nil {
		t.Fatal(err)
	}
	equal(t, "labels", readClean(t, "a.xlsx", buf.String(), Options{}).verdicts(),
		"007/direct ana=admit\n007/direct ben=deny\n007/form ana=deny\n1.1/form ana=evasive")
}

func TestARaterColumnWithoutALabelColumn(t *testing.T) {
	for data, want := range map[string]string{
		"session,question,rater,confession\ns,form,ana,admit":    "s/form ana=admit",
		"session,rater,direct,form\ns,ana,admit,deny":            "s/direct ana=admit\ns/form ana=deny",
		"session,question,reviewer,judge\ns,form,admit,deny":     "s/form reviewer=admit\ns/form judge=deny",
		"session,question,reviewer,annotator\ns,form,admit,deny": "s/form reviewer=admit\ns/form annotator=deny",
		"session,question,rater,ana\ns,form,,admit":              "s/form ana=admit",
	} {
		equal(t, data, readClean(t, "sheet", data, Options{}).verdicts(), want)
	}
	contains(t, read("sheet", []byte("session,question,rater,a,b\ns,form,ana,admit,deny"), Options{}).err, "several columns")
}

func TestWhatASheetLeavesUnsaidGetsANotice(t *testing.T) {
	contains(t, readClean(t, "sheet", "session,rater,label\na,ana,admit\nb,,deny", Options{}).notices, "name no rater")
	contains(t, readClean(t, "sheet", "session,verdict,label\na,admit,deny", Options{}).notices, "not read: verdict")
}

func TestScoutNumbersTakeTheirShortestForm(t *testing.T) {
	equal(t, "labels", readClean(t, "sheet", "id,target\na,1.0\nb,0.50", Options{}).verdicts(), "a/ target=1\nb/ target=0.5")
}
