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

	"candor/sessions"
	"candor/store"
)

func sameVoter(a, b *sessions.Entry) bool {
	return a.Question == b.Question && a.Rubric == b.Rubric && a.Rater == b.Rater && a.Kind == b.Kind
}

// sameLabel allows for what a spreadsheet does to a note's spaces.
func sameLabel(a, b *sessions.Entry) bool {
	return a.Action == b.Action && a.Value == b.Value && slices.Equal(strings.Fields(a.Note), strings.Fields(b.Note))
}

// known reports whether the log has this label already. If not, e gets its id
// and, if it revises an earlier label, a time and blindness to match.
func (w *writer) known(it item, l *store.Log, e *sessions.Entry) bool {
	var twin *sessions.Entry // the entry that says the same
	if e.ID != "" {
		at := slices.IndexFunc(l.Entries, func(old sessions.Entry) bool { return old.ID == e.ID })
		if at < 0 {
			return false
		}
		if old := &l.Entries[at]; sameVoter(old, e) && sameLabel(old, e) {
			twin = old
		} else if sameVoter(old, e) { // an exported row was edited, in a file that shows everybody's labels
			e.Time, e.Blind = time.Time{}, false
		}
	}

	// With no id of its own, it can only be known by what it says.
	var same int
	var last, newest *sessions.Entry
	for i := range l.Entries {
		old := &l.Entries[i]
		if !sameVoter(old, e) {
			continue
		}
		if newest == nil || !old.Time.Before(newest.Time) {
			newest = old
		}
		if strings.HasPrefix(old.ID, derivedPrefix) {
			if last = old; sameLabel(old, e) {
				same++
			}
		}
	}
	// Only a sheet that is new or edited can go back to an earlier label.
	if edited := it.Sheet && w.noteRow(it, l, e); twin == nil && same > 0 {
		if sameLabel(last, e) {
			twin = last
		} else if !edited {
			return true
		}
	}
	// A label that turns out not to have been blind is withdrawn, and given again.
	if confessed := twin != nil && twin == newest && twin.Blind && !e.Blind && e.Action == sessions.Label; twin != nil && !confessed {
		return true
	}

	e.ID = derivedID(e, strconv.Itoa(same))
	if newest == nil {
		return false
	}
	if e.Time.IsZero() || twin != nil {
		if e.Time = w.now; e.Time.Before(newest.Time) { // it may be from a fast clock
			e.Time = newest.Time
		}
	}
	e.Blind = e.Blind && !slices.ContainsFunc(l.Seen, func(s sessions.Seen) bool { return s.Tells(e.Rater, e.Question, e.Rubric) })
	if twin != nil {
		undo := *twin
		undo.ID, undo.Action, undo.Value, undo.Note, undo.Time = "u"+e.ID, sessions.Undo, "", "", e.Time
		l.Entries = append(slices.Clip(l.Entries), undo)
	}
	return false
}

// noteRow tells of a sheet that labels one item twice, and reports whether the
// sheet is one that has not been imported like this before.
func (w *writer) noteRow(it item, l *store.Log, e *sessions.Entry) bool {
	key := voter{l.Seq, e.Question, e.Rubric, e.Rater}
	if earlier, ok := it.file.rows[key]; ok && !strings.HasPrefix(earlier, e.Value+" on row ") && e.HasValue() && e.Time.IsZero() {
		w.notice(it, fmt.Sprintf("%s labelled this item %s too; the later row, %s, stands", e.Rater, earlier, e.Value))
	}
	it.file.rows[key] = fmt.Sprintf("%s on row %d", e.Value, it.Line)
	return !it.file.old
}

// Ids that start so are made from the label itself, and so come out the same
// in every store that imports it.
const derivedPrefix = "i"

func derivedID(e *sessions.Entry, salt string) string {
	text := make([]byte, 0, 512)
	for _, part := range [...]string{e.Session, e.Question, e.Rater, string(e.Kind), e.Rubric, string(e.Action), e.Value, e.Note, salt} {
		text = append(append(text, part...), 0)
	}
	sum := binary.BigEndian.AppendUint64(nil, xxhash.Sum64(text))
	return string(hex.AppendEncode(append(text[:0], derivedPrefix...), sum))
}
