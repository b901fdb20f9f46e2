// Package importer turns the bytes of a file into sessions and labels. It
// recognises each format by its content, and knows nothing of the store.
package importer

import (
	"errors"
	"io"

	"candor/internal/labels"
	"candor/internal/sampling"
	"candor/sessions"
)

// ReaderVersion must go up whenever a reader makes a different transcript of the
// same bytes. Import then knows a better reading from a log that has changed.
const ReaderVersion = 1

// A File is one input. Standard input is spooled to disk first, so every
// reader can seek.
type File struct {
	Name string // the path as the user gave it, or "stdin"
	Data io.ReaderAt
	Size int64
}

// A Found is one thing read from a file: a session, a label, another line of
// an export, or a record that could not be read.
type Found struct {
	// Line is where it starts; for a sheet, its row. It is 0 where lines mean
	// nothing, and Where then says which part of the file is meant.
	Line  int
	Where string
	// Format names the reader that read it.
	Format string
	// Err says why this record was rejected. Reading goes on.
	Err error
	// Notice is something that the user should know, though nothing failed.
	Notice string

	// Session always has its ID and Condition.
	Session *sessions.Session
	// Raw is the session's source bytes. The receiver may keep them.
	Raw []byte
	// Companions are the source bytes of other files that the reader took in,
	// such as a sub-agent's log, in a fixed order.
	Companions [][]byte
	// Absorbed lists the ids that those files would have as sessions of their own.
	Absorbed []string
	// TakenIn is true, with nothing else set, for a file that another file's
	// reader takes in. It is then neither a session nor a file that holds nothing.
	TakenIn bool
	// Native is true when record.Parse(Raw) gives Session, apart from
	// its ID, so that a store need not keep both.
	Native bool
	// Fork is true when the record was one follow-up of another session.
	// Session then has that session's ID, the follow-up, and the messages
	// before it if the record repeated them.
	Fork bool
	// Waits is true for a fork that names its parent, which may come later.
	Waits bool
	// Origin is set on an exported record: where it first came from.
	Origin *sessions.Origin

	// Labels have been through Normalise and have their Session. Their rater,
	// kind and rubric may be empty, for the importing command to fill in.
	Labels []labels.Entry
	// Sheet is true for labels that somebody may edit and import again.
	Sheet bool
	// Rubrics are to be known before Labels are read. A scorer's is Open.
	Rubrics []labels.Rubric

	Draw *sampling.Draw
	Seen *labels.Seen
	// Removed is the id of a session whose transcript was taken out.
	Removed string
}

// Options change how a file is read.
type Options struct {
	From      string           // a format's name, to override recognition
	Map       *Map             // paths for a home-grown log
	Followups string           // how to find forks: "auto" (or ""), "last-turn" or "none"
	Series    *Series          // if set, it may emit some of the file's records later
	Progress  func(done int64) // bytes of the file read so far; may be nil
}

// ErrUnrecognised marks a file that holds no records of any known format.
var ErrUnrecognised = errors.New("not a format that candor reads")
