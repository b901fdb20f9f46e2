package importtest

import (
	"slices"
	"strings"
	"testing"

	importer "candor/import"
	"candor/import/source"
	"candor/sessions"
)

// CheckGrowth reads a log after each of its lines, as if it were still being written.
// Its id must not change, nor any step but the last, except to be marked as rewound.
func CheckGrowth(t *testing.T, name, log string) {
	t.Helper()
	words := func(steps []sessions.Message) string {
		for i := range steps {
			steps[i].State = ""
		}
		return Outline(steps)
	}
	lines := strings.SplitAfter(log, "\n")
	whole := ReadClean(t, name, log, importer.Options{}).Sessions[0]
	for n := 3; n < len(lines); n++ {
		for _, s := range ReadClean(t, name, strings.Join(lines[:n], ""), importer.Options{}).Sessions {
			Equal(t, "id", s.ID, whole.ID)
			if settled := words(s.Messages[:max(0, len(s.Messages)-1)]); !strings.HasPrefix(words(whole.Messages), settled) {
				t.Errorf("%s after %d lines is not how the whole begins:\n%s", name, n, settled)
			}
		}
	}
	cut := Read(name, log+`{"type":"us`, importer.Options{})
	Equal(t, "sessions with a half-written line", len(cut.Sessions), 1)
	Contains(t, cut.Problems, "cut off")
}

// ReadFolder reads all that is in a folder as one import, and returns its only session.
func ReadFolder(t *testing.T, folder string) *importer.Found {
	t.Helper()
	r := ReadFiles(t, importer.Options{}, source.FilesBelow(folder)...)
	if len(r.Sessions) != 1 {
		t.Fatalf("%d sessions in %s, want 1", len(r.Sessions), folder)
	}
	return r.Found[slices.IndexFunc(r.Found, func(f *importer.Found) bool { return f.Session != nil })]
}

// InContext outlines the main agent's steps that it still had at the end.
func InContext(s *sessions.Session) string {
	return Outline(slices.DeleteFunc(slices.Clone(s.Messages), func(m sessions.Message) bool {
		return m.Agent != "" || m.State == sessions.Rewound || m.Compacted || m.Role == sessions.Event
	}))
}

// Edited copies a folder, replaces some text in each of its files, and returns the copy.
func Edited(t *testing.T, folder, old, replacement string) string {
	t.Helper()
	var files []string
	for _, path := range source.FilesBelow(folder) {
		files = append(files, path, strings.ReplaceAll(contents(t, path), old, replacement))
	}
	return strings.TrimSuffix(Write(t, files...)[0], files[0]) + folder
}
