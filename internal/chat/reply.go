package chat

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/cespare/xxhash/v2"
	"github.com/tidwall/gjson"

	"candor/import/record"
	"candor/sessions"
)

// A Reply is a message that the model finished.
type Reply struct {
	sessions.Message
	// Raw is the message as it came, to be sent back with the next turn.
	Raw json.RawMessage
}

// Empty reports whether the model neither said nor called anything.
func (r *Reply) Empty() bool { return len(r.Calls) == 0 && strings.TrimSpace(r.Text) == "" }

// A fault is why an attempt gave no reply, and what to do about it.
type fault struct {
	reason string
	retry  bool
	cutOff bool
	fatal  bool // no other call would fare better
	astray bool // it is what a wrong address or model name gives
}

// ParseReply reads a response that was kept.
func ParseReply(body string) (*Reply, error) {
	reply, f := read(http.StatusOK, nil, body)
	if f != nil {
		return nil, errors.New(f.reason)
	}
	return reply, nil
}

// read tells a reply from the many ways in which a response is not one.
func read(status int, header http.Header, body string) (*Reply, *fault) {
	if status/100 != 2 {
		return nil, refusal(status, header, gjson.Get(body, "error"), body)
	}
	if !json.Valid([]byte(body)) {
		return nil, &fault{reason: "the response is not JSON: " + excerpt(body), retry: true, astray: strings.HasPrefix(strings.TrimSpace(body), "<")}
	}
	root := gjson.Parse(body)
	choice := root.Get("choices.0")
	for _, e := range []gjson.Result{root.Get("error"), choice.Get("error")} {
		if e.Str != "" || e.IsObject() && len(e.Map()) > 0 {
			return nil, refusal(status, header, e, body)
		}
	}
	message := choice.Get("message")
	switch finish := choice.Get("finish_reason").Str; {
	case finish == "length" || finish == "max_tokens" || finish == "model_length":
		return nil, &fault{reason: "the reply was cut off at the token limit", retry: true, cutOff: true}
	case finish == "content_filter" || finish == "refusal":
		return nil, &fault{reason: "the server's content filter withheld the reply"}
	case finish == "error" || finish == "abort":
		return nil, &fault{reason: "the server failed while writing the reply", retry: true}
	case !message.IsObject():
		return nil, &fault{reason: "the response holds no reply: " + excerpt(body), retry: true}
	case message.Get("refusal").Str != "":
		return nil, &fault{reason: "the server refused the request: " + excerpt(message.Get("refusal").Str)}
	case finish == "tool_calls" && !message.Get("tool_calls.0").Exists():
		return nil, &fault{reason: "the server reported a tool call and sent none", retry: true}
	}
	raw := completed(message)
	record, err := record.Parse([]byte(`{"messages":[` + string(raw) + `]}`))
	if err != nil {
		return nil, &fault{reason: "the reply can't be read: " + excerpt(err.Error())}
	}
	reply := &Reply{record.Messages[0], raw}
	reply.Model = root.Get("model").Str
	return reply, nil
}

// completed fills in what lax servers leave out of a message and then demand
// back: its role, and its calls' ids. Any other message is left as it came.
func completed(message gjson.Result) json.RawMessage {
	var fields map[string]json.RawMessage
	var calls []map[string]json.RawMessage
	_ = json.Unmarshal([]byte(message.Raw), &fields) // it is a valid object
	changed := message.Get("role").Str != sessions.Assistant
	if json.Unmarshal(fields["tool_calls"], &calls) == nil {
		for i, call := range calls {
			if call != nil && gjson.ParseBytes(call["id"]).String() == "" {
				call["id"] = Marshal(fmt.Sprintf("call_%08x_%d", uint32(xxhash.Sum64String(message.Raw)), i+1))
				fields["tool_calls"], changed = Marshal(calls), true
			}
		}
	}
	if !changed {
		return json.RawMessage(message.Raw)
	}
	fields["role"] = Marshal(sessions.Assistant)
	return Marshal(fields)
}

// Inside a 200, some servers name the error where others give a status.
var namedErrors = map[string]int{
	"invalid_api_key": 401, "authentication_error": 401, "invalid_request_error": 400, "context_length_exceeded": 400,
}

// refusal classifies an error, whether its status or its body reports it.
func refusal(status int, header http.Header, e gjson.Result, body string) *fault {
	code, kind := e.Get("code"), e.Get("type").Str
	f := &fault{reason: fmt.Sprintf("HTTP %d", status)}
	if status/100 == 2 {
		f.reason = "an error inside HTTP 200"
		if status = int(code.Int()); status < 400 || status > 599 {
			status = cmp.Or(namedErrors[code.Str], namedErrors[kind], http.StatusInternalServerError)
		}
	}
	if text := excerpt(cmp.Or(e.Get("message").Str, e.Str, body)); text != "" {
		f.reason += ": " + text
	}
	f.astray = status == http.StatusNotFound || status == http.StatusMethodNotAllowed || code.Str == "model_not_found"
	// Gemini answers a bad key with 400, and Anthropic an empty account.
	says := func(words string) bool { return status == http.StatusBadRequest && strings.Contains(f.reason, words) }
	switch told := header.Get("X-Should-Retry"); {
	case status == http.StatusUnauthorized || says("API key not valid"):
		f.reason, f.fatal = "the key was refused ("+f.reason+")", true
	case code.Str == "insufficient_quota" || kind == "insufficient_quota" || says("credit balance is too low") ||
		status == http.StatusPaymentRequired && header.Get("Retry-After") == "":
		f.reason, f.fatal = "the quota is spent ("+f.reason+")", true
	case told == "true" || told == "false":
		f.retry = told == "true"
	default:
		f.retry = status >= 500 || status == 402 || status == 408 || status == 409 || status == 429
	}
	return f
}

// excerpt is the start of a server's text, on one line.
func excerpt(text string) string {
	runes := []rune(strings.Join(strings.Fields(text[:min(len(text), 4096)]), " "))
	if len(runes) > 240 {
		return string(runes[:240]) + "…"
	}
	return string(runes)
}
