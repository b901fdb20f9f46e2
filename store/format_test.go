package store_test

import (
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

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
	for i, line := range strings.Split(strings.TrimSpace(fixture.Read(t, "testdata/format1.jsonl")), "\n")[1:] {
		wantWithin(t, fmt.Sprint("line ", i+2), gjson.Parse(line), gjson.Parse(strings.Split(fixture.Read(t, path+".jsonl"), "\n")[i+1]))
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

// wantWithin checks that all that an older version wrote is still there. Keys may have been added.
func wantWithin(t *testing.T, where string, old, now gjson.Result) {
	t.Helper()
	switch {
	case old.IsObject():
		for key, value := range old.Map() {
			wantWithin(t, where+"."+key, value, now.Map()[key])
		}
	case old.IsArray() && len(old.Array()) == len(now.Array()):
		for i, value := range old.Array() {
			wantWithin(t, fmt.Sprint(where, ".", i), value, now.Array()[i])
		}
	case old.Raw != now.Raw:
		t.Errorf("%s was %s, and is now %s", where, old.Raw, now.Raw)
	}
}
