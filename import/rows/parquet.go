package rows

import (
	"errors"
	"fmt"
	"io"

	"github.com/go-faster/jx"
	"github.com/parquet-go/parquet-go"

	"candor/import/jsonscan"
	"candor/import/source"
)

// IsParquet reports whether a file starts as Parquet does, encrypted or not.
func IsParquet(c *source.Contents) bool { return c.StartsWith("PAR1") || c.StartsWith("PARE") }

// A Parquet gives each row of a file as a JSON object, with a key for each column.
// It holds one page of each column at a time.
type Parquet struct {
	in     *source.Input
	data   *io.SectionReader
	file   *parquet.File
	schema *field

	group   int   // the next row group
	left    int64 // rows in the current one
	row     int
	columns []column
	out     jx.Encoder
	err     error
}

// OpenParquet reads a file's footer, and sets the input's Metadata.
func OpenParquet(in *source.Input, contents *source.Contents) (p *Parquet, err error) {
	defer catchDamage(&err)
	if contents.StartsWith("PARE") {
		return nil, errors.New("the Parquet file is encrypted; save it without encryption")
	}
	p = &Parquet{in: in}
	if p.data, err = contents.Seekable(); err != nil {
		return nil, err
	}
	end := make([]byte, 4)
	if _, err := p.data.ReadAt(end, max(p.data.Size()-4, 4)); err != nil || string(end) != "PAR1" {
		return nil, errors.New("the Parquet file is cut off: it lacks the footer that says where its rows are")
	}
	if p.file, err = parquet.OpenFile(p.data, p.data.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true)); err != nil {
		return nil, damagedParquet(err)
	}
	if p.schema, err = readSchema(p.file.Metadata().Schema); err != nil {
		return nil, damagedParquet(err)
	}
	in.Metadata = map[string]string{}
	for _, pair := range p.file.Metadata().KeyValueMetadata {
		in.Metadata[pair.Key] = pair.Value
	}
	return p, in.CheckCount(int(p.file.NumRows()))
}

// damagedParquet doesn't wrap err, which callers might take for a clean end.
func damagedParquet(err error) error {
	return errors.New("the Parquet file is damaged: " + err.Error())
}

// catchDamage is deferred around the library, which trusts much of what a file says.
func catchDamage(err *error) {
	if p := recover(); p != nil {
		*err = damagedParquet(fmt.Errorf("%v", p))
	}
}

// Next returns the next row, with its number from 1 for a line, or io.EOF.
func (p *Parquet) Next() (row jsonscan.Piece, err error) {
	defer catchDamage(&err)
	for p.left <= 0 {
		if err := p.nextGroup(); err != nil {
			return row, err
		}
	}
	p.left--
	p.row++
	p.out.Reset()
	p.writeObject(p.schema, true)
	if p.err != nil {
		return row, fmt.Errorf("row %d: %w", p.row, p.err)
	}
	if err := p.in.Expand(len(p.out.Bytes())); err != nil {
		return row, err
	}
	return jsonscan.Piece{Raw: append([]byte(nil), p.out.Bytes()...), Line: p.row}, p.in.CheckCount(p.row)
}

func (p *Parquet) nextGroup() error {
	for i := range p.columns {
		if _, more := p.columns[i].peek(); more {
			return damagedParquet(fmt.Errorf("a column has more values than its %d rows", p.row))
		}
	}
	p.Close()
	if p.group == len(p.file.RowGroups()) {
		if int64(p.row) != p.file.NumRows() {
			return damagedParquet(fmt.Errorf("it has %d rows, and says that it has %d", p.row, p.file.NumRows()))
		}
		return io.EOF
	}
	group := p.file.RowGroups()[p.group]
	if group.NumRows() > 0 {
		if err := p.checkPages(&p.file.Metadata().RowGroups[p.group]); err != nil {
			return err
		}
		for _, chunk := range group.ColumnChunks() {
			p.columns = append(p.columns, column{pages: chunk.Pages()})
		}
	}
	p.group, p.left = p.group+1, group.NumRows()
	return nil
}

// Close frees the pages that are held.
func (p *Parquet) Close() {
	for i := range p.columns {
		parquet.Release(p.columns[i].page)
		_ = p.columns[i].pages.Close() // only read from
	}
	p.columns = nil
}

// A column gives the values of one leaf of the schema, in order.
type column struct {
	pages  parquet.Pages
	page   parquet.Page
	values parquet.ValueReader
	ready  []parquet.Value
	room   [64]parquet.Value
	err    error
}

// peek returns the next value. Its bytes last until the one after it is asked for.
func (c *column) peek() (v parquet.Value, ok bool) {
	for len(c.ready) == 0 && c.err == nil {
		if c.values == nil {
			parquet.Release(c.page)
			if c.page, c.err = c.pages.ReadPage(); c.err != nil {
				c.page = nil
				break
			}
			c.values = c.page.Values()
		}
		n, err := c.values.ReadValues(c.room[:])
		c.ready = c.room[:n]
		if errors.Is(err, io.EOF) || n == 0 && err == nil {
			c.values = nil
		} else {
			c.err = err
		}
	}
	if len(c.ready) == 0 {
		return v, false
	}
	return c.ready[0], true
}

// peek returns a column's next value, which must be there.
func (p *Parquet) peek(leaf int) parquet.Value {
	c := &p.columns[leaf]
	v, ok := c.peek()
	switch {
	case ok || p.err != nil:
	case errors.Is(c.err, io.EOF):
		p.err = damagedParquet(errors.New("a column ends before its last row"))
	default:
		p.err = damagedParquet(c.err)
	}
	return v
}

// take is peek, and moves on.
func (p *Parquet) take(leaf int) parquet.Value {
	v, c := p.peek(leaf), &p.columns[leaf]
	c.ready = c.ready[min(1, len(c.ready)):]
	return v
}
