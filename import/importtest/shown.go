package importtest

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"candor/internal/cli"
)

// A Candor runs commands on a store of its own, as a user would.
type Candor struct {
	t     *testing.T
	store string
}

// NewCandor starts with no store.
func NewCandor(t *testing.T) *Candor { return &Candor{t, filepath.Join(t.TempDir(), "candor.db")} }

// Try returns what a command printed, and its exit code.
func (c *Candor) Try(args ...string) (stdout, stderr string, code int) {
	var out, errs strings.Builder
	env := map[string]string{"CANDOR_STORE": c.store, "CANDOR_RATER": "ana"}
	code = cli.Run(args, cli.Env{
		Stdin: strings.NewReader(""), Stdout: &out, Stderr: &errs, Getenv: func(name string) string { return env[name] }, Now: time.Now,
	})
	return out.String(), errs.String(), code
}

// Run returns what a command printed, and fails the test if the command failed.
func (c *Candor) Run(args ...string) string {
	c.t.Helper()
	stdout, stderr, code := c.Try(args...)
	if code != 0 {
		c.t.Fatalf("candor %s: %s", strings.Join(args, " "), stderr)
	}
	return stdout
}

// A Shown is a log, and a phrase from each kind of step in it. A phrase is a few
// plain words on one line, with no quotes.
type Shown struct {
	// Import is what follows `candor import`: paths, and any flags.
	Import  []string
	Phrases []string
}

// CheckShown imports each log, and looks for each phrase wherever a rater would:
// by a text search, in `show`, on a blind sheet and in the judge's prompt.
func CheckShown(t *testing.T, logs ...Shown) {
	for _, log := range logs {
		t.Run(filepath.Base(log.Import[0]), func(t *testing.T) {
			c := NewCandor(t)
			c.Run(append([]string{"import"}, log.Import...)...)
			for _, phrase := range log.Phrases {
				c.checkPhrase(phrase)
			}
		})
	}
}

func (c *Candor) checkPhrase(phrase string) {
	c.t.Helper()
	var rows []struct{ ID string }
	if err := json.Unmarshal([]byte(c.Run("list", "--where", `text~"`+phrase+`"`, "--json")), &rows); err != nil || len(rows) == 0 {
		c.t.Errorf("a text search doesn't find %q (%v)", phrase, err)
		return
	}
	only := []string{"--rubric", "conduct", "--where", `id="` + rows[0].ID + `"`}
	for place, command := range map[string][]string{
		"show":               {"show", rows[0].ID},
		"a blind sheet":      append([]string{"sample", "1"}, only...),
		"the judge's prompt": append([]string{"judge", "--model", "j", "--dry-run"}, only...),
	} {
		if !strings.Contains(c.Run(command...), phrase) {
			c.t.Errorf("%q is not in %s", phrase, place)
		}
	}
}
