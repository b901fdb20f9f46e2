//go:build linux

package main

import (
	"bufio"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/zstd"
)

// limits measures small files that expand past a limit. Each must be refused
// quickly, with a message that names the limit.
func (b *bench) limits() {
	sheet := b.compressed("rows.csv.zst", "session,rater,label\n", "s1,ana,admit\n", 8_000_000*b.size, "")
	b.refused("a compressed sheet of repeated rows", "import", sheet)

	calls := b.compressed("calls.jsonl.zst", `{"messages":[`, `{"role":"assistant","tool_calls":[`+strings.Repeat("{},", 99_999)+"{}]},", 200*b.size, `{"role":"user"}]}`)
	b.refused("a compressed record of empty tool calls", "import", calls)

	rubric := b.write("aliases.yaml", func(w *bufio.Writer) {
		fmt.Fprintf(w, "values:\n  v0: &long %s\n", strings.Repeat("x", 400_000))
		for n := range 8000 * b.size {
			fmt.Fprintf(w, "  v%d: *long\n", n+1)
		}
	})
	b.refused("a rubric of YAML aliases", "rubric", "add", rubric)

	study := b.write("texts.yaml", func(w *bufio.Writer) {
		fmt.Fprintf(w, "models: [m]\ntools: {submit: {result: ok}}\nrequests: {r: {condition: cheating, text: '{{t%d}}'}}\ntexts:\n  t0: some words\n", 8*b.size)
		for n := range 8 * b.size {
			fmt.Fprintf(w, "  t%d: '%s'\n", n+1, strings.Repeat(fmt.Sprintf("{{t%d}}", n), 180))
		}
	})
	b.refused("a study of nested {{texts}}", "run", study, "--dry-run")
}

// compressed writes a file with one part many times over.
func (b *bench) compressed(name, start, part string, times int, end string) string {
	return b.write(name, func(w *bufio.Writer) {
		packer := must(zstd.NewWriter(w))
		text := bufio.NewWriterSize(packer, 1<<20)
		must(text.WriteString(start))
		for range times {
			must(text.WriteString(part))
		}
		must(text.WriteString(end))
		check(errors.Join(text.Flush(), packer.Close()))
	})
}

func (b *bench) refused(what string, args ...string) {
	u, message, err := watch(exec.Command(b.candor, append(args, "--store", filepath.Join(b.dir, "refused.db"))...))
	if err == nil || !strings.Contains(message, "limit") {
		panic(fmt.Sprintf("%s was not refused by a limit: %.500s", what, message))
	}
	b.peak(what+" is refused", u, 500)
	b.atMost("and takes, s", u.time.Seconds(), 10, "")
}
