package store

import (
	"syscall"

	bolt "go.etcd.io/bbolt"
)

// readAhead undoes bbolt's advice that the file is read at random. With that, a scan
// of a store that is not in the system's cache reads one page from disk at a time.
func readAhead(tx *bolt.Tx) {
	_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, tx.DB().Info().Data, uintptr(tx.Size()), syscall.MADV_NORMAL) // only advice
}
