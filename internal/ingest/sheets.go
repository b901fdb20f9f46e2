package ingest

import (
	"fmt"
	"strings"

	"candor/internal/labels"

	"golang.org/x/text/unicode/norm"
)

// typed is the same for the ways in which people type one name.
func typed(name string) string {
	return strings.TrimSuffix(strings.ToLower(norm.NFKC.String(name)), ".")
}

// unifySpellings gives each question and rater in the sheets its commonest
// spelling. Without transcripts nothing else could tell that "Form" is "form".
func unifySpellings(rows []item) {
	each := func(visit func(name *string)) {
		for _, it := range rows {
			for i := range it.Labels {
				if e := &it.Labels[i]; e.ID == "" { // an export was not typed
					name := e.Item.Name()
					visit(&name)
					e.Item = labels.ItemNamed(name)
					visit(&e.Rater)
				}
			}
		}
	}
	uses, commonest := map[string]int{}, map[string]string{}
	each(func(name *string) {
		uses[*name]++
		if best, ok := commonest[typed(*name)]; !ok || uses[*name] > uses[best] {
			commonest[typed(*name)] = *name
		}
	})
	each(func(name *string) { *name = commonest[typed(*name)] })
}

// markRepeats finds the rows of sheets that a later row labels again, and
// tells of those that may be slips.
func markRepeats(rows []item) {
	type voter struct {
		file                             *file
		session, question, rubric, rater string
	}
	last := map[voter]*item{}
	for i := range rows {
		it := &rows[i]
		for _, e := range it.Labels {
			key := voter{it.file, e.Session, e.Item.Name(), e.Rubric, e.Rater}
			if earlier := last[key]; earlier != nil {
				earlier.superseded = true
				if was := earlier.Labels[0].Value; len(it.Labels) == 1 && e.HasValue() && e.Time.IsZero() && !strings.EqualFold(was, e.Value) {
					it.Notice = strings.TrimSpace(fmt.Sprintf("%s row %d labels this item %s; the later row, %s, stands", it.Notice, earlier.Line, was, e.Value))
				}
			}
			last[key] = it
		}
	}
}
