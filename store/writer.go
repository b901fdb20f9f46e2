package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/cespare/xxhash/v2"
	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// A Writer saves many goroutines' writes in shared transactions, since each
// transaction costs two syncs however little it holds.
type Writer struct {
	queue chan queued
}

type queued struct {
	write func(*Tx) error
	done  chan error
}

// A Writer's writes have been paid for, so it outwaits a busy store.
const writerPatience = 5 * time.Minute

// NewWriter starts a Writer. Close it once every write has been answered.
func (s *Store) NewWriter() *Writer {
	w := &Writer{make(chan queued, 1024)}
	go func() {
		for first := range w.queue {
			batch := []queued{first}
			for range len(w.queue) {
				batch = append(batch, <-w.queue)
			}
			err := s.commit(batch)
			for _, q := range batch {
				q.done <- err
			}
		}
	}()
	return w
}

func (s *Store) commit(batch []queued) error {
	for deadline := time.Now().Add(writerPatience); ; {
		err := s.Update(func(tx *Tx) error {
			for _, q := range batch {
				if err := q.write(tx); err != nil {
					return err
				}
			}
			return nil
		})
		if !errors.Is(err, ErrBusy) || time.Now().After(deadline) {
			return err
		}
	}
}

// Queue adds a write. The channel gives nil once it is on disk.
func (w *Writer) Queue(write func(*Tx) error) <-chan error {
	done := make(chan error, 1)
	w.queue <- queued{write, done}
	return done
}

// Close ends the Writer.
func (w *Writer) Close() { close(w.queue) }

// Claim keeps other processes from doing the same job on this store, until it
// is released or this process ends. The job reads as "running the study x".
func (s *Store) Claim(job string) (release func(), err error) {
	name := fmt.Sprintf(".%s.%08x.lock", filepath.Base(s.path), uint32(xxhash.Sum64String(job)))
	path := filepath.Join(filepath.Dir(s.path), name)
	// An empty bbolt file is a lock that works on every system that the store does.
	db, err := bolt.Open(path, 0o600, &bolt.Options{Timeout: time.Nanosecond, NoSync: true})
	if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, fmt.Errorf("another candor is %s in %s; two at once would pay for the same calls", job, s.path)
	} else if err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w; if no other candor is running, delete that file", path, cause(err))
	}
	return func() { _ = errors.Join(db.Close(), os.Remove(path)) }, nil
}
