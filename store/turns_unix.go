//go:build unix

package store

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
)

// Whoever waits for a store holds a shared lock on its folder, which needs no
// file of its own and no right to write there.

func lockFolder(path string, how int) (unlock func(), err error) {
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return func() {}, err
	}
	return func() { _ = dir.Close() }, syscall.Flock(int(dir.Fd()), how|syscall.LOCK_NB)
}

// announce tells long jobs that somebody is waiting, until done is called.
func announce(path string) (done func()) {
	done, _ = lockFolder(path, syscall.LOCK_SH) // the next poll tries again
	return done
}

func othersWait(path string) bool {
	unlock, err := lockFolder(path, syscall.LOCK_EX)
	unlock()
	return errors.Is(err, syscall.EWOULDBLOCK)
}
