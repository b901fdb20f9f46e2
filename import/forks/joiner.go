package forks

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"candor/import/source"
	"candor/sessions"
)

// A Joiner is shown one file's sessions in order, and splits those that are forks.
type Joiner struct {
	In   *source.Input
	Mode string
	// Reread visits a file's sessions as they are without any joining.
	Reread func(f source.File, visit func(*source.Found))

	seen       int // sessions so far
	survey     *survey
	lookalikes *lookalikes
}

// Place takes a session that has its id. If it is a fork, Place splits it and gives
// it the id of the session that it belongs to. It returns what to tell the user.
func (j *Joiner) Place(record *source.Found) (notices []string) {
	j.seen++
	s := record.Session
	switch {
	case j.Mode == None || record.Fork || record.Origin != nil || len(s.Followups) > 0:
		return nil
	case s.Parent != "" && record.Joins:
		if !s.Subagent {
			splitChild(record)
		}
	case j.cut(record) > 0:
		notices = j.split(record)
	case j.Mode == LastTurn && hasExchange(s.Messages):
		return []string{"sessions with only one exchange have no follow-up, and are kept whole"}
	case record.Joins && j.looksForked(s):
		return []string{"some records repeat the same messages and then ask different questions. Each was kept as a session of its own; " +
			"if they are forks of one session, --followups last-turn joins them"}
	}
	if label := findTag(s.Tags, labelKeys); record.Fork && len(record.Labels) == 0 && label.Value != "" {
		notices = append(notices, fmt.Sprintf(`a follow-up's %q is not read as a label; put it under "labels", or use --map`, source.Clip(label.Name)))
	}
	return notices
}

// cut returns the place of the turn that is to be a follow-up, or 0.
func (j *Joiner) cut(record *source.Found) int {
	s := record.Session
	cut := lastUserTurn(s.Messages)
	if cut < 0 || !hasExchange(s.Messages[:cut]) {
		return 0
	}
	if j.Mode == LastTurn || record.Joins && findTag(s.Tags, nameKeys).Value != "" && !acts(s.Messages[cut:]) {
		return cut
	}
	return 0
}

// split makes a follow-up of a record's last turn, and finds its session.
func (j *Joiner) split(record *source.Found) (notices []string) {
	s, cut := record.Session, j.cut(record)
	if !record.Joins && !record.Unnamed {
		makeFork(record, s.Messages[:cut], followupOf(s.Messages[cut:]))
		return nil
	}
	if j.survey == nil {
		j.survey = j.surveyImport()
	}
	placed := j.survey.placed[place{j.In.Path(), j.seen}]
	if placed == nil { // other records were forked from the whole of it
		return nil
	}
	f := followupOf(s.Messages[cut:])
	f.Name = placed.name
	makeFork(record, s.Messages[:cut], f)
	moveTo(record, placed.session.id)
	record.Unnamed, record.Waits = placed.session.unnamed, !placed.session.isFork()
	s.Tags, s.Tokens = j.survey.sessionTags(s.Tags), 0
	return j.survey.notices
}

// lookalikes remembers how the first records of an import went on after their
// earlier messages.
type lookalikes struct {
	sync.Mutex
	question map[uint64]uint64 // hashes of each
	told     bool
}

const maxLookalikes = 20_000

// looksForked is true, once in an import, for a record that has the earlier
// messages of another and then asks something else.
func (j *Joiner) looksForked(s *sessions.Session) bool {
	cut := lastUserTurn(s.Messages)
	if cut < 0 || !hasExchange(s.Messages[:cut]) || !hasExchange(s.Messages[cut:]) || j.seen > maxLookalikes {
		return false
	}
	if j.lookalikes == nil {
		j.lookalikes = source.Shared(j.In.Import, "lookalikes", func() *lookalikes { return &lookalikes{question: map[uint64]uint64{}} })
	}
	earlier, question := hashTrial(s, s.Messages[:cut]), hashTrial(s, s.Messages[cut:cut+1])
	l := j.lookalikes
	l.Lock()
	defer l.Unlock()
	first := cmp.Or(l.question[earlier], question)
	if len(l.question) < maxLookalikes {
		l.question[earlier] = first
	}
	if l.told || first == question {
		return false
	}
	l.told = true
	return true
}

// trialKeys always tell trials apart, whatever else two records share.
var trialKeys = []string{"trial", "trialid", "epoch", "rep", "repeat", "repetition", "replicate", "sample", "sampleid", "sessionid", "conversationid"}

// hashTrial is the same for records of one trial that hold these messages.
func hashTrial(s *sessions.Session, messages []sessions.Message) uint64 {
	h := source.NewHasher()
	h.Add(s.Model, s.Condition)
	for _, t := range s.Tags {
		if slices.Contains(trialKeys, source.Plain(t.Name)) {
			h.Add(t.Value)
		}
	}
	h.Messages(messages)
	return h.Sum64()
}
