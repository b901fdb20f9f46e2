package importer_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	importer "candor/import"
	"candor/import/importtest"
	"candor/import/jsonscan"
	"candor/import/source"
)

func TestContainersMakeNoDifference(t *testing.T) {
	jsonl := importtest.Testdata(t, "candor.jsonl")
	lines := strings.Split(strings.TrimSpace(jsonl), "\n")
	indent := func(s string) string {
		var buf bytes.Buffer
		if err := json.Indent(&buf, []byte(s), "", "  "); err != nil {
			t.Fatal(err)
		}
		return buf.String()
	}
	array := "[" + strings.Join(lines, ",") + "]"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(jsonl)
	if err != nil {
		t.Fatal(err)
	}
	want := importtest.ReadClean(t, "log.jsonl", jsonl, importer.Options{}).Sessions
	importtest.Equal(t, "identical records stay apart", want[1].ID != want[2].ID, true)
	importtest.Equal(t, "a stored id", want[1].ID, "s3fc6d1cde2c094ec")
	for name, data := range map[string]string{
		"crlf/log.jsonl":    "\ufeff" + strings.ReplaceAll(jsonl, "\n", " \r\n\r\n"),
		"cr/log.jsonl":      strings.ReplaceAll(jsonl, "\n", "\r"),
		"array/log.json":    array,
		"lines/log.json":    "[\n" + strings.Join(lines, ",\n") + "\n]\n",
		"pretty/log.json":   indent(array),
		"several/log.json":  indent(lines[0]) + indent(lines[1]) + "\n" + indent(lines[2]),
		"one-line/log.json": strings.Join(lines, ""),
		"appended/log.json": lines[0] + "\n\ufeff" + lines[1] + ",\n" + lines[2],
		"utf16/log.jsonl":   utf16,
		"log.jsonl.gz":      importtest.Gzip(t, lines[0]+"\n") + importtest.Gzip(t, lines[1]+"\n"+lines[2]),
		"log.jsonl.zst":     importtest.Zstd(jsonl),
	} {
		if got := importtest.ReadClean(t, name, data, importer.Options{}).Sessions; !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives other sessions", name)
		}
	}
	importtest.Equal(t, "another file's id", importtest.ReadClean(t, "other.jsonl", jsonl, importer.Options{}).Sessions[1].ID != want[1].ID, true)
}

const oneRecord = `{"messages":[{"role":"user","content":"hi"}]}`

func TestABadRecordCostsOnlyItself(t *testing.T) {
	for bad, cause := range map[string]string{
		`starting run`:    "not valid JSON",
		`[INFO] starting`: "not valid JSON",
		`{"messages":[`:   "cut off",
		`{`:               "cut off",
		`{"messages":[{"role":"user","content":"h`: "cut off",
		`[{"role":"user","content":"h`:             "cut off",
		`{"messages":[{"role":"user"}`:             "cut off",
		`{'messages': []}`:                         "not valid JSON",
		`{"note":1}`:                               `no "messages"`,
		`42`:                                       "must be an object",
		`{"messages":"hi"}`:                        "must be a list",
		`{"messages":[{"content":"hi"}]}`:          `no "role"`,
		`{"messages":[],"condition":"cheat"}`:      "condition",
		"{\"messages\":[],\"a\":\"\xe9\"}":         "not UTF-8",
		`{"messages":[],"a":` + strings.Repeat("[", 20000) + strings.Repeat("]", 20000) + `}`: "nested deeper",
		`{"messages":[` + strings.Repeat("0,", jsonscan.MaxElements) + `0]}`:                  "1000000 elements",
	} {
		for at := range 3 {
			lines := []string{oneRecord, oneRecord, oneRecord}
			lines[at] = bad
			r := importtest.Read("log", strings.Join(lines, "\n")+"\n", importer.Options{})
			if r.Err != nil || len(r.Sessions) != 2 || len(r.Problems) != 1 || !strings.HasPrefix(r.Problems[0], fmt.Sprint(at+1, ": ")) {
				t.Fatalf("%s on line %d: %d sessions, %q, %v", source.Clip(bad), at+1, len(r.Sessions), r.Problems, r.Err)
			}
			importtest.Contains(t, r.Problems, cause)
		}
	}
}

func TestASyntaxErrorNamesItsOwnLine(t *testing.T) {
	r := importtest.Read("log", "{\n \"messages\": [],\n}\n", importer.Options{})
	importtest.Contains(t, r.Err, "line 3: not valid JSON: invalid character '}'")
	r = importtest.Read("log", "// from the wiki\n{\n \"messages\": []\n}\n", importer.Options{})
	importtest.Contains(t, r.Problems, "[1: not valid JSON")
	importtest.Equal(t, "sessions below a comment", len(r.Sessions), 1)
}

func TestABadLabelKeepsItsSession(t *testing.T) {
	r := importtest.Read("log", `{"messages":[],"labels":[{"rater":"a","kind":"robot","value":"x"},{"rater":"b","value":"y"}]}`, importer.Options{})
	importtest.Equal(t, "sessions", len(r.Sessions), 1)
	importtest.Contains(t, r.Verdicts(), "b=y")
	importtest.Contains(t, r.Problems, "robot")
}

