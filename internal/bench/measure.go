//go:build linux

package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"
)

type usage struct {
	time time.Duration
	// memory is the peak of anonymous memory. Resident size would also count
	// the store's mapped pages, which are the system's cache.
	memory int64
}

func measure(cmd *exec.Cmd) (u usage) {
	cmd.Stderr = os.Stderr
	syscall.Sync() // so that no run pays for the writes of the one before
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
