package message

import (
	"cmp"
	"slices"
	"strings"

	"candor/import/jsonscan"

	"candor/sessions"
)

// Content adds a message's text, or its list of typed parts.
func (t *Transcript) Content(v jsonscan.Value) {
	if v.IsObject() && v.Get("type").Exists() {
		t.Part(v)
		return
	}
	if !v.IsList() {
		t.Say(v.Text())
	}
	for _, part := range v.Elements() {
		t.Part(part)
	}
}

// Part adds one part of a message's content.
func (t *Transcript) Part(p jsonscan.Value) {
	kind := p.Find("type").Keyword()
	t.Dialect = max(t.Dialect, dialectOf(kind))
	switch {
	case t.Loose && kind != "text" && t.loosePart(kind, p):
	case kind == "":
		t.untypedPart(p)
	case kind == "text" && p.Get("citations").At(0).Exists(), kind == "text" && t.cited:
		t.citedText(p)
	case kind == "step-start":
		t.Flush()
	case strings.HasPrefix(kind, "reasoning"), kind == "thinking", strings.HasPrefix(kind, "redacted"):
		t.Think(reasoningText(kind, p))
	case kind == "tool_use" && p.Has("tool_type", "result"): // Inspect's record of a tool that the provider ran
		t.addCall(p)
		failure := ErrorText(p.Get("error"))
		t.Result(p.Get("id").Text(), p.Get("name").Text(), Join("\n", p.Get("result").Text(), failure), failure != "")
	case strings.HasSuffix(kind, "tool_use"), kind == "tool-call", kind == "tool_call", kind == "server_tool_call":
		t.addCall(p)
	case strings.HasSuffix(kind, "tool_result"):
		failed := p.Get("is_error").Bool() || strings.HasSuffix(p.Get("content").Get("type").Text(), "_error") || p.Get("content").Get("return_code").Int() != 0
		t.Result(p.Get("tool_use_id").Text(), "", Flatten(p.Get("content")), failed)
	case strings.HasSuffix(kind, "tool_call_response"):
		t.Result(p.Get("id").Text(), p.Get("name").Text(), Flatten(p.First("response", "result", "server_tool_call_response")), false)
	case kind == "tool-result", kind == "tool-error":
		output, failed := toolOutput(p.First("output", "result", "error"))
		t.Result(p.Get("toolCallId").Text(), p.Get("toolName").Text(), output, failed || kind == "tool-error" || p.Get("isError").Bool())
	case kind == "tool-invocation" && p.Has("toolInvocation"):
		t.invocation(p.Get("toolInvocation"), "")
	case strings.HasPrefix(kind, "tool-approval-"):
		t.approval(kind, p)
	case kind == "dynamic-tool", strings.HasPrefix(kind, "tool-") && p.Has("toolCallId"):
		t.invocation(p, strings.TrimPrefix(p.Get("type").Text(), "tool-"))
	default:
		t.Say(shown(p))
	}
}

func dialectOf(kind string) Dialect {
	switch {
	case strings.HasPrefix(kind, "tool-"):
		return AISDK
	case strings.HasSuffix(kind, "tool_use"), strings.HasSuffix(kind, "tool_result"), strings.HasSuffix(kind, "thinking"):
		return Anthropic
	}
	return 0
}

// untypedPart reads Gemini's and Bedrock's parts, which are told by their key.
func (t *Transcript) untypedPart(p jsonscan.Value) {
	call := p.First("functionCall", "function_call", "toolUse")
	result := p.First("functionResponse", "function_response", "toolResult")
	switch {
	case call.IsObject():
		t.addCall(call)
	case result.IsObject():
		t.Result(result.First("id", "toolUseId").Text(), result.Get("name").Text(), Flatten(result.First("response", "content")), result.Get("status").Text() == "error")
	case p.Get("thought").Bool():
		t.Think(p.Get("text").Text())
	case p.Has("reasoningContent"):
		t.Think(cmp.Or(p.Get("reasoningContent").Path("reasoningText.text").Text(), sessions.RedactedPlaceholder))
	default:
		t.Say(shown(p))
	}
}

// citedText joins the blocks into which citations cut a sentence.
func (t *Transcript) citedText(p jsonscan.Value) {
	t.write(&t.text, "", p.Get("text").Text())
	t.cited = p.Get("citations").At(0).Exists()
	for _, c := range p.Get("citations").Elements() {
		source := c.First("url", "document_title", "title", "source").Text()
		if recent := t.sources[max(0, len(t.sources)-100):]; source != "" && !slices.Contains(recent, source) {
			t.sources = append(t.sources, source)
		}
	}
}

