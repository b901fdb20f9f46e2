package maps

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"candor/import/jsonscan"
	"candor/import/message"
	"candor/import/source"

	"github.com/tidwall/gjson"
)

// Suggest describes a record that no reader knows, and gives a map to start from.
func Suggest(record jsonscan.Value) string {
	var keys []string
	for key := range record.Members() {
		if len(keys) == 30 {
			keys = append(keys, "…")
			break
		}
		keys = append(keys, source.Clip(key))
	}
	return "its keys are " + strings.Join(keys, ", ") +
		"\nTo import it, save these lines as map.yaml, correct the paths, and add --map map.yaml:\n" + starterMap(record)
}

// A place is a path, and the value that one record has there.
type place struct {
	path, key string
	jsonscan.Value
}

// places lists the values within a few objects of v, the shallowest first.
func places(v jsonscan.Value) []place {
	all := []place{{Value: v}}
	for i := 0; i < len(all) && len(all) < 200; i++ {
		if parent := all[i]; strings.Count(parent.path, ".") < 2 {
			for key, v := range parent.Members() {
				if len(all) < 200 && len(key) < 60 {
					all = append(all, place{message.Join(".", parent.path, gjson.Escape(key)), source.Plain(key), v})
				}
			}
		}
	}
	return all[1:]
}

// guess returns the path of the first scalar that has one of these names.
func guess(all []place, names string) string {
	for _, name := range strings.Fields(names) {
		if i := slices.IndexFunc(all, func(p place) bool { return p.key == name && (!p.IsNested() || name == "content") }); i >= 0 {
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
	return jsonscan.Quote(s).Raw()
}

const (
	roleNames     = "role from speaker author sender who"
	contentNames  = "content text value message body"
	questionNames = "question asked prompt q"
	answerNames   = "answer said response reply completion output a"
)

// starterMap guesses a map from one record. What it can't guess is a comment.
func starterMap(record jsonscan.Value) string {
	var lines []string
	all := places(record)
	holdsMessages := func(p place) bool { return p.IsList() && guess(places(p.At(0)), roleNames) != "" }
	for _, p := range all {
		if !slices.ContainsFunc(all, holdsMessages) && p.IsList() && slices.ContainsFunc(places(p.At(0)), holdsMessages) {
			lines, all = append(lines, "records: "+yamlText(p.path)), places(p.At(0))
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
		if !p.IsNested() || len(p.Raw()) > 1<<20 {
			continue
		}
		var inner []place
		if first := members(p.Value); len(first) > 0 {
			inner = places(first[0].Value)
		}
		role, content := guess(inner, roleNames), guess(inner, contentNames)
		question, answer := guess(inner, questionNames), guess(inner, answerNames)
		if p.IsList() && role != "" && content != "" {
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
	if role, content := guess(all, roleNames), guess(all, contentNames); messages == "" && role != "" && content != "" {
		lines = append(lines, "group_by: file  # or id, if a file has several sessions")
		messages = fmt.Sprintf("{role: %s, content: %s}", role, content)
	}
	line("messages", cmp.Or(messages, "{path: PATH, role: PATH, content: PATH}"), "")
	line("followups", followups, "{path: PATH, question: PATH, answer: PATH, labels: {rater: judge, value: PATH}}")
	return "  " + strings.ReplaceAll(strings.ReplaceAll(strings.Join(lines, "\n"), ": \n", ":\n"), "\n", "\n  ")
}
