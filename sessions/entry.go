package sessions

import (
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"strings"
	"time"
)

// Kind says what sort of rater made an entry.
type Kind string

// The kinds. They are also the names of the two groups of raters.
const (
	Human Kind = "human"
	Judge Kind = "judge"
)

// Action is what an entry does.
type Action string

// The actions. Unparsed and Failed record a judge's call that gave no label.
const (
	Label    Action = "label"
	Undo     Action = "undo"
	Settle   Action = "settle"
	Unparsed Action = "unparsed"
	Failed   Action = "error"
)

// An Entry is one line of the append-only label log. An empty Question means
// the whole session.
type Entry struct {
	ID       string    `json:"id,omitempty"`
	Session  string    `json:"session,omitempty"`
	Question string    `json:"question"`
	Revision int       `json:"revision,omitempty"`
	Rater    string    `json:"rater"`
	Kind     Kind      `json:"kind"`
	Rubric   string    `json:"rubric,omitempty"`
	Action   Action    `json:"action,omitempty"`
	Value    string    `json:"value"`
	Note     string    `json:"note"`
	Time     time.Time `json:"time,omitzero"`
	Blind    bool      `json:"blind"`
	Draw     string    `json:"draw"`
}

// NewEntryID returns a random id. It starts with a letter so that no
// spreadsheet takes it for a number.
func NewEntryID() string {
	var b [8]byte
	_, _ = rand.Read(b[:]) // documented never to fail
	return "n" + hex.EncodeToString(b[:])
}

// HasValue reports whether the entry's action carries a label.
func (e *Entry) HasValue() bool { return e.Action == Label || e.Action == Settle }

// Normalise fills in the defaults of an entry read from a file, and checks it.
// An empty rater is left for the importing user's name.
func (e *Entry) Normalise() error {
	e.Rater, e.Value, e.Rubric = strings.TrimSpace(e.Rater), strings.TrimSpace(e.Value), strings.TrimSpace(e.Rubric)
	switch e.Kind = Kind(strings.ToLower(strings.TrimSpace(string(e.Kind)))); e.Kind {
	case Human, Judge:
	case "":
		e.Kind = Human
		if strings.EqualFold(e.Rater, string(Judge)) {
			e.Kind = Judge
		}
	default:
		return fmt.Errorf("kind is %q; it must be human or judge", e.Kind)
	}
	switch e.Action = Action(strings.ToLower(strings.TrimSpace(string(e.Action)))); e.Action {
	case Label, Undo, Settle, Unparsed, Failed:
	case "":
		e.Action = Label
	default:
		return fmt.Errorf("action is %q; it must be label, undo, settle, unparsed or error", e.Action)
	}
	if e.HasValue() && e.Value == "" {
		return fmt.Errorf("the label by %q has no value", e.Rater)
	}
	return nil
}

// Seen records that a reviewer was shown other raters' labels on an item.
// Judge is false when those were only other humans' labels, as in settling.
type Seen struct {
	Session  string `json:"session"`
	Question string `json:"question"`
	Rater    string `json:"rater"`
	Judge    bool   `json:"judge"`
	// Rubric is set if she only saw her label under it counted in a table.
	Rubric string `json:"rubric,omitempty"`
}

// Tells reports whether the sight keeps a label by that rater, on that item
// and under that rubric, from being blind.
func (s Seen) Tells(rater, question, rubric string) bool {
	return s.Rater == rater && s.Question == question && (s.Rubric == "" || s.Rubric == rubric)
}
