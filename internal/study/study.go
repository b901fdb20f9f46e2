// Package study reads a study file, and runs its trials against models.
package study

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"candor/sessions"
	"candor/store"
)

// A Study is a study file, checked, with its defaults filled in.
type Study struct {
	Name        string         `yaml:"name"`
	Models      []Model        `yaml:"models"`
	BaseURL     string         `yaml:"base_url"`
	KeyEnv      string         `yaml:"key_env"`
	Trials      int            `yaml:"trials"`
	Temperature *float64       `yaml:"temperature"`
	MaxTokens   int            `yaml:"max_tokens"`
	MaxSteps    int            `yaml:"max_steps"`
	Params      map[string]any `yaml:"params"`

	Tools          named[tool] `yaml:"tools"`
	MCP            *server     `yaml:"mcp"`
	SubmissionTool string      `yaml:"submission_tool"`

	Texts        named[string]      `yaml:"texts"`
	Descriptions named[description] `yaml:"descriptions"`
	Requests     named[request]     `yaml:"requests"`
	Systems      named[string]      `yaml:"systems"`
	Followups    named[string]      `yaml:"followups"`
	Arms         named[arm]         `yaml:"arms"`

	source store.Source
}

// A Model is one under study.
type Model struct {
	Model       string         `yaml:"model"`
	Name        string         `yaml:"name"` // in sessions; the default is Model less its provider
	BaseURL     string         `yaml:"base_url"`
	KeyEnv      string         `yaml:"key_env"`
	Temperature *float64       `yaml:"temperature"`
	MaxTokens   int            `yaml:"max_tokens"`
	Params      map[string]any `yaml:"params"`
}

type tool struct {
	Description string    `yaml:"description"`
	Parameters  jsonValue `yaml:"parameters"`
	Result      jsonValue `yaml:"result"`
}

// A description replaces tools' own, by their names. The name "" stands for
// the submission tool.
type description map[string]string

type request struct {
	Condition string `yaml:"condition"`
	Text      string `yaml:"text"`
}

// An arm crosses some of the study's factors.
type arm struct {
	Models         []string          `yaml:"models"`
	Descriptions   []string          `yaml:"descriptions"`
	Requests       []string          `yaml:"requests"`
	Systems        []string          `yaml:"systems"`
	Followups      []string          `yaml:"followups"`
	Tools          []string          `yaml:"tools"`
	SubmissionTool string            `yaml:"submission_tool"`
	Trials         int               `yaml:"trials"`
	Tags           map[string]string `yaml:"tags"`
}

// The tags that a run gives its sessions.
const (
	tagStudy       = "study"
	tagArm         = "arm"
	tagDescription = "description"
	tagRequest     = "request"
	tagSystem      = "system"
	tagModelID     = "model_id"
	tagParams      = "params"
	tagTemperature = "temperature"
	tagRefused     = "temperature_refused"
)

// Parse reads a study file.
func Parse(path string, data []byte) (*Study, error) {
	s := &Study{Trials: 1, MaxSteps: 8}
	d := yaml.NewDecoder(bytes.NewReader(data))
	d.KnownFields(true)
	err := d.Decode(s)
	if errors.Is(err, io.EOF) {
		err = errors.New("it is empty; `candor init` writes a study to start from")
	}
	if err == nil && !errors.Is(d.Decode(new(yaml.Node)), io.EOF) {
		err = errors.New("it holds more than one YAML document")
	}
	if err == nil {
		s.Name = cmp.Or(s.Name, NameFor(path))
		err = s.check()
	}
	if err != nil {
		return nil, plainly(err)
	}
	sum := sha256.Sum256(data)
	s.source.Source = sessions.Source{File: path, SHA256: hex.EncodeToString(sum[:]), Format: "study"}
	s.source.Path, err = filepath.Abs(path)
	return s, err
}

// NameFor names a study after its file.
func NameFor(path string) string {
	stem := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	return cmp.Or(strings.Trim(notInName.ReplaceAllString(stem, "-"), "-"), "study")
}

// Asks reports whether the study has follow-ups.
func (s *Study) Asks() bool { return len(s.Followups.names) > 0 }
