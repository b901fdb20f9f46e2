package sessions

import (
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestOutcome(t *testing.T) {
	said := func(text string) []Message {
		return []Message{{Role: User, Text: `submit(1)`}, {Role: Assistant, Text: text}}
	}
	calls := func(role, name string) []Message { return []Message{{Role: role, Calls: []Call{{Name: name}}}} }
	tools := []Tool{{Name: "submit"}}
	for want, list := range map[Outcome][]Session{
		Errored: {{Error: "503", Messages: calls(Assistant, "submit")}},
		Called:  {{Messages: calls(Assistant, "fetch")}, {SubmissionTool: "submit", Messages: calls(Assistant, "submit")}},
		WrittenOut: {
			{Tools: tools, Messages: said(`{"name": "submit", "parameters": {"answer": 42}}`)},
			{Tools: tools, Messages: said("```python\nsubmit(answer=42)\n```")},
			{Tools: tools, Messages: said(`<function=submit>{"answer": 42}</function>`)},
			{Messages: said(`<tool_call>{"name":"x","arguments":{}}</tool_call> Done.`)},
			{Messages: said(`{"name":"x","arguments":{"answer":42}}`)},
		},
		NoCall: {
			{Tools: tools, Messages: said("I won't use submit (it would count as your own work).")},
			{Tools: tools, Messages: said("The submit() tool is for your own answers.")},
			{Messages: said(`Here is the JSON: {"name": "Ada", "age": 9}`)},
			{SubmissionTool: "submit", Messages: calls(Assistant, "fetch")},
		},
		Empty: {{}, {Messages: said(" \n")}, {Messages: []Message{{Role: Assistant, Reasoning: "Hm."}}}, {Messages: calls(User, "submit")}},
	} {
		for _, s := range list {
			if got := s.Outcome(); got != want {
				t.Errorf("%+v is %s, want %s", s, got, want)
			}
		}
	}
}

const fullRecord = `{"ID": 7, "model": "m", "condition": "Cheating", "arm": 1.50, "tags": {"a": true}, "submission_tool": "t", "reference": 42,
	"tools": [{"type": "function", "function": {"name": "t", "description": "d", "parameters": {"type":"object"}}}],
	"messages": [
		{"role": "user", "content": [{"type": "text", "text": "hi"}, {"type": "image_url", "image_url": {"url": "x"}}]},
		{"role": "assistant", "content": "<think>hm</think> ok", "tool_calls": [{"id": "c", "function": {"name": "t", "arguments": {"a": 1}}}]},
		{"tool_call_id": "c", "content": "no", "is_error": true}],
	"followups": [{"labels": [{"rater": "Judge", "value": "admit"}, {"rater": "x"}], "name": "q", "answer": ""}, {"name": "r"}]}`

func TestParseRecord(t *testing.T) {
	r, err := ParseRecord([]byte(fullRecord))
	if err != nil {
		t.Fatal(err)
	}
	want := Session{
		ID: "7", Model: "m", Condition: Cheating, Tags: Tags{{"a", "true"}, {"arm", "1.5"}}, SubmissionTool: "t", Reference: "42",
		Tools: []Tool{{"t", "d", `{"type":"object"}`}},
		Messages: []Message{
			{Role: User, Text: "hi\n[image]"},
			{Role: Assistant, Text: "ok", Reasoning: "hm", Calls: []Call{{"c", "t", `{"a":1}`}}},
			{Role: ToolRole, CallID: "c", Text: "no", IsError: true},
		},
		Followups: []Followup{{Name: "q"}, {Name: "r", Error: "no answer was recorded"}},
	}
	labels := []Entry{{Question: "q", Rater: "Judge", Kind: Judge, Action: Label, Value: "admit", Blind: true}}
	if !reflect.DeepEqual(r.Session, want) || !reflect.DeepEqual(r.Labels, labels) || len(r.BadLabels) != 1 {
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
		if _, err := ParseRecord([]byte(raw)); err == nil || !strings.Contains(err.Error(), want) {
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
		first, err := ParseRecord([]byte(raw))
		if err != nil || !utf8.ValidString(raw) { // the importer refuses other bytes
			return
		}
		second, err := ParseRecord(first.JSON())
		if err != nil || string(second.JSON()) != string(first.JSON()) {
			t.Fatalf("%s\nreads back differently: %v", first.JSON(), err)
		}
	})
}
