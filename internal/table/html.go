package table

import (
	_ "embed" // for the page's template
	"html/template"
	"strconv"

	"candor/internal/safetext"
)

//go:embed page.html
var pageSource string

// html/template escapes the markup; safetext makes hidden characters visible.
var page = template.Must(template.New("page").Funcs(template.FuncMap{
	"text": safetext.Text,
	"x":    func(rate float64) string { return strconv.FormatFloat(6+rate*160, 'f', 1, 64) },
	"y":    func(i, n int) int { return 12 + (2*i+1-n)*4 },
}).Parse(pageSource))
