//go:build unix

package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"candor/internal/fixture"
)

var consoleBlock = regexp.MustCompile("(?s)```console\n.*?```\n")

// checkPage runs the commands in a page's console blocks, and checks that the page
// shows what they print, up to the report. UPDATE_SCRIPTS=1 rewrites it instead.
func checkPage(t *testing.T, page string, run func(command string) (output string)) {
	want := fixture.Read(t, page)
	got := consoleBlock.ReplaceAllStringFunc(want, func(block string) string {
		shown := "```console\n"
		for line := range strings.Lines(block) {
			if command, ok := strings.CutPrefix(line, "$ "); ok {
				shown += line + run(command)
			}
		}
		return shown + "```\n"
	})
	if os.Getenv("UPDATE_SCRIPTS") != "" {
		fixture.Check(t, os.WriteFile(page, []byte(got), 0o644))
	} else if got != want || !strings.Contains(got, "Wrote report.html") {
		t.Errorf("the commands now print:\n%s", got)
	}
}
