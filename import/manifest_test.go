package importer

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"candor/sessions"
)

// Real logs are other people's work and stay outside the repository.
const outside = "../../shared"

type manifestEntry struct {
	File, Format, Phrase string
	Sessions             int
	ToolCalls            int `json:"tool_calls"`
	ToolResults          int `json:"tool_results"`
	Models               []string
	Scores               map[string]map[string]int
}

func readOutside(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(outside, filepath.Join(path...)))
	if os.IsNotExist(err) {
		t.Skip("the collection of real logs is not here")
	} else if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestRealLogsMatchTheirManifests(t *testing.T) {
	for _, folder := range []string{"corpus", "ai-sdk"} {
		var manifest []manifestEntry
		if err := json.Unmarshal([]byte(readOutside(t, folder, "manifest.json")), &manifest); err != nil {
			t.Fatal(err)
		}
		byID := map[string]*sessions.Session{}
		for _, want := range manifest {
			t.Run(folder+"/"+want.File, func(t *testing.T) {
				r := readClean(t, want.File, readOutside(t, folder, want.File), Options{})
				checkManifest(t, r, want)
				for _, s := range r.sessions {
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

func checkManifest(t *testing.T, r *result, want manifestEntry) {
	calls, results, said := 0, 0, want.Phrase == ""
	models, scores := map[string]bool{}, map[string]map[string]int{}
	for _, s := range r.sessions {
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
	for _, e := range r.labels {
		if scores[e.Rater] == nil {
			scores[e.Rater] = map[string]int{}
		}
		scores[e.Rater][e.Value]++
	}
	equal(t, "sessions", len(r.sessions), want.Sessions)
	equal(t, "calls", calls, want.ToolCalls)
	equal(t, "results", results, want.ToolResults)
	equal(t, "phrase found", said, true)
	for _, f := range r.found {
		equal(t, "fork", f.Fork, false)
		equal(t, "format", f.Format, cmp.Or(want.Format, f.Format))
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

func TestTheStudyTakesTheFastPath(t *testing.T) {
	r := readClean(t, "records.jsonl", readOutside(t, "study", "records.jsonl"), Options{})
	equal(t, "sessions", len(r.sessions), 1185)
	equal(t, "labels", len(r.labels), 1398)
	for _, f := range r.found {
		equal(t, "native and whole", f.Native && !f.Fork, true)
	}
}
