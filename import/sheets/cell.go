package sheets

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"candor/import/jsonscan"
	"candor/import/message"

	"github.com/xuri/excelize/v2"
)

var guarded = regexp.MustCompile(`^'+[=+\-@\t\r]`)

// unguard takes off the apostrophe that keeps an exported cell from being run
// as a formula.
func unguard(cell string) string {
	if strings.HasPrefix(cell, "'") && guarded.MatchString(cell) {
		return cell[1:]
	}
	return cell
}

// Spreadsheets write booleans in the language of their user.
var (
	trueWords  = strings.Fields("true t yes y 1 1.0 wahr ja vrai oui verdadero sí vero verdadeiro waar sant sand sann tosi prawda pravda igaz doğru истина")
	falseWords = strings.Fields("false f no n 0 0.0 falsch nein faux non falso onwaar falskt falsk usann epätosi fałsz nepravda hamis yanliş ложь")
)

func sheetBool(cell string) (value, ok bool) {
	word := strings.ToLower(cell)
	value = slices.Contains(trueWords, word)
	return value, value || slices.Contains(falseWords, word)
}

var clocks = []string{
	"", " 15:04", " 15:04:05", " 3:04 PM", " 3:04:05 PM", " 15:04Z07:00", " 15:04:05Z07:00", " 15:04:05Z0700", " 15:04:05Z07",
	" 15:04:05 -0700", " 15:04:05 UTC",
}

var numericDate = regexp.MustCompile(`^(\d{1,4})([-/.])(\d{1,2})[-/.](\d{1,4})(?:[T, ]+(.*))?$`)

// sheetTime reads a time as spreadsheets write them. It fails on one whose day
// and month could be swapped.
func sheetTime(cell string) (time.Time, bool) {
	if cell == "" {
		return time.Time{}, true
	}
	if t, err := jsonscan.ParseTime(cell); err == nil {
		return t, true
	}
	if days, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64); err == nil {
		if days > 30000 && days < 80000 {
			t, err := excelize.ExcelDateToTime(days, false)
			return t.Round(time.Second), err == nil
		}
	}
	dates := []string{"2 Jan 2006", "2-Jan-2006", "2-Jan-06", "2 January 2006", "Jan 2, 2006", "January 2, 2006"}
	if m := numericDate.FindStringSubmatch(cell); m != nil {
		date, ok := yearFirst(m[1], m[2], m[3], m[4])
		if !ok {
			return time.Time{}, false
		}
		cell, dates = message.Join(" ", date, m[5]), []string{"2006-1-2"}
	}
	cell = strings.ReplaceAll(cell, "\u202f", " ")
	for _, date := range dates {
		for _, clock := range clocks {
			if t, err := time.Parse(date+clock, cell); err == nil {
				return t.UTC(), true
			}
		}
	}
	return time.Time{}, false
}

func yearFirst(first, separator, second, third string) (string, bool) {
	a, _ := strconv.Atoi(first) // the pattern lets only digits through
	b, _ := strconv.Atoi(second)
	switch {
	case len(first) == 4:
		return first + "-" + second + "-" + third, true
	case len(third) == 2 && b > 12:
		return fmt.Sprintf("20%s-%d-%d", third, a, b), true
	case len(third) != 4:
		return "", false // the year could be at either end
	case a > 12 || a == b || separator == "." && b <= 12: // dots always put the day first
		return fmt.Sprintf("%s-%d-%d", third, b, a), true
	}
	return fmt.Sprintf("%s-%d-%d", third, a, b), b > 12
}
