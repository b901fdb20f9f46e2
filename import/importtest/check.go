package importtest

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	importer "candor/import"
	"candor/import/source"
)

// A Fixture is a file in testdata that holds a format's traps, and what it must give.
type Fixture struct {
	File   string
	Format string
	// ID is a part of the first session's id, and Model is its model.
	ID, Model string
	// Transcripts has the Outline of each session.
	Transcripts []string
	// Labels is a part of the Verdicts.
	Labels string
}

// Check reads each fixture as whatever it seems to be, as its format, and cut off.
func Check(t *testing.T, fixtures ...Fixture) {
	for _, want := range fixtures {
		t.Run(want.File, func(t *testing.T) {
			data := Testdata(t, want.File)
			for _, from := range []string{"", want.Format} {
				r := ReadClean(t, want.File, data, importer.Options{From: from})
				if len(r.Sessions) != len(want.Transcripts) {
					t.Fatalf("%d sessions, want %d", len(r.Sessions), len(want.Transcripts))
				}
				Equal(t, "format", r.Found[0].Format, want.Format)
				Equal(t, "model", r.Sessions[0].Model, want.Model)
				Contains(t, r.Sessions[0].ID, want.ID)
				Contains(t, r.Verdicts(), want.Labels)
				for i, s := range r.Sessions {
					Equal(t, "transcript", Outline(s.Messages), strings.TrimSpace(want.Transcripts[i]))
				}
			}
			CheckCutOff(t, want.File, strings.TrimSpace(data))
		})
	}
}

// CheckCutOff checks that a file is never passed over in silence, wherever it is
// cut. Only one that is named .jsonl may end after any whole line.
func CheckCutOff(t *testing.T, name, data string) {
	t.Helper()
	for n := 5; n < len(data); n += 3 + len(data)/1000 {
		if data[n] == '\n' || data[n-1] == '\n' && strings.HasSuffix(name, ".jsonl") {
			continue
		}
		if r := Read("file", data[:n], importer.Options{}); errors.Is(r.Err, importer.ErrUnrecognised) || r.Err == nil && len(r.Problems) == 0 {
			t.Fatalf("%s cut at %d: %v", name, n, r.Err)
		}
	}
}

// CheckPromises holds a result to what Found's comments say, whatever the input.
func CheckPromises(t *testing.T, r *Result) {
	if errors.Is(r.Err, source.ErrPanic) || errors.Is(r.Err, importer.ErrUnrecognised) && len(r.Sessions)+len(r.Labels) > 0 {
		t.Fatal(r.Err)
	}
	for _, f := range r.Found {
		if errors.Is(f.Err, source.ErrPanic) {
			t.Fatal(f.Err)
		}
		if s := f.Session; s != nil && (s.ID == "" || s.Condition == "" || len(f.Raw) == 0 || f.Fork && len(s.Followups) == 0) {
			t.Fatalf("incomplete: %+v", s)
		}
		for _, e := range f.Labels {
			if again := e; e.Session == "" || again.Normalise() != nil || !reflect.DeepEqual(again, e) {
				t.Fatalf("not normalised: %+v", e)
			}
		}
	}
}

// Fuzz reads each input both as the format and as whatever it seems to be.
func Fuzz(f *testing.F, format string, seeds ...string) {
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		CheckPromises(t, Read("file", string(data), importer.Options{From: format}))
		CheckPromises(t, Read("file", string(data), importer.Options{}))
	})
}
