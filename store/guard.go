package store

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"

	"candor/store/boltfile"
)

// errBug marks a panic that is candor's own fault, and says nothing of the store.
var errBug = errors.New("candor hit a bug of its own, and the store is unharmed; please report this")

// guard turns a panic into an error. On a bad page bbolt panics, or reads
// outside the file, so those two are damage. Any other panic is a bug.
func guard(fn func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		r := recover()
		if r == nil {
			return
		}
		_, isFault := r.(interface{ Addr() uintptr })
		if origin := panicOrigin(); isFault || strings.HasPrefix(origin.Function, "go.etcd.io/bbolt") {
			err = damaged("a page cannot be read (%v)", r)
		} else {
			err = fmt.Errorf("%w: %v, at %s:%d", errBug, r, filepath.Base(origin.File), origin.Line)
		}
	}()
	return fn()
}

// panicOrigin returns the innermost frame of the present panic that is not in
// the standard library.
func panicOrigin() runtime.Frame {
	callers := make([]uintptr, 64)
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers)])
	for {
		frame, more := frames.Next()
		module, _, inFolder := strings.Cut(frame.Function, "/")
		if !more || inFolder && (module == "candor" || strings.Contains(module, ".")) {
			return frame
		}
	}
}

func damaged(format string, args ...any) error { return boltfile.Damaged(format, args...) }
