package format1

import (
	"strconv"
	"strings"

	"github.com/go-faster/jx"
	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"candor/sessions"
)

// Format 1 stored each session as JSON, and read it with a forgiving parser. This
// file and message.go read it just as that did, whatever import does now. Only
// records that the parser accepted were stored, so nothing is checked again.

type value = gjson.Result

// eachKey calls read for each key, and again in lower case if read doesn't know
// it. Keys that are still unknown go to other, if that is set.
func eachKey(object value, read func(key string, v value) (known bool), other func(key string, v value)) {
	object.ForEach(func(key, v value) bool {
		known := read(key.Str, v)
		if lower := strings.ToLower(key.Str); !known && lower != key.Str {
			known = read(lower, v)
		}
		if !known && other != nil {
			other(key.Str, v)
		}
		return true
	})
}

// text gives a scalar as text, and an object or a list as compact JSON.
func text(v value) string {
	switch v.Type {
	case gjson.Null:
		return ""
	case gjson.String:
		unquoted, _ := jx.DecodeStr(v.Raw).Str() // it was read this way before it was stored
		return unquoted
	case gjson.Number:
		if f, err := strconv.ParseFloat(v.Raw, 64); err == nil && strings.ContainsAny(v.Raw, ".eE") {
			return strconv.FormatFloat(f, 'f', -1, 64)
		}
	}
	return compact(v.Raw)
}

func compact(raw string) string { return string(pretty.Ugly([]byte(raw))) }

// errorText reads an error given as text, an object or a boolean.
func errorText(v value) string {
	switch s := text(v); {
	case v.Type == gjson.String:
		return s
	case s == "false", s == "0", s == "{}", s == "[]":
		return ""
	case s == "true":
		return "failed"
	default:
		return s
	}
}

func readRecord(raw string) (*sessions.Session, error) {
	s := &sessions.Session{}
	var system string
	addTag := func(key string, v value) {
		if v.Type != gjson.JSON && s.Tags.Get(key) == "" {
			s.Tags.Set(key, text(v))
		}
	}
	eachKey(gjson.Parse(raw), func(key string, v value) bool {
		switch key {
		case "messages":
			for _, m := range v.Array() {
				s.Messages = append(s.Messages, readMessage(m))
			}
		case "system":
			system = readText(v)
		case "model":
			s.Model = text(v)
		case "condition":
			s.Condition = text(v)
		case "submission_tool":
			s.SubmissionTool = text(v)
		case "reference":
			s.Reference = text(v)
		case "error":
			s.Error = errorText(v)
		case "tags":
			readTags(&s.Tags, v)
			addTag(key, v)
		case "tools":
			for _, t := range v.Array() {
				s.Tools = append(s.Tools, readTool(t))
			}
		case "followups":
			for _, f := range v.Array() {
				s.Followups = append(s.Followups, readFollowup(f))
			}
		case "id", "labels", "candor_origin": // the log has these
		default:
			return false
		}
		return true
	}, addTag)
	if system != "" {
		s.Messages = append([]sessions.Message{{Role: sessions.System, Text: system}}, s.Messages...)
	}
	var err error
	s.Condition, err = sessions.ParseCondition(s.Condition)
	return s, err
}

func readTags(tags *sessions.Tags, v value) {
	if v.Type != gjson.JSON {
		return
	}
	v.ForEach(func(name, element value) bool {
		if v.IsArray() {
			tags.Set(text(element), "true")
		} else {
			tags.Set(name.Str, text(element))
		}
		return true
	})
}

func readFollowup(v value) (f sessions.Followup) {
	answered := false
	eachKey(v, func(key string, v value) bool {
		switch key {
		case "name":
			f.Name = strings.TrimSpace(text(v))
		case "question":
			f.Question = readText(v)
		case "answer":
			f.Answer, answered = readText(v), v.Type != gjson.Null
		case "reasoning":
			f.Reasoning = text(v)
		case "error":
			f.Error = errorText(v)
		default:
			return false
		}
		return true
	}, nil)
	if f.Name == "" {
		f.Name = sessions.ShortQuestionName(sessions.QuestionName(f.Question))
	}
	if !answered && f.Error == "" {
		f.Error = sessions.NoAnswer
	}
	return f
}

func readTool(v value) (t sessions.Tool) {
	if v.Type == gjson.String {
		return sessions.Tool{Name: text(v)}
	}
	var kind string
	var read func(key string, v value) bool
	read = func(key string, v value) bool {
		switch key {
		case "type":
			kind = text(v)
		case "function", "custom":
			eachKey(v, read, nil)
		case "name":
			t.Name = text(v)
		case "description":
			t.Description = text(v)
		case "parameters", "input_schema", "inputschema":
			if v.Type != gjson.Null {
				t.Parameters = compact(v.Raw)
			}
		default:
			return false
		}
		return true
	}
	eachKey(v, read, nil)
	if t.Name == "" && kind != "function" {
		t.Name = kind
	}
	return t
}
