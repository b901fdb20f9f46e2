// Package sheets reads labels from tables: CSV, Excel and rows of JSON.
package sheets

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"candor/import/jsonscan"
	"candor/import/source"
)

// The names of the formats.
const (
	Labels = "labels"
	Scout  = "scout-validation"
)

const (
	// maxTitleRows is how far down a header is looked for.
	maxTitleRows = 50
	maxColumns   = 16384
	// NoHeader says what a label sheet needs.
	NoHeader = "no row is the header of a label sheet, which needs the columns session and label, or session and one for each rater"
)

// A layout is what a header row says of the rows below it.
type layout struct {
	headings []string
	at       [columnKinds]int // each known column's index plus one
	others   []int            // the columns with other headings
	scout    []int            // the label columns of a Scout validation table
}

// findLayout returns nil for a row that is no header.
func findLayout(r *source.Input, cells []string) *layout {
	if len(cells) > maxColumns {
		return nil
	}
	l := &layout{}
	for i, cell := range cells {
		heading := source.Trim(cell)
		l.headings = append(l.headings, heading)
		kind := columnKind(heading)
		rank := func(heading string) int { return slices.Index(columnNames[kind], source.Plain(heading)) }
		switch {
		case heading == "":
		case kind == colOther:
			l.others = append(l.others, i)
		case !l.has(kind), kind == colContext:
			l.at[kind] = i + 1
		case rank(heading) < rank(l.headings[l.at[kind]-1]):
			l.others, l.at[kind] = append(l.others, l.at[kind]-1), i+1
		default:
			l.others = append(l.others, i)
		}
	}
	switch {
	case l.has(colSession) && r.Wants(Labels):
		if l.has(colLabel) || len(l.others) > 0 {
			return l
		}
	case !l.has(colID):
	case l.has(colLabel) && (l.has(colRater) || r.From == Labels) && r.Wants(Labels):
		l.at[colSession], l.at[colID] = l.at[colID], 0
		return l
	case r.Wants(Scout):
		if l.scout = scoutColumns(l, r.From != ""); l.scout != nil {
			return l
		}
	}
	return nil
}

func (l *layout) has(kind column) bool { return l.at[kind] > 0 }

// wide is true for a sheet with a column for each rater.
func (l *layout) wide() bool { return l.scout == nil && !l.has(colLabel) }

func (l *layout) row(cells []string) (c row) {
	for kind, at := range l.at {
		c[kind] = cellAt(cells, at-1)
	}
	return c
}

func cellAt(cells []string, i int) string {
	if i < 0 || i >= len(cells) {
		return ""
	}
	return unguard(cells[i])
}

// A sheet reads the rows of a CSV file or of one worksheet.
type sheet struct {
	r      *source.Input
	where  string
	layout *layout
	known  bool // it has proved to be a label sheet
	named  bool // a row has named its rater

	// A wide sheet's rows are held until its raters are known.
	held     []heldRow
	heldSize int
}

type heldRow struct {
	line  int
	cells []string
}

func (s *sheet) add(line int, cells []string) error {
	if slices.ContainsFunc(cells, func(cell string) bool { return !utf8.ValidString(cell) }) && s.layout != nil {
		return s.send(line, source.Failure("", fmt.Errorf(`%w (in Excel, as "CSV UTF-8")`, jsonscan.ErrNotUTF8)))
	}
	if s.mayBeHeader(cells) {
		// A title such as "Session, reviewed by Ana" gives way to the real header.
		if l := findLayout(s.r, cells); l != nil {
			if s.layout != nil && slices.Equal(l.headings, s.layout.headings) {
				return nil
			}
			return s.setLayout(line, l)
		}
	}
	switch l := s.layout; {
	case l == nil:
		return nil
	case l.scout != nil:
		return s.send(line, scoutRow(l, cells))
	case !l.wide():
		return s.sendRow(line, l.row(cells))
	}
	for _, cell := range cells {
		s.heldSize += len(cell) + 16
	}
	if s.held = append(s.held, heldRow{line, cells}); s.heldSize > jsonscan.MaxSize {
		return fmt.Errorf("a sheet with a column for each rater is limited to %d MB", jsonscan.MaxSize>>20)
	}
	return nil
}

// sendRow warns of an empty rater cell that may have meant "as above".
func (s *sheet) sendRow(line int, c row) error {
	items := c.items()
	if source.Trim(c[colRater]) != "" {
		s.named = true
	} else if s.named && source.Trim(c[colLabel]) != "" {
		items = append(items, source.Notice("some rows name no rater, so their labels are yours (--as), not those of the rater above"))
	}
	return s.send(line, items...)
}

// mayBeHeader lets a header be repeated, or changed, where sheets were pasted
// together.
func (s *sheet) mayBeHeader(cells []string) bool {
	if s.layout == nil {
		return true
	}
	key := s.layout.at[colSession]
	if s.layout.scout != nil {
		key = s.layout.at[colID]
	}
	if kind := columnKind(cellAt(cells, key-1)); kind == colSession || kind == colID {
		return true
	}
	heads := func(kind column) bool {
		return slices.ContainsFunc(cells, func(cell string) bool { return columnKind(cell) == kind })
	}
	return heads(colSession) && heads(colLabel)
}

func (s *sheet) setLayout(line int, l *layout) error {
	if err := s.finish(); err != nil {
		return err
	}
	s.layout, s.known = l, s.known || !l.wide()
	for _, kind := range [...]column{colSession, colQuestion, colRater, colLabel} {
		if !l.has(kind) {
			continue
		}
		name := source.Plain(l.headings[l.at[kind]-1])
		if slices.ContainsFunc(l.headings[l.at[kind]:], func(other string) bool { return source.Plain(other) == name }) {
			return fmt.Errorf("line %d: two columns are headed %q; rename or remove one", line, name)
		}
	}
	if l.scout == nil && !l.wide() && len(l.others) > 0 {
		return s.send(line, source.Notice("columns that were not read: %s", l.names(l.others)))
	}
	return nil
}

func (l *layout) names(columns []int) string {
	var names []string
	for _, i := range columns[:min(len(columns), 30)] {
		names = append(names, source.Clip(l.headings[i]))
	}
	return strings.Join(names, ", ")
}

func (s *sheet) send(line int, items ...*source.Found) error {
	format := Labels
	if s.layout != nil && s.layout.scout != nil {
		format = Scout
	}
	for _, it := range items {
		it.Line, it.Where = line, s.where
	}
	return s.r.Send(format, items...)
}
