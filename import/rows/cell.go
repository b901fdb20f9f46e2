package rows

import (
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
	if cell != "" && cell[len(cell)-1] >= 0x80 {
		if narrow := width.Narrow.String(cell); strings.Trim(narrow, "0123456789.-") == "" {
			return narrow
		}
	}
	return cell
}

// IsFormulaError is true for what a spreadsheet shows when a formula fails.
func IsFormulaError(cell string) bool {
	return slices.Contains([]string{"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!"}, cell)
}

// IsNaN is true for the way in which Python writes a missing value.
func IsNaN(cell string) bool { return cell == "NaN" || cell == "nan" }
