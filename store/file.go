package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	bolt "go.etcd.io/bbolt"

	"candor/store/boltfile"
)

// checkFile refuses a file that bbolt should not be given, and returns its size.
func checkFile(path string, allowShort bool) (int64, error) {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, fmt.Errorf("%w at %s", ErrNoStore, path)
	} else if err != nil {
		return 0, fmt.Errorf("cannot open %s: %w", path, cause(err))
	}
	defer func() { _ = f.Close() }()
	h := boltfile.ReadHeaders(f) // before Stat: a writer grows the file before it says so
	info, err := f.Stat()
	switch {
	case err != nil:
		return 0, err
	case info.IsDir():
		return 0, fmt.Errorf("%s is a folder, not a candor store", path)
	case info.Size() == 0:
		return 0, fmt.Errorf("%s is an empty file, not a candor store; remove it or name another with --store", path)
	case !h.Magic:
		return 0, fmt.Errorf("%s is not a candor store", path)
	case info.Size() < h.Size && !allowShort:
		return 0, damaged("it is truncated, at %d of %d bytes", info.Size(), h.Size)
	}
	return info.Size(), nil
}

// checkPages walks the file's pages: all of them, or in a large store only its branches.
func (tx *Tx) checkPages(everyPage bool) error {
	return boltfile.CheckPages(tx.file, func(yield func(uint64) bool) {
		if !yield(uint64(tx.bolt.Cursor().Bucket().RootPage())) {
			return
		}
		for b := range bucketCount {
			// A root of 0 means that the bucket lies inside its parent's page.
			if bucket := tx.bucket(b); bucket != nil && bucket.RootPage() != 0 && !yield(uint64(bucket.RootPage())) {
				return
			}
		}
	}, everyPage)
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
	syncFolder(path)
	return nil
}

// syncFolder makes a file's new name last.
func syncFolder(path string) {
	if dir, err := os.Open(filepath.Dir(path)); err == nil {
		_ = errors.Join(dir.Sync(), dir.Close()) // Windows cannot sync a folder
	}
}

func initialise(path string) error {
	db, err := bolt.Open(path, 0o600, &bolt.Options{PageSize: boltfile.PageSize, Timeout: time.Second})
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
		return errors.Join(tx.putJSON(metaBucket, formatKey, Format), tx.putJSON(metaBucket, headKey, head{RowVersion: rowVersion}))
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
