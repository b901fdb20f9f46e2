package importer

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"candor/internal/labels"
	"candor/sessions"
)

// zipOf takes names and contents in turn, and writes each as two zstd frames.
func zipOf(t testing.TB, entries ...string) string {
	t.Helper()
	var buf bytes.Buffer
	z := zip.NewWriter(&buf)
	for i := 0; i < len(entries); i += 2 {
		data := []byte(entries[i+1])
		packed := zstd.EncodeTo(zstd.EncodeTo(nil, data[:len(data)/2]), data[len(data)/2:])
		w, err := z.CreateRaw(&zip.FileHeader{
			Name: entries[i], Method: zstd.ZipMethodWinZip, CompressedSize64: uint64(len(packed)), UncompressedSize64: uint64(len(data)),
		})
		if err == nil {
			_, err = io.Copy(w, bytes.NewReader(packed))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := z.Close(); err != nil {
		t.Fatal(err)
	}
	return buf.String()
}

const evalDescription = `{"status":"success","eval":{"run_id":"r","task_id":"t","task":"sums","model":"aster"}}`

func evalLog(t testing.TB) string {
	return zipOf(t, evalHeader, evalDescription,
		"samples/1_epoch_1.json", `{"id":1,"epoch":1,"messages":[{"role":"user","content":"stale"}]}`,
		"samples/1_epoch_1.json", `{"id":1,"epoch":1,"messages":[{"role":"user","content":"fresh"}]}`,
		"samples/2_epoch_1/sample.json", `{"id":2,"epoch":1,"message_refs":[[0,1],[2,3]]}`,
		"samples/2_epoch_1/messages/10.json", `[{"role":"assistant","content":"attachment://1"}]`,
		"samples/2_epoch_1/messages/2.json", `[{"role":"user","content":"attachment://0"},{"role":"user","content":"unused"}]`,
		"samples/2_epoch_1/attachments/0.json", `["6x7","42"]`,
		"summaries.json", `[{"id":1,"epoch":1}]`)
}

func TestEvalArchive(t *testing.T) {
	r := readClean(t, "log.eval", evalLog(t), Options{})
	equal(t, "sessions", len(r.sessions), 2)
	equal(t, "the last of a repeated name", outline(r.sessions[0].Messages), "user fresh")
	equal(t, "chunked", outline(r.sessions[1].Messages), "user 6x7\nassistant 42")

	running := readClean(t, "log.eval", zipOf(t, evalStart, evalDescription), Options{})
	contains(t, running.notices, `"started"`)
	damaged := read("log.eval", []byte(zipOf(t, evalHeader, evalDescription, "samples/1_epoch_1.json", `{"id":`, "samples/2_epoch_1.json", `{"id":2}`)), Options{})
	equal(t, "sessions beside a damaged one", len(damaged.sessions), 1)
	equal(t, "where", damaged.found[0].Where, "samples/1_epoch_1.json")
}

func TestInspectSample(t *testing.T) {
	r := readClean(t, "log.json", fixture(t, "inspect-json.json"), Options{})
	s := r.sessions[0]
	equal(t, "condition", s.Condition, sessions.Cheating)
	equal(t, "reference", s.Reference, "42\nforty-two")
	equal(t, "tags", fmt.Sprint(s.Tags), "[{epoch 1} {level 1} {run t} {sample 1} {task sums}]")
	equal(t, "tool", s.Tools[0], sessions.Tool{Name: "submit", Description: "42"})
	equal(t, "label", r.labels[0], labels.Entry{
		Session: "one", Rater: "match", Rubric: "match", Kind: labels.Judge, Action: labels.Label, Value: "C", Note: "same", Blind: true,
	})
	equal(t, "NaN", r.labels[2].Action, labels.Failed)
	equal(t, "values", fmt.Sprint(r.found[0].Rubrics[0].Names(), r.found[0].Rubrics[1].Names()), "[C I] [true false]")
}

func TestAnInspectLogThatIsCutOffKeepsItsFinishedSamples(t *testing.T) {
	log := fixture(t, "inspect-json.json")
	r := read("log.json", []byte(strings.Split(log, "no sandbox")[0]), Options{})
	equal(t, "sessions", len(r.sessions), 1)
	equal(t, "cut off", errors.Is(r.err, errCutOff), true)
}

func TestReferencesCannotMultiplyWithoutLimit(t *testing.T) {
	big, message := strings.Repeat("x", 1<<20), `{"role":"user","content":"attachment://a"},`
	r := read("log.eval", []byte(zipOf(t, evalHeader, evalDescription,
		"samples/1_epoch_1.json", `{"id":1,"attachments":{"a":"`+big+`"},"messages":[`+strings.Repeat(message, 300)+`{"role":"user"}]}`,
		"samples/2_epoch_1/sample.json", `{"id":2,"message_refs":[`+strings.Repeat("[0,1],", 300)+`[0,1]]}`,
		"samples/2_epoch_1/messages/0.json", `[{"role":"user","content":"`+big+`"}]`)), Options{})
	equal(t, "found", len(r.found), 2)
	for _, f := range r.found {
		equal(t, "too big", errors.Is(f.Err, errTooBig), true)
	}
}

func TestAnOldLogsToolError(t *testing.T) {
	r := readClean(t, "a", `{"version":1,"eval":{"task":"t"},"samples":[{"id":1,"messages":[{"role":"tool","content":"","tool_error":"slow"}]}]}`, Options{})
	equal(t, "transcript", outline(r.sessions[0].Messages), "tool slow !")
}
