package traces

import (
	"cmp"
	"encoding/json"
	"slices"

	"candor/sessions"
)

// One call may be recorded in a reply, in its tool's span and in every later prompt.
// Each of those may lack its id or give it another, and spell its arguments differently.

// A call is one that is in the transcript.
type call struct {
	sessions.Call
	likeness string
	span     *span // in which its tool ran, or nil
	result   int   // the step that answers it, or -1
	unasked  bool  // no reply was seen to make it
}

// calls are those of one conversation.
type calls struct {
	all                      []*call
	byID, byLikeness, byTool map[string][]*call
	waiting                  map[string][]*call // by tool: those with neither a span nor a result, and some that have one by now
}

func newCalls() calls {
	return calls{byID: map[string][]*call{}, byLikeness: map[string][]*call{}, byTool: map[string][]*call{}, waiting: map[string][]*call{}}
}

// callLikeness is the same for arguments that differ only in spacing, escapes and the order of keys.
func callLikeness(c sessions.Call) string {
	var arguments any
	if json.Unmarshal([]byte(c.Arguments), &arguments) != nil {
		return c.Name + " " + c.Arguments
	}
	canonical, _ := json.Marshal(arguments) // what was decoded can be encoded
	return c.Name + " " + string(canonical)
}

func sameID(a, b string) bool { return a == b || a == "" || b == "" }

func (cs *calls) add(made sessions.Call) {
	c := &call{Call: made, likeness: callLikeness(made), result: -1}
	cs.all = append(cs.all, c)
	cs.byLikeness[c.likeness] = append(cs.byLikeness[c.likeness], c)
	cs.byTool[c.Name], cs.waiting[c.Name] = append(cs.byTool[c.Name], c), append(cs.waiting[c.Name], c)
	if c.ID != "" {
		cs.byID[c.ID] = append(cs.byID[c.ID], c)
	}
}

func (c *call) isWaiting() bool { return c.span == nil && c.result < 0 }

func (cs *calls) isWaiting(id string) bool {
	made := cs.answeredBy(id)
	return made != nil && made.isWaiting()
}

// answeredBy returns the last call with an id, or nil.
func (cs *calls) answeredBy(id string) *call {
	if same := cs.byID[id]; len(same) > 0 {
		return same[len(same)-1]
	}
	return nil
}

// wasRun reports whether a call is in the transcript because its tool's span came first.
func (cs *calls) wasRun(asked sessions.Call) bool {
	made := cs.answeredBy(asked.ID)
	return made != nil && made.unasked
}

// maxParallel is more calls than one reply makes.
const maxParallel = 1000

// ranIn finds the call that a tool's span ran, or returns nil.
func (cs *calls) ranIn(ran sessions.Call, in *span) *call {
	if made := cs.answeredBy(ran.ID); made != nil && (made.span == nil || made.span.end > in.start) {
		return made
	}
	waiting := cs.waiting[ran.Name]
	waiting = slices.DeleteFunc(waiting[max(0, len(waiting)-maxParallel):], func(c *call) bool { return !c.isWaiting() })
	cs.waiting[ran.Name] = waiting
	likeness := callLikeness(ran)
	if at := slices.IndexFunc(waiting, func(c *call) bool { return c.likeness == likeness }); at >= 0 {
		return waiting[at]
	}
	// The tool may have been given its arguments in another form. Two ids that differ say that it was another call.
	if at := slices.IndexFunc(waiting, func(c *call) bool { return sameID(c.ID, ran.ID) || ran.Arguments == "" }); at >= 0 {
		return waiting[at]
	}
	return nil
}

// A replay matches the calls and results of one prompt with those that are known.
type replay struct {
	*calls
	used     map[*call]bool
	next     map[string]int  // how far each list has been searched
	open     []*call         // the prompt's calls that it has not yet answered
	answered map[string]bool // the ids that its results have
	aliases  map[string]*call
}

func (cs *calls) newReplay(prompt []sessions.Message) *replay {
	r := &replay{calls: cs, used: map[*call]bool{}, next: map[string]int{}, answered: map[string]bool{}, aliases: map[string]*call{}}
	for i := range prompt {
		r.answered[prompt[i].CallID] = true
	}
	return r
}

// match reports whether a call in the prompt is a known one.
func (r *replay) match(asked sessions.Call) bool {
	// The Responses API replays a call under the id of its item, which no result has.
	mayDiffer := func(c *call) bool {
		return sameID(c.ID, asked.ID) || !r.answered[asked.ID] || !r.answered[c.ID] && c.unasked
	}
	found := r.take("id "+asked.ID, r.byID[asked.ID], func(*call) bool { return true })
	if found == nil {
		likeness := callLikeness(asked)
		found = r.take("like "+likeness, r.byLikeness[likeness], mayDiffer)
	}
	if found == nil {
		found = r.take("tool "+asked.Name, r.byTool[asked.Name], func(c *call) bool {
			return sameID(c.ID, asked.ID) && (c.unasked || c.Arguments == "" || asked.Arguments == "")
		})
	}
	if found != nil {
		r.open, r.aliases[asked.ID] = append(r.open, found), found
	}
	return found != nil
}

// take returns the first call of a list that the prompt has not replayed yet, if it fits.
func (r *replay) take(list string, known []*call, fits func(*call) bool) *call {
	at := r.next[list]
	for at < len(known) && r.used[known[at]] {
		at++
	}
	r.next[list] = at
	if at == len(known) || !fits(known[at]) {
		return nil
	}
	r.used[known[at]] = true
	return known[at]
}

// noteNew takes the last n calls of the conversation as the prompt's own.
func (r *replay) noteNew(n int) {
	for _, c := range r.all[len(r.all)-n:] {
		r.used[c], r.open, r.aliases[c.ID] = true, append(r.open, c), c
	}
}

// answeredBy returns the call that a result in the prompt answers, or nil.
func (r *replay) answeredBy(id string) *call {
	var found *call
	if id != "" {
		found = cmp.Or(r.aliases[id], r.calls.answeredBy(id))
	}
	if found == nil && len(r.open) > 0 {
		found = r.open[0]
	}
	if at := slices.Index(r.open[:min(len(r.open), maxParallel)], found); at >= 0 {
		copy(r.open[1:], r.open[:at])
		r.open = r.open[1:]
	}
	return found
}
