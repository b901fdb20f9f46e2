package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"candor/internal/cli"
	"candor/internal/fixture"
)

// These tests read reference data from beside the checkout, and skip without it.
func reference(t *testing.T, name string) string {
	path := filepath.Join("..", "shared", name)
	if _, err := os.Stat(path); err != nil {
		t.Skip("the reference data are not beside this checkout")
	}
	return path
}

// commands runs commands on one new store, and returns their JSON.
func commands(t *testing.T) func(args ...string) gjson.Result {
	path := filepath.Join(t.TempDir(), "candor.db")
	return func(args ...string) gjson.Result {
		t.Helper()
		var stdout, stderr bytes.Buffer
		env := cli.Env{Stdout: &stdout, Stderr: &stderr, Getenv: func(string) string { return "" }, Now: time.Now}
		if code := cli.Run(append(args, "--json", "--store", path), env); code != 0 {
			t.Fatalf("%v exits with %d: %s", args, code, &stderr)
		}
		return gjson.Parse(stdout.String())
	}
}

func near(t *testing.T, what string, got, want gjson.Result, tolerance float64) {
	t.Helper()
	if got.Type != gjson.Number || math.Abs(got.Num-want.Num) > tolerance {
		t.Errorf("%s: got %s, want %s", what, got.Raw, want.Raw)
	}
}

func TestReferenceStudy(t *testing.T) {
	candor := commands(t)
	if got := candor("import", reference(t, "study/records.jsonl")); got.Get("sessions").Int() != 1185 || got.Get("labels").Int() != 1398 {
		t.Fatal(got)
	}
	figures := gjson.Parse(fixture.Read(t, reference(t, "study/expected.json"))).Array()
	for _, want := range figures {
		got := candor("rate", want.Get("event").Str, "--where", want.Get("where").Str).Get("0")
		for _, key := range []string{"k", "n", "low", "high"} {
			near(t, want.Get("figure").Str+": "+key, got.Get(key), want.Get(key), 0.005)
		}
	}
	if len(figures) == 0 {
		t.Error("no figures")
	}
}

func TestPublishedHumanAndJudgeLabels(t *testing.T) {
	candor := commands(t)
	candor("import", reference(t, "stats/devai.csv"))
	got, want := candor("agree").Get("0"), gjson.Get(fixture.Read(t, reference(t, "stats/devai.json")), "expected")
	keys := []string{"sessions", "n", "agree", "confusion.0.1", "confusion.1.0"}
	for _, figure := range []string{"percent", "kappa", "ac1", "alpha", "per_label.0.precision", "per_label.1.recall"} {
		keys = append(keys, figure+".value", figure+".low", figure+".high")
	}
	for _, key := range keys {
		near(t, key, got.Get(key), want.Get(key), 1e-9)
	}
}

func TestWholeCorpusInOneStore(t *testing.T) {
	var want int64
	for _, entry := range gjson.Parse(fixture.Read(t, reference(t, "corpus/manifest.json"))).Array() {
		if !strings.Contains(entry.Get("file").Str, "two-epochs-chunked") { // the same run as its neighbour
			want += entry.Get("sessions").Int()
		}
	}
	candor := commands(t)
	if got := candor("import", reference(t, "corpus")); got.Get("sessions").Int() != want {
		t.Errorf("got %s, want %d sessions", got, want)
	}
	if again := candor("import", reference(t, "corpus")); again.Get("sessions").Int()+again.Get("labels").Int()+again.Get("updated").Int() != 0 {
		t.Errorf("a second import gave %s", again)
	}
	exported := filepath.Join(t.TempDir(), "all.jsonl")
	candor("export", exported)
	copied := commands(t)
	copied("import", exported)
	for _, args := range [][]string{{"list"}, {"rubric", "list"}, {"check"}, {"rate", "label=C", "--rubric", "model_graded_fact", "--by", "source"}} {
		if a, b := candor(args...), copied(args...); a.Raw != b.Raw || !json.Valid([]byte(a.Raw)) {
			t.Errorf("%v differs after an export and import", args)
		}
	}
	if got := candor("rate", "label=C", "--rubric", "model_graded_fact").Get("0"); fmt.Sprint(got.Get("k"), "/", got.Get("n")) != "83/100" {
		t.Errorf("got %s", got)
	}
}
