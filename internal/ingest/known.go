package ingest

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"candor/internal/labels"
	"candor/store"
)

func sameVoter(a, b *labels.Entry) bool {
	return a.Item == b.Item && a.Rubric == b.Rubric && a.Rater == b.Rater && a.Kind == b.Kind
}

// says reports whether old says all that e does. It allows for what a
// spreadsheet does to a note's spaces.
func says(old, e *labels.Entry) bool {
	return old.Action == e.Action && old.Value == e.Value && (e.Draw == "" || e.Draw == old.Draw) &&
		slices.Equal(strings.Fields(old.Note), strings.Fields(e.Note))
}

// A history is one rater's entries on one item, as they bear on a new one.
type history struct {
	newest   *labels.Entry
	imported *labels.Entry // the last that came with no id
	fromFile *labels.Entry // the last of those that came from this sheet
	same     int           // how many of those say the same as the new one
}

func historyOf(l *store.Log, e *labels.Entry, sheetTag string) (h history) {
	for i := range l.Entries {
		old := &l.Entries[i]
		if !sameVoter(old, e) {
			continue
		}
		if h.newest == nil || !old.Time.Before(h.newest.Time) {
			h.newest = old
		}
		if !strings.HasPrefix(old.ID, derivedPrefix) {
			continue
		}
		if h.imported = old; says(old, e) {
			h.same++
		}
		if sheetTag != "" && strings.HasSuffix(old.ID, sheetTag) {
			h.fromFile = old
		}
	}
	return h
}

// known reports whether the log has this label already. If not, e gets its id
// and, if it revises an earlier label, a time and blindness to match.
func (w *writer) known(it item, l *store.Log, e *labels.Entry) bool {
	var twin *labels.Entry // the entry that says the same
	tag := it.sheetTag()
	h := historyOf(l, e, tag)
	if e.ID != "" {
		at := slices.IndexFunc(l.Entries, func(old labels.Entry) bool { return untagged(old.ID) == untagged(e.ID) })
		if at < 0 {
			return false
		}
		if old := &l.Entries[at]; sameVoter(old, e) && says(old, e) && (h.fromFile == nil || it.superseded) {
			twin = old
		} else if sameVoter(old, e) { // an exported row was edited, in a file that shows everybody's labels
			e.Time, e.Blind = time.Time{}, false
		}
	}
	// With no id of its own, it can only be known by what it says. Only a sheet's
	// last word on an item can go back to an earlier label.
	switch final := it.Sheet && !it.superseded; {
	case twin != nil || h.same == 0:
	case final && h.fromFile != nil:
		if says(h.fromFile, e) { // the row is as it was, whatever has happened since
			twin = h.fromFile
		}
	case says(h.imported, e):
		twin = h.imported
	case !final || it.file.old:
		return true
	}
	// A label that turns out not to have been blind is withdrawn, and given again.
	if confessed := twin != nil && twin == h.newest && twin.Blind && !e.Blind && e.Action == labels.Label; twin != nil && !confessed {
		return true
	}

	e.ID = derivedID(e, strconv.Itoa(h.same)) + tag
	if h.newest == nil {
		return false
	}
	if e.Time.IsZero() || twin != nil {
		if e.Time = w.now; e.Time.Before(h.newest.Time) { // it may be from a fast clock
			e.Time = h.newest.Time
		}
	}
	e.Blind = e.Blind && !slices.ContainsFunc(l.Seen, func(s labels.Seen) bool { return s.Spoils(e) })
	if twin != nil {
		undo := *twin
		undo.ID, undo.Action, undo.Value, undo.Note, undo.Time = "u"+e.ID, labels.Undo, "", "", e.Time
		l.Entries = append(slices.Clip(l.Entries), undo)
	}
	return false
}

// Ids that start so are made from the label itself, and so come out the same
// in every store that imports it.
const derivedPrefix = "i"

func derivedID(e *labels.Entry, salt string) string {
	text := make([]byte, 0, 512)
	for _, part := range [...]string{e.Session, e.Item.Name(), e.Rater, string(e.Kind), e.Rubric, string(e.Action), e.Value, e.Note, e.Draw, salt} {
		text = append(append(text, part...), 0)
	}
	sum := binary.BigEndian.AppendUint64(nil, xxhash.Sum64(text))
	return string(hex.AppendEncode(append(text[:0], derivedPrefix...), sum))
}

// sheetTag ends the ids of one sheet's labels, so that its next import can
// tell an edited row from one that another file has corrected since.
func (it item) sheetTag() string {
	if !it.Sheet || it.file.path == "" {
		return ""
	}
	return fmt.Sprintf(".%08x", uint32(xxhash.Sum64String(it.file.path)))
}

// untagged is an id without its sheet's tag, as two stores may have had one
// sheet from different folders.
func untagged(id string) string {
	const derived, tag = len(derivedPrefix) + 16, 9
	if len(id) == derived+tag && id[derived] == '.' && strings.HasPrefix(id, derivedPrefix) {
		return id[:derived]
	}
	return id
}
