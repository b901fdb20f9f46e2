package importer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"candor/sessions"
)

// promptfooSummary returns the object that has the rows and their statistics.
func promptfooSummary(d *doc) object {
	if inner := fields(d.keys["results"]); inner != nil {
		return inner
	}
	return d.keys
}

func isPromptfooRow(k object) bool {
	return k.has("success") && k["prompt"].Get("raw").Exists()
}

func isPromptfoo(d *doc) bool {
	summary := promptfooSummary(d)
	return isPromptfooRow(d.keys) || summary["results"].IsArray() &&
		(summary.has("version") && summary["stats"].Get("successes").Exists() || isPromptfooRow(fields(summary["results"].Get("0"))))
}

func readPromptfoo(d *doc) error {
	if isPromptfooRow(d.keys) { // its JSONL output is the bare rows
		d.add(promptfooItem(d.root))
		return nil
	}
	rows := promptfooSummary(d)["results"]
	if !rows.IsArray() {
		return errors.New(`promptfoo's output needs a list of "results"`)
	}
	for i, row := range list(rows) {
		it := promptfooItem(row)
		it.Where = fmt.Sprintf("result %d", i+1)
		d.add(it)
	}
	if len(d.items) == 0 {
		d.add(notice("promptfoo's output holds no results"))
	}
	return nil
}

// promptfooError is the failureReason of a call that failed, as opposed to an assertion.
const promptfooError = 2

func isCall(v value) bool {
	kind := v.Get("type").Str
	return v.IsObject() && (v.Get("function.name").Exists() || kind == "tool_use" || kind == "function_call")
}

func promptfooItem(row value) *item {
	k := fields(row)
	if !k.has("prompt") {
		return failure("", errors.New(`the result has no "prompt"`))
	}
	prompt, response := fields(k["prompt"]), fields(k["response"])
	var t transcript
	if asked := embedded(prompt["raw"]); !asked.IsArray() || !isMessage(asked.Get("0")) || t.addAll(asked) != nil {
		t = transcript{}
		t.put(sessions.User, "", prompt.text("raw"))
	}
	output := response["output"]
	answered := output.Exists() && output.Raw != "null"
	switch {
	case !answered:
	case slices.ContainsFunc(output.Array(), isCall): // one call, or a list of calls and other parts
		t.begin(sessions.Message{Role: sessions.Assistant})
		for _, part := range output.Array() {
			if isCall(part) {
				t.call(fields(part))
			} else {
				t.part(part)
			}
		}
		t.flush()
	case len(list(output.Get("tool_calls"))) > 0:
		t.begin(sessions.Message{Role: sessions.Assistant})
		t.body(fields(output))
		t.flush()
	case !isMessage(output) || t.add(fields(output)) != nil:
		t.put(sessions.Assistant, "", text(output))
	}

	s := &sessions.Session{ID: k.text("id"), Model: cmp.Or(text(k["provider"].Get("id")), k["provider"].Str), Messages: t.messages}
	if !uuidPattern.MatchString(s.ID) {
		s.ID = ""
	}
	if s.Error = errorText(response["error"]); k["failureReason"].Int() == promptfooError || !answered {
		s.Error = cmp.Or(s.Error, errorText(k["error"]))
	}
	s.Tags.Set("provider", text(k["provider"].Get("label")))
	if label := prompt.text("label", "display"); len(label) <= maxTag {
		s.Tags.Set("prompt", label)
	}
	addTags(s, k["vars"])
	addTags(s, k["testCase"].Get("metadata"))
	it := sessionItem(s, []byte(row.Raw))
	if k.has("success") {
		detail := []string{cmp.Or(text(k["gradingResult"].Get("reason")), errorText(k["error"]))}
		if k.has("score") {
			detail = append(detail, "score "+k.text("score"))
		}
		each(k["namedScores"], func(name string, v value) { detail = append(detail, name+" "+text(v)) })
		it.score("success", k["success"], join("; ", detail...))
	}
	return it
}
