// Package tui is candor's screen.
package tui

import (
	"context"
	"errors"
	"io"
	"time"

	"candor/internal/query"
	"candor/internal/review"
)

// Options say what to open.
type Options struct {
	StorePath, Me, Version string
	Rubric, Where          string
	Greeting               string
	Review                 *review.Request
	Input                  io.Reader
	Output                 io.Writer
	Getenv                 func(string) string
	Now                    func() time.Time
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
func Run(context.Context, Options) error { return errors.New("no screen yet") }
