package rows

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/width"
)

var decimalComma = regexp.MustCompile(`^-?\d+,\d+$`)

// Number gives a number that was typed in another way the spelling that JSON has.
// It returns any other cell as it is. A comma is a decimal point only in a file
// that parts its cells with something else.
func (t *Table) Number(cell string) string {
	if len(cell) > 60 {
		return cell
	}
	if t.Separator != ',' && t.Separator != 0 && strings.Contains(cell, ",") && decimalComma.MatchString(cell) {
		return strings.Replace(cell, ",", ".", 1)
	}
	if rest, ok := strings.CutPrefix(cell, "−"); ok && rest != "" && strings.Trim(rest, "0123456789.,") == "" {
		return t.Number("-" + rest)
	}
	if cell != "" && cell[len(cell)-1] >= 0x80 {
		if narrow := width.Narrow.String(cell); strings.Trim(narrow, "0123456789.-") == "" {
			return narrow
		}
	}
	return cell
}

var pointedThousand = regexp.MustCompile(`^-?[1-9]\d{0,2}\.\d{3}$`)

// Score is Number for a label. It refuses 1.200 where the point may mark thousands.
func (t *Table) Score(cell string) (string, error) {
	if t.Separator == ';' && pointedThousand.MatchString(cell) && t.hasDecimalCommas() {
		return "", fmt.Errorf("%s could be %s or %s, since other cells have decimal commas; write the one that you mean",
			cell, strings.Replace(cell, ".", "", 1), strings.Replace(cell, ".", ",", 1))
	}
	return t.Number(cell), nil
}

// findDecimalCommas reads the whole table.
func (t *Table) findDecimalCommas() (found bool) {
	_ = t.Each(func(row Row) error { // the reading that is under way reports any fault
		found = found || slices.ContainsFunc(row.Cells, decimalComma.MatchString)
		return nil
	})
	return found
}

// IsFormulaError is true for what a spreadsheet shows when a formula fails.
func IsFormulaError(cell string) bool {
	return slices.Contains([]string{"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!"}, cell)
}
