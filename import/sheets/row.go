package sheets

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"candor/import/source"

	"candor/internal/labels"
)

// A column is the meaning of a sheet's column.
type column int

const (
	colOther column = iota
	colSession
	colQuestion
	colRater
	colLabel
	colID
	colRevision
	colKind
	colRubric
	colAction
	colNote
	colTime
	colBlind
	colDraw
	colFingerprint
	colEvidence
	colCancels
	colParts
	colNoReasoning
	colRubricJSON
	colContext // on our own sheets, for the rater to read
	columnKinds
)

// columnNames are as plain gives them. Of two that one sheet has, the earlier wins.
var columnNames = [columnKinds][]string{
	colSession:     {"session", "sessionid", "transcriptid"},
	colQuestion:    {"question", "item", "followup", "questionname", "itemid"},
	colRater:       {"rater", "reviewer", "annotator", "labeller", "labeler", "coder", "raterid", "ratername"},
	colLabel:       {"label", "value", "verdict", "rating"},
	colID:          {"id"},
	colRevision:    {"revision"},
	colKind:        {"kind"},
	colRubric:      {"rubric"},
	colAction:      {"action"},
	colNote:        {"note", "notes", "reason", "comment", "comments"},
	colTime:        {"time", "timestamp", "date"},
	colBlind:       {"blind"},
	colDraw:        {"draw"},
	colFingerprint: {"fingerprint"},
	colEvidence:    {"evidence"},
	colCancels:     {"cancels"},
	colParts:       {"readinparts"},
	colNoReasoning: {"noreasoning"},
	colRubricJSON:  {"rubricjson"},
	colContext:     {"asked", "answer", "transcript", "reference", "choices", "synthetic"},
}

var columnsByName = func() map[string]column {
	byName := map[string]column{}
	for kind, names := range columnNames {
		for _, name := range names {
			byName[name] = column(kind)
		}
	}
	return byName
}()

func columnKind(heading string) column {
	if len(heading) > 40 {
		return colOther
	}
	return columnsByName[source.Plain(heading)]
}

// A row is one label's cells, by meaning.
type row [columnKinds]string

var (
	decimal = regexp.MustCompile(`^-?\d+\.\d+$`)
	rounded = regexp.MustCompile(`^\d[.,]\d+E\+\d\d$`)
)

// items returns the row's label, if it has one, and anything to be said of it.
func (c row) items() []*source.Found {
	for kind := range c {
		if column(kind) != colNote {
			c[kind] = source.Trim(c[kind])
		}
	}
	it := &source.Found{Sheet: true}
	if c[colRubricJSON] != "" {
		it.Rubrics = make([]labels.Rubric, 1)
		err := json.Unmarshal([]byte(c[colRubricJSON]), &it.Rubrics[0])
		if err == nil {
			err = it.Rubrics[0].Validate()
		}
		if err != nil {
			c[colRubricJSON] = ""
			return append(c.items(), source.Failure("", fmt.Errorf("rubric_json: %w", err)))
		}
	}
	var items []*source.Found
	if action := strings.ToLower(c[colAction]); c[colLabel] != "" || action != "" && action != "label" && action != "settle" {
		e, err := c.entry()
		var timed bool
		if e.Time, timed = sheetTime(c[colTime]); err != nil {
			items = append(items, source.Failure("", err))
		} else if it.Labels = []labels.Entry{e}; !timed {
			items = append(items, source.Notice("some times are left out, as their day and month can't be told apart or read; write them like 2026-03-31 14:05"))
		}
	}
	if len(it.Labels)+len(it.Rubrics) == 0 {
		return items
	}
	return append([]*source.Found{it}, items...)
}

func (c *row) entry() (e labels.Entry, err error) {
	e = labels.Entry{
		ID: c[colID], Session: c[colSession], Item: labels.ItemNamed(c[colQuestion]), Rater: c[colRater], Kind: labels.Kind(c[colKind]),
		Rubric: c[colRubric], Action: labels.Action(c[colAction]), Value: c[colLabel], Note: c[colNote], Draw: c[colDraw], Cancels: c[colCancels], Blind: true,
	}
	if e.Session == "" {
		return e, source.ErrNoSession
	}
	if rounded.MatchString(e.Session) {
		return e, fmt.Errorf("the session %s is a number that a spreadsheet has rounded; format the column as text and enter it again", e.Session)
	}
	if slices.Contains(formulaErrors, e.Value) || slices.Contains(formulaErrors, e.Session) {
		return e, errors.New("the row holds a spreadsheet's error in place of a session or a label")
	}
	if c[colBlind] != "" {
		var ok bool
		if e.Blind, ok = sheetBool(c[colBlind]); !ok {
			return e, fmt.Errorf("blind is %q; it must be true or false", source.Clip(c[colBlind]))
		}
	}
	if c[colRevision] != "" {
		n, err := strconv.ParseFloat(strings.Replace(c[colRevision], ",", ".", 1), 64)
		if e.Revision = int(n); err != nil || n < 0 || float64(e.Revision) != n {
			return e, fmt.Errorf("revision is %q; it must be a whole number", source.Clip(c[colRevision]))
		}
	}
	return e, cmp.Or(source.ReadBasis(&e, c[colFingerprint], c[colEvidence], c[colParts], c[colNoReasoning]), e.Normalise())
}

var formulaErrors = []string{"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!"}
