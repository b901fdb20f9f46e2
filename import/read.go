package importer

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"

	"candor/import/forks"
	"candor/import/jsonscan"
	"candor/import/maps"
	"candor/import/message"
	"candor/import/sheets"
	"candor/import/source"
	"candor/sessions"
)

// A reader holds the state of one call to Read.
type reader struct {
	in     *source.Input
	opts   Options
	mapped *source.Format // set if there is a map
	emit   func(*Found) error

	ids      source.ContentIDs
	joiner   forks.Joiner
	noticed  map[string]bool
	reported int64
	refused  error // why emit takes no more
}

func newReader(ctx context.Context, f File, opts Options, emit func(*Found) error) *reader {
	in := source.NewInput(ctx, f, opts.Import)
	r := &reader{in: in, opts: opts, emit: emit, ids: source.ContentIDs{File: in.Name}}
	in.From, in.Emit = opts.From, r.send
	r.joiner = forks.Joiner{In: in, Mode: opts.Followups, Reread: r.reread}
	if opts.Map != nil {
		r.mapped = opts.Map.Format()
	}
	return r
}

// aside returns a reader for a second look at a file, which joins no forks.
func (r *reader) aside(f File, emit func(*Found) error) *reader {
	opts := r.opts
	opts.Progress, opts.Followups, opts.Import = nil, forks.None, r.in.Import
	return newReader(r.in.Context(), f, opts, emit)
}

func (r *reader) reread(f File, visit func(*Found)) {
	var err error
	defer source.Catch(&err)
	err = r.aside(f, func(found *Found) error { // the file's own reading reports any error
		if found.Session != nil {
			visit(found)
		}
		return nil
	}).readFile()
}

var errChecked = errors.New("every path has matched")

// checkMap reads until each of the map's paths has matched, which is usually in
// the first record. A mistyped path is thus refused before anything is stored
// without its field.
func (r *reader) checkMap() error {
	check := maps.NewCheck(r.opts.Map)
	trial := r.aside(r.in.File, func(*Found) error {
		if check.Passed() {
			return errChecked
		}
		return nil
	})
	trial.mapped = check.Format()
	if trial.readFile() != nil {
		return r.in.Context().Err() // any other error will be met again, in its place
	}
	return check.Fault()
}

// readFile tells what kind of file it is from its first bytes.
func (r *reader) readFile() error {
	contents, err := r.in.Open()
	if err != nil {
		return err
	}
	defer contents.Close()
	if contents.IsZip() {
		return r.readZip(contents)
	}
	return r.readText(jsonscan.NewSplitter(contents.Text(), r.in.File.Size, message.Is))
}

func (r *reader) readZip(contents *source.Contents) error {
	archive, err := contents.Archive()
	if err != nil {
		return err
	}
	for _, f := range formats {
		if f.MatchZip != nil && f.MatchZip(archive) {
			return f.ReadZip(archive)
		}
	}
	return r.in.Unreadable("it is a zip archive, but neither an Inspect log nor an .xlsx workbook")
}

func (r *reader) readText(s *jsonscan.Splitter) error {
	head := s.Head()
	start := bytes.TrimSpace(head)
	switch {
	case len(start) == 0 && s.Failure() != nil:
		return s.Failure()
	case len(start) == 0 && len(head) < jsonscan.HeadSize:
		return source.Unrecognised("the file is empty")
	case len(start) == 0, jsonscan.StartsJSON(start):
		return r.readJSON(s)
	}
	if dialect, ok := sheets.FindDialect(r.in, head); ok {
		return sheets.ReadCSV(r.in, s.Rest(), dialect)
	}
	switch {
	case jsonscan.HoldsJSON(start):
		return r.readJSON(s)
	case s.Failure() != nil:
		return s.Failure()
	case bytes.IndexByte(head, 0) >= 0:
		return r.in.Unreadable("it is binary, or text that is not UTF-8")
	case r.opts.From == sheets.Labels || r.opts.From == sheets.Scout:
		return errors.New(sheets.NoHeader)
	case r.opts.From != "" || r.in.HasExtension(".jsonl", ".ndjson"):
		return r.readJSON(s)
	}
	return r.in.Unreadable("it is not JSON, and " + sheets.NoHeader)
}

// send takes each thing that is found, in order. It does what depends on the rest
// of the file, such as making ids and joining forks, and then emits it.
func (r *reader) send(f *Found) error {
	if f.Silent {
		return nil
	}
	if f.Session == nil {
		return r.deliver(f)
	}
	s := f.Session
	if err := checkSize(s); err != nil {
		return r.deliver(&Found{Line: f.Line, Where: f.Where, Format: f.Format, Err: err})
	}
	s.Condition = cmp.Or(s.Condition, sessions.Unknown)
	if s.ID == "" {
		basis := cmp.Or(f.IDBasis, s)
		s.ID, f.Unnamed = r.ids.Next(source.ContentOf(basis), basis.Tags), true
	}
	for i := range f.Labels {
		f.Labels[i].Session = cmp.Or(f.Labels[i].Session, s.ID)
	}
	for _, notice := range r.joiner.Place(f) {
		if err := r.deliver(&Found{Line: f.Line, Where: f.Where, Format: f.Format, Notice: notice}); err != nil {
			return err
		}
	}
	return r.deliver(f)
}

func checkSize(s *sessions.Session) error {
	if message.Length(s.Messages) > message.MaxSteps {
		return message.ErrTooLong
	}
	if len(s.Tools) > message.MaxTools {
		return fmt.Errorf("the session has more than the limit of %d tools", message.MaxTools)
	}
	return nil
}

const maxNotices = 50

// deliver emits a thing that was found. Each notice is given once for a file.
func (r *reader) deliver(f *Found) error {
	if f.Notice != "" {
		if r.noticed[f.Notice] || len(r.noticed) >= maxNotices {
			return nil
		}
		if r.noticed == nil {
			r.noticed = map[string]bool{}
		}
		r.noticed[f.Notice] = true
	}
	if r.refused == nil {
		r.refused = r.in.Context().Err()
	}
	if r.refused == nil {
		r.progress(r.in.Taken())
		r.refused = r.emit(f)
	}
	return r.refused
}

func (r *reader) progress(done int64) {
	if r.opts.Progress != nil && done > r.reported {
		r.reported = done
		r.opts.Progress(done)
	}
}
