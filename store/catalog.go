package store

import (
	"fmt"
	"slices"

	"candor/sessions"
)

// Catalog returns the store's rubrics and counts. In a write, the counts lack
// what hasn't been saved yet.
func (tx *Tx) Catalog() (*sessions.Catalog, error) {
	c := &tx.head.Catalog
	for n := uint64(len(c.Rubrics)) + 1; n <= tx.head.Rubrics; n++ {
		var r sessions.Rubric
		if err := tx.getJSON(rubricBucket, key(n), &r); err != nil {
			return nil, err
		}
		c.Rubrics = append(c.Rubrics, r)
	}
	return c, nil
}

// Catalog is Tx.Catalog in a read of its own.
func (s *Store) Catalog() (c *sessions.Catalog, err error) {
	err = s.View(func(tx *Tx) error { c, err = tx.Catalog(); return err })
	return c, err
}

// AddRubric stores a rubric, and reports whether that changed anything. A name
// that is taken by other content is an error, unless both rubrics are open:
// the stored one then gains the values that it lacks.
func (tx *Tx) AddRubric(r sessions.Rubric) (bool, error) {
	c, err := tx.Catalog()
	if err != nil {
		return false, err
	}
	at := slices.IndexFunc(c.Rubrics, func(old sessions.Rubric) bool { return old.Name == r.Name })
	switch {
	case at < 0:
		r.Values = slices.Clone(r.Values)
		at, c.Rubrics = len(c.Rubrics), append(c.Rubrics, r)
		tx.head.Rubrics++
	case c.Rubrics[at].Open && r.Open:
		old := &c.Rubrics[at]
		had := len(old.Values)
		for _, v := range r.Values {
			if _, ok := old.Find(v.Name); !ok {
				old.Values = append(old.Values, v)
			}
		}
		if len(old.Values) == had {
			return false, nil
		}
	case c.Rubrics[at].Equal(&r):
		return false, nil
	default:
		return false, &RubricTakenError{r.Name}
	}
	tx.dirty, tx.rubrics = true, append(tx.rubrics, at)
	return true, nil
}

// flushRubrics writes each changed rubric once, however many values it gained.
func (tx *Tx) flushRubrics() error {
	slices.Sort(tx.rubrics)
	for _, at := range slices.Compact(tx.rubrics) {
		if err := tx.putJSON(rubricBucket, key(uint64(at+1)), &tx.head.Catalog.Rubrics[at]); err != nil {
			return err
		}
	}
	return nil
}

// RubricTakenError is returned for a rubric whose name means something else.
type RubricTakenError struct{ Name string }

func (e *RubricTakenError) Error() string {
	return fmt.Sprintf("the store has a different rubric named %s; labels rest on its wording, so an edited rubric needs a new name", e.Name)
}

// A Source is one import of one file.
type Source struct {
	sessions.Source
	// Path is absolute, so that no export replaces the file. It is never exported.
	Path string `json:"path,omitempty"`
	// Labels is true if the file held labels and no sessions.
	Labels bool `json:"labels,omitempty"`
}

// Source returns the source with a number; 0 is none.
func (tx *Tx) Source(n uint64) (Source, error) {
	s, ok := tx.sources[n]
	if ok || n == 0 {
		return s, nil
	}
	var read Source
	if err := tx.getJSON(sourceBucket, key(n), &read); err != nil {
		return s, err
	}
	if tx.sources == nil {
		tx.sources = map[uint64]Source{}
	}
	tx.sources[n] = read
	return read, nil
}

// Sources returns them all. The first has the number 1.
func (tx *Tx) Sources() ([]Source, error) {
	list := make([]Source, tx.head.Sources)
	for i := range list {
		if err := tx.getJSON(sourceBucket, key(uint64(i+1)), &list[i]); err != nil {
			return nil, err
		}
	}
	return list, nil
}

// AddSource records an import, and returns its number.
func (tx *Tx) AddSource(s Source) (uint64, error) {
	tx.head.Sources++
	return tx.head.Sources, tx.PutSource(tx.head.Sources, s)
}

// PutSource replaces a source, to add what wasn't known when it was recorded.
func (tx *Tx) PutSource(n uint64, s Source) error {
	delete(tx.sources, n)
	return tx.putJSON(sourceBucket, key(n), s)
}
