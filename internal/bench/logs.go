//go:build linux

package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// pythonParse only parses each line of each file in a folder.
const pythonParse = `
import json, pathlib, sys

def parse(folder: pathlib.Path) -> None:
    for path in folder.iterdir():
        with path.open("rb") as lines:
            for line in lines:
                json.loads(line)

parse(pathlib.Path(sys.argv[1]))
`

// firstRelease is the commit whose speed on Inspect logs is the baseline.
const firstRelease = "1dbf368"

// logs measures long sessions in other tools' formats.
func (b *bench) logs() {
	text := newTextMaker()
	for n := range 500 * b.size {
		b.write(fmt.Sprintf("claude/%d.jsonl", n), func(w *bufio.Writer) { writeClaudeCodeLog(w, text, 400<<10) })
	}
	claude := filepath.Join(b.dir, "claude")
	python := func() usage { return measure(exec.Command("python3", "-c", pythonParse, claude)) }
	u := b.medians(python, b.importing(claude))
	b.faster(fmt.Sprintf("%d MB of Claude Code logs, against Python parsing", sizeOf(claude)>>20), u[0], u[1], 1)
	b.peak("their import", u[1], 500)

	for n := range 10 * b.size {
		b.write(fmt.Sprintf("inspect/%d.eval", n), func(w *bufio.Writer) { writeInspectLog(w, text, 100, 200<<10) })
	}
	inspect, old := filepath.Join(b.dir, "inspect"), *b
	old.candor = b.buildFirstRelease()
	u = b.medians(old.importing(inspect), b.importing(inspect))
	b.faster(fmt.Sprintf("%d Inspect samples, against the first release", 1000*b.size), u[0], u[1], 3)
	b.peak("their import", u[1], 500)
}

// buildFirstRelease needs the checkout's history.
func (b *bench) buildFirstRelease() string {
	source, binary := filepath.Join(b.dir, "first-release"), filepath.Join(b.dir, "first-candor")
	check(os.Mkdir(source, 0o700))
	measure(exec.Command("git", "archive", "-o", source+".tar", firstRelease))
	measure(exec.Command("tar", "-xf", source+".tar", "-C", source))
	measure(exec.Command("go", "build", "-C", source, "-o", binary, "."))
	return binary
}
