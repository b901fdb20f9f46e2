// Package export writes a store's labels, everything in it, or its report.
package export

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/natefinch/atomic"

	"candor/internal/query"
	"candor/internal/table"
	"candor/store"
)

// Options narrow and describe an export.
type Options struct {
	Where *query.Filter
	By    []query.Field
	// Only, if set, keeps the labels of that rater alone.
	Only string
	// Command and Version go in a report's methods, so that it can be made again.
	Command, Version string
}

// Formats are the extensions that File knows.
var Formats = []string{"md", "html", "csv", "jsonl"}

// ErrExtension is returned for a file whose name doesn't say what to write.
var ErrExtension = errors.New("the name must end in .md or .html (the report), .csv (labels) or .jsonl (everything)")

// File writes what the path's extension calls for.
func File(ctx context.Context, v *query.View, path string, o Options) error {
	switch format := Format(path); format {
	case "csv":
		return Replace(v.Store, path, func(w io.Writer) error { return labelSheet(ctx, v, o, w) })
	case "jsonl":
		return Replace(v.Store, path, func(w io.Writer) error { return everything(ctx, v, o, w) })
	case "md", "html":
		r, err := NewReport(ctx, v, o)
		if err != nil {
			return err
		}
		return Result(v.Store, path, r.Result)
	}
	return ErrExtension
}

// Format is the path's extension, in lower case and without its dot.
func Format(path string) string { return strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")) }

// Result writes one result in the format of the path's extension.
func Result(st *store.Store, path string, r table.Result) error {
	return Replace(st, path, func(w io.Writer) error { return r.Write(w, Format(path), 0) })
}

// Replace writes a file whole or not at all, and never over the store or a
// file that was imported into it.
func Replace(st *store.Store, path string, write func(io.Writer) error) error {
	if err := checkTarget(st, path); err != nil {
		return err
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	r, w := io.Pipe()
	written := make(chan error, 1)
	go func() {
		buffered := bufio.NewWriterSize(w, 1<<16)
		err := write(buffered)
		if err == nil {
			err = buffered.Flush()
		}
		written <- err
		_ = w.CloseWithError(err) // always nil
	}()
	err := atomic.WriteFile(path, r)
	_ = r.Close() // lets the writer go if the file failed first
	if failed := <-written; failed != nil && !errors.Is(failed, io.ErrClosedPipe) {
		return failed
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

func checkTarget(st *store.Store, path string) error {
	target, err := os.Stat(path)
	if err != nil {
		return nil //nolint:nilerr // there is nothing to protect; writing reports any real fault
	}
	same := func(other string) bool {
		info, err := os.Stat(other)
		return err == nil && os.SameFile(info, target)
	}
	if same(st.Path()) {
		return fmt.Errorf("%s is the store itself; choose another name", path)
	}
	if !target.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file; choose another name", path)
	}
	var sources []store.Source
	if err := st.View(func(tx *store.Tx) (err error) { sources, err = tx.Sources(); return err }); err != nil {
		return err
	}
	hash, err := hashFile(path) // a source may have been moved, or read from a pipe
	for _, s := range sources {
		if s.SHA256 == hash || same(s.Path) {
			return fmt.Errorf("%s was imported into this store, and an export never replaces a source; choose another name", path)
		}
	}
	return err
}

func hashFile(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	_, err = io.Copy(sum, f)
	return hex.EncodeToString(sum.Sum(nil)), errors.Join(err, f.Close())
}
