// Package tui is candor's screen. The root model only routes keys and sizes;
// each screen owns its state and its table of keys, from which the footer and
// the help are made too.
package tui

import (
	"context"
	"errors"
	"io"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"candor/internal/query"
	"candor/internal/review"
)

// Options say what to open.
type Options struct {
	StorePath, Me, Version string
	Rubric, Where          string
	// Greeting is the first status line.
	Greeting string
	// Review, if set, opens that queue first.
	Review *review.Request
	Input  io.Reader
	Output io.Writer
	Getenv func(string) string
	Now    func() time.Time
	// Judge plans a judging run with the model that the user names. It calls nothing yet.
	Judge func(ctx context.Context, v *query.View, where *query.Filter, model string) (*Judging, error)
}

// A Judging is a judging run that waits for the user's yes.
type Judging struct {
	Calls int
	// Plan says in a sentence or two what would be sent, and where.
	Plan string
	// Run makes the calls, and sums them up in a sentence.
	Run func(ctx context.Context, progress func(done, total int)) (string, error)
}

// Run shows the screen until the user quits.
func Run(ctx context.Context, o Options) error {
	a, err := newApp(ctx, o)
	if err != nil {
		return err
	}
	_, err = tea.NewProgram(a, tea.WithContext(ctx), tea.WithInput(o.Input), tea.WithOutput(o.Output),
		tea.WithAltScreen(), tea.WithMouseCellMotion(), tea.WithoutSignalHandler()).Run()
	a.finishJobs()
	if ctx.Err() != nil && errors.Is(err, tea.ErrProgramKilled) {
		return nil
	}
	return err
}
