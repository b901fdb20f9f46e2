//go:build unix

package main

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"candor/internal/fixture"
)

// TestWalkthrough runs the page's commands, and checks that it shows what they print.
func TestWalkthrough(t *testing.T) {
	const page = "docs/walkthrough.md"
	want, dir := fixture.Read(t, page), t.TempDir()
	got := regexp.MustCompile("(?s)```console\n.*?```\n").ReplaceAllStringFunc(want, func(block string) string {
		shown := "```console\n"
		for line := range strings.Lines(block) {
			if command, ok := strings.CutPrefix(line, "$ "); ok {
				cmd := exec.Command("sh", "-c", command)
				cmd.Dir, cmd.Env = dir, append(os.Environ(), "CANDOR_STORE=")
				out, err := cmd.CombinedOutput()
				if shown += line + string(out); err != nil {
					t.Fatalf("%v: %s", err, shown)
				}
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
