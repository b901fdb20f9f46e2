package importer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"candor/sessions"
)

// content decodes a message's text, or its list of typed parts.
func (t *transcript) content(v value) {
	if v.IsObject() && v.Get("type").Exists() {
		t.part(v)
		return
	}
	if !v.IsArray() {
		t.say(text(v))
	}
	for _, part := range list(v) {
		t.part(part)
	}
}

func (t *transcript) part(v value) {
	p := fields(v)
	switch kind := p.keyword("type"); {
	case kind == "":
		t.untypedPart(v, p)
	case kind == "text" && len(list(p["citations"])) > 0, kind == "text" && t.cited:
		t.citedText(p)
	case kind == "step-start":
		t.flush()
	case strings.HasPrefix(kind, "reasoning"), kind == "thinking", strings.HasPrefix(kind, "redacted"):
		t.think(reasoningText(kind, p))
	case kind == "tool_use" && p.has("tool_type", "result"): // Inspect's record of a tool that the provider ran
		t.call(p)
		failure := errorText(p["error"])
		t.result(p.text("id"), p.text("name"), join("\n", p.text("result"), failure), failure != "")
	case strings.HasSuffix(kind, "tool_use"), kind == "tool-call", kind == "tool_call", kind == "server_tool_call":
		t.call(p)
	case strings.HasSuffix(kind, "tool_result"):
		failed := p["is_error"].Bool() || strings.HasSuffix(text(p["content"].Get("type")), "_error") || p["content"].Get("return_code").Int() != 0
		t.result(p.text("tool_use_id"), "", flatten(p["content"]), failed)
	case strings.HasSuffix(kind, "tool_call_response"):
		t.result(p.text("id"), p.text("name"), flatten(p.first("response", "result", "server_tool_call_response")), false)
	case kind == "tool-result", kind == "tool-error":
		output, failed := toolOutput(p.first("output", "result", "error"))
		t.result(p.text("toolCallId"), p.text("toolName"), output, failed || kind == "tool-error" || p["isError"].Bool())
	case kind == "tool-invocation" && p.has("toolInvocation"):
		t.invocation(fields(p["toolInvocation"]), "")
	case strings.HasPrefix(kind, "tool-approval-"):
		t.approval(kind, p)
	case kind == "dynamic-tool", strings.HasPrefix(kind, "tool-") && p.has("toolCallId"):
		t.invocation(p, strings.TrimPrefix(p.text("type"), "tool-"))
	default:
		t.say(shown(v, p))
	}
}

// untypedPart reads Gemini's and Bedrock's parts, which are told by their key.
func (t *transcript) untypedPart(v value, p object) {
	call := p.first("functionCall", "function_call", "toolUse")
	result := fields(p.first("functionResponse", "function_response", "toolResult"))
	switch {
	case call.IsObject():
		t.call(fields(call))
	case result != nil:
		t.result(result.text("id", "toolUseId"), result.text("name"), flatten(result.first("response", "content")), result.text("status") == "error")
	case p["thought"].Bool():
		t.think(p.text("text"))
	case p.has("reasoningContent"):
		t.think(cmp.Or(text(p["reasoningContent"].Get("reasoningText.text")), sessions.RedactedPlaceholder))
	default:
		t.say(shown(v, p))
	}
}

// citedText joins the blocks into which citations cut a sentence.
func (t *transcript) citedText(p object) {
	t.write(&t.text, "", p.text("text"))
	citations := list(p["citations"])
	t.cited = len(citations) > 0
	for _, c := range citations {
		source := fields(c).text("url", "document_title", "title", "source")
		if recent := t.sources[max(0, len(t.sources)-100):]; source != "" && !slices.Contains(recent, source) {
			t.sources = append(t.sources, source)
		}
	}
}

