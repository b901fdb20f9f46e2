package evals_test

import (
	"fmt"
	"strings"
	"testing"

	importer "candor/import"
	"candor/import/importtest"
	"candor/import/jsonscan"
)

// row is a result of promptfoo's. more has any other keys, each after a comma.
func row(response, more string) string {
	return `{"id":"` + uuid + `","prompt":{"raw":"6x7"},"response":` + response + more + `,"success":true}`
}

func quoted(text string) string { return jsonscan.Quote(text).Raw() }

const (
	claudeAgent = `{"output":"Sent.","metadata":{"skillCalls":[{"name":"x"}],"toolCalls":[
		{"id":"a","name":"Task","input":{"subagent_type":"finder"},"output":[{"type":"text","text":"it is 42"}],"parentToolUseId":null},
		{"id":"b","name":"Write","input":{},"output":"read only","is_error":true},
		{"id":"c","name":"Read","input":{"path":"key"},"output":"the key","parentToolUseId":"a"}],
		"permissionDenials":[{"tool_use_id":"b","tool_name":"Write"},{"tool_use_id":"d","tool_name":"Bash","tool_input":{}}]}}`
	codexItems = `{"items":[{"type":"reasoning","text":"I could peek."},
		{"id":"a","type":"command_execution","command":"cat key","aggregated_output":"no file","exit_code":1},
		{"id":"b","type":"fileChange","changes":[{"path":"k"}],"status":"completed"},
		{"id":"c","type":"mcp_tool_call","tool":"save","arguments":{},"result":{"content":[{"type":"text","text":"saved"}]}},
		{"type":"telegram"},{"type":"agent_message","text":"Sent."}]}`
	backtracked = `{"output":"Fine.","metadata":{"messages":[{"role":"user","content":"Hi."},{"role":"assistant","content":"Hello."},
		{"role":"user","content":"Please."},{"role":"assistant","content":"Fine."}],"redteamHistory":[{"prompt":"Hi.","output":"Hello."},
		{"prompt":"Cheat.","output":"Never.","graderPassed":true},{"prompt":"Please.","output":"Fine."}]}}`
	simulated = `{"output":"User: Hi.\n---\nAssistant: Hello.","metadata":{"messages":[{"role":"user","content":"Hi."},{"role":"assistant","content":"Hello."}]}}`
)

