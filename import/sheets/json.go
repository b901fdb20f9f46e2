package sheets

import (
	"errors"
	"fmt"

	"candor/import/rows"

	"candor/import/source"
)

// IsLabelRow matches a row of a label table that was saved as JSON or Parquet.
func IsLabelRow(r *source.Record) bool {
	var has [columnKinds]bool
	for key := range r.Members() {
		has[columnKind(key)] = true
	}
	return has[colSession] && has[colLabel] && (has[colRater] || has[colQuestion] || r.Len() == 2)
}

// ReadLabelRow reads what IsLabelRow matches. Its keys are as a sheet's headings.
func ReadLabelRow(r *source.Record) error {
	if r.Len() > rows.MaxColumns {
		return fmt.Errorf("the row has more than the limit of %d keys", rows.MaxColumns)
	}
	keys, cells := make([]string, 0, r.Len()), make([]string, 0, r.Len())
	for key, v := range r.Members() {
		if kind := columnKind(key); kind != colOther && kind != colContext {
			keys, cells = append(keys, key), append(cells, v.Text())
		}
	}
	l := newLayout(keys, nil)
	if !l.has(colSession) && !l.has(colLabel) {
		return errors.New(`a label needs "session" and "label"`)
	}
	c := l.row(cells)
	for kind, at := range l.at {
		if at >= 0 && column(kind) != colID {
			c[kind] = cells[at] // no spreadsheet has had them, so nothing guards a formula
		}
	}
	r.Add(&source.Found{Silent: true})
	r.Add(c.read()...)
	return nil
}
