//go:build linux

package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/creack/pty"
)

type usage struct {
	time time.Duration
	// memory is the peak of anonymous memory. Resident size would also count
	// the store's mapped pages, which are the system's cache.
	memory int64
}

func measure(cmd *exec.Cmd) (u usage) {
	cmd.Stderr = os.Stderr
	start := time.Now()
	must(0, cmd.Start())
	done := make(chan error)
	go func() { done <- cmd.Wait() }()
	for tick := time.Tick(20 * time.Millisecond); ; {
		select {
		case err := <-done:
			u.time = must(time.Since(start), err)
			return u
		case <-tick:
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid)) // gone once it exits
			_, rest, _ := bytes.Cut(status, []byte("RssAnon:"))
			var kB int64
			if _, err := fmt.Sscan(string(rest), &kB); err == nil {
				u.memory = max(u.memory, kB<<10)
			}
		}
	}
}

// screen times the real program on a terminal: from its start to the first
// session's id, and from a label's key to the word that it is saved. The label
// is given at once, while the list is still being read behind the screen.
func (b *bench) screen(store string) (first, label usage) {
	var firsts, labels []time.Duration
	for round := range 3 * b.rounds {
		cmd := exec.Command(b.candor, "--store", store, "--as", fmt.Sprint("bench", round))
		start := time.Now()
		terminal := must(pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 80}))
		until := func(keys, text string) time.Duration {
			must(terminal.WriteString(keys))
			var seen []byte
			for buf := make([]byte, 1<<16); !bytes.Contains(seen, []byte(text)); {
				seen = append(seen, buf[:must(terminal.Read(buf))]...)
			}
			return time.Since(start)
		}
		firsts = append(firsts, until("", "plain.one-line.aster.01"))
		opened := until("\r", "not labelled")
		labels = append(labels, until("1", "Saved admit")-opened)
		must(terminal.WriteString("q"))
		must(0, cmd.Wait())
		must(0, terminal.Close())
	}
	return usage{time: middle(firsts)}, usage{time: middle(labels)}
}
