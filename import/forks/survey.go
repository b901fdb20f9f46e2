package forks

import (
	"cmp"
	"slices"
	"strings"

	"candor/import/source"
	"candor/sessions"
)

// A survey finds the session of each fork that doesn't name one. Such a fork may
// lie anywhere in an import, so the first that is met has all the files read once
// more. No other import pays for that.
type survey struct {
	mode   string
	placed map[place]*member
	// perFork holds the tags that describe a fork and not its trial, such as a latency.
	perFork map[string]bool
	notices []string

	members []*member
	tools   []sessions.Tool // the last that were met, which most records share
}

// A place is a session's file, and its number there from 1.
type place struct {
	path   string
	number int
}

// A member is a record that is a fork, or that others may be forks of.
type member struct {
	place
	ids     *source.ContentIDs // its file's
	id      string
	unnamed bool
	tags    sessions.Tags
	content source.Content // of its session, if it is unnamed
	joins   bool
	whole   uint64 // the hash of all its messages

	// Only a fork has these.
	earlier uint64 // the hash of the messages before its question
	name    string // that of its follow-up
	named   bool   // the record gives that name
	session *member
}

func (m *member) isFork() bool { return m.name != "" }

// surveyImport surveys the import's files or, if this one is not among them, as a
// pipe is not, this one alone.
func (j *Joiner) surveyImport() *survey {
	s := &survey{mode: j.Mode, placed: map[place]*member{}}
	if !j.In.Import.Has(j.In.Path()) {
		s.addFile(j, j.In.File, j.In.Path())
		s.placeForks()
		return s
	}
	return source.Shared(j.In.Import, "forks", func() *survey {
		for _, path := range j.In.Import.Paths {
			_ = source.WithFile(path, func(f source.File) error { // its own reading reports any error
				s.addFile(j, f, path)
				return nil
			})
		}
		s.placeForks()
		return s
	})
}

func (s *survey) addFile(j *Joiner, f source.File, path string) {
	ids, number := &source.ContentIDs{File: source.Stem(f.Name)}, 0
	j.Reread(f, func(record *source.Found) {
		number++
		session := record.Session
		cut := j.cut(record)
		mayJoin := record.Joins && session.Parent == "" && hasExchange(session.Messages)
		if !mayJoin && (record.Joins || !record.Unnamed || cut == 0) {
			return
		}
		m := &member{
			place: place{path, number}, ids: ids, id: strings.Clone(session.ID), unnamed: record.Unnamed,
			joins: mayJoin, whole: hashTrial(session, session.Messages),
		}
		for _, t := range session.Tags { // copied, so as not to keep the transcript
			m.tags = append(m.tags, sessions.Tag{Name: strings.Clone(t.Name), Value: strings.Clone(t.Value)})
		}
		basis := *cmp.Or(record.IDBasis, session)
		if cut > 0 {
			given := findTag(m.tags, nameKeys).Value
			m.name, m.named = cmp.Or(strings.TrimSpace(given), sessions.QuestionName(session.Messages[cut].Text)), given != ""
			m.earlier = hashTrial(session, session.Messages[:cut])
			basis.Messages, basis.Error = basis.Messages[:max(0, lastUserTurn(basis.Messages))], ""
		}
		if m.unnamed {
			basis.Tools = s.keepTools(basis.Tools)
			m.content = source.ContentOf(&basis)
		}
		s.members = append(s.members, m)
	})
}

// keepTools copies what goes into an id, so as not to keep the transcript.
func (s *survey) keepTools(tools []sessions.Tool) []sessions.Tool {
	if !slices.EqualFunc(tools, s.tools, func(a, b sessions.Tool) bool { return a.Name == b.Name && a.Description == b.Description }) {
		s.tools = nil
		for _, t := range tools {
			s.tools = append(s.tools, sessions.Tool{Name: strings.Clone(t.Name), Description: strings.Clone(t.Description)})
		}
	}
	return s.tools
}

// sessionTags returns those of a fork's tags that are its session's.
func (s *survey) sessionTags(tags sessions.Tags) sessions.Tags {
	return slices.DeleteFunc(withoutTags(tags, nameKeys), func(t sessions.Tag) bool { return s.perFork[t.Name] })
}
