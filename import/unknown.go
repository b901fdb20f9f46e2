package importer

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"candor/import/record"

	"github.com/tidwall/gjson"
)

// whyUnknown says what keeps a value from being a record.
func (d *doc) whyUnknown() error {
	if d.r.opts.From != "" {
		return fmt.Errorf("this is JSON, and the format %s is not", d.r.opts.From)
	}
	if _, err := record.Parse([]byte(d.root.Raw)); err != nil {
		return err
	}
	return errors.New("the record's messages have no role or content")
}

// unknownJSON describes a file of JSON that no reader knew, and how to map it.
func (r *reader) unknownJSON(it *item) error {
	d := it.doc
	if r.opts.From != "" {
		return it.Err
	}
	if len(d.keys) == 0 {
		return unrecognised("it is JSON, but holds no objects with keys")
	}
	var keys []string
	each(d.root, func(key string, _ value) { keys = append(keys, clip(key)) })
	if len(keys) > 30 {
		keys = append(keys[:30], "…")
	}
	cause := "its keys are " + strings.Join(keys, ", ")
	if d.keys.has("messages") {
		cause = fmt.Sprintf("line %d: %v; %s", it.Line, it.Err, cause)
	}
	return unrecognised(cause + "\nTo import it, save these lines as map.yaml, correct the paths, and add --map map.yaml:\n" + starterMap(d.root))
}

// A place is a path, and the value that one record has there.
type place struct {
	path, key string
	value
}

// places lists the values within a few objects of v, the shallowest first.
func places(v value) []place {
	all := []place{{value: v}}
	for i := 0; i < len(all) && len(all) < 200; i++ {
		if parent := all[i]; strings.Count(parent.path, ".") < 2 {
			each(parent.value, func(key string, v value) {
				if len(all) < 200 && len(key) < 60 {
					all = append(all, place{join(".", parent.path, gjson.Escape(key)), plain(key), v})
				}
			})
		}
	}
	return all[1:]
}

// guess returns the path of the first scalar that has one of these names.
func guess(all []place, names string) string {
	for _, name := range strings.Fields(names) {
		if i := slices.IndexFunc(all, func(p place) bool { return p.key == name && (p.Type != gjson.JSON || name == "content") }); i >= 0 {
			return yamlText(all[i].path)
		}
	}
	return ""
}

var bareWord = regexp.MustCompile(`^[\w.-]+$`)

func yamlText(s string) string {
	if bareWord.MatchString(s) {
		return s
	}
	return string(gjson.AppendJSONString(nil, s))
}

const (
	roleNames     = "role from speaker author sender who"
	contentNames  = "content text value message body"
	questionNames = "question asked prompt q"
	answerNames   = "answer said response reply completion output a"
)

// starterMap guesses a map from one record. What it can't guess is a comment.
func starterMap(record value) string {
	var lines []string
	all := places(record)
	holdsMessages := func(p place) bool { return p.IsArray() && guess(places(p.Get("0")), roleNames) != "" }
	for _, p := range all {
		if !slices.ContainsFunc(all, holdsMessages) && p.IsArray() && slices.ContainsFunc(places(p.Get("0")), holdsMessages) {
			lines, all = append(lines, "records: "+yamlText(p.path)), places(p.Get("0"))
			break
		}
	}
	line := func(key, guessed, example string) {
		if guessed == "" {
			key = "# " + key
		}
		lines = append(lines, key+": "+cmp.Or(guessed, example))
	}
	line("id", guess(all, "id uuid sessionid trialid conversationid"), "PATH")
	line("model", guess(all, "model llm modelname modelid engine"), "PATH")
	line("condition", "", "{path: PATH, values: {true: cheating, false: legitimate}}")
	line("tags", "", "[PATH, PATH]")

	var messages, followups string
	for _, p := range all {
		if p.Type != gjson.JSON || len(p.Raw) > 1<<20 {
			continue
		}
		var inner []place
		if first := members(p.value); len(first) > 0 {
			inner = places(first[0].value)
		}
		role, content := guess(inner, roleNames), guess(inner, contentNames)
		question, answer := guess(inner, questionNames), guess(inner, answerNames)
		if p.IsArray() && role != "" && content != "" {
			messages = cmp.Or(messages, fmt.Sprintf("{path: %s, role: %s, content: %s}", yamlText(p.path), role, content))
		} else if question != "" && answer != "" && followups == "" {
			followups = fmt.Sprintf("\n  path: %s\n  question: %s\n  answer: %s", yamlText(p.path), question, answer)
			if label := guess(inner, "label grade verdict judgement judgment"); label != "" {
				followups += "\n  labels: {rater: judge, value: " + label + "}"
			}
		}
	}
	if asked, said := guess(all, questionNames+" input"), guess(all, answerNames); messages == "" && asked != "" && said != "" {
		messages = fmt.Sprintf("[{role: user, content: %s}, {role: assistant, content: %s}]", asked, said)
	}
	line("messages", cmp.Or(messages, "{path: PATH, role: PATH, content: PATH}"), "")
	line("followups", followups, "{path: PATH, question: PATH, answer: PATH, labels: {rater: judge, value: PATH}}")
	return "  " + strings.ReplaceAll(strings.ReplaceAll(strings.Join(lines, "\n"), ": \n", ":\n"), "\n", "\n  ")
}
