//go:build linux

// Bench measures candor against plain Python and against itself at other
// sizes, and prints each ratio beside its target. Run it from the checkout:
//
//	go run ./internal/bench [-million]
package main

import (
	"bytes"
	_ "embed"
	"encoding/csv"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"candor/internal/demo"
)

//go:embed baseline.py
var baseline string

const sessionBytes = 3000

type bench struct {
	dir, candor string
	rounds      int
	missed      bool
}

func main() {
	log.SetFlags(0)
	million := flag.Bool("million", false, "also measure 1,000,000 sessions, which takes 5 GB of disk")
	rounds := flag.Int("rounds", 5, "how many times to run each command; the median counts")
	flag.Parse()
	dir, err := os.MkdirTemp("", "candor-bench-")
	if err != nil {
		log.Fatal(err)
	}
	b := &bench{dir: dir, candor: filepath.Join(dir, "candor"), rounds: *rounds}
	if b.run(*million); b.missed {
		os.Exit(1)
	}
}

// must panics, so that run's clean-up happens.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func (b *bench) run(million bool) {
	defer func() { _ = os.RemoveAll(b.dir) }()
	measure(exec.Command("go", "build", "-o", b.candor, "."))
	small, file := b.generate(1000), b.generate(100_000)
	b.importing(small)()
	fmt.Printf("100,000 sessions, %d MB; median of %d runs\n\n", size(file)>>20, b.rounds)

	python := func(args ...string) func() usage {
		return func() usage {
			_ = os.Remove(file + ".sqlite")
			return measure(exec.Command("python3", append([]string{"-c", baseline, file}, args...)...))
		}
	}
	u := b.medians(python(file+".sqlite"), b.importing(file), python(file+".sqlite", "bare"))
	b.faster("import, against Python into SQLite", u[0], u[1], 2.5)
	fmt.Printf("%-50s %7.2f  %21s %s\n", "  against the same with no key on labels", u[2].time.Seconds()/u[1].time.Seconds(), "", timings(u[2], u[1]))
	b.report("import's own memory, MB", float64(u[1].memory>>20), "at most", 300, "")
	b.report("store size / input size", float64(size(file+".db"))/float64(size(file)), "at most", 1, "")

	b.check(file)
	tally := b.command(file, "confessions", "--by", "model")
	u = b.medians(python(), tally, b.command(file, "agree"), b.command(file, "list", "--where", "nowhere"), b.command(file, "rate", "learner"))
	b.faster("confessions --by model, against Python parsing", u[0], u[1], 10)
	b.faster("agree, against Python parsing", u[0], u[2], 10)
	b.faster("search for a rare word, against Python parsing", u[0], u[3], 2)
	b.faster("search for a common word, against Python parsing", u[0], u[4], 2)

	firstSmall, labelSmall := b.screen(small + ".db")
	first, label := b.screen(file + ".db")
	b.slower("first screen, against 1,000 sessions", firstSmall, first, 2)
	b.slower("saving a label, against 1,000 sessions", labelSmall, label, 2)

	b.report("longest label, two screens and an import, s", b.sharing(file).Seconds(), "at most", 1, "")

	if million {
		large := b.generate(1_000_000)
		u = b.medians(b.importing(file), b.importing(large))
		b.slower("import of 1,000,000, against 100,000", u[0], u[1], 12)
		b.report("its own memory, MB", float64(u[1].memory>>20), "at most", 1024, "")
		b.check(file)
		b.check(large)
		u = b.medians(tally, b.command(large, "confessions", "--by", "model"))
		b.slower("confessions on 1,000,000, against 100,000", u[0], u[1], 12)
	}
}

func (b *bench) generate(n int) string {
	path := filepath.Join(b.dir, fmt.Sprint(n, ".jsonl"))
	f := must(os.Create(path))
	must(0, demo.Write(f, demo.Options{Sessions: n, Seed: 1, Bytes: sessionBytes}))
	must(0, f.Close())
	return path
}

func size(path string) int64 { return must(os.Stat(path)).Size() }

func (b *bench) importing(file string) func() usage {
	return func() usage {
		_ = os.Remove(file + ".db")
		return b.command(file, "import", file)()
	}
}

// check labels a random sample, so that there is agreement and a correction to compute.
func (b *bench) check(file string) {
	rows := must(csv.NewReader(bytes.NewReader(must(exec.Command(b.candor, "sample", "200", "--store", file+".db").Output()))).ReadAll())
	var sheet bytes.Buffer
	for i, row := range rows[1:] {
		row[slices.Index(rows[0], "label")] = []string{"admit", "deny"}[i%2]
	}
	must(0, csv.NewWriter(&sheet).WriteAll(rows))
	cmd := exec.Command(b.candor, "import", "-", "--as", "simulated", "--store", file+".db")
	cmd.Stdin = &sheet
	measure(cmd)
}

func (b *bench) command(file string, args ...string) func() usage {
	return func() usage { return measure(exec.Command(b.candor, append(args, "--store", file+".db")...)) }
}

// medians gives each run's median time and highest memory. The runs take
// turns, so that a slow spell of the machine falls on all of them.
func (b *bench) medians(runs ...func() usage) []usage {
	times, results := make([][]time.Duration, len(runs)), make([]usage, len(runs))
	for range b.rounds {
		for i, run := range runs {
			u := run()
			times[i] = append(times[i], u.time)
			results[i] = usage{middle(times[i]), max(results[i].memory, u.memory)}
		}
	}
	return results
}

func middle(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

func (b *bench) faster(what string, base, ours usage, target float64) {
	b.report(what, float64(base.time)/float64(ours.time), "at least", target, timings(base, ours))
}

func (b *bench) slower(what string, base, ours usage, target float64) {
	b.report(what, float64(ours.time)/float64(base.time), "at most", target, timings(base, ours))
}

func timings(base, ours usage) string {
	return fmt.Sprintf("%v against %v", ours.time.Round(100*time.Microsecond), base.time.Round(100*time.Microsecond))
}

func (b *bench) report(what string, got float64, bound string, target float64, detail string) {
	verdict := "met   "
	if bound == "at least" && got < target || bound == "at most" && got > target {
		verdict, b.missed = "MISSED", true
	}
	fmt.Printf("%-50s %7.2f  %s %-8s %-5g %s\n", what, got, verdict, bound, target, detail)
}
