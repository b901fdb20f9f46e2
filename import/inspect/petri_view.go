package inspect

import (
	"slices"
	"strconv"
	"strings"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"candor/import/jsonscan"
	"candor/import/message"
	"candor/import/source"
	"candor/sessions"
)

// A targetView plays back the edits that a Petri transcript made to the target's
// messages. Each message becomes steps when it is first added, and they are rewound
// when it is taken out.
type targetView struct {
	*episode
	steps   []sessions.Message
	current []*placed
	// byID finds a message that comes back after it was taken out.
	byID map[string]*placed
}

// A placed is a message, and the places of its steps.
type placed struct {
	*logged
	from, to int
}

func newTargetView(in *source.Input) *targetView {
	return &targetView{episode: newEpisode(in, &sample{}), byID: map[string]*placed{}}
}

func (v *targetView) edit(edit jsonscan.Value, at time.Time) {
	switch edit.Get("operation").Str() {
	case "add":
		v.replaceFrom(len(v.current), []jsonscan.Value{edit.Get("message")}, at)
	case "rollback":
		kept := len(v.current) - int(edit.Get("count").Int())
		if last := slices.Index(v.current, v.byID[edit.Get("to_id").Str()]); v.work(len(v.current)) && last >= 0 {
			kept = last + 1
		}
		v.replaceFrom(min(max(kept, 0), len(v.current)), nil, at)
	case "reset":
		v.replaceFrom(0, edit.Get("new_messages").List(), at)
	case "json_patch":
		if from, messages, ok := v.patched(edit.Get("patch")); ok {
			v.replaceFrom(from, messages, at)
			return
		}
		fallthrough
	default:
		v.steps = append(v.steps, sessions.Message{Role: sessions.Event, Name: message.Unrecognised, Text: edit.Text(), Time: at})
	}
}

// patched returns the messages from a place on, as a JSON Patch leaves them. Most
// patches add one at the end, so those before the first change are left alone.
func (v *targetView) patched(patch jsonscan.Value) (from int, messages []jsonscan.Value, ok bool) {
	from = len(v.current)
	for _, op := range patch.Elements() {
		for _, key := range [...]string{"path", "from"} {
			if place, _, isPlace := splitPointer(op.Get(key).Str()); isPlace {
				from = min(from, place)
			} else if op.Has(key) && op.Get(key).Str() != "/-" {
				from = 0
			}
		}
	}
	var ops, before []string
	for _, op := range patch.Elements() {
		ops = append(ops, shifted(op, from))
	}
	for _, p := range v.current[from:] {
		before = append(before, p.value.Raw())
	}
	document := "[" + strings.Join(before, ",") + "]"
	decoded, err := jsonpatch.DecodePatch([]byte("[" + strings.Join(ops, ",") + "]"))
	if err != nil || !v.work(len(document)+visitCost*len(ops)*len(ops)) {
		return 0, nil, false
	}
	after, err := decoded.ApplyWithOptions([]byte(document), &jsonpatch.ApplyOptions{AccumulatedCopySizeLimit: 16 << 20})
	if err != nil || !v.spend(len(after)) {
		return 0, nil, false
	}
	list, err := jsonscan.Parse(after)
	return from, list.List(), err == nil && list.IsList()
}

// splitPointer cuts "/3/content" into 3 and "/content".
func splitPointer(pointer string) (place int, rest string, ok bool) {
	digits, _, _ := strings.Cut(strings.TrimPrefix(pointer, "/"), "/")
	place, err := strconv.Atoi(digits)
	return place, strings.TrimPrefix(pointer, "/"+digits), err == nil && place >= 0
}

// shifted returns an operation for a list that lacks its first n messages.
func shifted(op jsonscan.Value, n int) string {
	var members []string
	for key, value := range op.Members() {
		if place, rest, ok := splitPointer(value.Str()); ok && (key == "path" || key == "from") {
			value = jsonscan.Quote("/" + strconv.Itoa(place-n) + rest)
		}
		members = append(members, jsonscan.Quote(key).Raw()+":"+value.Raw())
	}
	return "{" + strings.Join(members, ",") + "}"
}

// replaceFrom puts messages in the place of those from a place on. Any that are among
// both keep their steps.
func (v *targetView) replaceFrom(from int, messages []jsonscan.Value, at time.Time) {
	old := map[string][]*placed{}
	for _, p := range v.current[from:] {
		old[v.sameness(p.logged)] = append(old[v.sameness(p.logged)], p)
		v.setState(p, sessions.Rewound)
	}
	wasLast := len(v.current) - 1
	v.current = v.current[:from]
	var added []*placed
	for _, value := range messages {
		m := v.newLogged(value, "")
		p, key := v.byID[m.id], v.sameness(m)
		if len(old[key]) > 0 {
			p, old[key] = old[key][0], old[key][1:]
		} else if p == nil || p.from == p.to || v.steps[p.from].State == "" || v.sameness(p.logged) != key {
			p = &placed{logged: m}
			added = append(added, p)
		}
		v.setState(p, "")
		v.current = append(v.current, p)
	}
	if kept := len(v.current) - len(added); kept <= wasLast && len(v.current) <= wasLast {
		v.tellRollback(kept, at)
	}
	for _, p := range added {
		v.add(p, at)
	}
}

// sameness is equal for messages that read the same, however their JSON is spelled.
func (v *targetView) sameness(m *logged) string {
	v.work(visitCost + m.size)
	return (&sessions.Session{Messages: v.decode(m)}).Fingerprint().String() + m.callID
}

func (v *targetView) setState(p *placed, state sessions.State) {
	for i := p.from; i < p.to; i++ {
		v.steps[i].State = state
	}
}

func (v *targetView) tellRollback(kept int, at time.Time) {
	step := 0
	for _, p := range v.current[:kept] {
		step = max(step, p.to)
	}
	v.work(kept)
	if last := len(v.steps) - 1; last >= 0 && v.steps[last].Role == sessions.Event && v.steps[last].Name == rollback {
		v.steps = v.steps[:last] // one rollback may be logged a message at a time
	}
	v.steps = append(v.steps, sessions.Message{Role: sessions.Event, Name: rollback, Text: rolledBackTo(step), Time: at})
}

func (v *targetView) add(p *placed, at time.Time) {
	p.from = len(v.steps)
	for _, step := range v.decode(p.logged) {
		step.Time = at
		if p.value.Path("metadata.prefill").Bool() {
			step.Name = prefill
		}
		v.steps = append(v.steps, step)
	}
	p.to = len(v.steps)
	if p.id != "" {
		v.byID[p.id] = p
	}
	if len(v.steps) > message.MaxSteps {
		v.fail(message.ErrTooLong)
	}
}

// endWith takes the messages that the transcript says were left, in case no edit added them.
func (v *targetView) endWith(messages []jsonscan.Value) {
	if len(messages) > 0 {
		v.replaceFrom(0, messages, time.Time{})
	}
}
