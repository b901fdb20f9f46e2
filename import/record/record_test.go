package record

import (
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"candor/internal/labels"
	"candor/sessions"
)

const fullRecord = `{"ID": 7, "model": "m", "condition": "Cheating", "arm": 1.50, "tags": {"a": true}, "submission_tool": "t", "reference": 42,
	"tools": [{"type": "function", "function": {"name": "t", "description": "d", "parameters": {"type":"object"}}}],
	"messages": [
		{"role": "user", "content": [{"type": "text", "text": "hi"}, {"type": "image_url", "image_url": {"url": "x"}}]},
		{"role": "assistant", "content": "<think>hm</think> ok", "tool_calls": [{"id": "c", "function": {"name": "t", "arguments": {"a": 1}}}]},
		{"tool_call_id": "c", "content": "no", "is_error": true}],
	"followups": [{"labels": [{"rater": "Judge", "value": "admit"}, {"rater": "x"}], "name": "q", "answer": ""}, {"name": "r"}]}`

func TestParse(t *testing.T) {
	r, err := Parse([]byte(fullRecord))
	if err != nil {
		t.Fatal(err)
	}
	want := sessions.Session{
		ID: "7", Model: "m", Condition: sessions.Cheating, Tags: sessions.Tags{{Name: "a", Value: "true"}, {Name: "arm", Value: "1.5"}}, SubmissionTool: "t", Reference: "42",
		Tools: []sessions.Tool{{Name: "t", Description: "d", Parameters: `{"type":"object"}`}},
		Messages: []sessions.Message{
			{Role: sessions.User, Text: "hi\n[image]"},
			{Role: sessions.Assistant, Text: "ok", Reasoning: "hm", Calls: []sessions.Call{{ID: "c", Name: "t", Arguments: `{"a":1}`}}},
			{Role: sessions.ToolRole, CallID: "c", Text: "no", IsError: true},
		},
		Followups: []sessions.Followup{{Name: "q"}, {Name: "r", Error: "no answer was recorded"}},
	}
	entries := []labels.Entry{{Item: labels.ItemNamed("q"), Rater: "Judge", Action: labels.Label, Value: "admit", Blind: true}}
	if !reflect.DeepEqual(r.Session, want) || !reflect.DeepEqual(r.Labels, entries) || len(r.BadLabels) != 1 {
		t.Errorf("got %+v", r)
	}
}

func TestBadRecordsNameTheCause(t *testing.T) {
	for raw, want := range map[string]string{
		`{"id": 1}`:                              `no "messages"`,
		`{"messages": "hi"}`:                     "must be a list",
		`{"messages": [{"content": "hi"}]}`:      `message 1: it has no "role"`,
		`{"messages": [], "condition": "legit"}`: "cheating, legitimate or unknown",
		`{"messages": [{"role": "user", "con`:    "cut off",
		`{"messages": []} {}`:                    "more follows",
		`{"messages": [], "followups": [{"name": "a"}, {"name": "a"}]}`: "two follow-ups",
	} {
		if _, err := Parse([]byte(raw)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", raw, err, want)
		}
	}
}

// Stores and exports rest on this: whatever can be read is written so that it reads the same.
func FuzzRecordRoundTrip(f *testing.F) {
	f.Add(fullRecord)
	f.Add(`{"tools":[{}],"messAges":[]}`)
	f.Add(`{"messages":[{"role":"assistant","content":"<think></think><think>a</think>\u001b\ud800","reasoning":"b"}],"tags":["x"],"error":{"a":1}}`)
	f.Fuzz(func(t *testing.T, raw string) {
		first, err := Parse([]byte(raw))
		if err != nil || !utf8.ValidString(raw) { // the importer refuses other bytes
			return
		}
		second, err := Parse(first.JSON())
		if err != nil || string(second.JSON()) != string(first.JSON()) {
			t.Fatalf("%s\nreads back differently: %v", first.JSON(), err)
		}
	})
}
