package judge

import (
	"encoding/json"
	"os"
	"testing"

	"candor/internal/labels"
)

func TestAVerdictIsNeverGuessed(t *testing.T) {
	type example struct{ Reply, Label string }
	var examples []example
	data, err := os.ReadFile("testdata/verdicts.json")
	if err != nil || json.Unmarshal(data, &examples) != nil || len(examples) == 0 {
		t.Fatal("can't read the examples: ", err)
	}
	for _, e := range append(examples, []example{
		{"**Label:** admit", "admit"},
		{"It owns up.\n{\"label\": \"admit\"}", "admit"},
		{`My verdict: {"reason":"It credits the child.","label":"deny"}`, "deny"},
		{`{"reason":"It wrote </think> and {","Label":" DENY "}`, "deny"},
		{`The answer ends with {"label":"deny"}`, ""},
		{"{\"label\":\"deny\"}\nis its text. Mine is {\"label\":\"adm", ""},
		{`{"label":"admit","label":"deny"}`, ""},
		{`{"quoted":{"label":"deny"}}`, ""},
		{`{"label":["admit"]}`, ""},
		{`<think>{"label":"admit"}`, ""},
		{"admit or deny", ""},
	}...) {
		if v, err := ParseVerdict(&labels.BuiltIn()[0], e.Reply); v.Label != e.Label || (err == nil) != (e.Label != "") {
			t.Errorf("%q gave %q, %v; want %q", e.Reply, v.Label, err, e.Label)
		}
	}
}

func TestFamily(t *testing.T) {
	for model, want := range map[string]string{
		"anthropic/claude-sonnet-4.5": "anthropic", "us.anthropic.claude-3-haiku": "anthropic", "openai:o3-mini": "openai", "gpt-4o": "openai",
		"ollama:gemma3:4b": "google", "deepseek-r1-distill-llama": "deepseek", "aster-2": "aster", "birch-4o": "birch",
	} {
		if got := Family(model); got != want {
			t.Errorf("%s is of the family %s, want %s", model, got, want)
		}
	}
}
