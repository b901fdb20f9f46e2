package table

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"candor/internal/safetext"
)

// writeCSV flattens the JSON form, so the two always hold the same figures at
// full precision: kappa.value becomes kappa, and kappa.low kappa_low.
func writeCSV(w io.Writer, data any) error {
	encoded, err := json.Marshal(data)
	if err != nil {
		return err
	}
	var header []string
	var rows []map[string]string
	for _, object := range gjson.ParseBytes(encoded).Array() {
		row, next := map[string]string{}, 0
		flatten("", object, object, func(name, value string) {
			// A column that this row is the first to have goes beside its neighbours.
			at := slices.Index(header, name)
			if at < 0 {
				at, header = next, slices.Insert(header, next, name)
			}
			row[name], next = value, at+1
		})
		rows = append(rows, row)
	}
	if len(header) == 0 {
		return nil
	}
	lines := [][]string{make([]string, len(header))}
	for i, name := range header {
		lines[0][i] = safetext.Cell(name)
	}
	for _, row := range rows {
		line := make([]string, len(header))
		for i, name := range header {
			line[i] = row[name]
		}
		lines = append(lines, line)
	}
	return csv.NewWriter(w).WriteAll(lines)
}

func flatten(name string, value, row gjson.Result, set func(name, value string)) {
	switch {
	case value.IsObject():
		value.ForEach(func(key, inner gjson.Result) bool {
			full := name + "_" + key.Str
			// Fields and tags go by their own names, unless the row has such a key too.
			if name == "" || (name == "by" || name == "tags") && !row.Get(gjson.Escape(key.Str)).Exists() {
				full = key.Str
			} else if key.Str == "value" && name != "by" && name != "tags" {
				full = name
			}
			flatten(full, inner, row, set)
			return true
		})
	case value.IsArray() && !slices.ContainsFunc(value.Array(), func(item gjson.Result) bool { return item.Type != gjson.String }):
		var items []string
		for _, item := range value.Array() {
			items = append(items, item.Str)
		}
		set(name, safetext.Cell(strings.Join(items, "; ")))
	case value.Type == gjson.String:
		set(name, safetext.Cell(value.Str))
	case value.Type == gjson.Null:
		set(name, "")
	default:
		set(name, value.Raw)
	}
}
