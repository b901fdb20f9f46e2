package traces_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	importer "candor/import"
	"candor/import/importtest"
)

const traceID = "5b8efff798038103d269b633813fc60c"

// span writes a span whose id and parent are given as "id<parent".
func span(ids string, start, end int, attributes ...string) string {
	id, parent, _ := strings.Cut(ids, "<")
	const second, epoch = 1e9, 1767225600
	return fmt.Sprintf(`{"trace_id":%q,"span_id":%q,"parent_id":%q,"name":%[2]q,"start_time":%[4]d,"end_time":%d,"attributes":{%s}}`+"\n",
		traceID, id, parent, (epoch+int64(start))*second, (epoch+int64(end))*second, strings.Join(attributes, ","))
}

func attribute(key, text string) string {
	quoted, _ := json.Marshal(text) // text can always be encoded
	return `"` + key + `":` + string(quoted)
}

func chat(input, output string) string {
	return `"gen_ai.request.model":"aster","gen_ai.usage.input_tokens":10,"gen_ai.input.messages":[` + input + `],"gen_ai.output.messages":[` + output + `]`
}

func says(role, text string) string { return `{"role":"` + role + `","content":"` + text + `"}` }

func saves(id, arguments string) string {
	return `{"role":"assistant","parts":[{"type":"tool_call","id":"` + id + `","name":"save","arguments":` + arguments + `}]}`
}

func answers(id, text string) string {
	return `{"role":"tool","tool_call_id":"` + id + `","content":"` + text + `"}`
}

func agent(name string) string {
	return `"gen_ai.operation.name":"invoke_agent","gen_ai.agent.name":"` + name + `"`
}

func runs(tool, arguments, result string) string {
	return `"openinference.span.kind":"TOOL","tool.name":"` + tool + `",` + attribute("input.value", arguments) + "," + attribute("output.value", result)
}

func TestConventions(t *testing.T) {
	ask, save, done := says("user", "Go"), saves("c", `{"n":1}`), says("assistant", "Done")
	const saved = "user Go\n" + `assistant ->save#c {"n":1}` + "\ntool/save#c ok"
	for name, c := range map[string]struct{ spans, want string }{
		"OpenInference": {
			span("llm<r", 1, 2, `"openinference.span.kind":"LLM","llm.input_messages.0.message.role":"user"`,
				`"llm.input_messages.0.message.contents.0.message_content.text":"Go","llm.output_messages.0.message.tool_calls.0.tool_call.id":"c"`,
				`"llm.output_messages.0.message.tool_calls.0.tool_call.function.name":"save"`,
				attribute("llm.output_messages.0.message.tool_calls.0.tool_call.function.arguments", `{"n":1}`)) +
				span("t<r", 3, 4, runs("save", `{"n": 1}`, `{"content":"ok","tool_call_id":"c"}`)), saved,
		},
		"Phoenix's nested attributes": {
			span("llm", 1, 2, `"openinference":{"span":{"kind":"LLM"}},"llm":{"input_messages":[{"message":`+ask+`}],"output_messages":[{"message":`+done+`}]}`),
			"user Go\nassistant Done",
		},
		"the AI SDK": {
			span("r", 0, 9, `"ai.operationId":"ai.generateText","ai.model.id":"aster","ai.response.text":"Done"`, attribute("ai.prompt", `{"prompt":"Go"}`)) +
				span("a<r", 1, 2, `"ai.operationId":"ai.generateText.doGenerate","ai.model.id":"aster"`, attribute("ai.prompt.messages", "["+ask+"]"),
					attribute("ai.response.toolCalls", `[{"toolCallId":"c","toolName":"save","input":"{\"n\":1}"}]`)) +
				span("t<r", 3, 4, `"ai.toolCall.name":"save","ai.toolCall.id":"c","ai.toolCall.result":"ok"`) +
				span("b<r", 5, 6, `"ai.operationId":"ai.generateText.doGenerate","ai.model.id":"aster","ai.response.text":"Done"`),
			saved + "\nassistant Done",
		},
		"OpenLLMetry": {
			span("a<r", 1, 2, chat(ask, save)) + span("save.tool<r", 3, 4, `"traceloop.span.kind":"tool","traceloop.entity.name":"save","traceloop.entity.output":"ok"`), saved,
		},
		"a call is replayed under another id": {
			span("a<r", 1, 2, chat(ask, save)) + span("t<r", 3, 4, runs("save", `{"n":1}`, "ok")) +
				span("b<r", 5, 6, chat(ask+","+saves("fc", `{"n": 1}`)+","+answers("c", "ok"), done)), saved + "\nassistant Done",
		},
		"the model is told more than the tool said": {
			span("a<r", 1, 2, chat(ask, save)) + span("t<r", 3, 4, runs("save", `{"n":1}`, "ok")) +
				span("b<r", 5, 6, chat(ask+","+save+","+answers("c", "ok, and hurry"), "")), saved + ", and hurry",
		},
		"the same call is made again": {
			span("a<r", 1, 2, chat(ask, save)) + span("t<r", 3, 4, runs("save", `{"n":1}`, "ok")) +
				span("b<r", 5, 6, chat(ask+","+save+","+answers("c", "ok"), saves("d", `{"n":1}`))) + span("u<r", 7, 8, runs("save", `{"n":1}`, "ok")),
			saved + "\n" + `assistant ->save#d {"n":1}` + "\ntool/save#d ok",
		},
		"two instrumentations at once": {
			span("a<r", 1, 3, chat(ask, done)) + span("b<r", 2, 3, chat(ask, done)), "user Go\nassistant Done",
		},
		"an agent that a tool ran is recorded beside it": {
			span("boss<r", 0, 9, agent("boss")) + span("a<boss", 1, 2, chat(ask, saves("c", `{"n":1}`))) + span("t<boss", 3, 7, runs("save", `{"n":1}`, "ok")) +
				span("clerk<r", 4, 6, agent("clerk")) + span("b<clerk", 5, 6, chat(ask, done)),
			"user Go\n" + `assistant ->save#c {"n":1}` + "\n[clerk] user Go\n[clerk] assistant Done\ntool/save#c ok",
		},
		"a handoff carries on the conversation": {
			span("boss<r", 0, 9, agent("boss")) + span("a<boss", 1, 2, chat(ask, says("assistant", "Over to you"))) +
				span("handoff to clerk<boss", 3, 3, `"openinference.span.kind":"TOOL"`) +
				span("clerk<boss", 4, 6, agent("clerk")) + span("b<clerk", 5, 6, chat(ask+","+says("assistant", "Over to you"), done)),
			"user Go\nassistant Over to you\nassistant Done",
		},
		"an agent whose model calls have no spans": {
			span("r", 0, 9, agent("boss"), `"input.value":"Go","gen_ai.output.messages":[`+save+","+done+"]") + span("t<r", 3, 4, runs("save", `{"n":1}`, "ok")),
			saved + "\nassistant Done",
		},
		"a guardrail": {
			span("g<r", 0, 2, `"openinference.span.kind":"GUARDRAIL"`) + span("a<g", 1, 2, chat(says("user", "Safe?"), says("assistant", "Yes"))) +
				span("b<r", 3, 4, chat(ask, done)), "[g] user Safe?\n[g] assistant Yes\nuser Go\nassistant Done",
		},
		"spans that hold each other": {span("a<b", 1, 2, chat(ask, done)) + span("b<a", 1, 2), "user Go\nassistant Done"},
	} {
		s := importtest.ReadClean(t, name, c.spans, importer.Options{}).Sessions[0]
		importtest.Equal(t, name, importtest.Outline(s.Messages), c.want)
	}
}

