package importer

import (
	"errors"

	"candor/sessions"
)

// A Map gives the paths at which a home-grown log keeps each field.
type Map struct{}

// ParseMap reads a map file.
func ParseMap(string, []byte) (*Map, error) { return nil, ErrUnrecognised }

// ParseRubric reads a rubric file.
func ParseRubric(string, []byte) (*sessions.Rubric, error) { return nil, ErrUnrecognised }

const (
	followAuto     = "auto"
	followLastTurn = "last-turn"
	followNone     = "none"
)

type joiner struct{}

func (r *reader) joinForks(it *item) error   { return r.deliver(it) }
func (r *reader) releaseForks(bool) error    { return nil }
func (r *reader) unknownJSON(it *item) error { return unrecognised(it.Err.Error()) }
func (d *doc) whyUnknown() error             { return errors.New("unknown JSON") }
func forkOfParent(*item)                     {}
func isMapped(*doc) bool                     { return false }
func readMapped(*doc) error                  { return nil }
func isBareFork(*doc) bool                   { return false }
func readBareFork(*doc) error                { return nil }
