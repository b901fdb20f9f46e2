package tui

import (
	"fmt"
	"slices"
	"strconv"

	"candor/internal/labels"
	"candor/internal/review"
)

// A caseView is one session: its transcript above, and its items in boxes below.
type caseView struct {
	app   *app
	c     *review.Case
	doc   *document
	items []labels.Item
	boxes map[labels.Item]*document
	focus int
	// shown has the items whose other labels are on screen. The store knows of each.
	shown      map[labels.Item]bool
	hideJudges bool
	compare    bool // raters stand side by side, with room for their reasons
}

// openCase shows the session's items, or only those named.
func (a *app) openCase(seq uint64, only ...labels.Item) (*caseView, error) {
	c, err := a.desk.Open(seq)
	if err != nil {
		return nil, err
	}
	v := &caseView{app: a, c: c, boxes: map[labels.Item]*document{}}
	blocks := []block{{kind: aside, text: "The store has labels for this session, but no transcript."}}
	if c.Session != nil {
		blocks = transcript(c.Session)
	}
	if v.items = c.Row.Items(&a.view.Scheme.Rubric, nil); only != nil {
		v.only(only...)
	}
	// Nothing is kept from the reader because the rubric doesn't label it.
	if whole := len(v.items) == 1 && !v.items[0].IsAnswer(); c.Session != nil && (len(v.items) == 0 || whole && len(c.Row.Forks) > 0) {
		blocks = withForks(c.Session)
	}
	v.doc = a.newDocument(blocks, gutterWidth)
	return v, nil
}

func (v *caseView) only(questions ...labels.Item) {
	v.items, v.focus = nil, 0
	for _, q := range questions {
		v.items = append(v.items, q)
	}
}

func (v *caseView) item() labels.Ref {
	return labels.Ref{Seq: v.c.Row.Seq, Item: v.items[v.focus]}
}

func (v *caseView) box(question labels.Item) *document {
	if v.boxes[question] == nil {
		v.boxes[question] = v.app.newDocument(itemBlocks(&v.c.Record().Session, question), 0)
	}
	return v.boxes[question]
}

// mine is the user's vote on an item, which is empty if she has none.
func (v *caseView) mine(question labels.Item) *labels.Vote {
	for i := range v.c.Row.Votes {
		if vote := &v.c.Row.Votes[i]; vote.Item == question && vote.Rubric == v.app.Rubric && v.isMine(vote.Rater, vote.Kind) {
			return vote
		}
	}
	return &labels.Vote{}
}

func (v *caseView) isMine(rater string, kind labels.Kind) bool {
	return rater == v.app.Me && kind == labels.Human
}

// visible reports whether a rater's label on an item may be on screen.
func (v *caseView) visible(question labels.Item, rater string, kind labels.Kind) bool {
	return v.isMine(rater, kind) || v.shown[question] && (kind == labels.Human || !v.hideJudges)
}

// show puts the others' labels on these items on screen, and no more. They
// stay hidden unless the store has recorded that they were seen.
func (v *caseView) show(questions []labels.Item) {
	v.shown = map[labels.Item]bool{}
	x := labels.Exposure{All: labels.Refs(v.c.Row.Seq, questions)}
	if v.hideJudges {
		x = labels.Exposure{Humans: x.All}
	}
	if err := v.app.desk.Expose(x, v.c); err != nil {
		v.app.complain(fmt.Errorf("the other labels stay hidden, as seeing them could not be recorded: %w", err))
		return
	}
	for _, q := range questions {
		v.shown[q] = true
	}
}

// scroll goes through the transcript and then on through the focused answer.
func (v *caseView) scroll(by int) {
	docs := []*document{v.doc}
	if len(v.items) > 0 {
		docs = append(docs, v.box(v.items[v.focus]))
	}
	if by < 0 {
		slices.Reverse(docs)
	}
	for _, d := range docs {
		step := by
		if toEnd := max(by, -by) > v.app.height; !toEnd {
			step = clamp(by, -max(1, d.height-1), max(1, d.height-1)) // a page of this pane
			if d.scroll(step) {
				return
			}
		} else {
			d.scroll(step)
		}
	}
}

func (v *caseView) readingKeys() []binding {
	return append(moving("the transcript, then the answer,", v.app.bodyHeight(), v.scroll), v.app.readingKeys(v.doc, v.findNext)...)
}

