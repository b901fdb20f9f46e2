package importer

import (
	"maps"
	"slices"

	"candor/sessions"
)

// maxUnnamedForks is the most questions taken for forks of one session on
// repetition alone. More suggests a few-shot prompt that a data set shares.
const maxUnnamedForks = 20

// trialKeys always tell trials apart, whatever else two records share.
var trialKeys = []string{"trial", "trialid", "epoch", "rep", "repeat", "repetition", "replicate", "sample", "sampleid", "sessionid", "conversationid"}

// idFactor stands for a record's id among the names of its tags.
const idFactor = "\x00id"

// A shape is what a record would be as a fork, and as the parent of forks.
type shape struct {
	whole    uint64 // its hash as a parent
	before   uint64 // the hash of all before its last user turn
	cut      int    // where that turn is; 0 if no exchange precedes it
	question string
	name     string
	answered bool
}

func shapeOf(it *item, lastTurn bool) *shape {
	s := it.Session
	if !it.joins && !lastTurn || !hasExchange(s.Messages) {
		return nil
	}
	hash := func(messages []sessions.Message) uint64 {
		h := newHasher()
		h.add(s.Model, s.Condition, findTag(s.Tags, trialKeys).Value)
		h.messages(messages)
		return h.Sum64()
	}
	sh := &shape{whole: hash(s.Messages)}
	if cut := lastUserTurn(s.Messages); hasExchange(s.Messages[:cut]) {
		sh.before, sh.cut, sh.question = hash(s.Messages[:cut]), cut, s.Messages[cut].Text
		sh.name, sh.answered = findTag(s.Tags, nameKeys).Value, hasExchange(s.Messages[cut:]) || s.Error != ""
	}
	return sh
}

// Evidence is what the records seen so far show about how a file logs forks.
type evidence struct {
	// strict is for records of different files, which may only share a greeting:
	// forks then need names, one id, or a record of the session itself.
	strict    bool
	prefixes  map[uint64]bool // of sessions that were forked
	questions map[string]bool // that were asked on forks
	// perFork holds the tags, and perhaps the id, that differ among a trial's forks.
	perFork map[string]bool
	// unproven holds those that might, when no trial had two forks in view. They
	// are kept, but don't pair.
	unproven map[string]bool
	nameTag  string // a loose name key that turned out to name the question
}

// learn looks for records that repeat the same messages and then part ways.
// open is true if more records follow, among which a named fork may have kin.
func (e *evidence) learn(window []*item, open bool) {
	forks, parents := map[uint64][]*item{}, map[uint64][]*item{}
	for _, it := range window {
		if sh := it.shape; sh != nil && it.joins {
			if parents[sh.whole] = append(parents[sh.whole], it); sh.cut > 0 && sh.answered {
				forks[sh.before] = append(forks[sh.before], it)
			}
		}
	}
	votes := map[string]int{}
	var proven []*item
	for prefix, group := range forks {
		questions, named := map[string]bool{}, true
		for _, it := range group {
			questions[it.shape.question], named = true, named && it.shape.name != ""
		}
		several := len(questions) > 1 && (named || len(questions) <= maxUnnamedForks)
		if !several && (!named || parents[prefix] == nil && !open) {
			continue
		}
		id := group[0].Session.ID
		oneID := id != "" && !slices.ContainsFunc(group, func(it *item) bool { return it.Session.ID != id })
		if e.strict && !named && !oneID && parents[prefix] == nil {
			continue
		}
		if e.prefixes == nil {
			e.prefixes, e.questions = map[uint64]bool{}, map[string]bool{}
		}
		e.prefixes[prefix] = true
		maps.Copy(e.questions, questions)
		proven = append(proven, group...)
		if several || parents[prefix] != nil {
			vote(votes, group, parents[prefix])
		}
	}
	if e.perFork != nil || proven == nil {
		return // trials that are already paired must stay so
	}
	e.perFork = map[string]bool{}
	for name, shared := range votes {
		e.perFork[name] = shared <= 0
	}
	if len(votes) == 0 {
		e.unproven = varied(proven)
	}
	e.nameTag = namingTag(proven, e.perFork)
}

// varied returns the tags that seldom repeat, and so are no factors of a study.
func varied(forks []*item) map[string]bool {
	values := map[sessions.Tag]bool{}
	for _, it := range forks {
		for _, t := range it.Session.Tags {
			values[t] = true
		}
	}
	counts, names := map[string]int{}, map[string]bool{idFactor: true}
	for t := range values {
		if counts[t.Name]++; 2*counts[t.Name] > len(forks) {
			names[t.Name] = true
		}
	}
	return names
}

func factors(s *sessions.Session) []sessions.Tag {
	return append(slices.Clip(s.Tags), sessions.Tag{Name: idFactor, Value: s.ID})
}

// vote counts, for each tag, the forks that share its value with a parent or,
// if no parent was logged, with a fork on another question, less those that don't.
func vote(votes map[string]int, forks, parents []*item) {
	asked, shared := map[sessions.Tag]string{}, map[sessions.Tag]bool{}
	for _, it := range parents {
		for _, t := range factors(it.Session) {
			shared[t] = true
			votes[t.Name] += 0 // so that a tag of parents alone is known, and doesn't pair
		}
	}
	for _, it := range forks {
		for _, t := range factors(it.Session) {
			if question, ok := asked[t]; ok && question != it.shape.question && parents == nil {
				shared[t] = true
			}
			asked[t] = it.shape.question
		}
	}
	for _, it := range forks {
		for _, t := range factors(it.Session) {
			if shared[t] {
				votes[t.Name]++
			} else {
				votes[t.Name]--
			}
		}
	}
}

// namingTag returns the loose name key that has one value for each question.
func namingTag(forks []*item, perFork map[string]bool) string {
	for _, key := range looseNameKeys {
		names := map[string]string{}
		if perFork[key] && !slices.ContainsFunc(forks, func(it *item) bool {
			name, before := it.Session.Tags.Get(key), names[it.shape.question]
			names[it.shape.question] = name
			return !isName(name) || before != "" && before != name
		}) {
			return key
		}
	}
	return ""
}
