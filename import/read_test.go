package importer

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
)

func gzipped(t testing.TB, data string) string {
	t.Helper()
	var buf bytes.Buffer
	w := gzip.NewWriter(&buf)
	_, err := w.Write([]byte(data))
	if err = errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return buf.String()
}

func TestContainersMakeNoDifference(t *testing.T) {
	jsonl := fixture(t, "candor.jsonl")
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
	want := readClean(t, "log.jsonl", jsonl, Options{}).sessions
	equal(t, "identical records stay apart", want[1].ID != want[2].ID, true)
	equal(t, "a stored id", want[1].ID, "s3fc6d1cde2c094ec")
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
		"log.jsonl.gz":      gzipped(t, lines[0]+"\n") + gzipped(t, lines[1]+"\n"+lines[2]),
		"log.jsonl.zst":     string(zstd.EncodeTo(nil, []byte(jsonl))),
	} {
		if got := readClean(t, name, data, Options{}).sessions; !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives other sessions", name)
		}
	}
	equal(t, "another file's id", readClean(t, "other.jsonl", jsonl, Options{}).sessions[1].ID != want[1].ID, true)
	equal(t, "a compressed archive", len(readClean(t, "log.eval.gz", gzipped(t, evalLog(t)), Options{}).sessions), 2)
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
		`{"messages":[` + strings.Repeat("0,", maxElements) + `0]}`:                           "1000000 elements",
	} {
		for at := range 3 {
			lines := []string{oneRecord, oneRecord, oneRecord}
			lines[at] = bad
			r := read("log", []byte(strings.Join(lines, "\n")+"\n"), Options{})
			if r.err != nil || len(r.sessions) != 2 || len(r.problems) != 1 || !strings.HasPrefix(r.problems[0], fmt.Sprint(at+1, ": ")) {
				t.Fatalf("%s on line %d: %d sessions, %q, %v", clip(bad), at+1, len(r.sessions), r.problems, r.err)
			}
			contains(t, r.problems, cause)
		}
	}
}

func TestASyntaxErrorNamesItsOwnLine(t *testing.T) {
	r := read("log", []byte("{\n \"messages\": [],\n}\n"), Options{})
	contains(t, r.err, "line 3: not valid JSON: invalid character '}'")
	r = read("log", []byte("// from the wiki\n{\n \"messages\": []\n}\n"), Options{})
	contains(t, r.problems, "[1: not valid JSON")
	equal(t, "sessions below a comment", len(r.sessions), 1)
}

func TestABadLabelKeepsItsSession(t *testing.T) {
	r := read("log", []byte(`{"messages":[],"labels":[{"rater":"a","kind":"robot","value":"x"},{"rater":"b","value":"y"}]}`), Options{})
	equal(t, "sessions", len(r.sessions), 1)
	contains(t, r.verdicts(), "b=y")
	contains(t, r.problems, "robot")
}

func TestNaNIsReadButIsNotNative(t *testing.T) {
	r := readClean(t, "log", `{"messages":[{"role":"user","content":"NaN"}],"loss":NaN,"cost":-Infinity}`, Options{})
	equal(t, "text", outline(r.sessions[0].Messages), "user NaN")
	equal(t, "tags", fmt.Sprint(r.sessions[0].Tags), "[{cost -Infinity}]")
	equal(t, "native", r.found[0].Native, false)
}

