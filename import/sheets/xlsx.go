package sheets

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"candor/import/jsonscan"
	"candor/import/source"

	"github.com/xuri/excelize/v2"
)

// IsWorkbook matches an .xlsx file.
func IsWorkbook(a *source.Archive) bool { return a.Entries["xl/workbook.xml"] != nil }

// ReadWorkbook reads each visible worksheet that has a label sheet's header.
func ReadWorkbook(a *source.Archive) error {
	r, in := a.In, a.Data
	if !r.Wants(Labels, Scout) {
		return fmt.Errorf("it is an .xlsx workbook, not %s", r.From)
	}
	var size uint64
	for _, f := range a.Entries {
		if size += min(f.UncompressedSize64, jsonscan.MaxSize+1); size > jsonscan.MaxSize || r.File.Size > jsonscan.MaxSize {
			return fmt.Errorf("the workbook unpacks to more than the limit of %d MB; save the sheet as CSV", jsonscan.MaxSize>>20)
		}
	}
	book, err := excelize.OpenReader(in, excelize.Options{UnzipSizeLimit: jsonscan.MaxSize, UnzipXMLSizeLimit: jsonscan.MaxSize})
	if err != nil {
		return fmt.Errorf("the workbook is damaged: %w", err)
	}
	defer func() { _ = book.Close() }() // only read from
	known := false
	names := book.GetSheetList()
	for _, name := range names {
		if visible, err := book.GetSheetVisible(name); err == nil && !visible {
			continue
		}
		s := &sheet{r: r}
		if len(names) > 1 {
			s.where = "sheet " + name
		}
		if err := s.readWorksheet(book, name); err != nil {
			return err
		}
		known = known || s.known
	}
	if !known {
		return source.Unrecognised("it is a workbook, but " + NoHeader)
	}
	return nil
}

func (s *sheet) readWorksheet(book *excelize.File, name string) error {
	// Stored values keep long numbers and times whole, but give a boolean as 1 or
	// 0, so the displayed ones are read alongside.
	stored, err := book.Rows(name)
	if err != nil {
		return fmt.Errorf("the workbook is damaged: %w", err)
	}
	defer func() { _ = stored.Close() }()
	displayed, err := book.Rows(name)
	if err != nil {
		return fmt.Errorf("the workbook is damaged: %w", err)
	}
	defer func() { _ = displayed.Close() }()

	merged := findMerges(book, name)
	for line := 1; stored.Next() && displayed.Next() && (s.layout != nil || line <= maxTitleRows); line++ {
		cells, storedErr := stored.Columns(excelize.Options{RawCellValue: true})
		looks, displayedErr := displayed.Columns()
		if err := errors.Join(storedErr, displayedErr); err != nil || line > excelize.TotalRows {
			return fmt.Errorf("the workbook is damaged at row %d: %w", line, cmp.Or(err, excelize.ErrMaxRows))
		}
		for i := range min(len(cells), len(looks)) {
			cells[i] = asTyped(cells[i], looks[i])
		}
		cells = merged.fill(line, cells)
		size := 0
		for _, cell := range cells {
			size += len(cell) + 16
		}
		// Cells can all point to one long shared string.
		if err := s.r.Expand(size); err != nil {
			return err
		}
		if len(cells) == 0 {
			continue
		}
		if err := s.add(line, cells); err != nil {
			return err
		}
	}
	if err := stored.Error(); err != nil {
		return fmt.Errorf("the workbook is damaged: %w", err)
	}
	return s.finish()
}

// asTyped chooses between a cell's stored value and its displayed one.
func asTyped(stored, displayed string) string {
	switch {
	case stored == displayed:
	case (displayed == "TRUE" || displayed == "FALSE") && len(stored) == 1:
		return strings.ToLower(displayed)
	case stored != "" && strings.TrimLeft(displayed, "0") == stored: // 7 in the format 000
		return displayed
	case decimal.MatchString(stored): // Excel stores 1.1 as 1.1000000000000001
		return jsonscan.ShortNumber(stored)
	}
	return stored
}
