package importer

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// headSize is how much of a file's start is looked at to tell what it is.
const headSize = 256 << 10

// A reader holds the state of one call to Read.
type reader struct {
	ctx  context.Context
	file File
	opts Options
	emit func(*Found) error
	name string // the file's base name, less compression and JSON extensions

	taken    atomic.Int64 // bytes read from the file
	unpacked atomic.Int64 // bytes that they have been expanded to
	reported int64

	copies  map[uint64]uint32 // how often each session without an id has been seen
	noticed map[string]bool
	forks   joiner
	paths   []pathUse // set while a map's paths are being checked
}

func newReader(ctx context.Context, f File, opts Options) *reader {
	return &reader{ctx: ctx, file: f, opts: opts, name: stem(f.Name), copies: map[uint64]uint32{}, noticed: map[string]bool{}}
}

// Read calls emit with each thing in the file, in order. An error means that
// the file could be read no further; what was emitted before it is sound.
func Read(ctx context.Context, f File, opts Options, emit func(*Found) error) (err error) {
	defer catch(&err)
	if opts.From != "" && !slices.Contains(Formats(), opts.From) {
		return fmt.Errorf("%q is not a format; the formats are %s", opts.From, strings.Join(Formats(), ", "))
	}
	if opts.From == mapFormat && opts.Map == nil {
		return errors.New("the format map needs a map file; give one with --map")
	}
	if !slices.Contains([]string{"", followAuto, followLastTurn, followNone}, opts.Followups) {
		return fmt.Errorf("--followups is %q; it must be auto, last-turn or none", opts.Followups)
	}
	if opts.Map != nil {
		if err := checkPaths(ctx, f, opts); err != nil {
			return err
		}
	}
	r := newReader(ctx, f, opts)
	var refused error
	r.emit = func(found *Found) error {
		if refused == nil {
			refused = ctx.Err()
		}
		if refused == nil {
			r.progress(r.taken.Load())
			refused = emit(found)
		}
		return refused
	}
	err = r.readFile()
	if refused == nil && (err != nil || !opts.Series.hold(r)) {
		// Records held back for their forks are sound even if the file then broke off.
		_ = r.releaseForks(len(r.forks.window)) // its only error is refused
	}
	if refused != nil {
		return refused
	}
	if err == nil {
		r.progress(f.Size)
	}
	return err
}

// errPanic marks a fault of ours, so that tests can tell it from bad input.
var errPanic = errors.New("candor failed on this input")

func catch(err *error) {
	if p := recover(); p != nil {
		*err = fmt.Errorf("%w: %v", errPanic, p)
	}
}

func (r *reader) progress(done int64) {
	if done = min(done, r.file.Size); r.opts.Progress != nil && done > r.reported {
		r.reported = done
		r.opts.Progress(done)
	}
}

// ReadAt reads the file, and is where a cancelled import stops.
func (r *reader) ReadAt(p []byte, offset int64) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := r.file.Data.ReadAt(p, offset)
	r.taken.Add(int64(n))
	return n, err
}

func (r *reader) readFile() error {
	in := bufio.NewReaderSize(io.NewSectionReader(r, 0, r.file.Size), 64<<10)
	if isZip(in) {
		return r.readZip(r, r.file.Size)
	}
	unpacked, err := r.decompress(in)
	if err != nil {
		return err
	}
	if unpacked == nil {
		return r.readText(in)
	}
	defer unpacked.close()
	if in = bufio.NewReaderSize(unpacked, 64<<10); !isZip(in) {
		return r.readText(in)
	}
	archive, err := readRecord(in, 0)
	if err != nil {
		return err
	}
	return r.readZip(bytes.NewReader(archive), int64(len(archive)))
}

func (r *reader) readText(in io.Reader) error {
	in = transform.NewReader(in, unicode.BOMOverride(transform.Nop))
	s := newSplitter(in, r.file.Size)
	head := s.head()
	start := bytes.TrimSpace(head)
	switch {
	case len(start) == 0 && s.failure() != nil:
		return s.failure()
	case len(start) == 0 && len(head) < headSize:
		return unrecognised("the file is empty")
	case startsJSON(start) && bytes.IndexByte(start[:min(len(start), 4)], 0) < 0, len(start) == 0:
		return r.readJSON(s)
	}
	if dialect, ok := r.findDialect(head); ok {
		return r.readCSV(s.rest(), dialect)
	}
	switch {
	case mostlyJSONLines(head), preamble.Match(start):
		return r.readJSON(s)
	case s.failure() != nil:
		return s.failure()
	case bytes.IndexByte(head, 0) >= 0:
		return r.unreadable("it is binary, or text that is not UTF-8")
	case r.opts.From == labelsFormat || r.opts.From == scoutFormat:
		return errors.New(noHeader)
	case r.opts.From != "" || hasExtension(uncompressed(r.file.Name), ".jsonl", ".ndjson"):
		return r.readJSON(s)
	}
	return r.unreadable("it is not JSON, and " + noHeader)
}

func unrecognised(cause string) error { return fmt.Errorf("%w: %s", ErrUnrecognised, cause) }

// unreadable is unrecognised, unless the file's name says that it was a log:
// then it is damaged, and must not be passed over.
func (r *reader) unreadable(cause string) error {
	if hasExtension(uncompressed(r.file.Name), ".eval", ".jsonl", ".ndjson", ".traj") {
		return errors.New("the file is damaged: " + cause)
	}
	return unrecognised(cause)
}

// stem is the part of a file's name that survives compressing or reshaping it.
func stem(path string) string {
	name := uncompressed(filepath.Base(path))
	for hasExtension(name, ".json", ".jsonl", ".ndjson", ".traj") && name != filepath.Ext(name) {
		name = strings.TrimSuffix(name, filepath.Ext(name))
	}
	return name
}

func uncompressed(name string) string {
	if hasExtension(name, ".gz", ".zst") {
		return strings.TrimSuffix(name, filepath.Ext(name))
	}
	return name
}

func hasExtension(name string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(name)))
}
