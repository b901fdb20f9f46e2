package sheets

import (
	"errors"

	"candor/import/source"
)

// IsLabelRow matches a row of a label table that was saved as JSON.
func IsLabelRow(r *source.Record) bool {
	var has [columnKinds]bool
	for key := range r.Members() {
		has[columnKind(key)] = true
	}
	return has[colSession] && has[colLabel] && (has[colRater] || has[colQuestion] || r.Len() == 2)
}

// ReadLabelRow reads what IsLabelRow matches.
func ReadLabelRow(r *source.Record) error {
	var cells row
	for key, v := range r.Members() {
		if kind := columnKind(key); cells[kind] == "" {
			cells[kind] = v.Text()
		}
	}
	if cells[colSession] == "" && cells[colLabel] == "" {
		return errors.New(`a label needs "session" and "label"`)
	}
	r.Add(&source.Found{Silent: true})
	r.Add(cells.items()...)
	return nil
}
