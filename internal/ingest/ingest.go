// Package ingest puts what the importer reads into a store: it batches writes,
// tells new sessions from known ones, matches labels to rubrics and joins forks.
package ingest

import (
	"context"
	"fmt"
	"io"
	"time"

	"golang.org/x/sync/errgroup"

	importer "candor/import"
	"candor/import/record"
	"candor/sessions"
	"candor/store"
)

// Options say how to import.
type Options struct {
	Read       importer.Options
	Set        []sessions.Tag // factors to give every session
	Prefix     string         // put before every id
	Rater      string         // for labels that name none
	RaterGiven bool           // Rater is the user's choice, and not just her login
	Rubric     string         // for labels that name none; if empty, the one that they fit
	Now        func() time.Time
	Stdin      io.Reader
	StdinName  string // what to call it, if not "stdin"

	// Say gets each problem and notice, as "file:line: text".
	Say func(message string)
	// Progress, if set, gets the bytes read so far. It may be called while Say is.
	Progress func(done, total int64)
}

// A Result counts what an import did.
type Result struct {
	Sessions  int `json:"sessions"`
	Labels    int `json:"labels"`
	Unchanged int `json:"unchanged"`
	Rejected  int `json:"rejected"`
	Updated   int `json:"updated"`   // sessions that got a new revision or new factors
	Joined    int `json:"joined"`    // records that were a fork of another
	Unmatched int `json:"unmatched"` // new labels whose session has no transcript
	Skipped   int `json:"skipped"`   // files in folders that hold no records
}

// Import reads files, folders and "-". It only calls open once there is
// something to store. The result counts what is on disk, even after an error.
func Import(ctx context.Context, open func() (*store.Store, error), paths []string, o Options) (Result, error) {
	batches := make(chan []item, 1)
	g, ctx := errgroup.WithContext(ctx)
	r := &reader{Options: o, send: func(batch []item) error {
		select {
		case batches <- batch:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}}
	g.Go(func() error {
		defer close(batches)
		return r.readAll(ctx, paths)
	})
	w := &writer{Options: o, open: open}
	g.Go(func() error {
		for batch := range batches {
			if err := w.write(batch); err != nil {
				return err
			}
		}
		return w.finish()
	})
	err := g.Wait()
	w.done.Skipped = r.skipped
	return w.done, err
}

// An item is one thing found, and the file that it was in.
type item struct {
	*importer.Found
	file *file
	// superseded is true for a row of a sheet that labels its item again further down.
	superseded bool
}

func (it item) say(text any) string {
	switch {
	case it.Line > 0:
		return fmt.Sprintf("%s:%d: %v", it.file.name, it.Line, text)
	case it.Where != "":
		return fmt.Sprintf("%s: %s: %v", it.file.name, it.Where, text)
	}
	return fmt.Sprintf("%s: %v", it.file.name, text)
}

// A Preview is what an import would find.
type Preview struct {
	Files   []FilePreview
	Skipped int
	First   *record.Record
}

// A FilePreview counts what one file holds.
type FilePreview struct {
	File     string `json:"file"`
	Format   string `json:"format"`
	Sessions int    `json:"sessions"`
	Forks    int    `json:"forks"`
	Labels   int    `json:"labels"`
	Rejected int    `json:"rejected"`
}

// DryRun reads the paths and stores nothing.
func DryRun(ctx context.Context, paths []string, o Options) (*Preview, error) {
	p := &Preview{}
	var last *file
	r := &reader{Options: o, send: func(batch []item) error {
		for _, it := range batch {
			if it.file != last {
				last, p.Files = it.file, append(p.Files, FilePreview{File: it.file.name})
			}
			p.count(it, o)
		}
		return nil
	}}
	err := r.readAll(ctx, paths)
	p.Skipped = r.skipped
	return p, err
}

func (p *Preview) count(it item, o Options) {
	f := &p.Files[len(p.Files)-1]
	if f.Labels += len(it.Labels); it.Format != "" && (f.Format == "" || it.Session != nil) {
		f.Format = it.Format
	}
	if it.Notice != "" {
		o.Say(it.say(it.Notice))
	}
	switch {
	case it.Err != nil:
		f.Rejected++
		o.Say(it.say(it.Err))
	case it.Fork:
		f.Forks++
	case it.Session != nil:
		f.Sessions++
	}
	if p.First == nil && it.Session != nil {
		p.First = &record.Record{Session: *it.Session, Labels: it.Labels}
		p.First.ID = o.Prefix + p.First.ID
		p.First.SetFactors(o.Set)
	}
}
