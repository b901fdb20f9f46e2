package source

import (
	"fmt"

	"candor/import/jsonscan"
	"candor/sessions"
)

// An Intake gathers the other files that go into one session, and what went wrong.
type Intake struct {
	In *Input
	// Absorbed lists the ids that the files would have as sessions of their own.
	Absorbed []string

	companions [][]byte
	size       int
	reports    []*Found
}

// Read returns the values of another file. What can't be read is reported beside
// the session, which is imported without it.
func (k *Intake) Read(path string) []*Record {
	if k.size > jsonscan.MaxSize {
		k.Report(Failure("", fmt.Errorf("%s was left out: with the files that it takes in, %w", path, jsonscan.ErrTooBig)))
		return nil
	}
	records, failures, err := k.In.ReadLog(path)
	k.Report(failures...)
	if err != nil {
		k.Report(Failure("", err))
		return nil
	}
	for _, r := range records {
		k.size += LogWeight(r)
	}
	return records
}

// Take is Read, and keeps the file's bytes with the session.
func (k *Intake) Take(path string) []*Record {
	records := k.Read(path)
	k.Keep(Lines(records))
	return records
}

// Keep stores some source bytes with the session.
func (k *Intake) Keep(data []byte) {
	if len(data) > 0 {
		k.companions = append(k.companions, data)
	}
}

// Report adds failures or notices.
func (k *Intake) Report(found ...*Found) { k.reports = append(k.reports, found...) }

// Reports returns the failures and notices.
func (k *Intake) Reports() []*Found { return k.reports }

// Session returns the session that was read from raw and the other files, and then the reports.
func (k *Intake) Session(s *sessions.Session, raw []byte) []*Found {
	found := Session(s, raw)
	found.Companions, found.Absorbed = k.companions, k.Absorbed
	return append([]*Found{found}, k.reports...)
}
