package tui

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"candor/internal/labels"
	"candor/internal/report"
	"candor/internal/review"
	"candor/internal/safetext"
	"candor/internal/table"
)

// A stop is a session to read and, if it was reached through its labels or its
// answers, the items that are meant.
type stop struct {
	seq       uint64
	questions []labels.Item
}

// A reader steps through sessions, to read and label them.
type reader struct {
	plain
	app   *app
	stops []stop
	at    *int // shared with the list that opened it
	about string
	// revealed is true if reaching the stops has told their items' labels.
	revealed bool
	// compare shows only the stops' items, with the raters side by side.
	compare    bool
	hideJudges bool
	view       *caseView
}

// enter reads the session again, in case others have labelled it meanwhile.
func (r *reader) enter() {
	if r.view == nil {
		r.open()
	} else if c, err := r.app.desk.Open(r.view.c.Row.Seq); err == nil && c.Row.Revision == r.view.c.Row.Revision {
		r.view.c = c
		r.show()
	} else {
		r.open()
	}
}

func (r *reader) open() {
	s := r.stops[*r.at]
	var only []labels.Item
	if r.compare {
		only = s.questions
	}
	v, err := r.app.openCase(s.seq, only...)
	if r.view = v; err != nil {
		r.app.complain(err)
		return
	}
	v.compare, v.hideJudges = r.compare, r.hideJudges
	v.focus = max(0, slices.IndexFunc(v.items, func(f labels.Item) bool { return slices.Contains(s.questions, f) }))
	r.show()
}

// show decides whose labels are on screen: on the items that the user has
// labelled, that brought her here, or all while reveal is on.
func (r *reader) show() {
	var questions []labels.Item
	for _, item := range r.view.items {
		if r.app.reveal || r.view.mine(item).Latest != "" || r.revealed && slices.Contains(r.stops[*r.at].questions, item) {
			questions = append(questions, item)
		}
	}
	r.view.show(questions)
}

func (r *reader) prepare() {
	if r.view != nil {
		r.draw(r.app.width, r.app.bodyHeight()) // sizes the panes, which scrolling needs
	}
}

func (r *reader) move(by int) {
	if next := *r.at + by; next < 0 || next >= len(r.stops) {
		r.app.say("This is the %s one. esc goes back.", either(by < 0, "first", "last"))
	} else {
		*r.at = next
		r.open()
	}
}

func (r *reader) label(m review.Choice) bool {
	saved := r.view.label(m)
	if saved {
		r.show()
	}
	return saved
}

func (r *reader) keys() []binding {
	a, v := r.app, r.view
	steps := step("[ ]", "go to the previous or next session", r.move).footer("next")
	if r.compare {
		steps = step("[ ]", "keep your label, and go to the previous or next item", r.move).footer("keep, next")
	}
	if v == nil {
		return []binding{steps}
	}
	var keys []binding
	if r.hideJudges {
		keys = append(keys, on("s", "settle it for all the humans; a digit alone revises your own label", r.settle).footer("settle"))
	}
	keys = append(keys, a.labelKeys(func(value string) { r.label(review.Choice{Value: value}) })...)
	if len(v.items) > 1 {
		keys = append(keys, step("left right h l", "move the focus to another fork", func(by int) {
			v.focus = (v.focus + by + len(v.items)) % len(v.items)
		}).footer("fork"))
	}
	keys = append(keys, steps,
		on("n", "add a note", func() { v.askNote(r.label) }).footer("note"),
		on("u", "undo your label", func() { v.undo(); r.show() }).footer("undo"),
		on("enter H", "open the item in full, with its history", v.showItem),
		on("Y", "copy the session's id", func() { a.copy("the id", v.c.Row.ID) }),
	)
	if !r.hideJudges {
		keys = append(keys,
			on("r", "reveal the others' labels until pressed again; yours are then not blind", r.toggleReveal).footer("reveal"),
			on("v", "view the raw record, which counts as seeing its labels", r.showRaw),
		)
	}
	return append(keys, v.readingKeys()...)
}

func (r *reader) toggleReveal() {
	a := r.app
	a.reveal = !a.reveal
	a.say("%s", either(a.reveal, "Reveal is on: labels that you give from now on are not blind.", "Reveal is off."))
	r.show()
}

func (r *reader) settle() {
	v := r.view
	var given []string
	for _, vote := range append(v.others(v.item().Item), v.mine(v.item().Item)) {
		if vote.Latest != "" {
			given = append(given, vote.Rater+" "+vote.Latest)
		}
	}
	r.app.pickValue("Settle it for all the humans ("+strings.Join(given, ", ")+") as", func(value string) {
		if saved := r.label(review.Choice{Value: value, Settle: true}); saved && *r.at+1 < len(r.stops) {
			r.move(1)
		} else if saved {
			r.app.say("%s That was the last; after esc, the row \"human and judge\" has the result.", r.app.status)
		}
	})
}

func (r *reader) showRaw() {
	a, c := r.app, r.view.c
	records, err := a.desk.Raw(c.Row.Seq)
	if err == nil {
		err = a.desk.Expose(c.Exposure(), c)
	}
	if err != nil {
		a.complain(err)
		return
	}
	var blocks []block
	for _, record := range records {
		blocks = append(blocks, block{kind: verbatim, text: string(record)})
	}
	a.page("Raw record from "+c.Row.Source+" (p indents it)", blocks, 1)
}

func (r *reader) draw(width, height int) []string {
	if r.view == nil {
		return []string{" This session could not be read."}
	}
	theme, row := &r.app.theme, r.view.c.Row
	var lines []string
	if r.compare {
		lines = append(lines, clip(" "+theme.accent.of(safetext.Line(r.about))+either(r.hideJudges, " · the judge's label is hidden", ""), width))
	}
	body := r.view.draw(width, height-len(lines)-1)
	facts := slices.DeleteFunc([]string{row.Model, row.Condition, string(row.Outcome), report.Tags(row.Tags)}, func(s string) bool { return s == "" })
	right := r.app.readingState(r.view.doc) + fmt.Sprintf("%d/%d", *r.at+1, len(r.stops))
	left := " " + theme.strong.of(glimpse(row.ID, width)) + "  " + theme.faint.of(glimpse(strings.Join(facts, " · "), width))
	return append(append(lines, spread(left, right, width)), body...)
}

// openBehind opens the sessions behind a count: for an agreement to step
// through, and otherwise as a list.
func (a *app) openBehind(b *table.Behind) {
	var stops []stop
	refs, err := b.Find(context.Background())
	for _, ref := range refs {
		if len(stops) == 0 || stops[len(stops)-1].seq != ref.Seq || b.Raters != nil {
			stops = append(stops, stop{ref.Seq, nil})
		}
		stops[len(stops)-1].questions = append(stops[len(stops)-1].questions, ref.Item)
	}
	switch {
	case err != nil:
		a.complain(err)
	case len(stops) == 0:
		a.say("There is nothing behind that count.")
	case b.Raters != nil:
		humansOnly := !slices.ContainsFunc(b.Raters, func(r labels.Rater) bool { return r.Kind == labels.Judge })
		a.push(&reader{app: a, stops: stops, at: new(int), about: b.About, revealed: true, compare: true, hideJudges: humansOnly})
	default:
		a.push(&list{app: a, about: b.About, stops: stops, reveals: b.Reveals})
	}
}
