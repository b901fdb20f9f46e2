package importer

import (
	"encoding/json"
	"errors"
	"fmt"

	"candor/import/record"
	"candor/internal/labels"

	"github.com/tidwall/gjson"
)

// exportVersion is the newest layout of an export that can be read.
const exportVersion = 2

var errNewerExport = errors.New("a newer candor wrote this export; upgrade to read it")

func isExportLine(d *doc) bool { return d.keys["candor"].Type == gjson.String }

// readExportLine reads what an export holds besides its records.
func readExportLine(d *doc) (err error) {
	it := &item{}
	raw := []byte(d.root.Raw)
	switch kind := d.keys.text("candor"); kind {
	case "export":
		if d.keys["version"].Float() > exportVersion {
			return errNewerExport
		}
		it.silent = true
	case "rubric":
		it.Rubrics = make([]labels.Rubric, 1)
		if err = json.Unmarshal(raw, &it.Rubrics[0]); err == nil {
			err = it.Rubrics[0].Validate()
		}
	case "entry":
		it.Labels = make([]labels.Entry, 1)
		if it.Labels[0], err = record.ParseEntry(raw); err == nil && it.Labels[0].Session == "" {
			err = errNoSession
		}
	case "draw":
		if err = json.Unmarshal(raw, &it.Draw); err == nil && it.Draw.ID == "" {
			err = errors.New("the draw has no id")
		}
	case "seen":
		if err = json.Unmarshal(raw, &it.Seen); err == nil && it.Seen.Session == "" {
			err = errors.New("the line names no session")
		}
	case "removed":
		if it.Removed = d.keys.text("session"); it.Removed == "" {
			err = errors.New("the line names no session")
		}
	default:
		err = fmt.Errorf("an export has no lines of the kind %q", clip(kind))
	}
	if err == nil {
		d.add(it)
	}
	return err
}

// isLabelRow matches a row of a label table that was saved as JSON.
func isLabelRow(d *doc) bool {
	var has [columnKinds]bool
	for key := range d.keys {
		has[columnKind(key)] = true
	}
	return has[colSession] && has[colLabel] && (has[colRater] || has[colQuestion] || len(d.keys) == 2)
}

func readLabelRow(d *doc) error {
	var cells row
	each(d.root, func(key string, v value) {
		if kind := columnKind(key); cells[kind] == "" {
			cells[kind] = text(v)
		}
	})
	if cells[colSession] == "" && cells[colLabel] == "" {
		return errors.New(`a label needs "session" and "label"`)
	}
	d.add(&item{silent: true})
	d.add(cells.items()...)
	return nil
}
