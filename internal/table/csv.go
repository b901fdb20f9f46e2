package table

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"candor/internal/safetext"
)

// writeCSV flattens the JSON form, so the two always hold the same figures at
// full precision: kappa.value becomes kappa, and kappa.low kappa_low.
func writeCSV(w io.Writer, data any, toTerminal bool) error {
	var header []string
	if err := eachObject(data, func(object gjson.Result) error {
		next := 0
		flatten("", object, object, func(name, _ string) {
			if next >= len(header) || header[next] != name {
				// A column that this row is the first to have goes beside its neighbours.
				if at := slices.Index(header, name); at >= 0 {
					next = at
				} else {
					header = slices.Insert(header, next, name)
				}
			}
			next++
		})
		return nil
	}); err != nil || len(header) == 0 {
		return err
	}
	out, line, places := csv.NewWriter(w), make([]string, len(header)), map[string]int{}
	for i, name := range header {
		line[i], places[name] = safetext.Cell(name), i
	}
	write := func() error {
		for i := 0; toTerminal && i < len(line); i++ {
			line[i] = safetext.Text(line[i])
		}
		return out.Write(line)
	}
	err := errors.Join(write(), eachObject(data, func(object gjson.Result) error {
		clear(line)
		flatten("", object, object, func(name, value string) { line[places[name]] = value })
		return write()
	}))
	out.Flush()
	return errors.Join(err, out.Error())
}

// eachObject visits the rows of a list, or the one object that data is.
func eachObject(data any, visit func(gjson.Result) error) error {
	if records, ok := data.(Records); ok {
		for i := range records.Len {
			if err := eachObject(records.At(i), visit); err != nil {
				return err
			}
		}
		return nil
	}
	encoded, err := marshal(data)
	for _, object := range gjson.ParseBytes(encoded).Array() {
		if err == nil {
			err = visit(object)
		}
	}
	return err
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
