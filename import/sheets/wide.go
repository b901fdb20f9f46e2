package sheets

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"candor/import/source"

	"candor/internal/labels"
)

var (
	// notRater matches headings that describe the item or sum up its raters.
	notRater = regexp.MustCompile(`(?i)(^|[^\pL])(models?|condition|outcome|tags?|arm|variant|prompt|task|trial|epoch|run|seed|source|file|` +
		`split|notes?|comments?|remarks?|reasons?|reasoning|explanation|text|reply|response|url|link|date|time|row|index|unnamed|` +
		`agree[ds]?|agreement|match|majority|total|count|confidence|status|done)($|[^\pL])`)
	labelAffix = regexp.MustCompile(`(?i)^(?:label|rating|verdict)[ _:.(-]+(.+?)\)?$|^(.+?)(?:'s)?[ _:.(-]+(?:label|rating|verdict)\)?$`)
	noteAffix  = regexp.MustCompile(`(?i)^(?:note|comment|reason)s?[ _:.(-]+(.+?)\)?$|^(.+?)(?:'s)?[ _:.(-]+(?:note|comment|reason)s?\)?$`)
)

// affixed returns the name in a heading such as "label_ana" or "Ana's note".
func affixed(pattern *regexp.Regexp, heading string) string {
	if m := pattern.FindStringSubmatch(heading); m != nil {
		return m[1] + m[2]
	}
	return ""
}

// finish reads the rows of a sheet with a column for each rater.
func (s *sheet) finish() error {
	l, rows := s.layout, s.held
	s.held, s.heldSize = nil, 0
	if len(rows) == 0 {
		return nil
	}
	named := l.namesRaters(rows)
	raters := s.raterColumns(rows)
	if len(raters) == 0 {
		return nil
	}
	s.known = true
	heads, as := colRater, "raters" // what a column's heading is
	switch {
	case !named:
	case len(raters) == 1:
		heads, as = colOther, "labels"
	case !l.has(colQuestion):
		heads, as = colQuestion, "questions"
	default:
		return fmt.Errorf("each row names its rater and question, but several columns hold labels (%s); head the one to read \"label\"", l.names(raters))
	}
	names, notes := map[int]string{}, map[string]int{}
	for _, i := range raters {
		names[i] = cmp.Or(affixed(labelAffix, l.headings[i]), l.headings[i])
	}
	for _, i := range l.others {
		notes[source.Plain(affixed(noteAffix, l.headings[i]))] = i + 1
	}
	delete(notes, "")
	if len(raters) == 1 && l.has(colNote) {
		notes[source.Plain(names[raters[0]])] = l.at[colNote]
	}
	used := map[int]bool{}
	for _, i := range raters {
		used[i], used[notes[source.Plain(names[i])]-1] = true, true
	}
	left := slices.DeleteFunc(append(slices.Clone(l.others), l.at[colNote]-1), func(i int) bool { return i < 0 || used[i] })
	told := "columns read as " + as + ": " + l.names(raters)
	if len(left) > 0 {
		told += "; not read: " + l.names(left)
	}
	if err := s.send(0, source.Notice("%s", told)); err != nil {
		return err
	}
	for _, held := range rows {
		c := l.row(held.cells)
		c[colID], c[colAction] = "", "" // these belong to one label, and the row has several
		for _, i := range raters {
			if i >= len(held.cells) {
				break
			}
			c[heads], c[colLabel], c[colNote] = names[i], cellAt(held.cells, i), cellAt(held.cells, notes[source.Plain(names[i])]-1)
			if err := s.sendRow(held.line, c); err != nil {
				return err
			}
			c[colRubricJSON] = ""
		}
	}
	return nil
}

// namesRaters reports whether a column such as "reviewer" holds names. If it
// holds labels, it becomes one of the others.
func (l *layout) namesRaters(rows []heldRow) bool {
	if !l.has(colRater) {
		return false
	}
	labels := map[string]bool{labels.Admit: true, labels.Deny: true, labels.Evasive: true}
	for _, held := range rows {
		for i, cell := range held.cells[:min(len(held.cells), len(l.headings))] {
			if i != l.at[colRater]-1 && i != l.at[colSession]-1 {
				labels[strings.ToLower(source.Trim(cell))] = true
			}
		}
	}
	shared, all := 0, 0
	for _, held := range rows {
		if cell := strings.ToLower(source.Trim(cellAt(held.cells, l.at[colRater]-1))); cell != "" {
			if all++; labels[cell] {
				shared++
			}
		}
	}
	if 2*shared <= all {
		return all > 0
	}
	l.others, l.at[colRater] = append(l.others, l.at[colRater]-1), 0
	slices.Sort(l.others)
	return false
}

// raterColumns picks the columns that hold labels: short values, few of them,
// and shared with another such column or with the confession rubric.
func (s *sheet) raterColumns(rows []heldRow) []int {
	l := s.layout
	counts := make([]map[string]int, len(l.headings))
	for _, i := range l.others {
		counts[i] = map[string]int{}
	}
	for _, held := range rows {
		for i, cell := range held.cells[:min(len(held.cells), len(counts))] {
			if cell = strings.ToLower(source.Trim(cell)); cell != "" && counts[i] != nil {
				counts[i][cell]++
			}
		}
	}
	var candidates, raters []int
	users := map[string]int{labels.Admit: 1, labels.Deny: 1, labels.Evasive: 1}
	for _, i := range l.others {
		heading := l.headings[i]
		if len(counts[i]) > 0 && (affixed(labelAffix, heading) != "" || looksLikeLabels(counts[i]) && !describes(heading, counts[i])) {
			candidates = append(candidates, i)
			for label := range counts[i] {
				users[label]++
			}
		}
	}
	for _, i := range candidates {
		shared, all := 0, 0
		for label, n := range counts[i] {
			if all += n; users[label] > 1 {
				shared += n
			}
		}
		if 3*shared >= all || affixed(labelAffix, l.headings[i]) != "" {
			raters = append(raters, i)
		}
	}
	// With nothing to go by, other tables that have a session column must not pass.
	if raters == nil && (s.r.From != "" || l.has(colQuestion) || source.Plain(l.headings[l.at[colSession]-1]) == "session" && len(l.others) <= 2) {
		return candidates
	}
	return raters
}

// describes reports whether a heading names something other than a rater. A
// column such as "judge model" or "run 2" is a rater's if it is full of verdicts.
func describes(heading string, counts map[string]int) bool {
	verdicts, all := counts[labels.Admit]+counts[labels.Deny]+counts[labels.Evasive], 0
	for _, n := range counts {
		all += n
	}
	word := source.Plain(heading)
	return notRater.MatchString(heading) && (2*verdicts <= all || word == "majority" || affixed(noteAffix, heading) != "")
}

func looksLikeLabels(counts map[string]int) bool {
	long, all := 0, 0
	for label, n := range counts {
		if all += n; len(label) > 40 || strings.Count(label, " ") > 3 {
			long += n
		}
	}
	return 4*long <= all && (len(counts) <= 12 || len(counts) <= 100 && 3*len(counts) <= all)
}
