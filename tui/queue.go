package tui

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"candor/internal/labels"
	"candor/internal/query"
	"candor/internal/report"
	"candor/internal/review"
	"candor/internal/safetext"
	"candor/internal/sampling"
	"candor/internal/tally"
)

// planEvery is how many labels pass between two projections. One after each
// label would tell whether the judge had agreed with it.
const planEvery = 10

// A queue is the Review screen. It shows no id, tag, model, condition or label
// but the user's own.
type queue struct {
	app     *app
	request review.Request
	drawing job
	empty   string // why there is no queue

	*review.Queue
	stored  bool // the draw is in the store
	at      int  // -1 when nothing is left
	done    int
	history []labels.Ref // those labelled since it was opened
	known   [2]int       // the store's state when the stops were last right
	view    *caseView

	plan     string
	planning job
}

func newQueue(a *app, request review.Request) *queue { return &queue{app: a, request: request} }

func (q *queue) loading() bool { return q.drawing.running() && q.Queue == nil }

func (q *queue) storeState() [2]int { return [2]int{q.app.view.Catalog.Sessions, q.app.labelled()} }

// enter draws again if sessions were imported, or labelled on another screen.
// The order doesn't change, and neither does the place in it.
func (q *queue) enter() {
	if q.Queue != nil && q.known == q.storeState() {
		return
	}
	a, request := q.app, q.request
	v, desk := a.view, a.desk
	var place labels.Ref
	if q.view != nil {
		place = q.view.item()
	}
	q.Queue, q.view, q.known, q.empty = nil, nil, q.storeState(), ""
	a.start(&q.drawing, "Drawing", func(ctx context.Context, _ *run) (func(), error) {
		drawn, err := desk.OpenQueue(ctx, v, request)
		if errors.Is(err, review.ErrNoAnswers) {
			return func() {
				q.empty = "No session in scope has an answer to label under " + a.Rubric + ". S changes the scope, and R the rubric."
			}, nil
		} else if err != nil {
			return nil, err
		}
		return func() { q.begin(drawn, place) }, nil
	})
}

func (q *queue) begin(drawn *review.Queue, place labels.Ref) {
	q.Queue, q.stored, q.done = drawn, false, 0
	at := drawn.Resume()
	for i, s := range drawn.Stops {
		if s.Done {
			q.done++
		}
		if s.Ref == place {
			at = i
		}
	}
	if q.goTo(at); q.plan == "" {
		q.project()
	}
}

func (q *queue) goTo(at int) {
	if q.at = at; at < 0 {
		q.view = nil
		return
	}
	s := q.Stops[at]
	if q.view != nil && q.view.c.Row.Seq == s.Seq {
		q.view.only(s.Item)
		return
	}
	var err error
	if q.view, err = q.app.openCase(s.Seq, s.Item); err != nil {
		q.app.complain(err)
		q.app.alarm, q.app.held = true, nil
	}
}

func (q *queue) prepare() {
	if q.view != nil {
		q.draw(q.app.width, q.app.bodyHeight()) // sizes the panes, which scrolling needs
	}
}

// mark records whether the current stop has the user's label.
func (q *queue) mark() {
	s := &q.Stops[q.at]
	q.known = q.storeState()
	if done := q.view.mine(s.Item).Latest != ""; done != s.Done {
		s.Done, q.done = done, q.done+either(done, 1, -1)
	}
}

func (q *queue) save(m review.Choice) bool {
	if m.Draw = q.Draw; q.stored {
		m.Draw = &sampling.Draw{ID: q.Draw.ID}
	}
	if !q.view.label(m) {
		return false
	}
	q.stored, q.history = true, append(q.history, q.Stops[q.at].Ref)
	q.mark()
	return true
}

func (q *queue) label(value string) {
	if q.view == nil {
		q.app.say("There is nothing here to label.")
	} else if q.save(review.Choice{Value: value}) {
		next := q.NextOpen(q.at)
		if next >= 0 && next < q.at {
			q.app.say("%s Back to one that you skipped.", q.app.status)
		}
		if q.goTo(next); len(q.history)%planEvery == 0 {
			q.project()
		}
	}
}

func (q *queue) move(by int) {
	switch {
	case q.Queue == nil || len(q.Stops) == 0 || q.at < 0 && by > 0:
		q.app.say("There is nothing further.")
	case q.at < 0:
		q.goTo(len(q.Stops) - 1)
	case q.at+by < 0:
		q.app.say("This is the first one.")
	case q.at+by == len(q.Stops):
		q.goTo(q.NextOpen(q.at))
	default:
		q.goTo(q.at + by)
	}
}

// undo takes back the label on screen or, with none, the last one given.
func (q *queue) undo() {
	if q.Queue == nil {
		return
	}
	at := q.at
	for ; (at < 0 || !q.Stops[at].Done) && len(q.history) > 0; q.history = q.history[:len(q.history)-1] {
		at = slices.IndexFunc(q.Stops, func(s review.Stop) bool { return s.Ref == q.history[len(q.history)-1] })
	}
	if at < 0 || !q.Stops[at].Done { // just reopened: the last is the one before
		for at = (q.at+len(q.Stops)+1)%(len(q.Stops)+1) - 1; at >= 0 && !q.Stops[at].Done; {
			at--
		}
	}
	if at < 0 {
		q.app.say("You have no label here to undo.")
		return
	}
	if q.goTo(at); q.view != nil && q.view.undo() {
		q.mark()
	}
}

