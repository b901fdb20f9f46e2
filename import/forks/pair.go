package forks

import (
	"maps"
	"slices"
	"strings"

	"candor/import/source"
	"candor/sessions"
)

// A group is the records that hold the same messages: whole, or before a question.
// They may be of several trials, since short trials are often identical.
type group struct{ whole, forks []*member }

// maxUnnamedForks is the most questions that --followups last-turn joins to one
// session. More are a few-shot prompt that a data set shares.
const maxUnnamedForks = 20

// joinable reports whether the records ask several questions, or name one and have
// a session to join.
func (g *group) joinable() bool {
	names, named := map[string]bool{}, true
	for _, m := range g.forks {
		names[m.name], named = true, named && m.named
	}
	if named {
		return len(names) > 1 || len(g.whole) > 0
	}
	return len(names) > 1 && len(names) <= maxUnnamedForks
}

// groups returns the joinable groups, in the order of their first forks.
func (s *survey) groups() (groups []*group) {
	byMessages := map[uint64]*group{}
	for _, m := range s.members {
		if m.isFork() && m.joins {
			if byMessages[m.earlier] == nil {
				byMessages[m.earlier] = &group{}
				groups = append(groups, byMessages[m.earlier])
			}
			byMessages[m.earlier].forks = append(byMessages[m.earlier].forks, m)
		}
	}
	for _, m := range s.members {
		if g := byMessages[m.whole]; g != nil && m.joins && !m.named {
			g.whole = append(g.whole, m)
		}
	}
	groups = slices.DeleteFunc(groups, func(g *group) bool { return !g.joinable() })
	for _, g := range groups {
		for _, m := range g.whole {
			m.name = "" // its last turn is part of what the others repeat
		}
	}
	for _, g := range groups {
		g.forks = slices.DeleteFunc(g.forks, func(m *member) bool { return !m.isFork() })
	}
	return groups
}

func (s *survey) placeForks() {
	groups := s.groups()
	s.findPerForkTags(groups)
	sharing := filesThatShareIDs(groups)
	apart := false
	for _, g := range groups {
		apart = !s.pair(g, sharing) || apart
	}
	joined := false
	for _, m := range s.members {
		if m.unnamed && !m.isFork() {
			m.ids.Next(m.content, m.tags) // so that no fork's session takes its id
		}
	}
	for _, m := range s.members {
		if !m.isFork() {
			continue
		}
		if m.session == nil {
			m.session = m
		}
		if m.session == m && m.unnamed {
			m.id = m.ids.Next(m.content, s.sessionTags(m.tags))
		}
		if loose := findTag(m.tags, looseNameKeys); !m.named && s.perFork[loose.Name] && isName(loose.Value) {
			m.name = loose.Value
		}
		s.placed[m.place], joined = m, joined || m.session != m
	}
	s.members = nil
	s.explain(joined, apart)
}

// filesThatShareIDs finds the files in which a fork bears its session's id, and
// not one of its own.
func filesThatShareIDs(groups []*group) map[string]bool {
	paths := map[string]bool{}
	for _, g := range groups {
		first := map[string]*member{}
		for _, m := range slices.Concat(g.whole, g.forks) {
			if other := first[m.id]; other == nil {
				first[m.id] = m
			} else if other.name != m.name {
				paths[m.path], paths[other.path] = true, true
			}
		}
	}
	return paths
}

// findPerForkTags looks for tags whose values most records don't share with the
// others of their group. Unless the user has said that these are forks, that must
// be a measurement or a name: a word may be an arm of the study.
func (s *survey) findPerForkTags(groups []*group) {
	balance, wordy := map[string]int{}, map[string]bool{}
	for _, g := range groups {
		const several = "\x00"
		holder := map[sessions.Tag]string{} // the follow-up of the records that have it
		all := slices.Concat(g.whole, g.forks)
		for _, m := range all {
			for _, t := range m.tags {
				if name, ok := holder[t]; ok && name != m.name {
					holder[t] = several
				} else {
					holder[t] = m.name
				}
			}
		}
		for _, m := range g.forks {
			for _, t := range m.tags {
				if holder[t] == several {
					balance[t.Name]++
				} else {
					balance[t.Name]--
				}
				wordy[t.Name] = wordy[t.Name] || !strings.ContainsAny(t.Value, "0123456789")
			}
		}
	}
	s.perFork = map[string]bool{}
	describesFork := slices.Concat(looseNameKeys, labelKeys, []string{"answer", "grade"})
	for name, shared := range balance {
		key := source.Plain(name)
		if shared <= 0 && !slices.Contains(nameKeys, key) && (s.mode == LastTurn || !wordy[name] || slices.Contains(describesFork, key)) {
			s.perFork[name] = true
		}
	}
}

// pair gives each fork of a group its session: by a shared id, or else by tags and
// then by order. It reports whether any two records came together.
func (s *survey) pair(g *group, sharingIDs map[string]bool) (paired bool) {
	type slot struct {
		tags uint64
		name string
	}
	tagsOf := s.pairingTags(g)
	byID, byTags, filled := map[string]*member{}, map[uint64][]*member{}, map[slot]int{}
	for _, m := range g.whole {
		byID[m.id], byTags[tagsOf(m)] = m, append(byTags[tagsOf(m)], m)
	}
	for _, m := range g.forks {
		at := slot{tagsOf(m), m.name}
		switch n := filled[at]; {
		case sharingIDs[m.path] && !m.unnamed:
			if byID[m.id] == nil {
				byID[m.id] = m
			}
			m.session = byID[m.id]
		case n < len(byTags[at.tags]):
			m.session = byTags[at.tags][n]
			filled[at]++
		default:
			m.session, byTags[at.tags] = m, append(byTags[at.tags], m)
			filled[at]++
		}
		paired = paired || m.session != m || sharingIDs[m.path]
	}
	return paired || len(g.forks) == 0
}

// pairingTags returns a hash of the tags on which a trial's records must agree.
// Where sessions have records of their own, those are the tags that both kinds have.
func (s *survey) pairingTags(g *group) func(*member) uint64 {
	namesIn := func(members []*member) map[string]bool {
		names := map[string]bool{}
		for _, m := range members {
			for _, t := range m.tags {
				names[t.Name] = true
			}
		}
		return names
	}
	onWhole, onForks := namesIn(g.whole), namesIn(g.forks)
	return func(m *member) uint64 {
		h := source.NewHasher()
		for _, t := range s.sessionTags(m.tags) {
			if onForks[t.Name] && (onWhole[t.Name] || len(g.whole) == 0) {
				h.Add(t.Name, t.Value)
			}
		}
		return h.Sum64()
	}
}

func (s *survey) explain(joined, apart bool) {
	if s.mode != LastTurn || joined {
		told := "records that name a follow-up were read as that follow-up of the messages before it"
		if s.mode == LastTurn {
			told = "records that repeat the same messages and end in different questions were joined as the follow-ups of one session"
		}
		if len(s.perFork) > 0 {
			told += ", without the tags on which they differ (" + source.Clip(strings.Join(slices.Sorted(maps.Keys(s.perFork)), ", ")) + ")"
		}
		s.notices = append(s.notices, told+"; --followups none keeps them whole")
	}
	if apart && s.mode != LastTurn {
		s.notices = append(s.notices, "some follow-ups repeat the same messages but have different tags, so they belong to separate sessions; "+
			"if those tags only describe the follow-up, --followups last-turn joins them")
	}
}
