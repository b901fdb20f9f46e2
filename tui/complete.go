package tui

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"candor/internal/labels"
	"candor/internal/query"
)

func startingWith(words []string, start string) []string {
	return slices.DeleteFunc(slices.Clone(words), func(w string) bool { return !strings.HasPrefix(strings.ToLower(w), strings.ToLower(start)) })
}

// fromHome expands ~/ as a shell would.
func fromHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		return filepath.Join(home, path[2:])
	}
	return path
}

func completePath(text string) (string, []string) {
	dir, start := filepath.Split(text)
	entries, _ := os.ReadDir(filepath.Clean(fromHome(dir))) // a folder that isn't there offers nothing
	var names []string
	for _, e := range entries {
		if e.IsDir() {
			names = append(names, e.Name()+string(filepath.Separator))
		} else {
			names = append(names, e.Name())
		}
	}
	return dir, startingWith(names, start)
}

func (a *app) fieldNames() []string {
	return slices.DeleteFunc(a.view.FieldNames(), func(name string) bool { return name == "arg.NAME" })
}

func (a *app) completeFields(text string) (string, []string) {
	at := strings.LastIndexAny(text, ", ") + 1
	return text[:at], startingWith(a.fieldNames(), text[at:])
}

func (a *app) completeFilter(text string) (string, []string) {
	at := strings.LastIndex(text, " ") + 1
	name, _, hasValue := strings.Cut(text[at:], "=")
	var offers []string
	if !hasValue {
		for _, field := range a.fieldNames() {
			offers = append(offers, query.Quote(field)+either(field == "text" || field == "reply" || field == "answer", "~", "="))
		}
		return text[:at], startingWith(offers, name)
	}
	f, err := a.view.Field(strings.TrimSuffix(name, "!"))
	if err != nil {
		return text, nil
	}
	for _, value := range append(a.view.Choices(f), a.values[f.Name]...) {
		offers = append(offers, query.Quote(value))
	}
	at = strings.LastIndexAny(text, "=,") + 1
	return text[:at], startingWith(offers, text[at:])
}

// askFilter edits a filter, which apply may refuse.
func (a *app) askFilter(text string, apply func(*query.Filter) error) {
	if text != "" {
		text += " "
	}
	a.ask(&prompt{label: "Filter", complete: a.completeFilter, submit: func(text string) error {
		f, err := a.view.Parse(text)
		if err != nil {
			return err
		}
		return apply(f)
	}}, text)
	if a.values == nil && !a.learning.running() {
		a.learnValues()
	}
}

// learnValues finds the values that fields have, for completion.
func (a *app) learnValues() {
	const most = 200
	st := a.view.Store
	a.start(&a.learning, "", func(ctx context.Context, _ *run) (func(), error) {
		found := map[string]map[string]bool{}
		note := func(field, value string) {
			if found[field] == nil {
				found[field] = map[string]bool{}
			}
			if value != "" && len(found[field]) < most {
				found[field][value] = true
			}
		}
		err := st.Scan(ctx, func(row *labels.Row) error {
			note("id", row.ID)
			note("model", row.Model)
			note("source", row.Source)
			for _, t := range row.Tags {
				note(query.TagField(t.Name), t.Value)
			}
			for _, tool := range row.Called {
				note("tool", tool)
			}
			for _, f := range row.Forks {
				note("question", f.Name)
			}
			return nil
		})
		values := map[string][]string{}
		for field, set := range found {
			values[field] = slices.Sorted(maps.Keys(set))
		}
		return func() { a.values = values }, err
	})
}
