// Package evals reads the results of promptfoo and the tau benches.
package evals

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"candor/import/jsonscan"
	"candor/import/message"
	"candor/import/source"

	"candor/sessions"
)

// promptfooSummary returns the object that has the rows and their statistics.
func promptfooSummary(r *source.Record) jsonscan.Value {
	if inner := r.Get("results"); inner.IsObject() {
		return inner
	}
	return r.Value
}

func isPromptfooRow(k jsonscan.Value) bool {
	return k.Has("success") && k.Get("prompt").Get("raw").Exists()
}

// IsPromptfoo matches promptfoo's output, or one row of it.
func IsPromptfoo(r *source.Record) bool {
	summary := promptfooSummary(r)
	return isPromptfooRow(r.Value) || summary.Get("results").IsList() &&
		(summary.Has("version") && summary.Get("stats").Get("successes").Exists() || isPromptfooRow(summary.Get("results").At(0)))
}

// ReadPromptfoo reads each row as a session.
func ReadPromptfoo(r *source.Record) error {
	if isPromptfooRow(r.Value) { // its JSONL output is the bare rows
		r.Add(promptfooItem(r.Value))
		return nil
	}
	rows := promptfooSummary(r).Get("results")
	if !rows.IsList() {
		return errors.New(`promptfoo's output needs a list of "results"`)
	}
	for i, row := range rows.Elements() {
		it := promptfooItem(row)
		it.Where = fmt.Sprintf("result %d", i+1)
		r.Add(it)
	}
	if len(r.Found) == 0 {
		r.Add(source.Notice("promptfoo's output holds no results"))
	}
	return nil
}

// promptfooError is the failureReason of a call that failed, as opposed to an assertion.
const promptfooError = 2

func isCall(v jsonscan.Value) bool {
	kind := v.Get("type").Str()
	return v.IsObject() && (v.Path("function.name").Exists() || kind == "tool_use" || kind == "function_call")
}

func promptfooItem(row jsonscan.Value) *source.Found {
	k := row
	if !k.Has("prompt") {
		return source.Failure("", errors.New(`the result has no "prompt"`))
	}
	prompt, response := k.Get("prompt"), k.Get("response")
	var t message.Transcript
	if asked := prompt.Get("raw").Embedded(); !asked.IsList() || !message.Is(asked.At(0)) || t.AddAll(asked) != nil {
		t = message.Transcript{}
		t.Put(sessions.User, "", prompt.Get("raw").Text())
	}
	output := response.Get("output")
	answered := output.Exists() && output.Raw() != "null"
	switch {
	case !answered:
	case slices.ContainsFunc(output.AsList(), isCall): // one call, or a list of calls and other parts
		t.Begin(sessions.Message{Role: sessions.Assistant})
		for _, part := range output.AsList() {
			if isCall(part) {
				t.Call(message.DecodeCall(part))
			} else {
				t.Part(part)
			}
		}
		t.Flush()
	case output.Get("tool_calls").Len() > 0:
		t.Begin(sessions.Message{Role: sessions.Assistant})
		t.Body(output)
		t.Flush()
	case !message.Is(output) || t.Add(output) != nil:
		t.Put(sessions.Assistant, "", output.Text())
	}

	s := &sessions.Session{ID: k.Get("id").Text(), Model: cmp.Or(k.Get("provider").Get("id").Text(), k.Get("provider").Str()), Messages: t.Messages}
	if !source.IsUUID(s.ID) {
		s.ID = ""
	}
	if s.Error = message.ErrorText(response.Get("error")); k.Get("failureReason").Int() == promptfooError || !answered {
		s.Error = cmp.Or(s.Error, message.ErrorText(k.Get("error")))
	}
	s.Tags.Set("provider", k.Get("provider").Get("label").Text())
	if label := prompt.First("label", "display").Text(); len(label) <= source.MaxTag {
		s.Tags.Set("prompt", label)
	}
	source.AddTags(s, k.Get("vars"))
	source.AddTags(s, k.Get("testCase").Get("metadata"))
	it := source.Session(s, row.Bytes())
	if k.Has("success") {
		detail := []string{cmp.Or(k.Get("gradingResult").Get("reason").Text(), message.ErrorText(k.Get("error")))}
		if k.Has("score") {
			detail = append(detail, "score "+k.Get("score").Text())
		}
		for name, v := range k.Get("namedScores").Members() {
			detail = append(detail, name+" "+v.Text())
		}
		it.Score("success", k.Get("success"), message.Join("; ", detail...))
	}
	return it
}