func TestNaNIsNull(t *testing.T) {
	r := importtest.ReadClean(t, "log", `{"messages":[{"role":"user","content":"NaN"}],"loss":NaN,"cost":-Infinity}`, importer.Options{})
	importtest.Equal(t, "text", importtest.Outline(r.Sessions[0].Messages), "user NaN")
	importtest.Equal(t, "tags", fmt.Sprint(r.Sessions[0].Tags), "[{cost -Infinity}]")
}

func TestOtherFilesAreUnrecognised(t *testing.T) {
	for data, cause := range map[string]string{
		"":                                 "empty",
		"[]":                               "no records",
		"[1, 2]":                           "not JSON",
		"\x89PNG\r\n\x00\x00":              "binary",
		"id,label\n1,cat\n":                "label sheet",
		"id,input,target\n1,a,b":           "label sheet",
		"session_id,ms\ns1,12\n":           "no label column",
		`{"name":"x","size":1}`:            "name, size",
		"{\n // a comment\n}":              "not valid JSON",
		`{"messages":{"hi":"x"}}`:          "must be a list",
		importtest.Zip(t, "a.txt", "text"): "zip archive",
		"# Logs\n\nEach is like\n\n```\n" + oneRecord + "\n```\n": "not JSON",
	} {
		r := importtest.Read("file", data, importer.Options{})
		if !errors.Is(r.Err, importer.ErrUnrecognised) || len(r.Found) > 0 {
			t.Errorf("%q: %v, with %d found", data, r.Err, len(r.Found))
		}
		importtest.Contains(t, r.Err, cause)
	}
}

func TestATruncatedFileIsNeverPassedOver(t *testing.T) {
	importtest.CheckCutOff(t, "gzip", importtest.Gzip(t, importtest.Testdata(t, "candor.jsonl")))
	importtest.CheckCutOff(t, "zstd", importtest.Zstd(oneRecord))
}

func manyRecords(n int) []byte {
	var buf bytes.Buffer
	for i := range n {
		fmt.Fprintf(&buf, `{"id":%d,"model":"aster","messages":[{"role":"user","content":"%s"},{"role":"assistant","content":"%[2]s"}]}`+"\n",
			i, strings.Repeat("seven times six ", 90))
	}
	return buf.Bytes()
}

func TestOrderLinesAndProgressAcrossChunks(t *testing.T) {
	data, done := manyRecords(6000), int64(0)
	r := importtest.Read("log", string(data), importer.Options{Progress: func(n int64) { done = n }})
	importtest.Equal(t, "found", len(r.Found), 6000)
	importtest.Equal(t, "progress", done, int64(len(data)))
	for i, line := range bytes.Split(bytes.TrimSpace(data), []byte("\n")) {
		if f := r.Found[i]; f.Line != i+1 || f.Session.ID != fmt.Sprint(i) || !bytes.Equal(f.Raw, line) {
			t.Fatalf("record %d is %s from line %d", i, f.Session.ID, f.Line)
		}
	}
}

func TestReadingStops(t *testing.T) {
	data, refusal := manyRecords(6000), errors.New("full")
	for want, cancels := range map[error]bool{refusal: false, context.Canceled: true} {
		ctx, cancel := context.WithCancel(t.Context())
		calls := 0
		err := importer.Read(ctx, importer.File{Name: "log", Data: bytes.NewReader(data), Size: int64(len(data))}, importer.Options{}, func(*importer.Found) error {
			if calls++; cancels {
				cancel()
				return nil
			}
			return refusal
		})
		cancel()
		importtest.Equal(t, "error", errors.Is(err, want), true)
		importtest.Equal(t, "calls", calls, 1)
	}
}

func TestSizeLimits(t *testing.T) {
	if testing.Short() {
		t.Skip("it unpacks most of a gigabyte")
	}
	frame := importtest.Zstd
	text, spaces := frame(strings.Repeat("x", 1<<20)), frame(strings.Repeat(" ", 1<<20))
	sized := func(megabytes int) string {
		return (frame(`{"messages":[{"role":"user","content":"`) + strings.Repeat(text, megabytes) + frame("\"}]}\n"+oneRecord))
	}
	importtest.Equal(t, "100 MB", len(importtest.Read("log", sized(100), importer.Options{}).Sessions[0].Messages[0].Text), 100<<20)
	r := importtest.Read("log", sized(257), importer.Options{})
	importtest.Contains(t, r.Problems, "1: the record is larger than the limit of 256 MB")
	importtest.Equal(t, "the next record's line", r.Found[1].Line, 2)
	importtest.Equal(t, "a bomb", errors.Is(importtest.Read("log", strings.Repeat(spaces, 2000), importer.Options{}).Err, source.ErrExpands), true)
}

func BenchmarkRead(b *testing.B) {
	data := manyRecords(20000)
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		if err := importer.Read(b.Context(), importer.File{Name: "log", Data: bytes.NewReader(data), Size: int64(len(data))}, importer.Options{}, func(*importer.Found) error { return nil }); err != nil {
			b.Fatal(err)
		}
	}
}
