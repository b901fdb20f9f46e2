package rows

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"strings"

	"github.com/xuri/excelize/v2"

	"candor/import/source"
)

// A worksheet is one sheet of a workbook.
type worksheet struct {
	in   *source.Input
	book *excelize.File
	name string

	merges map[int][]merge // by first row
	// looksDiffer is true if a cell may be a boolean, or a number with leading zeros.
	looksDiffer bool
}

// A merge is a cell that spans rows. Only the first of them stores its value.
type merge struct {
	column, lastRow int
	value           string
}

const maxMerges = 2_000_000

var (
	mergeRange = regexp.MustCompile(`mergeCell\s+ref=["'](\w+):(\w+)`)
	zeroPadded = regexp.MustCompile(`formatCode=["']00`)
)

// survey looks through the worksheet's tags for what the library would have to hold
// every cell in memory to find, and for a row that is past the limit.
func (w *worksheet) survey(a *source.Archive) error {
	entry := a.Entries[w.entryName()]
	if entry == nil {
		return damagedWorkbook(fmt.Errorf("the sheet %s is missing", w.name))
	}
	data, err := entry.Open()
	if err != nil {
		return damagedWorkbook(err)
	}
	defer func() { _ = data.Close() }() // only read from

	w.merges, w.looksDiffer = map[int][]merge{}, zeroPadded.Match(w.part("xl/styles.xml"))
	tags := bufio.NewReader(data)
	for rowSize, cells, merges := 0, 0, 0; ; {
		tag, err := tags.ReadSlice('<')
		rowSize += len(tag)
		switch name := tagName(tag); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil && !errors.Is(err, bufio.ErrBufferFull):
			return damagedWorkbook(err)
		case rowSize > maxRow:
			return errLongRow
		case cells > 50*MaxColumns || merges > maxMerges: // each cell has a few tags
			return errWideRow
		case name == "row":
			rowSize, cells = 0, 0
		case name == "mergeCell":
			rowSize, merges = 0, merges+1
			w.addMerge(tag)
		default:
			cells++
			w.looksDiffer = w.looksDiffer || name == "c" && (bytes.Contains(tag, []byte(`t="b"`)) || bytes.Contains(tag, []byte(`t='b'`)))
		}
	}
}

// tagName returns the name that a tag starts with, less any prefix.
func tagName(tag []byte) string {
	name := tag[:max(0, bytes.IndexAny(tag, " \t\r\n/>"))]
	return string(name[bytes.IndexByte(name, ':')+1:])
}

func (w *worksheet) addMerge(tag []byte) {
	ref := mergeRange.FindSubmatch(tag)
	if ref == nil {
		return
	}
	column, first, err := excelize.CellNameToCoordinates(string(ref[1]))
	if _, last, _ := excelize.CellNameToCoordinates(string(ref[2])); err == nil && last > first { // a bad name gives -1
		w.merges[first] = append(w.merges[first], merge{column: column - 1, lastRow: last})
	}
}

// part returns one of the small parts, which the library holds.
func (w *worksheet) part(name string) []byte {
	v, _ := w.book.Pkg.Load(name)
	data, _ := v.([]byte)
	return data
}

func (w *worksheet) entryName() string {
	var links struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Target string `xml:",attr"`
		}
	}
	_ = xml.Unmarshal(w.part("xl/_rels/workbook.xml.rels"), &links) // the library has read it already
	for _, sheet := range w.book.WorkBook.Sheets.Sheet {
		for _, link := range links.Relationship {
			if sheet.Name == w.name && link.ID == sheet.ID {
				if name, absolute := strings.CutPrefix(link.Target, "/"); absolute {
					return name
				}
				return path.Join("xl", link.Target)
			}
		}
	}
	return ""
}

// fillMerged gives a row the values of the cells that reach down into it. reaching
// holds those cells by column.
func (w *worksheet) fillMerged(row int, cells []string, reaching map[int]merge) []string {
	for _, m := range w.merges[row] {
		if m.column < len(cells) {
			m.value = cells[m.column]
			reaching[m.column] = m
		}
	}
	for column, m := range reaching {
		if m.lastRow < row {
			delete(reaching, column)
			continue
		}
		cells = append(cells, make([]string, max(0, column+1-len(cells)))...)
		cells[column] = m.value
	}
	return cells
}