func TestOtherFilesAreUnrecognised(t *testing.T) {
	for data, cause := range map[string]string{
		"":                        "empty",
		"[]":                      "no records",
		"[1, 2]":                  "not JSON",
		"\x89PNG\r\n\x00\x00":     "binary",
		"id,label\n1,cat\n":       "label sheet",
		"id,input,target\n1,a,b":  "label sheet",
		"session_id,ms\ns1,12\n":  "no label column",
		`{"name":"x","size":1}`:   "name, size",
		"{\n // a comment\n}":     "not valid JSON",
		`{"messages":{"hi":"x"}}`: "must be a list",
		zipOf(t, "a.txt", "text"): "zip archive",
		"# Logs\n\nEach is like\n\n```\n" + oneRecord + "\n```\n": "not JSON",
	} {
		r := read("file", []byte(data), Options{})
		if !errors.Is(r.err, ErrUnrecognised) || len(r.found) > 0 {
			t.Errorf("%q: %v, with %d found", data, r.err, len(r.found))
		}
		contains(t, r.err, cause)
	}
}

func TestATruncatedFileIsNeverPassedOver(t *testing.T) {
	files := map[string]string{"eval": evalLog(t), "gzip": gzipped(t, fixture(t, "candor.jsonl")), "zstd": string(zstd.EncodeTo(nil, []byte(oneRecord)))}
	for _, f := range fixtures {
		files[f.file] = strings.TrimSpace(fixture(t, f.file))
	}
	for name, data := range files {
		for n := 5; n < len(data); n += 3 {
			if data[n] == '\n' || data[n-1] == '\n' && strings.HasSuffix(name, ".jsonl") {
				continue // whole lines
			}
			if r := read("file", []byte(data[:n]), Options{}); errors.Is(r.err, ErrUnrecognised) || r.err == nil && len(r.problems) == 0 {
				t.Fatalf("%s cut at %d: %v", name, n, r.err)
			}
		}
	}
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
	r := read("log", data, Options{Progress: func(n int64) { done = n }})
	equal(t, "found", len(r.found), 6000)
	equal(t, "progress", done, int64(len(data)))
	for i, line := range bytes.Split(bytes.TrimSpace(data), []byte("\n")) {
		if f := r.found[i]; f.Line != i+1 || f.Session.ID != fmt.Sprint(i) || !bytes.Equal(f.Raw, line) {
			t.Fatalf("record %d is %s from line %d", i, f.Session.ID, f.Line)
		}
	}
}

func TestReadingStops(t *testing.T) {
	data, refusal := manyRecords(6000), errors.New("full")
	for want, cancels := range map[error]bool{refusal: false, context.Canceled: true} {
		ctx, cancel := context.WithCancel(t.Context())
		calls := 0
		err := Read(ctx, File{"log", bytes.NewReader(data), int64(len(data))}, Options{}, func(*Found) error {
			if calls++; cancels {
				cancel()
				return nil
			}
			return refusal
		})
		cancel()
		equal(t, "error", errors.Is(err, want), true)
		equal(t, "calls", calls, 1)
	}
}

func TestSizeLimits(t *testing.T) {
	if testing.Short() {
		t.Skip("it unpacks most of a gigabyte")
	}
	frame := func(s string) string { return string(zstd.EncodeTo(nil, []byte(s))) }
	text, spaces := frame(strings.Repeat("x", 1<<20)), frame(strings.Repeat(" ", 1<<20))
	sized := func(megabytes int) []byte {
		return []byte(frame(`{"messages":[{"role":"user","content":"`) + strings.Repeat(text, megabytes) + frame("\"}]}\n"+oneRecord))
	}
	equal(t, "100 MB", len(read("log", sized(100), Options{}).sessions[0].Messages[0].Text), 100<<20)
	r := read("log", sized(257), Options{})
	contains(t, r.problems, "1: the record is larger than the limit of 256 MB")
	equal(t, "the next record's line", r.found[1].Line, 2)
	equal(t, "a bomb", errors.Is(read("log", []byte(strings.Repeat(spaces, 2000)), Options{}).err, errBomb), true)
}

func BenchmarkRead(b *testing.B) {
	data := manyRecords(20000)
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		if err := Read(b.Context(), File{"log", bytes.NewReader(data), int64(len(data))}, Options{}, func(*Found) error { return nil }); err != nil {
			b.Fatal(err)
		}
	}
}
