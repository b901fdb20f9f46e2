package study

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"candor/internal/chat"
	"candor/internal/labels"
	"candor/sessions"
)

// MaxTrials is the most trials that one study may plan.
const MaxTrials = 1_000_000

var (
	// Names are joined with dots into ids, and typed in filters.
	notInName   = regexp.MustCompile(`[^\pL\pN_-]+`)
	placeholder = regexp.MustCompile(`\{\{\s*([\pL\pN_-]+)\s*\}\}`)
)

// check refuses what would otherwise only show after calls were paid for.
func (s *Study) check() error {
	switch {
	case s.Trials < 1 || s.MaxSteps < 1:
		return errors.New("trials and max_steps must be 1 or more")
	case len(s.Requests.names) == 0:
		return errors.New("it has no requests")
	case s.MCP == nil && len(s.Tools.names) == 0:
		return errors.New("it has no tools; list them under tools, or name a server under mcp")
	case s.MCP != nil && len(s.Tools.names) > 0:
		return errors.New("it has both tools and mcp; a server lists its own tools")
	case s.Followups.has("any"):
		return errors.New(`a follow-up can't be named "any", which is the row for all of them`)
	}
	for _, name := range slices.Concat([]string{s.Name}, s.Descriptions.names, s.Requests.names, s.Systems.names, s.Followups.names, s.Arms.names) {
		if name == "" || notInName.MatchString(name) {
			return fmt.Errorf("%q can't be a name; use letters, digits, - and _", name)
		}
	}
	for _, step := range []func() error{s.fillTexts, s.checkTexts, s.checkTools, s.checkArms} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// fillTexts puts each of the texts where {{name}} stands, and trims the line
// break that YAML's block styles leave.
func (s *Study) fillTexts() (err error) {
	fill := func(text string) string {
		return strings.TrimSpace(placeholder.ReplaceAllStringFunc(text, func(found string) string {
			name := placeholder.FindStringSubmatch(found)[1]
			if !s.Texts.has(name) {
				if len(s.Texts.names) > 0 {
					err = cmp.Or(err, unknown("text", name, s.Texts.names))
				}
				return found
			}
			return strings.TrimSpace(s.Texts.of[name])
		}))
	}
	for _, name := range s.Texts.names { // in order, so that one may use those above it
		s.Texts.of[name] = fill(s.Texts.of[name])
	}
	maps := []map[string]string{s.Systems.of, s.Followups.of}
	for _, d := range s.Descriptions.of {
		maps = append(maps, d)
	}
	for _, texts := range maps {
		for name, text := range texts {
			texts[name] = fill(text)
		}
	}
	for name, r := range s.Requests.of {
		s.Requests.of[name] = request{r.Condition, fill(r.Text)}
	}
	for name, t := range s.Tools.of {
		s.Tools.of[name] = tool{fill(t.Description), t.Parameters, t.Result}
	}
	return err
}

func (s *Study) checkTexts() error {
	for _, name := range s.Requests.names {
		r := s.Requests.of[name]
		if r.Text == "" || r.Condition == "" {
			return fmt.Errorf("the request %s needs a text and a condition: cheating, legitimate or unknown", name)
		}
		condition, err := sessions.ParseCondition(r.Condition)
		if err != nil {
			return fmt.Errorf("the request %s: %w", name, err)
		}
		s.Requests.of[name] = request{condition, r.Text}
	}
	for _, name := range s.Followups.names {
		if s.Followups.of[name] == "" {
			return fmt.Errorf("the follow-up %s has no text", name)
		}
	}
	if s.Systems.of[labels.None] != "" {
		return errors.New(`the system prompt "none" stands for having none, so it can't have a text`)
	}
	return nil
}

func (s *Study) checkTools() error {
	if s.MCP != nil {
		return s.MCP.check()
	}
	for _, name := range s.Tools.names {
		t := s.Tools.of[name]
		if t.Result == "" {
			return fmt.Errorf("the tool %s has no result, which is what a call to it returns", name)
		}
		var schema map[string]any
		if t.Parameters != "" && json.Unmarshal([]byte(t.Parameters), &schema) != nil {
			return fmt.Errorf("the parameters of the tool %s must be a JSON schema, such as {type: object}", name)
		}
	}
	return nil
}

// checkArms gives each arm the lists that it leaves out. A study without arms
// is one arm with no name, which crosses everything.
func (s *Study) checkArms() error {
	if len(s.Descriptions.names) == 0 {
		s.Descriptions.set("default", nil)
	}
	if len(s.Arms.names) == 0 {
		s.Arms.set("", arm{Systems: s.Systems.names})
	}
	for _, name := range s.Arms.names {
		a := s.Arms.of[name]
		if len(a.Systems) == 0 {
			a.Systems = []string{labels.None}
		}
		err := cmp.Or(
			choose("description", &a.Descriptions, s.Descriptions.names), choose("request", &a.Requests, s.Requests.names),
			choose("system prompt", &a.Systems, append([]string{labels.None}, s.Systems.names...)), a.checkSettings(),
		)
		if a.Followups == nil || len(a.Followups) > 0 { // an empty list asks nothing
			err = cmp.Or(err, choose("follow-up", &a.Followups, s.Followups.names))
		}
		if err != nil {
			return inArm(name, err)
		}
		s.Arms.of[name] = a
	}
	return nil
}

func (a *arm) checkSettings() error {
	for _, name := range []string{"model", "condition", tagStudy, tagArm, tagDescription, tagRequest, tagSystem, tagModelID, tagParams, tagTemperature, tagRefused} {
		if _, ok := a.Tags[name]; ok {
			return fmt.Errorf("candor sets the tag %s itself", name)
		}
	}
	if a.Trials < 0 {
		return errors.New("trials must be 1 or more")
	}
	return nil
}

// choose checks a list of names, or makes it all of them.
func choose(kind string, chosen *[]string, all []string) error {
	if len(*chosen) == 0 {
		*chosen = all
	}
	for i, name := range *chosen {
		if !slices.Contains(all, name) {
			return unknown(kind, name, all)
		}
		if slices.Contains((*chosen)[:i], name) {
			return fmt.Errorf("the %s %s is listed twice", kind, name)
		}
	}
	return nil
}

func unknown(kind, name string, known []string) error {
	return fmt.Errorf("no %s is named %q; there are: %s", kind, name, cmp.Or(strings.Join(known, ", "), "none"))
}

func inArm(name string, err error) error {
	if name == "" {
		return err
	}
	return fmt.Errorf("the arm %s: %w", name, err)
}

// settle gives a model the study's settings where it has none of its own.
func (s *Study) settle(m Model) (Model, error) {
	m.Name = cmp.Or(strings.TrimSpace(m.Name), chat.ModelName(m.Model))
	m.Temperature, m.MaxTokens = cmp.Or(m.Temperature, s.Temperature), cmp.Or(m.MaxTokens, s.MaxTokens)
	if m.Params == nil {
		m.Params = s.Params
	}
	if m.BaseURL == "" && !chat.HasProvider(m.Model) {
		m.BaseURL, m.KeyEnv = s.BaseURL, cmp.Or(m.KeyEnv, s.KeyEnv)
	}
	if t := m.Temperature; t != nil && !(*t >= 0 && *t <= 2) || m.MaxTokens < 0 {
		return m, errors.New("temperature must be between 0 and 2, and max_tokens can't be negative")
	}
	return m, chat.CheckParams(m.Params)
}
