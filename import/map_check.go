package importer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
)

// A pathUse records whether a path has been followed, and whether it led anywhere.
type pathUse struct{ tried, found atomic.Bool }

func (r *reader) notePath(f *field, found bool) {
	if r.paths != nil {
		if r.paths[f.index].tried.Store(true); found {
			r.paths[f.index].found.Store(true)
		}
	}
}

var errChecked = errors.New("every path has matched")

// checkPaths reads until each of the map's paths has matched, which is usually
// in the first record. A mistyped path is thus refused before anything is
// stored without its field.
func checkPaths(ctx context.Context, f File, opts Options) error {
	m := opts.Map
	opts.Progress, opts.Followups = nil, followNone
	r := newReader(ctx, f, opts)
	r.paths = make([]pathUse, len(m.fields))
	missing := func(f *field) bool { return f.path != "" && !f.optional && !r.paths[f.index].found.Load() }
	r.emit = func(*Found) error {
		if !slices.ContainsFunc(m.fields, missing) {
			return errChecked
		}
		return nil
	}
	if r.readFile() != nil {
		return ctx.Err() // any other error will be met again, in its place
	}
	var first *field
	matched := false
	for _, f := range m.fields {
		matched = matched || r.paths[f.index].found.Load()
		if missing(f) && r.paths[f.index].tried.Load() && (first == nil || f.line < first.line) {
			first = f
		}
	}
	if first == nil {
		return nil
	}
	cause := fmt.Sprintf("the path %q matches nothing in this file (%s, line %d)", first.path, m.name, first.line)
	if !matched {
		return unrecognised(cause + ", and nor does any other")
	}
	return fmt.Errorf("%s; correct it, or write {path: %s, optional: true}", cause, first.path)
}
