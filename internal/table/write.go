package table

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"candor/internal/safetext"
)

// Formats are the names that --format takes.
var Formats = []string{"table", "json", "csv", "md"}

// Write writes the result in one of Formats, or as "html". Text is wrapped to
// width, unless that is 0.
func (r Result) Write(w io.Writer, format string, width int) error {
	out := bufio.NewWriter(w)
	var err error
	switch format {
	case "json":
		err = WriteJSON(out, r.Data)
	case "csv":
		err = writeCSV(out, r.Data)
	case "html":
		err = page.Execute(out, r.Sections)
	case "md":
		writeMarkdown(out, r.Sections)
	default:
		writeText(out, r.Sections, width)
	}
	if err != nil {
		return err
	}
	return out.Flush()
}

// WriteJSON writes indented JSON that is safe to print.
func WriteJSON(w io.Writer, data any) error {
	var buf bytes.Buffer
	e := json.NewEncoder(&buf)
	e.SetEscapeHTML(false)
	e.SetIndent("", "  ")
	if err := e.Encode(data); err != nil {
		return err
	}
	_, err := w.Write(safetext.JSON(buf.Bytes()))
	return err
}

// written returns the table's text, less its plots, with each column padded to one width.
func (t *Table) written(safe func(string) string) (lines [][]string, kept []Column) {
	lines = make([][]string, len(t.Rows)+1)
	for c, column := range t.Columns {
		if column.Plot {
			continue
		}
		texts := []string{safe(column.Name)}
		for _, row := range t.Rows {
			texts = append(texts, safe(row[c].Text))
		}
		widths, widest := make([]int, len(texts)), 3
		for i, text := range texts {
			widths[i] = ansi.StringWidth(text)
			if widths[i] <= 100 { // one long value shouldn't push every row aside
				widest = max(widest, widths[i])
			}
		}
		for i, text := range texts {
			if pad := strings.Repeat(" ", max(0, widest-widths[i])); column.Right {
				lines[i] = append(lines[i], pad+text)
			} else {
				lines[i] = append(lines[i], text+pad)
			}
		}
		kept = append(kept, column)
	}
	return lines, kept
}

func writeText(w io.Writer, sections []Section, width int) {
	paragraph := func(indent, text string) {
		text = safetext.Text(text)
		if width > 20 {
			text = strings.Join(safetext.Wrap(text, width-len(indent)), "\n")
		}
		fmt.Fprintln(w, indent+strings.ReplaceAll(text, "\n", "\n"+indent))
	}
	for i, s := range sections {
		if i > 0 {
			fmt.Fprintln(w)
		}
		if s.Warning != "" {
			paragraph("", s.Warning+"\n")
		}
		if s.Heading != "" {
			paragraph("", safetext.Line(s.Heading))
		}
		if s.Level == 1 || s.Level == 2 {
			fmt.Fprintln(w, strings.Repeat("=-"[s.Level-1:s.Level], ansi.StringWidth(safetext.Line(s.Heading))))
		}
		for n, text := range s.Text {
			if n > 0 {
				fmt.Fprintln(w)
			}
			paragraph("", text)
		}
		if s.Table != nil {
			lines, _ := s.Table.written(safetext.Line)
			for _, line := range lines {
				fmt.Fprintln(w, strings.TrimRight(strings.Join(line, "  "), " "))
			}
		}
		for _, f := range s.Facts {
			paragraph("  ", safetext.Line(f.Name)+":")
			paragraph("    ", f.Text)
		}
		if len(s.Notes) > 0 {
			fmt.Fprintln(w)
		}
		for _, note := range s.Notes {
			paragraph("", safetext.Line(note))
		}
	}
}

func writeMarkdown(w io.Writer, sections []Section) {
	var blocks []string
	for _, s := range sections {
		if s.Level == 1 {
			blocks, s.Heading = append(blocks, "# "+safetext.Markdown(s.Heading)), ""
		}
		if s.Warning != "" {
			blocks = append(blocks, "> **"+safetext.Markdown(s.Warning)+"**")
		}
		if s.Heading != "" {
			blocks = append(blocks, strings.Repeat("#", cmp.Or(s.Level, 3))+" "+safetext.Markdown(s.Heading))
		}
		for _, text := range s.Text {
			blocks = append(blocks, safetext.Markdown(text))
		}
		if s.Table != nil {
			blocks = append(blocks, markdownTable(s.Table))
		}
		var facts []string
		for _, f := range s.Facts {
			facts = append(facts, "- **"+safetext.Markdown(f.Name)+":** "+safetext.Markdown(f.Text))
		}
		if facts != nil {
			blocks = append(blocks, strings.Join(facts, "\n"))
		}
		for _, note := range s.Notes {
			blocks = append(blocks, safetext.Markdown(note))
		}
	}
	fmt.Fprintln(w, strings.Join(blocks, "\n\n"))
}

func markdownTable(t *Table) string {
	lines, kept := t.written(safetext.Markdown)
	var rule []string
	for i, column := range kept {
		if rule = append(rule, strings.Repeat("-", ansi.StringWidth(lines[0][i]))); column.Right {
			rule[i] = rule[i][1:] + ":"
		}
	}
	var rows []string
	for _, line := range append([][]string{lines[0], rule}, lines[1:]...) {
		rows = append(rows, "| "+strings.Join(line, " | ")+" |")
	}
	return strings.Join(rows, "\n")
}
