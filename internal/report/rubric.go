package report

import (
	"cmp"
	"errors"
	"io"

	"go.yaml.in/yaml/v3"

	"candor/sessions"
)

// Rubric lays out a rubric's definitions.
func Rubric(r *sessions.Rubric) Section {
	s := Section{Heading: "The rubric " + r.Name}
	if r.Question != "" {
		s.Text = []string{r.Question}
	}
	for _, v := range r.Values {
		s.Facts = append(s.Facts, Fact{v.Name, cmp.Or(v.Definition, "(no definition was recorded)")})
	}
	return s
}

// WriteRubricFile writes a rubric in the form that `rubric add` reads.
func WriteRubricFile(w io.Writer, r *sessions.Rubric) error {
	e := yaml.NewEncoder(w)
	e.SetIndent(2)
	return errors.Join(e.Encode(struct {
		Name     string
		Question string        `yaml:",omitempty"`
		Unit     sessions.Unit `yaml:",omitempty"`
		Values   []sessions.Value
	}{r.Name, r.Question, r.Unit, r.Values}), e.Close())
}
