//go:build unix

package main

import (
	"os"
	"os/exec"
	"testing"
)

// TestWalkthrough runs the page's commands, and checks that it shows what they print.
func TestWalkthrough(t *testing.T) {
	dir := t.TempDir()
	checkPage(t, "docs/walkthrough.md", func(command string) string {
		cmd := exec.Command("sh", "-c", command)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "CANDOR_STORE=")
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v: %s", command, err, out)
		}
		return string(out)
	})
}