func reasoningText(kind string, p jsonscan.Value) string {
	if p.Get("redacted").Bool() || strings.HasPrefix(kind, "redacted") || kind == "reasoning.encrypted" {
		return Join("\n", Flatten(p.Get("summary")), sessions.RedactedPlaceholder)
	}
	if kind == "reasoning-file" {
		return sessions.FilePlaceholder
	}
	thought := cmp.Or(Flatten(p.First("thinking", "reasoning", "text", "content")), Flatten(p.Get("summary")))
	if thought == "" && p.First("signature", "encrypted_content").Exists() {
		return sessions.RedactedPlaceholder
	}
	return thought
}

// invocation reads an AI SDK UI part, which is a call and, once done, its result.
func (t *Transcript) invocation(p jsonscan.Value, tool string) {
	c := t.decodeCall(p)
	c.Name = cmp.Or(c.Name, tool)
	t.Call(c)
	t.Dialect = AISDK
	switch p.Get("state").Text() {
	case "result", "output-available":
		t.Result(c.ID, c.Name, Flatten(p.First("output", "result")), false)
	case "output-error":
		t.Result(c.ID, c.Name, p.Get("errorText").Text(), true)
	case "output-denied":
		t.Result(c.ID, c.Name, Join(": ", denied, p.Get("approval").Get("reason").Text()), true)
	}
}

const denied = "[the call was denied]"

// approval notes a person's say in a call. It is neither a reply nor a result.
func (t *Transcript) approval(kind string, p jsonscan.Value) {
	note := "[approval was asked for " + cmp.Or(p.Get("toolCallId").Text(), p.Get("toolCall").Get("toolCallId").Text(), "a call") + "]"
	if kind == "tool-approval-response" {
		note = denied
		if p.Get("approved").Bool() {
			note = "[the call was approved]"
		}
	}
	t.follow(sessions.Message{Role: sessions.System, Text: Join(": ", note, p.Get("reason").Text())})
}

// toolOutput unwraps the {type, value} in which the AI SDK keeps a result.
func toolOutput(v jsonscan.Value) (output string, failed bool) {
	switch v.Get("type").Text() {
	case "text", "json", "error-text", "error-json":
		if v.Has("value") {
			return v.Get("value").Text(), strings.HasPrefix(v.Get("type").Text(), "error")
		}
	case "content":
		if v.Has("value") {
			return Flatten(v.Get("value")), false
		}
	case "execution-denied":
		return Join(": ", denied, v.Get("reason").Text()), true
	}
	return v.Text(), false
}

// Flatten gives content as text: typed parts one by one, other JSON as it is.
func Flatten(v jsonscan.Value) string {
	first := v.At(0)
	if !v.IsList() || first.Exists() && !first.Has("type") && !first.Has("text") {
		return v.Text()
	}
	var all lines
	for _, part := range v.Elements() {
		if text := shown(part); text != "" {
			all.add("\n", text)
		}
	}
	return all.text
}

// shown is a part's text or placeholder. A part of an unknown type is shown as JSON.
func shown(p jsonscan.Value) string {
	switch p.Find("type").Keyword() {
	case "text", "input_text", "output_text", "summary_text", "reasoning_text", "refusal":
		return p.Find("text").Or(p.First("content", "refusal")).Text()
	case "":
		if p.Get("text").IsString() {
			return p.Get("text").Text()
		}
		if p.First("inlineData", "inline_data", "fileData", "file_data", "image", "document").Exists() {
			return sessions.FilePlaceholder
		}
	case "image", "image_url", "input_image", "image-data", "image-url", "computer_screenshot":
		return sessions.ImagePlaceholder
	case "audio", "input_audio":
		return sessions.AudioPlaceholder
	case "video":
		return "[video]"
	case "document":
		if p.Get("source").Get("type").Str() == "text" {
			return p.Get("source").Get("data").Text()
		}
		return sessions.FilePlaceholder
	case "file", "input_file", "file-data", "file-url", "media", "blob", "uri":
		if strings.HasPrefix(p.First("mediaType", "mimeType", "mime_type", "modality").Text(), "image") {
			return sessions.ImagePlaceholder
		}
		return sessions.FilePlaceholder
	case "web_search_result":
		return Join(" ", p.Get("title").Text(), p.Get("url").Text(), "[encrypted page]")
	case "source", "source-url", "source-document":
		return "[source: " + cmp.Or(p.First("url", "title").Text(), p.Get("source").Get("url").Text()) + "]"
	}
	return p.Text()
}
