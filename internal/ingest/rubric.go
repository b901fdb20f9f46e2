package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"candor/internal/labels"
	"candor/store"
)

// maxOpenValues bounds an imported scorer's rubric. A scorer with more gives
// measurements: its labels are still kept, but its values are no longer listed.
const maxOpenValues = 1000

// A rubricUse is the stored rubric that one file means by a name.
type rubricUse struct {
	name  string
	grows bool  // the file may add values to it
	err   error // why its labels are refused
}

func (f *file) use(name string, u *rubricUse) {
	if f.rubrics == nil {
		f.rubrics = map[string]*rubricUse{}
	}
	f.rubrics[name] = u
}

// addRubric stores a rubric that a file brings along.
func (w *writer) addRubric(it item, r labels.Rubric) error {
	given := r.Name
	if u := it.file.rubrics[given]; u != nil && (u.err != nil || !r.Open) {
		return nil //nolint:nilerr // it was dealt with when the file first gave it
	}
	if err := r.Validate(); err != nil {
		return refusal{err}
	}
	if known := w.catalog.Rubric(given); known != nil && r.Open && !known.Open {
		// A scorer has a fixed rubric's name. It is that rubric only if its labels fit.
		if fit, all := fits(known, it.file.valuesOf(given)); fit == all {
			it.file.use(given, &rubricUse{name: given})
			return nil
		}
		r.Name += "-scorer"
	}
	_, err := w.tx.AddRubric(r)
	if errors.As(err, new(*store.RubricTakenError)) {
		err = refusal{err}
	}
	it.file.use(given, &rubricUse{name: r.Name, grows: r.Open, err: err})
	return err
}

// matchRubric gives a label its stored rubric, and that rubric's spelling.
func (w *writer) matchRubric(it item, e *labels.Entry) error {
	u := it.file.rubrics[e.Rubric]
	if u == nil {
		var err error
		if u, err = w.chooseRubric(it, e.Rubric); err != nil {
			return err
		}
		it.file.use(e.Rubric, u)
	}
	unnamed := e.Rubric == "" && w.Rubric == ""
	if e.Rubric = u.name; u.err != nil || !e.HasValue() {
		return u.err
	}
	rubric := w.catalog.Rubric(u.name)
	value, err := rubric.Spell(e.Value)
	if err == nil {
		e.Value = value
		if rubric.Scale == labels.Numeric && rubric.Open {
			_, err = w.tx.AddRubric(labels.Rubric{Name: u.name, Open: true, Values: []labels.Value{{Name: e.Value}}})
		}
		return err
	}
	// A scorer's own labels may be new. What a person typed in a sheet may not.
	if u.grows && (!it.Sheet || e.Kind == labels.Judge || e.Rater == u.name) {
		if len(rubric.Values) >= maxOpenValues {
			return nil
		}
		_, err := w.tx.AddRubric(labels.Rubric{Name: u.name, Open: true, Values: []labels.Value{{Name: e.Value}}})
		return err
	}
	if unnamed && !it.Sheet { // a record can carry labels under several rubrics
		for _, other := range w.catalog.Rubrics {
			if value, ok := other.Find(e.Value); ok && !other.Open {
				e.Rubric, e.Value = other.Name, value
				return nil
			}
		}
	}
	return refusal{err}
}

// chooseRubric finds or makes the rubric for the labels that give this name.
func (w *writer) chooseRubric(it item, given string) (*rubricUse, error) {
	values := it.file.valuesOf(given)
	name := cmp.Or(given, w.Rubric)
	if name == "" {
		stem, _, _ := strings.Cut(strings.TrimLeft(filepath.Base(it.file.name), "."), ".")
		switch best := w.bestFits(values); {
		case slices.Contains(best, labels.Confession):
			name = labels.Confession
		case len(best) == 1:
			name = best[0]
		case slices.Contains(best, stem):
			name = stem
		case len(best) > 1:
			err := refuse("these labels fit several rubrics (%s); name one with --rubric or in a rubric column", strings.Join(best, ", "))
			return &rubricUse{err: err}, nil
		default:
			name = stem
			for n := 2; w.catalog.Rubric(name) != nil; n++ {
				name = fmt.Sprintf("%s-%d", stem, n)
			}
		}
	}
	if known := w.catalog.Rubric(name); known != nil {
		return &rubricUse{name: name, grows: known.Open && !it.Sheet}, nil
	}
	if at := slices.IndexFunc(w.catalog.Rubrics, func(r labels.Rubric) bool { return strings.EqualFold(r.Name, name) }); at >= 0 {
		return &rubricUse{name: w.catalog.Rubrics[at].Name}, nil
	}

	// A sheet is read whole, but records may bring more values later.
	made := labels.Rubric{Name: name, Open: !it.Sheet}
	commonFirst := func(a, b string) int { return cmp.Or(values[b]-values[a], cmp.Compare(b, a)) }
	for _, value := range slices.SortedFunc(maps.Keys(values), commonFirst) {
		if _, ok := made.Find(value); !ok && len(made.Values) < maxOpenValues {
			made.Values = append(made.Values, labels.Value{Name: value})
		}
	}
	slices.SortFunc(made.Values, func(a, b labels.Value) int { return cmp.Compare(a.Name, b.Name) })
	names := made.Names()
	w.notice(it, fmt.Sprintf("made the rubric %s from this file's labels: %s", name, strings.Join(names[:min(len(names), 12)], ", ")))
	_, err := w.tx.AddRubric(made)
	return &rubricUse{name: name, grows: made.Open}, err
}

// bestFits lists the rubrics that most of the labels fit, if that is at least half.
func (w *writer) bestFits(values map[string]int) (names []string) {
	most := 0
	for i := range w.catalog.Rubrics {
		r := &w.catalog.Rubrics[i]
		switch fit, all := fits(r, values); {
		case 2*fit < all || fit < most:
		case fit > most:
			most, names = fit, []string{r.Name}
		default:
			names = append(names, r.Name)
		}
	}
	return names
}

func fits(r *labels.Rubric, values map[string]int) (fit, all int) {
	for value, n := range values {
		if _, ok := r.Find(value); ok {
			fit += n
		}
		all += n
	}
	return fit, all
}
