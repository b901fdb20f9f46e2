package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/natefinch/atomic"
)

// upgrade builds the store again in the present format, beside the old file. It
// holds the old file's lock throughout and only then moves the new one into
// place, so a kill at any moment leaves a whole store.
func (s *Store) upgrade() error {
	path, err := filepath.EvalSymlinks(s.path)
	if err != nil {
		return err
	}
	building := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".migrating")
	moved, built := false, false
	err = s.write(access{write: true, anyFormat: true}, func(tx *Tx) error {
		if !tx.isOlder() { // another process has just done it
			return nil
		}
		if err := s.rebuild(tx, building); err != nil {
			return errors.Join(err, removeIfThere(building))
		}
		if tx.format < Format { // if only the rows were old, nothing is worth keeping
			if s.KeptAt, err = keepCopy(tx.file, path); err != nil {
				return errors.Join(err, removeIfThere(building))
			}
		}
		built, moved = true, os.Rename(building, path) == nil
		return nil
	})
	if err == nil && built && !moved { // Windows can't replace a file that is open
		err = os.Rename(building, path)
	}
	if err != nil {
		return fmt.Errorf("an earlier candor wrote %s, and it could not be migrated, so it is as it was: %w", s.path, err)
	}
	syncFolder(path)
	return nil
}

func removeIfThere(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// rebuild copies the store to a path, and verifies the copy.
func (s *Store) rebuild(tx *Tx, path string) error {
	info, err := tx.file.Stat()
	if err != nil {
		return err
	}
	if err := cmp.Or(tx.checkPages(true), removeIfThere(path)); err != nil { // a killed migration leaves its file
		return err
	}
	if err := initialise(path); err != nil {
		return fmt.Errorf("cannot write beside it: %w", cause(err))
	}
	c, to := &copier{from: s, strict: true}, newStore(path)
	if err := c.fill(to, func(read func(*Tx) error) error { return read(tx) }); err != nil {
		return err
	}
	check, err := to.Check(context.Background())
	switch {
	case err != nil:
		return err
	case len(check.Problems) > 0:
		return fmt.Errorf("the new file failed its check: %s", check.Problems[0])
	case check.Sessions != tx.head.Catalog.Sessions || check.Labels != c.Labels:
		return fmt.Errorf("the new file has %d of %d sessions and %d of %d labels", check.Sessions, tx.head.Catalog.Sessions, check.Labels, c.Labels)
	}
	return os.Chmod(path, info.Mode().Perm())
}

// keepCopy gives the old file a second name, and returns it.
func keepCopy(old *os.File, path string) (string, error) {
	for n := 1; ; n++ {
		kept := path + ".format1"
		if n > 1 {
			kept += "-" + strconv.Itoa(n)
		}
		err := os.Link(path, kept)
		switch {
		case err == nil || errors.Is(err, fs.ErrExist) && !wasReplaced(old, kept): // a killed migration linked it
			return kept, nil
		case !errors.Is(err, fs.ErrExist): // FAT and some network drives have no links
			return kept, atomic.WriteFile(kept, io.NewSectionReader(old, 0, math.MaxInt64))
		}
	}
}

// OldCopies lists the files that a migration of this store has left beside it.
func (s *Store) OldCopies() (paths []string) {
	path, _ := filepath.EvalSymlinks(s.path) // if that fails, none is found
	files, _ := os.ReadDir(filepath.Dir(path))
	for _, f := range files {
		if strings.HasPrefix(f.Name(), filepath.Base(path)+".format1") {
			paths = append(paths, filepath.Join(filepath.Dir(path), f.Name()))
		}
	}
	return paths
}
