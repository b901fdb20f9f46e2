package ingest

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"candor/sessions"
	"candor/store"
)

// fileLabels is what the writer remembers of one file's labels.
type fileLabels struct {
	rubrics map[string]*rubricUse // by the name that the file gives, or ""
	begun   bool
	old     bool             // a sheet that has been imported just as it is
	rows    map[voter]string // the label that a sheet has given so far, and its row
}

// maxLabels bounds one session's log, which every later label is compared with.
const maxLabels = 10_000

type voter struct {
	seq                     uint64
	question, rubric, rater string
}

// addLabel stores a label in l or, if l is nil, with the session that it names.
func (w *writer) addLabel(it item, l *store.Log, e sessions.Entry) (err error) {
	if l == nil {
		if err = w.beginLabels(it); err != nil {
			return err
		}
		if err = w.resolveHandle(&e); err != nil {
			return err
		}
	}
	if err = w.matchRubric(it, &e); err != nil {
		return err
	}
	if l == nil {
		if l, err = w.tx.Mention(e.Session); err != nil {
			return err
		}
		if err = matchQuestion(l, &e); err != nil {
			return err
		}
	}
	e.Session, e.Rater = l.ID, w.spellRater(&e)
	if w.known(it, l, &e) {
		return nil
	}
	if len(l.Entries) >= maxLabels {
		return refuse("the session %s has %d labels, which is the most that one may have; is the session column right?", l.ID, maxLabels)
	}
	if e.Time.IsZero() {
		e.Time = w.now
	}
	if e.Revision == 0 {
		e.Revision = len(l.Revisions)
	}
	if l.Entries == nil {
		l.Entries = it.Labels[:0] // each is copied out before its place is written
	}
	l.Entries = append(l.Entries, e)
	if w.result.Labels++; len(l.Revisions) == 0 {
		w.result.Unmatched++
		w.unmatched[l.Seq]++
	}
	return nil
}

func (w *writer) beginLabels(it item) error {
	if it.file.begun {
		return nil
	}
	it.file.begun, it.file.old, it.file.rows = true, w.sources.isOld(it.file.name, it.file.hash.ready()), map[voter]string{}
	_, err := w.source(it)
	return err
}

// resolveHandle finds the session behind a row of a blind sheet.
func (w *writer) resolveHandle(e *sessions.Entry) error {
	id := sessions.HandleDraw(strings.ToLower(e.Session))
	if id == "" {
		e.Session = w.Prefix + e.Session
		return nil
	}
	if _, loaded := w.draws[id]; !loaded {
		if err := w.loadHandles(id); err != nil {
			return err
		}
	}
	session, ok := w.handles[strings.ToLower(e.Session)]
	if !ok {
		return refuse("%s is not on a sheet drawn from this store; import the sheet where `candor sample` made it", e.Session)
	}
	if e.Session, e.Draw = session, id; e.Rubric == "" && w.Rubric == "" {
		e.Rubric = w.draws[id]
	}
	return nil
}

func (w *writer) loadHandles(id string) error {
	if w.draws == nil {
		w.draws, w.handles = map[string]string{}, map[string]string{}
	}
	w.draws[id] = ""
	draws, err := w.tx.Draws()
	at := slices.IndexFunc(draws, func(d *sessions.Draw) bool { return d.ID == id })
	if err != nil || at < 0 {
		return err
	}
	w.draws[id] = draws[at].Rubric
	for _, m := range draws[at].Members {
		row, err := w.tx.Row(m.Seq)
		if err != nil {
			return err
		}
		w.handles[sessions.Handle(id, row.ID)] = strings.Clone(row.ID)
	}
	return nil
}

// matchQuestion refuses a typed question that the session was never asked,
// since its label would stand beside no answer.
func matchQuestion(l *store.Log, e *sessions.Entry) error {
	if e.Question == "" || e.ID != "" {
		return nil
	}
	forks := l.Forks()
	if len(forks) == 0 || slices.Contains(forks, e.Question) {
		return nil
	}
	at := slices.IndexFunc(forks, func(name string) bool { return strings.EqualFold(name, e.Question) })
	if at < 0 {
		return refuse("the session %s has no follow-up %q; it has %s", l.ID, e.Question, strings.Join(forks, ", "))
	}
	e.Question = forks[at]
	return nil
}

// spellRater keeps "Ana" and "ana" from becoming two raters.
func (w *writer) spellRater(e *sessions.Entry) string {
	name := e.Rater
	switch {
	case name == "" && e.Kind == sessions.Judge:
		return string(sessions.Judge)
	case name == "":
		return w.Rater
	case e.ID != "": // an export, in which both may be meant
		return name
	}
	lower := strings.ToLower(name)
	if lower == string(sessions.Judge) || lower == string(sessions.Human) {
		return lower
	}
	if known, ok := w.raters[lower]; ok {
		return known
	}
	if at := slices.IndexFunc(w.catalog.Uses, func(u sessions.Use) bool { return strings.EqualFold(u.Rater, name) }); at >= 0 {
		name = w.catalog.Uses[at].Rater
	}
	w.raters[lower] = name
	return name
}

// known reports whether the log has this label already. If not, e gets its id.
func (w *writer) known(it item, l *store.Log, e *sessions.Entry) bool {
	sameVoter := func(old *sessions.Entry) bool {
		return old.Question == e.Question && old.Rubric == e.Rubric && old.Rater == e.Rater && old.Kind == e.Kind
	}
	sameLabel := func(old *sessions.Entry) bool {
		return old.Action == e.Action && old.Value == e.Value && slices.Equal(strings.Fields(old.Note), strings.Fields(e.Note))
	}
	find := func() int {
		return slices.IndexFunc(l.Entries, func(old sessions.Entry) bool { return old.ID == e.ID })
	}
	if e.ID != "" {
		at := find()
		if at < 0 {
			return false
		}
		if old := &l.Entries[at]; sameVoter(old) && sameLabel(old) {
			return true
		} else if sameVoter(old) {
			// An exported row was edited, in a file that shows everybody's labels.
			e.ID, e.Time, e.Blind = derivedID(e, old.ID), w.now, false
			return find() >= 0
		}
	}

	// It has no id of its own, so it can only be known by what it says.
	var same int
	var last *sessions.Entry
	for i := range l.Entries {
		if old := &l.Entries[i]; sameVoter(old) && strings.HasPrefix(old.ID, derivedPrefix) {
			if last = old; sameLabel(old) {
				same++
			}
		}
	}
	// Only a sheet that is new or edited can go back to an earlier label.
	if edited := it.Sheet && w.noteRow(it, l, e); same > 0 && (!edited || sameLabel(last)) {
		return true
	}
	e.ID = derivedID(e, strconv.Itoa(same))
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
