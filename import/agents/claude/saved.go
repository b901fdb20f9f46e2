package claude

import (
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"candor/import/source"
	"candor/sessions"
)

const (
	savedFolder = "tool-results"
	// maxSaved is how much of a saved output is shown: half from its start, and half from its end.
	maxSaved = 256 << 10
)

var savedTo = regexp.MustCompile(`(?i)output (?:has been )?saved to:? ([^\n]*` + savedFolder + `[/\\][\w.-]*\w)`)

// addSavedOutput follows a result that was too long for the agent with the file
// that it was saved in. That is an event, since the agent only saw a preview.
func (c *conversation) addSavedOutput(ln *line) {
	if len(c.Messages) == 0 || c.log.intake.In.Path() == "" {
		return
	}
	result := &c.Messages[len(c.Messages)-1]
	start := result.Text[:min(len(result.Text), 1000)]
	if result.Role != sessions.ToolRole || !strings.Contains(start, savedFolder) {
		return
	}
	if named := savedTo.FindStringSubmatch(start); named != nil {
		text := c.log.readSaved(path.Base(strings.ReplaceAll(named[1], `\`, "/")))
		c.put(ln, sessions.Event, "full output, of which the agent saw a preview", text)
	}
}

// readSaved looks only in the session's own folder, whatever path the log gives.
func (l *log) readSaved(name string) string {
	in := l.intake.In
	file, ok := in.Beside(path.Join(l.id, savedFolder, name))
	if l.isSubagent {
		file, ok = filepath.Join(sessionFolder(in.Path()), savedFolder, name), sessionFolder(in.Path()) != ""
	}
	if info, err := os.Lstat(file); !ok || err != nil || !info.Mode().IsRegular() {
		return ""
	}
	var text string
	err := source.WithFile(file, func(f source.File) (err error) {
		text, err = startAndEnd(f)
		if err != nil {
			return err
		}
		return in.Expand(len(text))
	})
	if err != nil {
		l.intake.Report(source.Failure("", fmt.Errorf("%s: %w", name, err)))
		return ""
	}
	l.intake.Keep([]byte(text))
	return text
}

func startAndEnd(f source.File) (string, error) {
	var text io.Reader = io.NewSectionReader(f.Data, 0, f.Size)
	if f.Size > maxSaved {
		text = io.MultiReader(io.LimitReader(text, maxSaved/2),
			strings.NewReader(fmt.Sprintf("\n[%d bytes more are in %s]\n", f.Size-maxSaved, filepath.Base(f.Path))),
			io.NewSectionReader(f.Data, f.Size-maxSaved/2, maxSaved/2))
	}
	data, err := io.ReadAll(text)
	return strings.ToValidUTF8(string(data), "\uFFFD"), err
}
