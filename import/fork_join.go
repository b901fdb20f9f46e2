package importer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"candor/sessions"
)

// The look-ahead in which records are compared.
const (
	windowItems = 4000
	windowBytes = 12 << 20
)

// A joiner finds the forks that don't name their parent, and gives those of
// one trial the same session.
type joiner struct {
	window []*item
	size   int
	off    bool // the first window showed no forks
	evidence

	trials  map[uint64][]trial // by pairing key, in order
	byID    map[string]trial   // kept only while it is unproven whether forks share an id
	arrived map[slot]int
	told    bool
}

// A trial is the session that some forks belong to.
type trial struct {
	id     string
	tags   sessions.Tags
	parent bool // it has a record of its own
}

// A slot counts one question's forks, or with no name the parents, under one
// pairing key. Identical trials are paired by that count.
type slot struct {
	key  uint64
	name string
}

func (r *reader) joinForks(it *item) error {
	j := &r.forks
	if len(j.window) == 0 && (it.shape == nil || j.off) {
		return r.place(it)
	}
	j.window, j.size = append(j.window, it), j.size+len(it.Raw)
	if len(j.window) < windowItems && j.size < windowBytes {
		return nil
	}
	j.learn(j.window, true)
	if j.off = j.prefixes == nil; j.off {
		return r.releaseForks(len(j.window))
	}
	// Half stays, so that no trial's forks fall on both sides of every window.
	return r.releaseForks((len(j.window) + 1) / 2)
}

// releaseForks sends on the first n items of the window.
func (r *reader) releaseForks(n int) error {
	j := &r.forks
	if n == len(j.window) && !j.off {
		j.learn(j.window, false)
	}
	// Parents first, since they have the ids, and may follow their forks.
	for _, it := range j.window {
		if it.shape != nil && it.joins && j.prefixes[it.shape.whole] && !r.isFork(it) {
			r.trialOf(it, it.shape.whole, "")
			it.shape = nil
		}
	}
	released := j.window[:n]
	j.window = slices.Clone(j.window[n:])
	for _, it := range released {
		j.size -= len(it.Raw)
		if err := r.place(it); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) isFork(it *item) bool {
	j, sh := &r.forks, it.shape
	return sh != nil && sh.cut > 0 && (r.opts.Followups == followLastTurn ||
		j.prefixes != nil && (j.prefixes[sh.before] || j.questions[sh.question] && !j.strict || sh.name != ""))
}

// place splits an item if it is a fork, and delivers it.
func (r *reader) place(it *item) error {
	if !r.isFork(it) {
		if why := r.caveat(it); why != "" {
			told := notice("%s", why)
			told.Line, told.Format, told.from = it.Line, it.Format, it.from
			if err := r.deliver(told); err != nil {
				return err
			}
		}
		return r.deliver(it)
	}
	j, s, sh := &r.forks, it.Session, it.shape
	f := followupOf(s.Messages[sh.cut:])
	f.Name = cmp.Or(sh.name, s.Tags.Get(j.nameTag))
	it.makeFork(s.Messages[:sh.cut], f)
	s.Tags = withoutTags(s.Tags, nameKeys)
	if j.prefixes == nil || !it.joins {
		if s.ID == "" {
			it.content = contentHash(s)
		}
		return r.deliver(it)
	}
	t := r.trialOf(it, sh.before, s.Followups[0].Name)
	s.ID, s.Tags, it.Waits = t.id, slices.Clone(t.tags), t.parent
	if !j.told {
		j.told = true
		told := notice("%s", j.explain())
		told.Line, told.Format, told.from = it.Line, it.Format, it.from
		if err := r.deliver(told); err != nil {
			return err
		}
	}
	return r.deliver(it)
}

// caveat explains a record that the user would expect to be split, or labelled.
func (r *reader) caveat(it *item) string {
	switch sh := it.shape; {
	case it.Fork && len(it.Labels) == 0 && findTag(it.Session.Tags, columnNames[colLabel]).Value != "":
		return fmt.Sprintf("a follow-up's %q is not read as a label; put it under \"labels\", or use --map", clip(findTag(it.Session.Tags, columnNames[colLabel]).Name))
	case sh == nil:
	case r.opts.Followups == followLastTurn:
		return "sessions with only one exchange have no follow-up, and are kept whole"
	case sh.name != "":
		return "some records name a follow-up, but none near them repeats their messages, so they are kept whole; " +
			"--followups last-turn splits them"
	}
	return ""
}

// trialOf returns the trial of a fork with that name, or with none of a parent.
func (r *reader) trialOf(it *item, prefix uint64, name string) trial {
	j, s := &r.forks, it.Session
	if j.trials == nil {
		j.trials, j.byID, j.arrived = map[uint64][]trial{}, map[string]trial{}, map[slot]int{}
	}
	h := newHasher()
	h.number(prefix)
	var shared sessions.Tags
	for _, t := range factors(s) {
		if !j.perFork[t.Name] && !j.unproven[t.Name] {
			h.add(t.Name, t.Value)
		}
		if !j.perFork[t.Name] && t.Name != idFactor {
			shared = append(shared, t)
		}
	}
	if t, ok := j.byID[s.ID]; ok && name != "" {
		return t
	}
	at := slot{h.Sum64(), name}
	n := j.arrived[at]
	j.arrived[at]++
	if n < len(j.trials[at.key]) {
		t := j.trials[at.key][n]
		if name == "" { // its forks have gone before it, under their own id
			s.ID, s.Tags, it.Native = t.id, slices.Clone(t.tags), false
		}
		return t
	}
	if name != "" {
		s.Tags = shared
	}
	if s.ID == "" {
		s.ID = cmp.Or(it.from, r).contentID(contentHash(s))
	}
	t := trial{s.ID, slices.Clone(s.Tags), name == ""}
	j.trials[at.key] = append(j.trials[at.key], t)
	if j.unproven != nil {
		j.byID[t.id] = t
	}
	return t
}

func (j *joiner) explain() string {
	told := "records that repeat the same messages and end in different questions were joined as the follow-ups of one session"
	varying := slices.DeleteFunc(slices.Sorted(maps.Keys(j.perFork)), func(name string) bool {
		return !j.perFork[name] || name == idFactor || name == j.nameTag || slices.Contains(nameKeys, plain(name))
	})
	if len(varying) > 0 {
		told += ", without the tags on which they differ (" + clip(strings.Join(varying, ", ")) + ")"
	}
	return told + "; --followups none keeps them apart"
}
