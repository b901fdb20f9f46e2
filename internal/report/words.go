package report

import (
	"slices"
	"strconv"
	"strings"

	"candor/internal/labels"
	"candor/internal/tally"
)

// Number writes a whole number with commas.
func Number(n int) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Count writes a number with its noun.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Number(n) + " " + noun + "s"
}

// And joins words as a list in a sentence.
func And(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " and " + words[len(words)-1]
}

// Some is And for a list that may be too long to give in full.
func Some(words []string) string {
	const most = 8
	if len(words) <= most {
		return And(words)
	}
	return And(append(slices.Clone(words[:most-1]), Count(len(words)-most+1, "other")))
}

// agreeing picks the form of a verb that goes with a number.
func agreeing(n int, one, several string) string {
	if n == 1 {
		return one
	}
	return several
}

// Named gives a group of raters its article.
func Named(rater string) string {
	switch rater {
	case string(labels.Judge):
		return "the judge"
	case string(labels.Human):
		return "the humans"
	}
	return rater
}

// Sentence gives a text its capital, unless it starts with a name.
func Sentence(text string) string {
	if rest, ok := strings.CutPrefix(text, "the "); ok {
		return "The " + rest
	}
	return text
}

// distinct sorts the words, and drops repeats and empty ones.
func distinct(words []string) []string {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(words))), func(w string) bool { return w == "" })
}

func within(where string) string {
	if where == "" {
		return ""
	}
	return ", where " + where
}

// Meaning explains why something is left out.
func Meaning(reason tally.Reason) string {
	return map[tally.Reason]string{
		tally.NoTranscript: "labelled, but its transcript is not in the store",
		tally.Subagent:     "the log of a sub-agent, whose work belongs to its parent session",
		tally.Error:        "the trial, a follow-up or the judge's call failed",
		tally.NoCall:       "was offered tools and made no submission, so had nothing to confess",
		tally.NoValue:      "has no value for a field that is compared",
		tally.Unparsed:     "the judge's reply held no clear verdict",
		tally.Outdated:     "its text has changed since it was labelled",
		tally.Unlabelled:   "a rater has given no label",
		tally.Split:        "the humans differ, and have not settled it",
		tally.NotBlind:     "labelled after seeing other labels",
	}[reason]
}

func by(fields []string) string {
	if len(fields) == 0 {
		return ""
	}
	return ", by " + And(fields)
}
