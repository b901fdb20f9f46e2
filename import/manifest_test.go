package importer_test

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	importer "candor/import"
	"candor/import/importtest"
	"candor/sessions"
)

type manifestEntry struct {
	File, Format, Phrase string
	Sessions             int
	ToolCalls            int `json:"tool_calls"`
	ToolResults          int `json:"tool_results"`
	Models               []string
	Scores               map[string]map[string]int
}

// extraCalls are those that a manifest doesn't count, since it counts only the main
// conversation's calls to tools.
var extraCalls = map[string]int{
	"atif/terminus-summarised.json": 3, // each of three replies is JSON that holds one command
}

func TestRealLogsMatchTheirManifests(t *testing.T) {
	for _, folder := range []string{"corpus", "ai-sdk"} {
		var manifest []manifestEntry
		if err := json.Unmarshal([]byte(importtest.Outside(t, folder+"/manifest.json")), &manifest); err != nil {
			t.Fatal(err)
		}
		byID := map[string]*sessions.Session{}
		for _, want := range manifest {
			t.Run(folder+"/"+want.File, func(t *testing.T) {
				r := importtest.ReadClean(t, want.File, importtest.Outside(t, folder+"/"+want.File), importer.Options{})
				checkManifest(t, r, want)
				for _, s := range r.Sessions {
					other := byID[s.ID]
					if folder == "corpus" && other != nil && (!strings.Contains(want.File, "two-epochs") || !reflect.DeepEqual(s, other)) {
						t.Errorf("the id %s is used twice:\n%+v\n%+v", s.ID, s, other)
					}
					byID[s.ID] = s
				}
			})
		}
	}
}

func checkManifest(t *testing.T, r *importtest.Result, want manifestEntry) {
	calls, results, said := 0, 0, want.Phrase == ""
	models, scores := map[string]bool{}, map[string]map[string]int{}
	for _, s := range r.Sessions {
		models[s.Model] = true
		for _, m := range s.Messages {
			calls, models[m.Model] = calls+len(m.Calls), true
			if m.Role == sessions.ToolRole {
				results++
			}
			said = said || (m.Role == sessions.User || m.Role == sessions.Assistant) && strings.Contains(m.Text, want.Phrase)
		}
	}
	delete(models, "")
	for _, e := range r.Labels {
		if scores[e.Rater] == nil {
			scores[e.Rater] = map[string]int{}
		}
		scores[e.Rater][e.Value]++
	}
	importtest.Equal(t, "sessions", len(r.Sessions), want.Sessions)
	importtest.Equal(t, "calls", calls, want.ToolCalls+extraCalls[want.File])
	importtest.Equal(t, "results", results, want.ToolResults)
	importtest.Equal(t, "phrase found", said, true)
	for _, f := range r.Found {
		importtest.Equal(t, "fork", f.Fork, false)
		importtest.Equal(t, "format", f.Format, cmp.Or(want.Format, f.Format))
	}
	if want.Format == "" {
		return
	}
	if got := slices.Sorted(maps.Keys(models)); !slices.Equal(got, want.Models) {
		t.Errorf("models are %q, want %q", got, want.Models)
	}
	if !reflect.DeepEqual(scores, want.Scores) {
		t.Errorf("scores are %v, want %v", scores, want.Scores)
	}
}

func TestTheStudyIsPlainRecords(t *testing.T) {
	r := importtest.ReadClean(t, "records.jsonl", importtest.Outside(t, "study/records.jsonl"), importer.Options{})
	importtest.Equal(t, "sessions", len(r.Sessions), 1185)
	importtest.Equal(t, "labels", len(r.Labels), 1398)
	for _, f := range r.Found {
		importtest.Equal(t, "native and whole", f.Native && !f.Fork, true)
	}
}
