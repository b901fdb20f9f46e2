package traces_test

import (
	"fmt"
	"strings"
	"testing"

	importer "candor/import"
	"candor/import/importtest"
)

func TestEachFormat(t *testing.T) {
	importtest.Check(t,
		importtest.Fixture{File: "otel.jsonl", Format: "otel", ID: "5b8efff798038103d269b633813fc60c", Model: "aster", Transcripts: []string{`
user 6x7
assistant ->submit#c {"n":42}
tool/submit#c ok
assistant Done.`}},
	)
}

func TestTraces(t *testing.T) {
	const (
		ask    = `{"role":"user","content":"6x7"}`
		call   = `{"role":"assistant","parts":[{"type":"tool_call","id":"c","name":"submit","arguments":{}}]}`
		result = `{"role":"tool","parts":[{"type":"tool_call_response","id":"c","response":"ok"}]}`
		chat   = `"gen_ai.request.model":"aster","gen_ai.input.messages":[` + ask + `],"gen_ai.output.messages":[` + call + `]`
		tool   = `"gen_ai.operation.name":"execute_tool","gen_ai.tool.name":"submit",`
		ran    = tool + `"gen_ai.tool.call.result":"ok"`
		once   = "assistant ->submit#c {}\ntool/submit#c ok"
	)
	for name, c := range map[string]struct {
		spans []string
		want  string
	}{
		"embeddings": {
			[]string{`"gen_ai.operation.name":"embeddings","gen_ai.request.model":"vec","gen_ai.prompt.0.content":"a page"`, chat, ran},
			"user 6x7\n" + once,
		},
		"two instrumentations": {[]string{chat, chat, ran}, "user 6x7\n" + once},
		"an id that recurs":    {[]string{chat, ran, chat, ran}, "user 6x7\n" + once + "\n" + once},
		"a call from an earlier trace": {
			[]string{`"gen_ai.request.model":"aster","gen_ai.input.messages":[` + call + "," + result + "]", ran},
			"assistant ->submit#c {}\ntool#c ok\nassistant ->submit# \ntool/submit ok",
		},
		"a tool span with messages": {
			[]string{`"gen_ai.response.model":"aster"`, tool + `"gen_ai.input.messages":[` + call + `],"gen_ai.output.messages":[` + result + "]"},
			once,
		},
	} {
		var file strings.Builder
		for i, attributes := range c.spans {
			fmt.Fprintf(&file, `{"trace_id":"t","span_id":"s%d","parent_id":"root","start_time":%[1]d,"attributes":{%s}}`+"\n", i, attributes)
		}
		s := importtest.ReadClean(t, name, file.String(), importer.Options{}).Sessions[0]
		importtest.Equal(t, name+": model", s.Model, "aster")
		importtest.Equal(t, name, importtest.Outline(s.Messages), c.want)
	}
}

func TestMessagesInSpanEvents(t *testing.T) {
	r := importtest.ReadClean(t, "a", `{"spans":[
{"trace_id":"t","span_id":"a","start_time":1,"attributes":{"gen_ai.request.model":"aster"},"events":[
 {"name":"gen_ai.assistant.message","attributes":{"tool_calls":"[{\"id\":\"b\",\"function\":{\"name\":\"look\",\"arguments\":\"{}\"}}]"}},
 {"name":"gen_ai.tool.message","attributes":{"id":"b","content":"6x7"}}]},
{"trace_id":"t","span_id":"b","start_time":2,"name":"execute_tool submit","attributes":{"gen_ai.operation.name":"execute_tool"},"events":[
 {"name":"gen_ai.tool.message","attributes":{"content":"{\"n\":42}"}},
 {"name":"gen_ai.choice","attributes":{"message":"[{\"text\":\"ok\"}]"}}]}]}`, importer.Options{})
	importtest.Equal(t, "transcript", importtest.Outline(r.Sessions[0].Messages), "assistant ->look#b {}\ntool#b 6x7\nassistant ->submit# {\"n\":42}\ntool/submit ok")
}

func FuzzOTel(f *testing.F) { importtest.Fuzz(f, "otel", importtest.Testdata(f, "otel.jsonl")) }
