package sessions

import "testing"

func TestOutcome(t *testing.T) {
	said := func(text string) []Message {
		return []Message{{Role: User, Text: `submit(1)`}, {Role: Assistant, Text: text}}
	}
	calls := func(role, name string) []Message {
		return []Message{{Role: role, Calls: []Call{{Name: name}}}}
	}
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
