package ingest

import (
	"cmp"
	"slices"

	"candor/internal/labels"
	"candor/sessions"
	"candor/store"
)

// addSession returns the session's log, or nil for a fork that must wait.
func (w *writer) addSession(it item) (*store.Log, error) {
	id := w.Prefix + it.Session.ID
	if it.Waits {
		switch known, err := w.hasTranscript(id); {
		case err != nil:
			return nil, err
		case !known && !w.ending:
			w.waiting = append(w.waiting, it)
			return nil, nil
		case !known && len(it.Session.Messages) == 0:
			return nil, refuse("this is a follow-up of %q, which is neither in this import nor in the store", id)
		}
	}
	l, err := w.tx.Mention(id)
	if err != nil {
		return nil, err
	}
	it.Session.ID = id
	if len(l.Revisions) == 0 {
		if w.result.Sessions++; len(l.Entries) > 0 && l.Row().Removed {
			w.noticeOnce(it, "human labels that were kept when sessions were removed have joined the sessions with their ids; check them if the text has changed")
		}
		w.result.Unmatched -= w.unmatched[l.Seq]
		if len(w.Set) > 0 {
			l.Retaggings = append(l.Retaggings, sessions.Retagging{Time: w.now, Factors: w.Set})
		}
		return l, w.addRevision(it, l, it.Session)
	}

	next, err := w.nextRevision(it, l)
	var factors []sessions.Tag
	if err == nil {
		factors, err = w.newFactors(l)
	}
	switch {
	case err != nil:
		return nil, err
	case next == nil && factors == nil:
		if w.result.Unchanged++; w.founded[l.Revisions[0].Source] && l.Revisions[0].Source != it.file.source && !it.Fork && it.Origin == nil {
			w.noticeOnce(it, "it repeats sessions of another file in this import, which are counted once; if they are separate trials, import it with --prefix")
		}
	case it.Fork:
		w.result.Joined++
	case !w.founded[l.Revisions[0].Source]:
		w.result.Updated++
	}
	if factors != nil {
		if err := w.tx.Retag(l, sessions.Retagging{Time: w.now, Factors: factors}); err != nil {
			return nil, err
		}
	}
	if next == nil {
		return l, nil
	}
	return l, w.addRevision(it, l, next)
}

// hasTranscript is false for a session that is unknown, or known only by labels.
func (w *writer) hasTranscript(id string) (bool, error) {
	seq, err := w.tx.Find(id)
	if err != nil || seq == 0 {
		return false, err
	}
	l, err := w.tx.Log(seq)
	if err != nil {
		return false, err
	}
	return len(l.Revisions) > 0, nil
}

func (w *writer) addRevision(it item, l *store.Log, s *sessions.Session) error {
	source, err := w.source(it)
	if len(l.Revisions) == 0 {
		w.founded[source] = true
	}
	it.file.revised = l.ID
	merged := s != it.Session
	if src, _ := w.tx.Source(source); err == nil && len(s.Followups) > 0 && !src.Asks {
		src.Asks = true
		err = w.tx.PutSource(source, src)
	}
	return cmp.Or(err, w.tx.AddRevision(l, s, store.Revision{Source: source, Line: line(it.Found), Joined: merged}, it.Raw))
}

// nextRevision returns what the session becomes with this record, or nil if
// the record holds nothing new.
func (w *writer) nextRevision(it item, l *store.Log) (*sessions.Session, error) {
	// An export lists a session's revisions in turn, and they follow each other
	// whatever changed, as when a trial failed twice in different ways.
	if it.Origin != nil && it.file.revised == l.ID && it.Origin.Revision == len(l.Revisions)+1 {
		return it.Session, nil
	}
	old, err := w.tx.Version(l, len(l.Revisions))
	if err != nil {
		return nil, err
	}
	if f := asFork(old, it.Session); f != nil && !it.Fork {
		for i := range it.Labels {
			it.Labels[i].Item = cmp.Or(it.Labels[i].Item, labels.ItemNamed(f.Name))
		}
		return nil, nil
	}
	c := change{old: old, new: it.Session, overlays: l.Factors(), fork: it.Fork, streamed: !it.Native}
	next, difference := c.apply()
	// An earlier revision is old news, not a conflict.
	for n := len(l.Revisions) - 1; n > 0 && difference != ""; n-- {
		if c.old, err = w.tx.Version(l, n); err != nil {
			return nil, err
		}
		if again, differs := c.apply(); again == nil && differs == "" {
			return nil, nil
		}
	}
	if difference != "" {
		return nil, conflict(l.ID, difference)
	}
	if next != nil && old.Error != "" && next.Error == "" && l.Row().HasVote(labels.Human) {
		w.notice(it, "the human labels on "+l.ID+" were given to the failed trial that this record replaces; check them")
	}
	return next, nil
}

func conflict(id, difference string) error {
	return refuse("the store has a different session with the id %q: %s; --prefix keeps both", id, difference)
}

// newFactors returns those of --set that a known session lacks.
func (w *writer) newFactors(l *store.Log) (missing []sessions.Tag, err error) {
	if len(w.Set) == 0 {
		return nil, nil
	}
	s, err := w.tx.Session(l)
	if err != nil {
		return nil, err
	}
	overlays := l.Factors()
	for _, f := range w.Set {
		has := s.Factor(f.Name)
		switch {
		case has == f.Value || slices.Contains(overlays, f): // `candor tag` may have changed it since
		case has == "" || f.Name == "condition" && has == sessions.Unknown:
			missing = append(missing, f)
		default:
			return nil, refuse("the store has the session %q with %s=%s; `candor tag` changes that, and --prefix keeps both", l.ID, f.Name, has)
		}
	}
	return missing, nil
}