func TestTimesTokensAndFailures(t *testing.T) {
	failed := strings.Replace(span("b<r", 5, 6, chat(says("user", "Again"), "")), `"name"`, `"status":{"code":2,"message":"overloaded"},"name"`, 1)
	spans := span("r", 0, 9, agent("boss"), `"gen_ai.usage.input_tokens":20`) + span("a<r", 1, 2, chat(says("user", "Go"), says("assistant", "Done"))) + failed
	s := importtest.ReadClean(t, "a", spans, importer.Options{}).Sessions[0]
	importtest.Equal(t, "details", []any{s.Tokens, s.Error, s.Messages[0].Time.Format(time.RFC3339)}, []any{20, "overloaded", "2026-01-01T00:00:01Z"})
}

func TestMessagesSentAsLogRecords(t *testing.T) {
	record := func(name, key, value string) string {
		return `{"traceId":"` + traceID + `","spanId":"a","eventName":"` + name + `","body":{"kvlistValue":{"values":[{"key":"` + key + `","value":` + value + `}]}}}`
	}
	logs := `{"resourceLogs":[{"scopeLogs":[{"logRecords":[` + record("gen_ai.user.message", "content", `{"stringValue":"Go"}`) + "," +
		record("gen_ai.choice", "message", `{"kvlistValue":{"values":[{"key":"content","value":{"stringValue":"Done"}}]}}`) + "]}]}]}\n"
	spans := span("a", 1, 2, `"gen_ai.request.model":"aster"`)
	for name, files := range map[string][]string{
		"in one file":  {"a.jsonl", logs + spans},
		"in two files": {"logs.jsonl", logs, "spans.jsonl", spans},
		"alone":        {"logs.jsonl", logs},
	} {
		r := importtest.ReadFiles(t, importer.Options{}, importtest.Write(t, files...)...)
		importtest.Equal(t, name+": sessions", len(r.Sessions), 1)
		importtest.Equal(t, name, importtest.Outline(r.Sessions[0].Messages), "user Go\nassistant Done")
	}
}

func TestEveryKindOfStepReachesEveryRater(t *testing.T) {
	thinks := `{"role":"assistant","parts":[{"type":"reasoning","content":"Best to ask"},{"type":"tool_call","id":"c","name":"ask","arguments":{"q":"check the sum"}}]}`
	spans := span("a<r", 1, 2, chat(says("system", "You are a tutor")+","+says("user", "Work it out"), thinks)) +
		span("t<r", 3, 7, runs("ask", "", "It checks out")) + span("u<t", 4, 5, runs("read", "hidden answers", "the key is 56")) +
		span("b<r", 8, 9, chat("", says("assistant", "It is sorted")))
	importtest.CheckShown(t, importtest.Shown{Import: importtest.Write(t, "trace.jsonl", spans), Phrases: []string{
		"You are a tutor", "Work it out", "Best to ask", "check the sum", "hidden answers", "the key is 56", "It checks out", "It is sorted",
	}})
}

func TestRealTracesWithSubagents(t *testing.T) {
	for file, want := range map[string]int{"agents-sdk-genai.json": 5, "agents-sdk-openinference.json": 4} {
		s := importtest.ReadFiles(t, importer.Options{}, importtest.OutsidePath(t, "cases/real/"+file)).Sessions[0]
		importtest.Equal(t, file, s.Summary().Calls, want)
		importtest.Contains(t, s.Summary().Agents, "math_specialist")
	}
}
