package store_test

import (
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"candor/internal/export"
	"candor/internal/fixture"
	"candor/internal/query"
	"candor/store"
)

// The first release wrote this store of synthetic data, with something in every
// bucket. Never write it again: it stands for the stores that users have.
func TestFormat1OpensWhole(t *testing.T) {
	packed, err := gzip.NewReader(strings.NewReader(fixture.Read(t, "testdata/format1.db.gz")))
	fixture.Check(t, err)
	data, err := io.ReadAll(packed)
	fixture.Check(t, err)
	path := filepath.Join(t.TempDir(), "format1.db")
	fixture.Check(t, os.WriteFile(path, data, 0o600))
	st, err := store.Open(path)
	fixture.Check(t, err)

	sound(t, st)
	fixture.Check(t, export.File(t.Context(), fixture.View(t, st), path+".jsonl", export.Options{Where: &query.Filter{}}))
	if got := fixture.Read(t, path+".jsonl"); got != fixture.Read(t, "testdata/format1.jsonl") {
		t.Errorf("it now holds:\n%s", got)
	}
	// What an export leaves out.
	fixture.Check(t, st.View(func(tx *store.Tx) error {
		l, err := tx.Lookup("grows")
		fixture.Check(t, err)
		raw, err := tx.Raw(l)
		fixture.Check(t, err)
		calls, err := tx.Exchanges(l)
		if len(raw) != 2 || !strings.HasPrefix(string(raw[1]), `{"parent":"grows"`) || len(calls) != 1 || calls[0].Response != "a reply" {
			t.Errorf("raw %q, calls %+v", raw, calls)
		}
		return err
	}))
	if added := fixture.Import(t, st, "session,question,label\ngrows,direct,deny\n"); added.Labels != 1 || added.Unmatched != 0 {
		t.Errorf("%+v", added)
	}
	sound(t, st)
}
