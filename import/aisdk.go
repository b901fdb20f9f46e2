package importer

import (
	"cmp"
	"slices"

	"candor/sessions"
)

// resultKeys are generateText's own. Any others were added by whoever logged it.
var resultKeys = []string{
	"steps", "result", "text", "content", "reasoning", "reasoningText", "reasoningDetails", "files", "sources", "toolCalls", "toolResults",
	"finishReason", "rawFinishReason", "usage", "totalUsage", "warnings", "request", "response", "logprobs", "providerMetadata",
	"experimental_providerMetadata", "experimental_output", "resolvedOutput", "_output", "output", "initialResponseMessages",
	"responseMessages", "stoppedBy", "prompt",
}

func aiSDKResult(d *doc) object {
	if !d.keys.has("steps") && d.keys["result"].IsObject() {
		return fields(d.keys["result"])
	}
	return d.keys
}

func isAISDKResult(d *doc) bool {
	steps := aiSDKResult(d)["steps"]
	if !steps.IsArray() || !fields(steps.Get("0")).first("finishReason", "toolCalls").Exists() {
		return false
	}
	// A log that has the whole transcript beside the steps is read as a chat.
	messages := list(d.keys["messages"])
	return len(messages) == 0 || messages[len(messages)-1].Get("role").Str == sessions.User
}

func readAISDKResult(d *doc) error {
	rec, err := envelope(d.root, resultKeys...)
	if err != nil {
		return err
	}
	result := aiSDKResult(d)
	steps := list(result["steps"])
	request := fields(steps[0].Get("request"))
	var t transcript
	sent := fields(embedded(request["body"]))
	if err := t.addRequest(sent); err != nil {
		return err
	}
	if rec.Tools == nil {
		rec.Tools = decodeTools(sent["tools"])
	}
	if len(t.messages) == 0 {
		t.messages = rec.Messages // the system prompt, if it was logged
		prompt := d.keys.first("messages", "prompt")
		if request["messages"].IsArray() {
			prompt = request["messages"]
		}
		if err := t.addPrompt(prompt); err != nil {
			return err
		}
		if !prompt.Exists() {
			d.add(notice("these results don't record their prompts; in AI SDK 7, pass include: {requestBody: true} to keep them"))
			t.put(sessions.System, "", "[the prompt was not recorded]")
		}
		if !request["messages"].IsArray() {
			if err := t.addAll(result["initialResponseMessages"]); err != nil {
				return err
			}
		}
	}
	if err := t.addSteps(steps); err != nil {
		return err
	}
	rec.Messages = t.messages
	rec.Model = cmp.Or(rec.Model, text(steps[0].Get("response.modelId")), text(steps[0].Get("model.modelId")), sent.text("model"))
	d.addRecord(rec)
	return nil
}

// addRequest decodes the body of a request to any of the main providers.
func (t *transcript) addRequest(body object) error {
	system := body.first("system", "instructions", "systemInstruction", "system_instruction")
	if !system.Exists() {
		system = body["config"].Get("system_instruction")
	}
	if system.IsObject() {
		system = system.Get("parts")
	}
	if prompt := flatten(system); prompt != "" {
		t.put(sessions.System, "", prompt)
	}
	return t.addPrompt(body.first("messages", "input", "contents", "prompt"))
}

// addPrompt takes a list of messages, or what the user said.
func (t *transcript) addPrompt(prompt value) error {
	if prompt.IsArray() {
		return t.addAll(prompt)
	}
	if said := text(prompt); said != "" {
		t.put(sessions.User, "", said)
	}
	return nil
}

// addSteps adds each step's new messages. Up to version 6 a step repeats those
// of the steps before it.
func (t *transcript) addSteps(steps []value) error {
	var before []value
	for _, v := range steps {
		step := fields(v)
		logged := step["response"].Get("messages")
		if !logged.IsArray() {
			t.begin(sessions.Message{Role: sessions.Assistant})
			if t.content(step["content"]); !step.has("content") {
				t.think(flatten(step["reasoning"]))
				t.say(step.text("text"))
				t.content(step["toolCalls"])
				t.content(step["toolResults"])
			}
			continue
		}
		messages := list(logged)
		fresh := messages
		if n := len(before); n > 0 && len(messages) >= n && slices.EqualFunc(before, messages[:n], func(a, b value) bool { return text(a) == text(b) }) {
			fresh = messages[n:]
		}
		for _, m := range fresh {
			if err := t.add(fields(m)); err != nil {
				return err
			}
		}
		before = messages
	}
	t.flush()
	return nil
}
