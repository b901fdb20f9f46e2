package sheets

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"candor/import/source"
)

// A Dialect is how a CSV file is punctuated.
type Dialect struct {
	comma   rune
	returns bool // lines end in CR alone, as Excel for Mac writes them
}

// FindDialect returns the separator under which the head has a label sheet's
// header. A "sep=" line is then just another title row.
func FindDialect(r *source.Input, head []byte) (best Dialect, ok bool) {
	returns := bytes.Count(head, []byte{'\r'}) > 2*bytes.Count(head, []byte{'\n'})
	most := 0
	for _, comma := range ",;\t|" {
		d := Dialect{comma, returns}
		rows := newCSVRows(bytes.NewReader(head), d)
		for range maxTitleRows {
			_, cells, err := rows.next()
			if errors.Is(err, io.EOF) {
				break
			}
			if l := findLayout(r, cells); l != nil {
				if known := len(slices.DeleteFunc(l.at[:], func(at int) bool { return at == 0 })); known > most {
					best, most = d, known
				}
			}
		}
	}
	return best, most > 0
}

// ReadCSV reads a sheet.
func ReadCSV(r *source.Input, in io.Reader, d Dialect) error {
	s, rows := &sheet{r: r}, newCSVRows(in, d)
	for {
		line, cells, err := rows.next()
		var bad *csv.ParseError
		switch {
		case errors.Is(err, io.EOF):
			if err := s.finish(); err != nil || s.known {
				return err
			}
			return source.Unrecognised(noRaters)
		case errors.As(err, &bad) && s.layout == nil:
			continue
		case bad != nil:
			err = s.send(bad.StartLine, source.Failure("", fmt.Errorf("a quoted cell is not closed properly; nothing up to line %d was read", bad.Line)))
		case err != nil:
		case s.layout != nil && len(cells) > len(s.layout.headings) && source.Trim(strings.Join(cells[len(s.layout.headings):], "")) != "" && !s.mayBeHeader(cells):
			err = s.send(line, source.Failure("", fmt.Errorf("the row has %d cells and the header %d; put quotes around a cell that holds %q",
				len(cells), len(s.layout.headings), d.comma)))
		case s.layout != nil && len(cells) == 1 && strings.ContainsAny(cells[0], ",;\t") && strings.Count(cells[0], " ") < 2:
			err = s.send(line, source.Failure("", fmt.Errorf("the row is all one cell; its cells must be separated by %q, as the header's are", d.comma)))
		default:
			err = s.add(line, cells)
		}
		if err != nil {
			return err
		}
	}
}

const noRaters = "the table has a session column, but no label column and none that holds a rater's labels"

// csvRows is a strict CSV reader that gives a hand-typed row a second try. A
// lax one would let one stray quote swallow the rest of the file unseen.
type csvRows struct {
	in      io.Reader
	dialect Dialect
	csv     *csv.Reader
	unread  []byte // from the start of the current row
	offset  int64
}

func newCSVRows(in io.Reader, d Dialect) *csvRows {
	c := &csvRows{in: in, dialect: d}
	c.csv = csv.NewReader(c)
	c.csv.Comma, c.csv.FieldsPerRecord = d.comma, -1
	return c
}

// maxRow bounds a row. It is lower than a record's limit, as a row may be all
// separators, and each costs memory.
const maxRow = 16 << 20

func (c *csvRows) Read(p []byte) (int, error) {
	if len(c.unread) > maxRow {
		return 0, fmt.Errorf("a row is longer than the limit of %d MB, or has a quote that is never closed", maxRow>>20)
	}
	n, err := c.in.Read(p)
	if c.dialect.returns {
		copy(p, bytes.ReplaceAll(p[:n], []byte{'\r'}, []byte{'\n'}))
	}
	c.unread = append(c.unread, p[:n]...)
	return n, err
}

func (c *csvRows) next() (line int, cells []string, err error) {
	cells, err = c.csv.Read()
	n := c.csv.InputOffset() - c.offset
	raw := c.unread[:n]
	c.unread, c.offset = c.unread[n:], c.offset+n
	var bad *csv.ParseError
	switch {
	case err == nil:
		line, _ = c.csv.FieldPos(0)
		return line, cells, nil
	case errors.As(err, &bad) && errors.Is(err, csv.ErrBareQuote):
		lax := csv.NewReader(bytes.NewReader(raw))
		lax.Comma, lax.LazyQuotes, lax.TrimLeadingSpace = c.dialect.comma, true, c.dialect.comma != '\t'
		if cells, laxErr := lax.Read(); laxErr == nil {
			return bad.StartLine, cells, nil
		}
	}
	return 0, nil, err
}
