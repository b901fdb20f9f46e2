package ingest

import (
	"slices"
	"strings"

	"candor/internal/labels"
	"candor/internal/sampling"
	"candor/store"
)

// fileLabels is what the writer remembers of one file's labels.
type fileLabels struct {
	rubrics map[string]*rubricUse // by the name that the file gives, or ""
	said    []string              // the notices that are given once
	begun   bool
	old     bool // a sheet that has been imported just as it is
}

// maxLabels bounds one session's log, which every later label is compared with.
const maxLabels = 10_000

// addLabel stores a label in l or, if l is nil, with the session that it names.
func (w *writer) addLabel(it item, l *store.Log, e labels.Entry) (err error) {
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
		if !e.Item.IsAnswer() && e.ID == "" && w.catalog.Rubric(e.Rubric).Unit == labels.PerAnswer && len(l.Row().Forks) > 0 {
			w.noticeOnce(it, "a label with no question is on the whole session, and is not compared with labels on its follow-ups; name the follow-up in a question column")
		}
	}
	e.Session = l.ID
	if e.Kind == "" {
		e.Kind = labels.Human
		if strings.EqualFold(e.Rater, "judge") {
			e.Kind = labels.Judge
		}
	}
	w.spellRater(it, &e)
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
	if err := w.tx.Append(l, &e); err != nil {
		return err
	}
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
	it.file.begun, it.file.old = true, w.sources.hashes[it.file.hash.ready()]
	_, err := w.source(it)
	return err
}

// resolveHandle finds the session behind a row of a blind sheet.
func (w *writer) resolveHandle(e *labels.Entry) error {
	id := sampling.DrawOfToken(strings.ToLower(e.Session))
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
	at := slices.IndexFunc(draws, func(d *sampling.Draw) bool { return d.ID == id })
	if err != nil || at < 0 {
		return err
	}
	w.draws[id] = draws[at].Rubric
	for _, m := range draws[at].Members {
		row, err := w.tx.Row(m.Seq)
		if err != nil {
			return err
		}
		w.handles[sampling.Token(id, row.ID)] = strings.Clone(row.ID)
	}
	return nil
}

// matchQuestion refuses a typed question that the session was never asked,
// since its label would stand beside no answer.
func matchQuestion(l *store.Log, e *labels.Entry) error {
	if !e.Item.IsAnswer() || e.ID != "" {
		return nil
	}
	var forks []string
	for _, f := range l.Row().Forks {
		forks = append(forks, f.Name)
	}
	asked := len(forks) > 0
	for i := 0; !asked && i < min(len(l.Entries), 100); i++ { // with no transcript, earlier labels set the spelling
		forks = append(forks, l.Entries[i].Item.Name())
	}
	if slices.Contains(forks, e.Item.Name()) {
		return nil
	}
	at := slices.IndexFunc(forks, func(name string) bool { return typed(name) == typed(e.Item.Name()) })
	if at < 0 && asked {
		return refuse("the session %s has no follow-up %q; it has %s", l.ID, e.Item.Name(), strings.Join(forks, ", "))
	} else if at < 0 {
		return nil
	}
	e.Item = labels.ItemNamed(forks[at])
	return nil
}

// spellRater fills in the rater, and keeps "Ana" and "ana" from becoming two.
func (w *writer) spellRater(it item, e *labels.Entry) {
	switch {
	case e.Rater == "" && e.Kind == labels.Judge:
		e.Rater = string(labels.Judge)
	case e.Rater == "":
		if e.Rater = w.Rater; strings.EqualFold(e.Rater, string(labels.Judge)) {
			e.Kind = labels.Judge
		}
		if !w.RaterGiven {
			w.noticeOnce(it, "labels that name no rater are recorded as "+e.Rater+"'s; --as names another")
		}
	case e.ID != "": // an export, in which both may be meant
		return
	}
	lower := strings.ToLower(e.Rater)
	if _, ok := w.raters[lower]; !ok {
		if w.raters[lower] = w.catalog.Spelling(e.Rater); lower == string(labels.Judge) || lower == string(labels.Human) {
			w.raters[lower] = lower
		}
	}
	e.Rater = w.raters[lower]
}

func (w *writer) noticeOnce(it item, text string) {
	if !slices.Contains(it.file.said, text) {
		it.file.said = append(it.file.said, text)
		w.notice(it, text)
	}
}
