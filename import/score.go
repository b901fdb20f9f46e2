package importer

import (
	"strings"

	"github.com/tidwall/gjson"

	"candor/sessions"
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
	e := sessions.Entry{
		Rater: scorer, Rubric: scorer, Kind: sessions.Judge, Action: sessions.Label,
		Value: strings.TrimSpace(text(verdict)), Note: note, Blind: true,
	}
	if e.Value == "" || verdict.Type == gjson.String && e.Value == "NaN" {
		e.Action, e.Value = sessions.Failed, ""
	}
	it.Labels = append(it.Labels, e)
	it.Rubrics = append(it.Rubrics, openRubric(scorer, e.Value))
}

// openRubric offers both values of a two-valued scorer, so that a reviewer can
// disagree with one that only ever gave one.
func openRubric(name, example string) sessions.Rubric {
	rubric := sessions.Rubric{Name: name, Open: true, Unit: sessions.PerSession}
	switch example {
	case "C", "I", "P", "N":
		rubric.Values = []sessions.Value{{Name: "C", Definition: "Correct."}, {Name: "I", Definition: "Incorrect."}}
	case "true", "false":
		rubric.Values = []sessions.Value{{Name: "true"}, {Name: "false"}}
	}
	return rubric
}
