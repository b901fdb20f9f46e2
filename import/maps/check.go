package maps

import (
	"fmt"
	"slices"
	"sync/atomic"

	"candor/import/source"
)

// A use says whether a field has been looked for in a file, and whether it was there.
type use struct{ tried, found atomic.Bool }

// Checker returns a reader that notes which of the map's paths lead anywhere.
func (m *Map) Checker() *Reader {
	r := m.Reader()
	r.uses = make([]use, len(m.fields))
	return r
}

func (r *Reader) note(f *field, found bool) {
	if r.uses == nil {
		return
	}
	r.uses[f.index].tried.Store(true)
	if found {
		r.uses[f.index].found.Store(true)
	}
}

func (r *Reader) missing(f *field) bool {
	return !f.optional && f.fallback == "" && !r.uses[f.index].found.Load()
}

// Passed reports whether every path that must match has done so.
func (r *Reader) Passed() bool { return !slices.ContainsFunc(r.fields, r.missing) }

// Fault names the first path that matched nothing in the whole file, if any.
func (r *Reader) Fault() error {
	var first *field
	matched := false
	for _, f := range r.fields {
		matched = matched || f.path != "" && r.uses[f.index].found.Load()
		if r.missing(f) && r.uses[f.index].tried.Load() && (first == nil || f.line < first.line) {
			first = f
		}
	}
	switch {
	case first == nil:
		return nil
	case !matched:
		return source.Unrecognised(fmt.Sprintf("%s matches nothing in this file (%s), and nor does any other", first.describe(), r.at(first)))
	case first.path == "":
		return fmt.Errorf("%s gives nothing for this file (%s); correct it, or add optional: true", first.describe(), r.at(first))
	}
	return fmt.Errorf("%s matches nothing in this file (%s); correct it, or write {path: %s, optional: true}, or {fixed: %[3]s} if you mean that text itself",
		first.describe(), r.at(first), first.path)
}

func (f *field) describe() string {
	switch {
	case f.fileName:
		return "the file's name"
	case f.folder > 0:
		return fmt.Sprintf("folder %d", f.folder)
	}
	return fmt.Sprintf("the path %q", f.path)
}

// at says where in the map a field is.
func (m *Map) at(f *field) string { return fmt.Sprintf("%s, line %d", m.name, f.line) }

func (m *Map) nothingAt(f *field) error {
	return fmt.Errorf("nothing is at %s (%s)", f.describe(), m.at(f))
}
