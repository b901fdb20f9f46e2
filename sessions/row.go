package sessions

import "slices"

// A Row is the little that a tally needs to know of one session.
type Row struct {
	Seq       uint64 // the session's number in its store, from 1
	ID        string
	Revision  int  // 0 while only labels mention the session
	Removed   bool // its transcript was taken out
	Model     string
	Condition string
	Outcome   Outcome
	Source    string
	Tags      Tags
	Offered   bool     // the model had tools
	Called    []string // the tools that were called, each once
	Calls     int
	Results   int
	Forks     []Fork
	Votes     []Vote
}

// A Fork is a follow-up without its text.
type Fork struct {
	Name   string
	Failed bool
}

// HasTranscript is false for a session that only labels mention.
func (r *Row) HasTranscript() bool { return r.Revision > 0 }

// HasVote reports whether any rater of that kind has an entry on the session.
func (r *Row) HasVote(kind Kind) bool {
	for i := range r.Votes {
		if r.Votes[i].Kind == kind {
			return true
		}
	}
	return false
}

// Sample names the sample that the session is one epoch of, or is "".
func (r *Row) Sample() string {
	if r.Tags.Get(TagEpoch) == "" || r.Tags.Get(TagSample) == "" {
		return ""
	}
	return r.Model + "\x00" + r.Tags.Get(TagRun) + "\x00" + r.Tags.Get(TagTask) + "\x00" + r.Tags.Get(TagSample)
}

// Describe sets the fields that come from the transcript.
func (r *Row) Describe(s *Session) {
	r.Model, r.Condition, r.Tags, r.Outcome = s.Model, s.Condition, s.Tags, s.Outcome()
	r.Offered, r.Called, r.Calls, r.Results = len(s.Tools) > 0, nil, 0, 0
	for i := range s.Messages {
		m := &s.Messages[i]
		if m.Role == ToolRole {
			r.Results++
		}
		if r.Model == "" && m.Role == Assistant {
			r.Model = m.Model
		}
		r.Calls += len(m.Calls)
		for _, c := range m.Calls {
			r.Called = append(r.Called, c.Name)
		}
	}
	slices.Sort(r.Called)
	r.Called = slices.Compact(r.Called)
	r.Forks = make([]Fork, len(s.Followups))
	for i, f := range s.Followups {
		r.Forks[i] = Fork{f.Name, f.Error != ""}
	}
}

// Clone returns a copy that outlives the scan that produced r.
func (r *Row) Clone() *Row {
	c := *r
	c.Tags, c.Called, c.Forks, c.Votes = slices.Clone(r.Tags), slices.Clone(r.Called), slices.Clone(r.Forks), slices.Clone(r.Votes)
	return &c
}

// Items appends to buf what the scheme's rubric labels in this session: its
// answers, or the session itself as one item with no name.
func (r *Row) Items(scheme *Scheme, buf []Fork) []Fork {
	start := len(buf)
	buf = append(buf, r.Forks...)
	var onAnswers, onSession bool
	for i := range r.Votes {
		v := &r.Votes[i]
		switch {
		case v.Rubric != scheme.Name || !v.Stands():
		case v.Question == "":
			onSession = true
		default:
			onAnswers = true
			// Labels can arrive before the transcript that holds their answers.
			if !slices.ContainsFunc(buf[start:], func(f Fork) bool { return f.Name == v.Question }) {
				buf = append(buf, Fork{Name: v.Question})
			}
		}
	}
	if !onAnswers && (onSession || scheme.Unit == PerSession || scheme.WholeSessions && len(r.Forks) == 0) {
		return append(buf[:start], Fork{})
	}
	return buf
}
