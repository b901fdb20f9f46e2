package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	importer "candor/import"
	"candor/import/record"
	"candor/internal/labels"
)

// A batch is one write. These keep it short enough for a label to wait for.
const (
	batchItems = 4000
	batchBytes = 4 << 20
)

// A file is one input, as the reader and then the writer know it.
type file struct {
	name string
	path string // absolute; empty for a pipe
	hash *fileHash
	// values counts the labels by rubric ("" if they name none), to choose or
	// make one. The reader stops counting once the writer may be looking.
	values  map[string]map[string]int
	counted map[string]bool
	mu      sync.Mutex

	// The writer's alone.
	source  uint64
	revised string // the last session to which it added a revision
	fileLabels
}

// A reader turns paths into batches.
type reader struct {
	Options
	send func([]item) error

	batch   []item
	size    int
	sheets  []item // held back until the end, when their rubrics and sessions are known
	skipped int
	done    int64
	total   int64
}

type input struct {
	path     string
	size     int64
	inFolder bool
	err      error
}

func (r *reader) readAll(ctx context.Context, paths []string) error {
	var inputs []input
	for _, path := range paths {
		inputs = append(inputs, expand(path)...)
	}
	for _, in := range inputs {
		r.total += in.size
	}
	r.Read.Series = &importer.Series{}
	for _, in := range inputs {
		if err := r.readInput(ctx, in); err != nil {
			return err
		}
		r.done += in.size
	}
	if err := r.Read.Series.Finish(ctx); err != nil {
		return err
	}
	if len(inputs) == r.skipped {
		r.batch = append(r.batch, item{Found: &importer.Found{Err: errors.New("no file there holds records that candor reads")}, file: &file{name: paths[0]}})
	}
	unifySpellings(r.sheets)
	markRepeats(r.sheets)
	for _, items := range [][]item{r.batch, r.sheets} {
		for batch := range slices.Chunk(items, batchItems) {
			if err := r.send(batch); err != nil {
				return err
			}
		}
	}
	return nil
}

// expand lists the files below a folder, in order of name.
func expand(path string) (inputs []input) {
	if path == "-" {
		return []input{{path: path}}
	}
	info, err := os.Stat(path)
	if err != nil {
		return []input{{path: path, err: err}}
	}
	if !info.IsDir() {
		return []input{{path: filepath.Clean(path), size: info.Size()}}
	}
	// Through DirFS, so that a link to a folder is walked too.
	_ = fs.WalkDir(os.DirFS(path), ".", func(name string, d fs.DirEntry, err error) error {
		name = filepath.Join(path, name)
		if err != nil {
			inputs = append(inputs, input{path: name, err: err})
		} else if d.IsDir() && d.Name() == ".git" {
			return fs.SkipDir
		} else if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
			inputs = append(inputs, input{path: name, size: info.Size(), inFolder: true})
		}
		return nil
	})
	return inputs
}

// readInput only returns an error if the whole import must stop.
func (r *reader) readInput(ctx context.Context, in input) error {
	f := &file{name: in.path}
	if in.path == "-" {
		f.name = cmp.Or(r.StdinName, "stdin")
	} else if path, err := filepath.Abs(in.path); err == nil {
		f.path = path
	}
	var stop error
	err := cmp.Or(in.err, ctx.Err())
	if err == nil {
		err = r.withData(in.path, func(data *os.File, size int64) error {
			options := r.Read
			if r.Progress != nil {
				options.Progress = func(done int64) { r.Progress(r.done+done, max(r.total, r.done+size)) }
			}
			err := importer.Read(ctx, importer.File{Name: f.name, Data: data, Size: size}, options, func(x *importer.Found) error {
				if f.hash == nil { // not before, as most files in a folder may hold no records
					f.hash = startHash(data, size)
				}
				stop = r.add(item{Found: x, file: f})
				return stop
			})
			if f.hash == nil && err == nil { // its records are held back
				f.hash = startHash(data, size)
			}
			if f.hash != nil { // the file is about to close
				<-f.hash.done
				err = cmp.Or(err, f.hash.err)
			}
			return err
		})
	}
	var pathErr *fs.PathError
	switch {
	case stop != nil || ctx.Err() != nil:
		return cmp.Or(stop, ctx.Err())
	case err == nil:
		return nil
	case in.inFolder && errors.Is(err, importer.ErrUnrecognised):
		r.skipped++
		return nil
	case errors.As(err, &pathErr):
		err = pathErr.Err
	}
	return r.add(item{Found: &importer.Found{Err: err}, file: f})
}

// withData opens a path. Readers need to seek, so a pipe is spooled to disk.
func (r *reader) withData(path string, use func(*os.File, int64) error) error {
	pipe := r.Stdin
	if path != "-" {
		data, err := os.Open(path)
		if err != nil {
			return err
		}
		defer func() { _ = data.Close() }()
		if info, err := data.Stat(); err != nil {
			return err
		} else if info.Mode().IsRegular() {
			return use(data, info.Size())
		}
		pipe = data
	}
	spool, err := os.CreateTemp("", "candor-stdin-*")
	if err != nil {
		return err
	}
	_ = os.Remove(spool.Name()) // where the system allows it, a kill then leaves nothing behind
	defer func() { _ = errors.Join(spool.Close(), os.Remove(spool.Name())) }()
	size, err := io.Copy(spool, pipe)
	if err != nil {
		return fmt.Errorf("cannot hold the input in a temporary file: %w", err)
	}
	return use(spool, size)
}

func (r *reader) add(it item) error {
	if it.Session != nil && !it.Native {
		// It will be stored as a candor record, so that is the form to compare.
		record, err := record.Parse((&record.Record{Session: *it.Session}).JSON())
		if err != nil {
			it.Found = &importer.Found{Line: it.Line, Where: it.Where, Format: it.Format, Err: err}
		} else {
			record.ID, it.Session = it.Session.ID, &record.Session
		}
	}
	it.file.count(it.Labels)
	if it.Sheet {
		r.sheets = append(r.sheets, it)
		return nil
	}
	r.batch, r.size = append(r.batch, it), r.size+len(it.Raw)
	if len(r.batch) < batchItems && r.size < batchBytes {
		return nil
	}
	batch := r.batch
	r.batch, r.size = make([]item, 0, len(batch)), 0
	it.file.stopCounting()
	return r.send(batch)
}

func (f *file) count(labels []labels.Entry) {
	for i := range labels {
		e := &labels[i]
		if !e.HasValue() || f.counted[e.Rubric] {
			continue
		}
		f.mu.Lock()
		if f.values == nil {
			f.values, f.counted = map[string]map[string]int{}, map[string]bool{}
		}
		if f.values[e.Rubric] == nil {
			f.values[e.Rubric] = map[string]int{}
		}
		f.values[e.Rubric][e.Value]++
		f.mu.Unlock()
	}
}

// stopCounting makes the choice of rubric rest on the same labels in every
// run, however far ahead of the writer the reader is.
func (f *file) stopCounting() {
	for rubric := range f.values {
		f.counted[rubric] = true
	}
}

// valuesOf returns how often each value was given under a rubric.
func (f *file) valuesOf(rubric string) map[string]int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.values[rubric]
}