func (q *queue) keys() []binding {
	a := q.app
	keys := append(a.labelKeys(q.label),
		on("s", "skip it for now; the queue comes back to it", func() { q.move(1) }).footer("skip").waiting(),
		on("u", "undo your last label, and go back to it", q.undo).footer("undo").waiting(),
		on("n", "add a note, to be saved with your label", func() {
			if q.view != nil {
				q.view.askNote(q.save)
			}
		}).footer("note").waiting(),
		step("[ ] left right h l", "go back or forward", q.move).footer("move").waiting(),
		on("d", "show the rubric's definitions", a.showRubric).footer("rubric"),
		on("S", "narrow the queue to some sessions", q.askScope).footer("scope"),
	)
	if q.view == nil {
		return keys
	}
	return append(append(keys, on("enter H", "open the answer in full, with your history on it", q.view.showItem)), q.view.readingKeys()...)
}

func (q *queue) askScope() {
	q.app.askFilter(q.request.Where, func(f *query.Filter) error {
		if err := q.app.view.RefuseLabels("the queue", f.Fields()); err != nil {
			return err
		}
		q.request.Where, q.request.Draw, q.Queue, q.view, q.plan = f.Text, "", nil, nil, ""
		q.enter()
		return nil
	})
}

// project works out how many more labels would narrow kappa's interval.
func (q *queue) project() {
	v, where := q.app.view, q.Draw.Where
	q.app.start(&q.planning, "", func(ctx context.Context, _ *run) (func(), error) {
		filter, err := v.Parse(where)
		if err != nil { // a stored draw's filter may name a tag that has gone
			filter = &query.Filter{}
		}
		t, err := tally.Agreement(ctx, v, tally.AgreeOptions{Where: filter, Raters: []labels.Rater{v.Mine(), v.Judges()}})
		plan := fmt.Sprintf("For κ to ±%g: start with about 30 sessions.", tally.UsualHalfWidth)
		if err == nil && t.Rows[0].N >= planEvery && t.Rows[0].Leading().Defined() {
			plan = fmt.Sprintf("For κ to ±%g: %s.", tally.UsualHalfWidth, report.Needs(tally.PlanAgreement(t.Rows[0], tally.UsualHalfWidth)))
		}
		return func() { q.plan = plan }, nil // Agreement reports any error
	})
}

func (q *queue) heading(width int) []string {
	theme := &q.app.theme
	which := "Blind queue"
	if q.Draw.Size > 0 {
		which = "Blind sample of " + report.Count(q.Sessions, "session")
	}
	if q.Draw.Where != "" {
		which += ", narrowed" // the filter itself could name the condition
	}
	const barWidth = 10
	filled := barWidth * q.done / max(1, len(q.Stops))
	right := theme.accent.of(strings.Repeat("█", filled)) + theme.faint.of(strings.Repeat("░", barWidth-filled)) + fmt.Sprintf(" %d/%d done", q.done, len(q.Stops))
	var state string
	if q.view != nil {
		which += fmt.Sprintf(" · answer %d", q.at+1)
		if state = q.app.readingState(q.view.doc); !q.view.c.Blind(q.app.Me, q.view.item().Item, q.app.Rubric) {
			state = theme.bad.of("seen before: not blind ") + state
		}
	}
	return []string{spread(" "+theme.strong.of(which), right, width), spread(" "+theme.faint.of(q.plan), state, width)}
}

func (q *queue) draw(width, height int) []string {
	a := q.app
	switch {
	case q.Queue == nil:
		return append([]string{""}, a.message(either(q.empty != "" || q.loading(), q.empty, "No queue has been drawn. ctrl+r draws it."), "")...)
	case q.view == nil && q.at >= 0:
		return append(q.heading(width), "", " This one can't be read. s skips it.")
	case q.view == nil:
		return append(append(q.heading(width), ""),
			a.message("You have labelled every answer in this queue. tab goes on to Agreement, [ goes back through your labels, and S changes the scope.", "")...)
	}
	definitions := a.newDocument(rubricBlocks(&a.view.Scheme.Rubric), 1)
	if width >= previewFrom {
		side := width / 3
		body := beside([][]string{q.view.draw(width-side-1, height-2), nil, append([]string{" " + a.theme.strong.of(safetext.Line(a.Rubric))}, definitions.draw(side, height-3)...)},
			[]int{width - side - 1, 1, side})
		return append(q.heading(width), body...)
	}
	body := q.view.draw(width, height-2)
	if room := height - 2 - len(body); definitions.size(width-1, room+1) <= room {
		body = append(body, styled(a.theme.faint, definitions.draw(width-1, room))...)
	} else {
		for _, b := range definitions.blocks[1:clamp(room+1, 1, len(definitions.blocks))] {
			body = append(body, a.theme.faint.of(" "+glimpse(b.title+" "+b.text, width-2)))
		}
	}
	return append(q.heading(width), body...)
}
