package source

import (
	"strings"
	"unicode"

	"candor/import/jsonscan"
	"candor/sessions"
)

// Plain drops the letter case, spaces and punctuation of a heading or a key.
func Plain(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// Trim drops spaces, and the invisible characters that come with pasted text.
func Trim(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' })
}

// Clip shortens text from a file for use in a message.
func Clip(text string) string {
	if len(text) <= 60 {
		return text
	}
	return strings.ToValidUTF8(text[:60], "") + "…"
}

// MaxTag is the longest value that is taken for a factor and not for content.
const MaxTag = 200

// AddTags makes tags of an object's short scalars, leaving those already set.
func AddTags(s *sessions.Session, object jsonscan.Value) {
	for name, v := range object.Members() {
		if v.IsNested() || len(s.Tags) >= sessions.MaxTags || len(v.Raw()) > 6*MaxTag+2 {
			continue
		}
		text := v.Text()
		if v.IsString() && len(text) > MaxTag {
			continue
		}
		if name == "condition" {
			if condition, err := sessions.ParseCondition(text); err == nil {
				s.Condition = condition
				continue
			}
		}
		if s.Tags.Get(name) == "" {
			s.Tags.Set(name, text)
		}
	}
}

// The names, as Plain gives them, under which a sheet or a record may say whose a label
// is and what it answers. One of JudgeNames may also hold a judge's label.
var (
	RaterNames = []string{
		"rater", "reviewer", "annotator", "labeller", "labeler", "coder", "raterid", "ratername",
		"reviewerid", "reviewername", "annotatorid", "annotatorname", "workerid", "labelledby", "labeledby", "ratedby",
	}
	JudgeNames  = []string{"judge", "judgemodel", "judgename", "grader", "gradermodel", "scorer", "evaluator"}
	RubricNames = []string{"rubric", "criterion", "dimension"}
)
