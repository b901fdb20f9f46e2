package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// File locks have no queue, so long jobs take turns by hand: each lets go of
// the file for a rest after every turn, and those who wait poll for that gap.
const (
	turn = 200 * time.Millisecond
	rest = 8 * time.Millisecond
	poll = time.Millisecond
)

type access struct {
	write bool
	long  bool // part of a scan or an import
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

	deadline := time.Now().Add(s.Timeout)
	gaveWay := !a.long
	for waited := false; ; waited = true {
		db, err := bolt.Open(s.path, 0o600, options)
		switch {
		case errors.Is(err, bolterrors.ErrTimeout) && time.Now().After(deadline):
			return nil, nil, fmt.Errorf("%s %w: another program has held it for %v", s.path, ErrBusy, s.Timeout)
		case errors.Is(err, bolterrors.ErrTimeout):
			time.Sleep(poll)
		case errors.As(err, new(*fs.PathError)):
			return nil, nil, fmt.Errorf("cannot open %s for writing: %w", s.path, cause(err))
		case err != nil:
			return nil, nil, damaged("%v", err)
		case waited && !gaveWay:
			// Whoever else waited for this gap may have a label to save.
			if err := db.Close(); err != nil {
				return nil, nil, err
			}
			gaveWay = true
			time.Sleep(rest / 2)
		default:
			db.AllocSize = max(pageSize, int(size/32)) // bbolt's own step is 16 MB
			if h := readHeaders(file); h.sound < 2 && !s.salvage {
				// bbolt would fall back on the other header, and lose the last write unseen.
				return nil, nil, errors.Join(damaged("one of its two headers fails its checksum"), db.Close())
			}
			return db, file, nil
		}
	}
}