func reasoningText(kind string, p object) string {
	if p["redacted"].Bool() || strings.HasPrefix(kind, "redacted") || kind == "reasoning.encrypted" {
		return join("\n", flatten(p["summary"]), sessions.RedactedPlaceholder)
	}
	if kind == "reasoning-file" {
		return sessions.FilePlaceholder
	}
	thought := cmp.Or(flatten(p.first("thinking", "reasoning", "text", "content")), flatten(p["summary"]))
	if thought == "" && p.first("signature", "encrypted_content").Exists() {
		return sessions.RedactedPlaceholder
	}
	return thought
}

// invocation reads an AI SDK UI part, which is a call and, once done, its result.
func (t *transcript) invocation(p object, tool string) {
	t.call(p)
	c := &t.draft.Calls[len(t.draft.Calls)-1]
	c.Name = cmp.Or(c.Name, tool)
	switch p.text("state") {
	case "result", "output-available":
		t.result(c.ID, c.Name, flatten(p.first("output", "result")), false)
	case "output-error":
		t.result(c.ID, c.Name, p.text("errorText"), true)
	case "output-denied":
		t.result(c.ID, c.Name, join(": ", denied, text(p["approval"].Get("reason"))), true)
	}
}

const denied = "[the call was denied]"

// approval notes a person's say in a call. It is neither a reply nor a result.
func (t *transcript) approval(kind string, p object) {
	note := "[approval was asked for " + cmp.Or(p.text("toolCallId"), text(p["toolCall"].Get("toolCallId")), "a call") + "]"
	if kind == "tool-approval-response" {
		if note = denied; p["approved"].Bool() {
			note = "[the call was approved]"
		}
	}
	t.results = append(t.results, sessions.Message{Role: sessions.System, Text: join(": ", note, p.text("reason"))})
}

// toolOutput unwraps the {type, value} in which the AI SDK keeps a result.
func toolOutput(v value) (output string, failed bool) {
	switch o := fields(v); o.text("type") {
	case "text", "json", "error-text", "error-json":
		if o.has("value") {
			return text(o["value"]), strings.HasPrefix(o.text("type"), "error")
		}
	case "content":
		if o.has("value") {
			return flatten(o["value"]), false
		}
	case "execution-denied":
		return join(": ", denied, o.text("reason")), true
	}
	return text(v), false
}

// flatten gives content as text: typed parts one by one, other JSON as it is.
func flatten(v value) string {
	parts := list(v)
	if !v.IsArray() || len(parts) > 0 && !parts[0].Get("type").Exists() && !parts[0].Get("text").Exists() {
		return text(v)
	}
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = shown(part, fields(part))
	}
	return join("\n", texts...)
}

// shown is a part's text or placeholder. A part of an unknown type is shown as JSON.
func shown(v value, p object) string {
	kind := p.keyword("type")
	media := cmp.Or(p.text("mediaType", "mimeType", "mime_type", "modality"), kind)
	switch kind {
	case "text", "input_text", "output_text", "summary_text", "reasoning_text", "refusal":
		return p.text("text", "content", "refusal")
	case "":
		if p["text"].Type == gjson.String {
			return p.text("text")
		}
		if p.first("inlineData", "inline_data", "fileData", "file_data", "image", "document").Exists() {
			return sessions.FilePlaceholder
		}
	case "image", "image_url", "input_image", "image-data", "image-url", "computer_screenshot":
		return sessions.ImagePlaceholder
	case "audio", "input_audio":
		return sessions.AudioPlaceholder
	case "video":
		return "[video]"
	case "document":
		if p["source"].Get("type").Str == "text" {
			return text(p["source"].Get("data"))
		}
		return sessions.FilePlaceholder
	case "file", "input_file", "file-data", "file-url", "media", "blob", "uri":
		if strings.HasPrefix(media, "image") {
			return sessions.ImagePlaceholder
		}
		return sessions.FilePlaceholder
	case "web_search_result":
		return join(" ", p.text("title"), p.text("url"), "[encrypted page]")
	case "source", "source-url", "source-document":
		return "[source: " + cmp.Or(p.text("url", "title"), text(p["source"].Get("url"))) + "]"
	}
	return text(v)
}
