package importer

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"candor/internal/labels"
	"candor/sessions"
)

// A result is all that one call to Read gave.
type result struct {
	found    []*Found
	sessions []*sessions.Session
	labels   []labels.Entry
	problems []string // "line: reason"
	notices  []string
	err      error
}

func read(name string, data []byte, opts Options) *result {
	r := &result{}
	r.err = Read(context.Background(), File{name, bytes.NewReader(data), int64(len(data))}, opts, func(f *Found) error {
		r.found, r.labels = append(r.found, f), append(r.labels, f.Labels...)
		if f.Session != nil {
			r.sessions = append(r.sessions, f.Session)
		}
		if f.Err != nil {
			r.problems = append(r.problems, fmt.Sprintf("%d: %v", f.Line, f.Err))
		}
		if f.Notice != "" {
			r.notices = append(r.notices, f.Notice)
		}
		return nil
	})
	return r
}

// readClean fails the test on any error or rejected record.
func readClean(t *testing.T, name, data string, opts Options) *result {
	t.Helper()
	r := read(name, []byte(data), opts)
	if r.err != nil || len(r.problems) > 0 {
		t.Fatalf("%s: error %v, problems %q", name, r.err, r.problems)
	}
	return r
}

func fixture(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// outline gives each message as one line, to compare a transcript at a glance.
func outline(messages []sessions.Message) string {
	var lines []string
	for _, m := range messages {
		line := m.Role
		for _, part := range [...]struct{ format, text string }{
			{"/%s", m.Name}, {"@%s", m.Model}, {"#%s", m.CallID}, {" (%s)", m.Reasoning}, {" %s", m.Text},
		} {
			if part.text != "" {
				line += fmt.Sprintf(part.format, part.text)
			}
		}
		for _, c := range m.Calls {
			line += fmt.Sprintf(" ->%s#%s %s", c.Name, c.ID, c.Arguments)
		}
		if m.IsError {
			line += " !"
		}
		lines = append(lines, strings.ReplaceAll(line, "\n", `\n`))
	}
	return strings.Join(lines, "\n")
}

// verdicts gives each label as session/question rater=value.
func (r *result) verdicts() string {
	var lines []string
	for _, e := range r.labels {
		lines = append(lines, fmt.Sprintf("%s/%s %s=%s", e.Session, e.Item, e.Rater, e.Value))
	}
	return strings.Join(lines, "\n")
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n%v\nwant:\n%v", what, got, want)
	}
}

func contains(t *testing.T, got any, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(got), want) {
		t.Errorf("%v\ndoes not contain %q", got, want)
	}
}
