package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"time"

	"candor/store/boltfile"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// File locks have no queue, so we take turns by hand. Whoever finds the file
// held says so, and a long job that sees this lets go of it.
const (
	poll = time.Millisecond
	// A long job waits this long before it asks another to let go.
	turn = 100 * time.Millisecond
	// And it steps aside for at most this long, so that it can't be starved.
	rest = 50 * time.Millisecond
)

type access struct {
	write bool
	long  bool // part of a scan or an import
	// anyFormat lets a copy or a migration read a store that an earlier version wrote.
	anyFormat bool
}

// lock opens the file, waiting up to the timeout for other processes.
func (s *Store) lock(a access) (*bolt.DB, *os.File, error) {
	size, err := checkFile(s.path, s.salvage)
	if err != nil {
		return nil, nil, err
	}
	// With so short a timeout bbolt tries once; its own polling is too slow.
	options := &bolt.Options{ReadOnly: !a.write, Timeout: time.Nanosecond, FreelistType: bolt.FreelistMapType}
	var file *os.File
	options.OpenFile = func(name string, flag int, mode os.FileMode) (f *os.File, err error) {
		file, err = os.OpenFile(name, flag&^os.O_CREATE, mode)
		return file, err
	}
	if a.write && a.long && runtime.GOOS != "windows" { // there the file grows to the map's size
		options.InitialMmapSize = int(size) + 64<<20
	}

	start := time.Now()
	for a.long && othersWait(s.path) && time.Since(start) < rest {
		time.Sleep(poll)
	}
	done := func() {}
	defer func() { done() }()
	for {
		db, err := bolt.Open(s.path, 0o600, options)
		switch {
		case errors.Is(err, bolterrors.ErrTimeout) && time.Since(start) > s.Timeout:
			return nil, nil, fmt.Errorf("%s %w: another program has held it for %v", s.path, ErrBusy, s.Timeout)
		case errors.Is(err, bolterrors.ErrTimeout):
			if earlier := done; !a.long || time.Since(start) > turn {
				done = announce(s.path)
				earlier()
			}
			time.Sleep(poll)
		case errors.As(err, new(*fs.PathError)):
			return nil, nil, fmt.Errorf("cannot open %s for writing: %w", s.path, cause(err))
		case err != nil:
			return nil, nil, damaged("%v", err)
		case wasReplaced(file, s.path): // by a migration, while we waited
			if err := db.Close(); err != nil {
				return nil, nil, err
			}
		default:
			db.AllocSize = max(boltfile.PageSize, int(size/32)) // bbolt's own step is 16 MB
			if h := boltfile.ReadHeaders(file); h.Sound < 2 && !s.salvage {
				// bbolt would fall back on the other header, and lose the last write unseen.
				return nil, nil, errors.Join(damaged("one of its two headers fails its checksum"), db.Close())
			}
			return db, file, nil
		}
	}
}

func wasReplaced(file *os.File, path string) bool {
	held, errHeld := file.Stat()
	named, errNamed := os.Stat(path)
	return errHeld == nil && errNamed == nil && !os.SameFile(held, named)
}
