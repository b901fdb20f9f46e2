package maps

import (
	"fmt"
	"slices"
	"sync/atomic"

	"candor/import/source"
)

// A Check notes which of a map's paths lead anywhere in one file.
type Check struct {
	m     *Map
	paths []struct{ tried, found atomic.Bool }
}

// NewCheck starts with no path tried.
func NewCheck(m *Map) *Check {
	return &Check{m, make([]struct{ tried, found atomic.Bool }, len(m.fields))}
}

// Format reads as the map's does, and notes each path that it follows.
func (c *Check) Format() *source.Format { return (&reader{c.m, c}).format() }

func (c *Check) note(f *field, found bool) {
	if c == nil {
		return
	}
	c.paths[f.index].tried.Store(true)
	if found {
		c.paths[f.index].found.Store(true)
	}
}

func (c *Check) missing(f *field) bool {
	return f.path != "" && !f.optional && !c.paths[f.index].found.Load()
}

// Passed reports whether every path that must match has done so.
func (c *Check) Passed() bool { return !slices.ContainsFunc(c.m.fields, c.missing) }

// Fault names the first path that matched nothing in the whole file, if any.
func (c *Check) Fault() error {
	var first *field
	matched := false
	for _, f := range c.m.fields {
		matched = matched || c.paths[f.index].found.Load()
		if c.missing(f) && c.paths[f.index].tried.Load() && (first == nil || f.line < first.line) {
			first = f
		}
	}
	if first == nil {
		return nil
	}
	cause := fmt.Sprintf("the path %q matches nothing in this file (%s, line %d)", first.path, c.m.name, first.line)
	if !matched {
		return source.Unrecognised(cause + ", and nor does any other")
	}
	return fmt.Errorf("%s; correct it, or write {path: %s, optional: true}", cause, first.path)
}
