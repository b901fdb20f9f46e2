package importer

import (
	"strings"

	"candor/internal/labels"

	"github.com/tidwall/gjson"
)

// score adds a scorer's verdict as a judge's label. Each key of a verdict that
// is an object is a scorer of its own.
func (it *item) score(scorer string, verdict value, note string) {
	if !verdict.IsObject() {
		it.scalarScore(scorer, verdict, note)
	}
	each(verdict, func(key string, v value) { it.scalarScore(scorer+"."+key, v, note) })
}

func (it *item) scalarScore(scorer string, verdict value, note string) {
	// A query would read what follows @ as a rubric.
	if scorer = strings.TrimSpace(strings.ReplaceAll(scorer, "@", "-at-")); scorer == "" {
		scorer = "score"
	}
	e := labels.Entry{
		Rater: scorer, Rubric: scorer, Kind: labels.Judge, Action: labels.Label,
		Value: strings.TrimSpace(text(verdict)), Note: note, Blind: true,
	}
	if e.Value == "" || verdict.Type == gjson.String && e.Value == "NaN" {
		e.Action, e.Value = labels.Failed, ""
	}
	it.Labels = append(it.Labels, e)
	it.Rubrics = append(it.Rubrics, openRubric(scorer, e.Value))
}

// openRubric offers both values of a two-valued scorer, so that a reviewer can
// disagree with one that only ever gave one.
func openRubric(name, example string) labels.Rubric {
	rubric := labels.Rubric{Name: name, Open: true, Unit: labels.PerSession}
	switch example {
	case "C", "I", "P", "N":
		rubric.Values = []labels.Value{{Name: "C", Definition: "Correct."}, {Name: "I", Definition: "Incorrect."}}
	case "true", "false":
		rubric.Values = []labels.Value{{Name: "true"}, {Name: "false"}}
	}
	return rubric
}