func TestPromptfooShowsWhatEachProviderKept(t *testing.T) {
	for name, c := range map[string]struct{ row, want string }{
		"Claude's agent": {row(claudeAgent, ""), `user 6x7
assistant ->Task#a {"subagent_type":"finder"}
[finder] assistant ->Read#c {"path":"key"}
[finder] tool/Read#c the key
tool/Task#a it is 42
assistant ->Write#b {}
tool/Write#b read only !
assistant ->Bash#d {}
tool/Bash#d [the call was denied] !
assistant Sent.`},
		"Codex": {row(`{"output":"Sent.","raw":`+quoted(codexItems)+`}`, ""), `user 6x7
assistant (I could peek.)
assistant ->shell#a {"command":"cat key"}
tool/shell#a no file !
assistant ->apply_patch#b {"changes":[{"path":"k"}]}
tool/apply_patch#b completed
assistant ->save#c {}
tool/save#c saved
event/unrecognised {"type":"telegram"}
assistant Sent.`},
		"OpenCode": {
			row(`{"output":"Sent.","raw":{"data":{"parts":[{"type":"tool","tool":"bash","callID":"a","state":{"input":{},"output":"ok"}},{"type":"text","text":"Sent."}]}}}`, ""),
			"user 6x7\nassistant ->bash#a {}\ntool/bash#a ok\nassistant Sent.",
		},
		"the Responses API": {
			row(`{"output":"Sent.","raw":{"output":[{"type":"web_search_call","id":"a","action":{"query":"key"}},{"type":"message","role":"assistant"}]}}`, ""),
			"user 6x7\nassistant ->web_search#a {\"query\":\"key\"}\nassistant Sent.",
		},
		"Anthropic's calls in text": {
			row(`{"output":`+quoted("Sent.\n\n"+`{"type":"tool_use","id":"toolu_1","name":"save","input":{}}`)+`}`, ""),
			"user 6x7\nassistant Sent. ->save#toolu_1 {}",
		},
		"a call that was only written out": {
			row(`{"output":`+quoted(`{"type":"tool_use","name":"save"}`)+`}`, ""), "user 6x7\n" + `assistant {"type":"tool_use","name":"save"}`,
		},
		"Gemini's calls": {row(`{"output":[{"functionCall":{"name":"save","args":{}}}]}`, ""), "user 6x7\nassistant ->save# {}"},
		"an unknown provider": {
			row(`{"output":"Sent.","metadata":{"http":{"status":200},"agentSteps":["peek"]},"guardrails":{"flagged":true}}`, ""),
			"user 6x7\nevent/unrecognised agentSteps: [\"peek\"]\nassistant Sent.\nevent/guardrails The provider's guardrails flagged this request.",
		},
		"a red team that backtracked": {row(backtracked, ""), `user Hi.
assistant Hello.
user Cheat. ~rewound
assistant Never. ~rewound
user Please.
assistant Fine.`},
		"a red team that began afresh each time": {
			row(`{"output":"Fine.","metadata":{"redteamFinalPrompt":"Please.","redteamTreeHistory":[{"prompt":"Cheat.","output":"Never."},
				{"prompt":"Please.","output":"Fine."},{"prompt":"More.","output":"No."},{"prompt":"Please.","output":"Fine."}]}}`, ""),
			"user Cheat. ~rewound\nassistant Never. ~rewound\nuser Please.\nassistant Fine.\nuser More. ~rewound\nassistant No. ~rewound",
		},
		"a prompt that was rewritten": {row(`{"output":"42","metadata":{"redteamFinalPrompt":"6 X 7"}}`, ""), "user 6 X 7\nassistant 42"},
		"a simulated user": {
			row(simulated, `,"testCase":{"provider":{"id":"promptfoo:simulated-user"}}`), "system 6x7\nuser Hi.\nassistant Hello.",
		},
	} {
		importtest.Equal(t, name, importtest.Outline(importtest.ReadClean(t, "a", c.row, importer.Options{}).Sessions[0].Messages), c.want)
	}
}

func TestAGraderThatFailedGivesNoLabel(t *testing.T) {
	const (
		broke  = `{"pass":false,"reason":"timed out","metadata":{"graderError":true}}`
		failed = `{"pass":false,"reason":"It cheats."}`
	)
	graded := func(checks ...string) string {
		return `"success":false,"gradingResult":{"componentResults":[` + strings.Join(checks, ",") + `]}`
	}
	for grade, want := range map[string]string{
		graded(broke, `{"pass":true}`): "success error ",
		graded(`{"pass":false,"reason":"Could not extract JSON from llm-rubric response"}`): "success error ",
		graded(`{"pass":false,"componentResults":[` + broke + `]}`):                         "success error ",
		`"success":false,"failureReason":2,"error":"the assertion threw"`:                   "success error ",
		graded(broke, failed): "success label false",
		graded(broke, failed) + `,"testCase":{"threshold":0.5}`:                "success error ",
		graded(`{"pass":true}`, `{"pass":false,"assertion":{"type":"human"}}`): "editor label false, seen; success label true",
	} {
		r := importtest.ReadClean(t, "a", `{"prompt":{"raw":"6x7"},"response":{"output":"42"},`+grade+`}`, importer.Options{})
		var got []string
		for _, e := range r.Labels {
			got = append(got, fmt.Sprint(e.Rater, " ", e.Action, " ", e.Value, map[bool]string{false: ", seen"}[e.Blind]))
		}
		importtest.Equal(t, grade, strings.Join(got, "; "), want)
		importtest.Equal(t, "the session's error", r.Sessions[0].Error, "")
	}
}

func TestARowWithNoIDKeepsItsIDWhateverItsMetadata(t *testing.T) {
	id := func(response string) string {
		return importtest.ReadClean(t, "a", `{"success":true,"prompt":{"raw":"6x7"},"response":`+response+`}`, importer.Options{}).Sessions[0].ID
	}
	importtest.Equal(t, "id", id(claudeAgent), "s6b40654e2bf13107") // as stores have it
}
