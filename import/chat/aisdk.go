package chat

import (
	"cmp"
	"slices"

	"candor/import/jsonscan"
	"candor/import/message"
	"candor/import/source"

	"candor/sessions"
)

// resultKeys are generateText's own. Any others were added by whoever logged it.
var resultKeys = []string{
	"steps", "result", "text", "content", "reasoning", "reasoningText", "reasoningDetails", "files", "sources", "toolCalls", "toolResults",
	"finishReason", "rawFinishReason", "usage", "totalUsage", "warnings", "request", "response", "logprobs", "providerMetadata",
	"experimental_providerMetadata", "experimental_output", "resolvedOutput", "_output", "output", "initialResponseMessages",
	"responseMessages", "stoppedBy", "prompt",
}

func aiSDKResult(r *source.Record) jsonscan.Value {
	if !r.Has("steps") && r.Get("result").IsObject() {
		return r.Get("result")
	}
	return r.Value
}

// IsAISDKResult matches what generateText returns.
func IsAISDKResult(r *source.Record) bool {
	steps := aiSDKResult(r).Get("steps")
	if !steps.IsList() || !steps.At(0).First("finishReason", "toolCalls").Exists() {
		return false
	}
	// A log that has the whole transcript beside the steps is read as a chat.
	messages := r.Get("messages").List()
	return len(messages) == 0 || messages[len(messages)-1].Get("role").Str() == sessions.User
}

// ReadAISDKResult reads a result's prompt and steps as one session.
func ReadAISDKResult(r *source.Record) error {
	rec, err := readEnvelope(r.Value, resultKeys)
	if err != nil {
		return err
	}
	result := aiSDKResult(r)
	steps := result.Get("steps").List()
	if len(steps) == 0 {
		return ErrNoMessages
	}
	request := steps[0].Get("request")
	var t message.Transcript
	sent := request.Get("body").Embedded()
	if err := t.AddRequest(sent); err != nil {
		return err
	}
	if rec.Tools == nil {
		rec.Tools = message.DecodeTools(sent.Get("tools"))
	}
	if len(t.Messages) == 0 {
		if rec.system != "" {
			t.Put(sessions.System, "", rec.system)
		}
		prompt := r.First("messages", "prompt")
		if request.Get("messages").IsList() {
			prompt = request.Get("messages")
		}
		if err := t.AddPrompt(prompt); err != nil {
			return err
		}
		if !prompt.Exists() {
			r.Add(source.Notice("these results don't record their prompts; in AI SDK 7, pass include: {requestBody: true} to keep them"))
			t.Put(sessions.System, "", "[the prompt was not recorded]")
		}
		if !request.Get("messages").IsList() {
			if err := t.AddAll(result.Get("initialResponseMessages")); err != nil {
				return err
			}
		}
	}
	if err := addSteps(&t, steps); err != nil {
		return err
	}
	rec.Messages = t.Messages
	rec.Model = cmp.Or(rec.Model, steps[0].Path("response.modelId").Text(), steps[0].Path("model.modelId").Text(), sent.Get("model").Text())
	basis := rec.Session
	rec.addTo(r, &basis)
	return nil
}

// addSteps adds each step's new messages. Up to version 6 a step repeats those
// of the steps before it.
func addSteps(t *message.Transcript, steps []jsonscan.Value) error {
	var before []jsonscan.Value
	for _, v := range steps {
		step := v
		logged := step.Get("response").Get("messages")
		if !logged.IsList() {
			t.Begin(sessions.Message{Role: sessions.Assistant})
			if t.Content(step.Get("content")); !step.Has("content") {
				t.Think(message.Flatten(step.Get("reasoning")))
				t.Say(step.Get("text").Text())
				t.Content(step.Get("toolCalls"))
				t.Content(step.Get("toolResults"))
			}
			continue
		}
		messages := logged.List()
		fresh := messages
		if n := len(before); n > 0 && len(messages) >= n && slices.EqualFunc(before, messages[:n], func(a, b jsonscan.Value) bool { return a.Text() == b.Text() }) {
			fresh = messages[n:]
		}
		for _, m := range fresh {
			if err := t.Add(m); err != nil {
				return err
			}
		}
		before = messages
	}
	t.Flush()
	return nil
}
