package chat

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"github.com/tidwall/gjson"

	"candor/sessions"
)

// A Request is one call's content. Messages are raw, so that what a model
// sent goes back to it unchanged.
type Request struct {
	Messages    []json.RawMessage
	Tools       []sessions.Tool
	NoCalls     bool // the tools are in view, but the reply is to be text
	Temperature *float64
	MaxTokens   int
	Schema      json.RawMessage // that the reply is to follow
	Params      map[string]any  // further fields of the body
}

// Marshal is JSON that leaves <, > and & as they are.
func Marshal(v any) json.RawMessage {
	var buf bytes.Buffer
	e := json.NewEncoder(&buf)
	e.SetEscapeHTML(false)
	if err := e.Encode(v); err != nil {
		panic(err) // only plain values and checked JSON come here
	}
	return bytes.TrimSpace(buf.Bytes())
}

// Wire is a message as a server takes it.
func Wire(m *sessions.Message) json.RawMessage {
	var calls []any
	for _, c := range m.Calls {
		calls = append(calls, map[string]any{"id": c.ID, "type": "function", "function": map[string]string{"name": c.Name, "arguments": c.Arguments}})
	}
	return Marshal(struct {
		Role    string `json:"role"`
		CallID  string `json:"tool_call_id,omitempty"`
		Content string `json:"content"`
		Calls   []any  `json:"tool_calls,omitempty"`
	}{m.Role, m.CallID, m.Text, calls})
}

// Say is a message of plain text.
func Say(role, text string) json.RawMessage { return Wire(&sessions.Message{Role: role, Text: text}) }

// CheckParams refuses further fields that would undo candor's own.
func CheckParams(params map[string]any) error {
	for _, name := range []string{"model", "messages", "tools", "stream", "n", "temperature"} {
		if _, ok := params[name]; ok {
			return fmt.Errorf("params can't set %s", name)
		}
	}
	_, err := json.Marshal(params)
	return err
}

// Fields of the body that some servers refuse.
const (
	temperatureField = "temperature"
	maxTokensField   = "max_tokens"
	newMaxField      = "max_completion_tokens"
	formatField      = "response_format"
	choiceField      = "tool_choice"
)

// fields is the request's body, less what the server has refused before.
func (c *Client) fields(r *Request) map[string]any {
	body := map[string]any{"model": c.Model, "messages": r.Messages}
	if len(r.Tools) > 0 {
		body["tools"] = wireTools(r.Tools)
		if r.NoCalls {
			body[choiceField] = "none"
		}
	}
	if r.Temperature != nil {
		body[temperatureField] = *r.Temperature
	}
	if _, refused := c.refused.Load(maxTokensField); r.MaxTokens > 0 && (refused || c.provider.name == "openai") {
		body[newMaxField] = r.MaxTokens
	} else if r.MaxTokens > 0 {
		body[maxTokensField] = r.MaxTokens
	}
	if r.Schema != nil {
		body[formatField] = map[string]any{"type": "json_schema", "json_schema": map[string]any{"name": "reply", "strict": true, "schema": r.Schema}}
	}
	maps.DeleteFunc(body, func(name string, _ any) bool { _, refused := c.refused.Load(name); return refused })
	maps.Copy(body, r.Params)
	return body
}

func wireTools(tools []sessions.Tool) (list []any) {
	for _, t := range tools {
		list = append(list, map[string]any{"type": "function", "function": map[string]any{
			"name": t.Name, "description": t.Description, "parameters": json.RawMessage(cmp.Or(t.Parameters, `{"type":"object","properties":{}}`)),
		}})
	}
	return list
}

// refusedField is the field that a 400 objects to, if the call can do without it.
func refusedField(response string, sent, params map[string]any) string {
	text := strings.ToLower(response)
	says := func(words ...string) bool {
		for _, word := range words {
			if strings.Contains(text, word) {
				return true
			}
		}
		return false
	}
	param := gjson.Get(response, "error.param").Str
	for _, f := range []struct {
		name    string
		refused bool
	}{
		{temperatureField, param == temperatureField || param == "" && says(temperatureField) && says("support", "deprecated")},
		{maxTokensField, says(maxTokensField) && says(newMaxField)},
		{formatField, says(formatField, "json_schema", "structured output")},
		{choiceField, says(choiceField)},
	} {
		if f.refused && sent[f.name] != nil && params[f.name] == nil {
			return f.name
		}
	}
	return ""
}

// Asked reports whether a body that was sent before asked what r asks, so that
// its reply can stand. The limit on tokens may differ: that reply kept within it.
func (c *Client) Asked(r *Request, body string, withoutTemperature bool) bool {
	var before map[string]json.RawMessage
	if json.Unmarshal([]byte(body), &before) != nil {
		return false
	}
	now := c.fields(r)
	if delete(now, temperatureField); r.Temperature != nil && !withoutTemperature {
		now[temperatureField] = *r.Temperature
	}
	for _, name := range []string{maxTokensField, newMaxField, choiceField} {
		delete(before, name)
		delete(now, name)
	}
	return sessions.SameJSON(string(Marshal(before)), c.run.Secrets.Clean(string(Marshal(now))))
}
