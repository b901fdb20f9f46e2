package maps

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-faster/jx"

	"candor/import/jsonscan"
	"candor/import/rows"
	"candor/import/source"
)

// A Table is a CSV file or a worksheet that has some of a map's columns.
type Table struct {
	rows.Table
	// Complete is true if it has all that the map needs.
	Complete bool

	in       *source.Input
	reader   *Reader
	headings []string
	line     int // the header's
}

// reads reports whether a field's path starts at the column with this heading.
func (f *field) reads(heading string) bool {
	first, _, _ := strings.Cut(f.path, ".")
	heading = source.Trim(heading)
	return sameHeading(heading, f.path) || sameHeading(heading, first) || heading == strings.ReplaceAll(f.path, `\`, "")
}

// score counts the map's columns that a row has as its cells, and says whether it
// lacks none that the map needs.
func (m *Map) score(cells []string) (n int, complete bool) {
	complete = true
	for _, f := range m.columns {
		if slices.ContainsFunc(cells, f.reads) {
			n++
		} else if !f.optional {
			complete = false
		}
	}
	if len(m.columns) == 0 && slices.ContainsFunc(cells, func(cell string) bool { return sameHeading(source.Trim(cell), "role") }) {
		n++ // its rows are messages as they stand
	}
	return n, complete && n > 0
}

// NoHeader says which columns a table would need.
func (m *Map) NoHeader() string {
	var paths []string
	for _, f := range m.columns[:min(len(m.columns), 10)] {
		paths = append(paths, f.path)
	}
	return fmt.Sprintf("no row is a header with the columns that %s names (%s)", m.name, strings.Join(paths, ", "))
}

// FindCSV returns nil unless a text file has a header with some of the map's columns.
func (r *Reader) FindCSV(in *source.Input, head []byte) *Table {
	const enough = 2 * maxFields
	table, best := rows.FindCSV(in, head, enough, func(cells []string) int {
		n, complete := r.score(cells)
		if complete {
			return enough + n
		}
		return n
	})
	if best == 0 {
		return nil
	}
	return r.FindHeader(in, table)
}

var errEnough = errors.New("no more rows are needed")

// FindHeader returns nil unless a table has a header with some of the map's columns.
func (r *Reader) FindHeader(in *source.Input, table rows.Table) (found *Table) {
	best, seen := 0, 0
	_ = table.Each(func(row rows.Row) error { // reading the rows reports any fault
		if n, complete := r.score(row.Cells); n > best || complete {
			found, best = &Table{Table: table, Complete: complete, in: in, reader: r, headings: trimmed(row.Cells), line: row.Line}, n
		}
		seen++
		if found != nil && found.Complete || seen == rows.MaxTitleRows {
			return errEnough
		}
		return nil
	})
	return found
}

func trimmed(cells []string) []string {
	all := make([]string, len(cells))
	for i, cell := range cells {
		all[i] = source.Trim(cell)
	}
	return all
}

// Rows gives each row below the header as a JSON object, in which an empty cell is null.
func (t *Table) Rows(yield func(jsonscan.Piece, error) bool) {
	t.reader.table = &t.Table
	for _, f := range t.reader.columns {
		if first := slices.IndexFunc(t.headings, f.reads); first >= 0 && slices.ContainsFunc(t.headings[first+1:], func(h string) bool { return sameHeading(h, t.headings[first]) }) {
			yield(jsonscan.Piece{}, fmt.Errorf("line %d: two columns are headed %q; rename or remove one", t.line, source.Clip(t.headings[first])))
			return
		}
	}
	isHeading := func(cell, heading string) bool { return source.Trim(cell) == heading }
	err := t.Each(func(row rows.Row) error {
		isEmpty := !slices.ContainsFunc(row.Cells, func(cell string) bool { return source.Trim(cell) != "" })
		if row.Line <= t.line || row.Err == nil && (isEmpty || slices.EqualFunc(row.Cells, t.headings, isHeading)) {
			return nil
		}
		p := jsonscan.Piece{Line: row.Line, Err: row.Err}
		if p.Err == nil {
			p.Err = t.Misshapen(row, len(t.headings))
		}
		if p.Err == nil {
			p.Raw = asObject(t.headings, row)
		}
		if err := t.in.Expand(len(p.Raw)); err != nil {
			return err
		}
		if !yield(p, nil) {
			return errEnough
		}
		return nil
	})
	if err != nil && !errors.Is(err, errEnough) {
		yield(jsonscan.Piece{}, err)
	}
}

func asObject(headings []string, row rows.Row) []byte {
	var e jx.Encoder
	e.ObjStart()
	for i, heading := range headings {
		switch cell := row.Cell(i); {
		case cell != "":
			e.FieldStart(heading)
			e.Str(cell)
		case heading != "":
			e.FieldStart(heading)
			e.Null()
		}
	}
	e.ObjEnd()
	return e.Bytes()
}

// SuggestForCSV is SuggestForTable for a text file.
func SuggestForCSV(in *source.Input, head []byte) string {
	table, columns := rows.FindCSV(in, head, 2, func(cells []string) int { return len(cells) })
	if columns < 2 {
		return ""
	}
	return SuggestForTable(table)
}

// SuggestForTable gives a map to start from, in case a table holds transcripts.
func SuggestForTable(table rows.Table) (suggestion string) {
	var headings []string
	_ = table.Each(func(row rows.Row) error { // a table that can't be read gets no suggestion
		switch {
		case headings != nil:
			if record, err := jsonscan.Parse(asObject(headings, row)); err == nil {
				suggestion = " If its rows are transcripts, " + Suggest(record)
			}
			return errEnough
		case len(row.Cells) > 1 && row.Cells[1] != "":
			headings = trimmed(row.Cells)
		case row.Line > rows.MaxTitleRows:
			return errEnough
		}
		return nil
	})
	return suggestion
}
