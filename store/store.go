// Package store keeps sessions and labels in one bbolt file. It is the only
// package that knows buckets and keys; docs/store.md describes them.
//
// The file is opened for each operation and closed again, because bbolt's lock
// shuts out every other process for as long as it is held.
package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync"
	"time"

	bolt "go.etcd.io/bbolt"

	"candor/sessions"
)

// Format is the version of the layout that this program reads and writes.
const Format = 1

// Small enough that a label's write is quick, large enough that an import's
// writes are few.
const pageSize = 16 << 10

// Errors that callers tell apart.
var (
	ErrNoStore = errors.New("no store")
	ErrBusy    = errors.New("is busy")
	ErrDamaged = errors.New("the store is damaged")
)

// A Store is the path of a store file. It holds nothing open, and is safe for
// concurrent use.
type Store struct {
	// Timeout is how long an operation waits for another process.
	Timeout time.Duration

	path    string
	salvage bool       // read on past damage to the file's header
	writing sync.Mutex // guards what follows
	index   idIndex
	lastNew int // the ids that the last write added, as a guess at the next
}

func newStore(path string) *Store { return &Store{path: path, Timeout: 5 * time.Second} }

// Open checks that path is a store that this version can read.
func Open(path string) (*Store, error) {
	s := newStore(path)
	if err := s.View(func(tx *Tx) error { return tx.checkPages(false) }); err != nil {
		return nil, err
	}
	return s, nil
}

// OpenOrCreate is Open, but first makes a store with the given rubrics if
// there is none.
func OpenOrCreate(path string, rubrics []sessions.Rubric) (*Store, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		err = create(path, func(s *Store) error {
			return s.Update(func(tx *Tx) error {
				for _, r := range rubrics {
					if _, err := tx.AddRubric(r); err != nil {
						return err
					}
				}
				return nil
			})
		})
		// If another process made it meanwhile, theirs will do.
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
	}
	return Open(path)
}

// create builds a store under a temporary name and links it into place, so
// that path never names half a store. Only its owner can read it.
func create(path string, fill func(*Store) error) error {
	tmp, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".new*")
	if err != nil {
		return fmt.Errorf("cannot create %s: %w", path, cause(err))
	}
	defer func() { _ = os.Remove(tmp.Name()) }()
	if err := errors.Join(tmp.Close(), initialise(tmp.Name())); err != nil {
		return fmt.Errorf("cannot create %s: %w", path, cause(err))
	}
	if err := fill(newStore(tmp.Name())); err != nil {
		return err
	}
	if err = os.Link(tmp.Name(), path); err != nil && !errors.Is(err, fs.ErrExist) {
		err = os.Rename(tmp.Name(), path) // FAT and some network drives have no links
	}
	if err != nil {
		return fmt.Errorf("cannot create %s: %w", path, cause(err))
	}
	if dir, err := os.Open(filepath.Dir(path)); err == nil {
		_ = errors.Join(dir.Sync(), dir.Close()) // Windows cannot sync a folder
	}
	return nil
}

func initialise(path string) error {
	db, err := bolt.Open(path, 0o600, &bolt.Options{PageSize: pageSize, Timeout: time.Second})
	if err != nil {
		return err
	}
	return errors.Join(db.Update(func(btx *bolt.Tx) error {
		for _, name := range bucketNames {
			if _, err := btx.CreateBucket([]byte(name)); err != nil {
				return err
			}
		}
		tx := &Tx{bolt: btx}
		return errors.Join(tx.putJSON(metaBucket, formatKey, Format), tx.putJSON(metaBucket, headKey, head{}))
	}), db.Close())
}

// cause drops the path from a file error, where the message names it already.
func cause(err error) error {
	var pathErr *fs.PathError
	var linkErr *os.LinkError
	switch {
	case errors.As(err, &pathErr):
		return pathErr.Err
	case errors.As(err, &linkErr):
		return linkErr.Err
	}
	return err
}

// Path is the store's file.
func (s *Store) Path() string { return s.path }

// View runs a short read.
func (s *Store) View(fn func(*Tx) error) error { return s.transact(access{}, fn) }

// Update runs a short write. When it returns nil, the write is on disk.
func (s *Store) Update(fn func(*Tx) error) error { return s.write(access{write: true}, fn) }

// Batch is Update for one of a long series of writes. It lets short
// operations, such as saving a label, go first.
func (s *Store) Batch(fn func(*Tx) error) error { return s.write(access{write: true, long: true}, fn) }

func (s *Store) write(a access, fn func(*Tx) error) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	return s.transact(a, fn)
}

func (s *Store) transact(a access, fn func(*Tx) error) (err error) {
	var db *bolt.DB
	var file *os.File
	if err = guard(func() (err error) { db, file, err = s.lock(a); return err }); err != nil {
		return s.explain(err)
	}
	defer func() { err = s.explain(errors.Join(err, db.Close())) }()
	btx, err := db.Begin(a.write)
	if err != nil {
		return err
	}
	defer func() { _ = guard(btx.Rollback) }() // does nothing after a commit
	return guard(func() error {
		tx := &Tx{store: s, file: file, bolt: btx}
		if err := tx.begin(); err != nil {
			return err
		}
		if err := fn(tx); err != nil || !a.write {
			return err
		}
		if err := tx.flush(); err != nil || !tx.dirty {
			return err
		}
		if err := btx.Commit(); err != nil {
			return fmt.Errorf("cannot write to %s, so nothing was saved: %w", s.path, cause(err))
		}
		tx.blocks.release()
		return nil
	})
}

// guard turns a panic into an error: bbolt panics, or faults, on a bad page.
func guard(fn func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if r := recover(); r != nil {
			err = damaged("a page cannot be read (%v)", r)
		}
	}()
	return fn()
}

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrDamaged, fmt.Sprintf(format, args...))
}

// explain names the file in a report of damage, and says what to do.
func (s *Store) explain(err error) error {
	if errors.Is(err, ErrDamaged) && !s.salvage {
		return fmt.Errorf("%s: %w; `candor check --salvage NEW` copies out all that is sound", s.path, err)
	}
	return err
}
