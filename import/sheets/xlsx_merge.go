package sheets

import (
	"encoding/xml"
	"path"
	"regexp"
	"strings"

	"github.com/xuri/excelize/v2"
)

// A merge is a cell that spans rows. Only the first of them stores its value.
type merge struct {
	column, lastRow int
	value           string
}

type merges struct {
	starting map[int][]merge // by first row
	open     map[int]merge   // by column
}

var mergeRange = regexp.MustCompile(`mergeCell\s+ref=["'](\w+):(\w+)`)

// findMerges reads the worksheet's XML, as GetMergeCells takes quadratic time
// and holds every cell in memory.
func findMerges(book *excelize.File, name string) *merges {
	m := &merges{map[int][]merge{}, map[int]merge{}}
	for _, ref := range mergeRange.FindAllSubmatch(worksheetXML(book, name), -1) {
		column, first, err := excelize.CellNameToCoordinates(string(ref[1]))
		if _, last, _ := excelize.CellNameToCoordinates(string(ref[2])); err == nil && last > first { // a bad name gives -1
			m.starting[first] = append(m.starting[first], merge{column: column - 1, lastRow: last})
		}
	}
	return m
}

func worksheetXML(book *excelize.File, name string) []byte {
	part := func(name string) []byte {
		v, _ := book.Pkg.Load(strings.TrimPrefix(name, "/"))
		data, _ := v.([]byte)
		return data
	}
	var links struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Target string `xml:",attr"`
		}
	}
	_ = xml.Unmarshal(part("xl/_rels/workbook.xml.rels"), &links) // excelize has read it already
	for _, sheet := range book.WorkBook.Sheets.Sheet {
		for i := 0; sheet.Name == name && i < len(links.Relationship); i++ {
			if link := links.Relationship[i]; link.ID == sheet.ID && path.IsAbs(link.Target) {
				return part(link.Target)
			} else if link.ID == sheet.ID {
				return part(path.Join("xl", link.Target))
			}
		}
	}
	return nil
}

// fill gives a row the values of the cells that reach down into it, unless it is empty.
func (m *merges) fill(row int, cells []string) []string {
	for _, c := range m.starting[row] {
		if c.column < len(cells) {
			c.value = cells[c.column]
			m.open[c.column] = c
		}
	}
	if len(cells) == 0 {
		return nil
	}
	for column, c := range m.open {
		if c.lastRow < row {
			delete(m.open, column)
			continue
		}
		cells = append(cells, make([]string, max(0, column+1-len(cells)))...)
		cells[column] = c.value
	}
	return cells
}