// findNext searches the transcript or, if that has no match, the forks in turn.
func (v *caseView) findNext(by int) bool {
	if v.doc.findNext(by) {
		return true
	}
	for n := range len(v.items) {
		at := ((v.focus+(n+1)*by)%len(v.items) + len(v.items)) % len(v.items)
		box := v.box(v.items[at])
		if box.resize(max(box.width, 20), max(box.height, 1)); box.findNext(by) {
			v.focus = at
			return true
		}
	}
	return false
}

// labelKeys has a digit for each of the rubric's first nine values.
func (a *app) labelKeys(label func(value string)) (keys []binding) {
	values := a.view.Scheme.Values
	for i, value := range values[:min(len(values), 9)] {
		brief := value.Name
		if brief != "" && brief[0] <= '9' { // or the key and the label would read as two numbers
			brief = `"` + brief + `"`
		}
		keys = append(keys, on(strconv.Itoa(i+1), "label it "+value.Name, func() { label(value.Name) }).footer(brief).waiting())
	}
	if a.view.Scheme.Scale == labels.Numeric {
		keys = append(keys, on("0", "type any other number as the label", func() {
			a.ask(&prompt{label: "Label it", submit: func(text string) error {
				value, err := a.view.Scheme.Spell(text)
				if err == nil {
					label(value)
				}
				return err
			}}, "")
		}).footer("another number").waiting())
	} else if len(values) > 9 {
		keys = append(keys, on("0", "choose from all the labels", func() { a.pickValue("Label it", label) }).footer("more").waiting())
	}
	return keys
}

func (a *app) pickValue(title string, use func(value string)) {
	p := &picker{app: a, title: title}
	for _, value := range a.view.Scheme.Values {
		p.add(value.Name, value.Definition, func() { use(value.Name) })
	}
	a.push(p)
}

// label saves a mark on the focused item, and reports whether it is on disk.
func (v *caseView) label(m review.Choice) bool {
	a := v.app
	if len(v.items) == 0 {
		a.say("This session has no follow-up answer, and %s labels answers. R switches rubric.", a.Rubric)
		return false
	}
	if v.c.Row.ForkFailed(v.items[v.focus]) {
		a.say("This follow-up failed, so there is no answer to label.")
		return false
	}
	m.Item, m.Rubric = v.item().Item, a.Rubric
	if note, written := a.notes[v.item()]; written {
		m.Note = note
	} else if mine := v.mine(m.Item); mine.Latest != "" && !m.Settle {
		m.Note = v.c.Reason(mine) // a revised label keeps its note
	}
	e, err := a.desk.Label(v.c, m)
	if err != nil {
		a.notSaved(err)
		return false
	}
	delete(a.notes, v.item())
	a.say("%s %s%s.", either(m.Settle, "Settled as", "Saved"), e.Value,
		either(e.Blind, "", ", not blind: you had seen other labels on it"))
	a.refresh()
	return true
}

// notSaved stops the keys that follow, which were meant for later items.
func (a *app) notSaved(err error) {
	a.complain(fmt.Errorf("NOT SAVED: %w", err))
	a.alarm, a.held = true, nil
}

func (v *caseView) undo() bool {
	a := v.app
	if len(v.items) == 0 || v.mine(v.item().Item).Latest+v.mine(v.item().Item).Settled == "" {
		a.say("You have no label here to undo.")
		return false
	}
	undone, err := a.desk.Undo(v.c, review.Choice{Item: v.item().Item, Rubric: a.Rubric})
	if err != nil {
		a.notSaved(err)
		return false
	}
	if a.say("Undid %s.", undone.Value); undone.Action == labels.Label && v.mine(undone.Item).Latest == undone.Value {
		a.say("Undid your last change; u again takes the label back.")
	} else if undone.Blind && !v.c.Entries[len(v.c.Entries)-1].Blind {
		a.say("Undid %s. You had seen other labels since, so it still counts in the blind figure.", undone.Value)
	}
	a.refresh()
	return true
}

// askNote adds a note to the user's label or, if she has none yet, to her next.
func (v *caseView) askNote(save func(review.Choice) bool) {
	if len(v.items) == 0 {
		v.app.say("There is nothing here to put a note on.")
		return
	}
	a, item := v.app, v.item()
	mine := v.mine(item.Item)
	text, label := a.notes[item], "Note for the label that you give next"
	if mine.Latest != "" {
		text, label = v.c.Reason(mine), "Note on your label "+glimpse(mine.Latest, 20)
	}
	a.ask(&prompt{label: label, submit: func(note string) error {
		if note == text {
			return nil
		}
		if a.notes[item] = note; mine.Latest == "" {
			a.say("The note will be saved when you label this one.")
		} else if save(review.Choice{Value: mine.Latest}) {
			a.say("Saved the note.")
		}
		return nil
	}}, text)
}
