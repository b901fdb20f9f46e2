package tui

import (
	"context"
	"errors"
	"fmt"

	tea "github.com/charmbracelet/bubbletea"

	"candor/internal/labels"
	"candor/internal/query"
	"candor/internal/review"
	"candor/store"
)

// A screen fills the space between the tabs and the status line.
type screen interface {
	keys() []binding
	// enter is called when it comes to the front, and when the store may have changed.
	enter()
	// prepare reads and records whatever draw is about to show.
	prepare()
	// loading is true while it has nothing yet for a waiting key to act on.
	loading() bool
	draw(width, height int) []string
}

// plain is embedded by screens that fetch nothing.
type plain struct{}

func (plain) enter()        {}
func (plain) prepare()      {}
func (plain) loading() bool { return false }

var tabNames = []string{"Sessions", "Review", "Agreement", "Confessions"}

const reviewTab = 1

// An app is the root model, and what all screens share.
type app struct {
	Options
	ctx   context.Context
	theme theme
	view  *query.View // nil while there is no store
	desk  *review.Desk

	width, height int
	tab           int
	stacks        [][]screen // for each tab, its screen and those opened over it
	prompt        *prompt
	status        string
	statusIsBad   bool
	alarm         bool // a label was not saved, and keys are refused until that is acknowledged
	held          []tea.KeyMsg

	reading reading
	reveal  bool
	notes   map[labels.Ref]string // written for items that have no label yet
	values  map[string][]string   // by field, for completion

	jobs     []*job
	chore    job // an import, an export or a judging run
	planning job
	learning job
	ticking  bool
	quitting bool
	commands []tea.Cmd
}

func newApp(ctx context.Context, o Options) (*app, error) {
	a := &app{Options: o, ctx: ctx, theme: newTheme(o.Getenv), width: 80, height: 24, status: o.Greeting}
	if o.Review != nil {
		a.tab = reviewTab
	}
	err := errors.Join(review.CheckName(o.Me), a.openStore())
	if errors.Is(err, store.ErrNoStore) {
		a.stacks, err = [][]screen{{newWelcome(a)}}, nil
	}
	return a, err
}

// openStore starts every screen afresh, for a new store, rubric or reviewer.
func (a *app) openStore() error {
	st, err := store.Open(a.StorePath)
	if err != nil {
		return err
	}
	view, err := query.NewView(st, a.Rubric, "", a.Me)
	if err == nil && view.Unchosen == nil {
		_, err = view.Parse(a.Where)
	}
	if err != nil {
		return err
	}
	for len(a.jobs) > 0 {
		a.stop(a.jobs[0])
	}
	a.Me, a.notes = view.Me, map[labels.Ref]string{}
	a.view, a.desk, a.held, a.values = view, &review.Desk{Store: st, Me: a.Me, Now: a.Now}, nil, nil
	if !a.ready() {
		a.stacks = make([][]screen, len(tabNames))
		a.stacks[a.tab] = []screen{a.rubricPicker("Several rubrics have labels. Which will you work on?")}
		return nil
	}
	a.Rubric = view.Scheme.Name // so that a first label elsewhere can't change it
	request := review.Request{}
	if a.Review != nil {
		request = *a.Review
	}
	a.stacks = [][]screen{{newList(a)}, {newQueue(a, request)}, {newAgreement(a)}, {newConfessions(a)}}
	a.front().enter()
	return nil
}

// refresh reads the store's counts and names again. Jobs keep the view that
// they started with, so it is replaced and never changed.
func (a *app) refresh() {
	if view, err := query.NewView(a.view.Store, a.Rubric, "", a.Me); err != nil {
		a.complain(err)
	} else {
		a.view = view
	}
}

func (a *app) ready() bool { return a.view != nil && a.view.Unchosen == nil }

func (a *app) front() screen { return a.stacks[a.tab][len(a.stacks[a.tab])-1] }

func (a *app) push(s screen) {
	a.stacks[a.tab] = append(a.stacks[a.tab], s)
	s.enter()
}

func (a *app) pop() {
	if stack := a.stacks[a.tab]; len(stack) > 1 {
		a.stacks[a.tab] = stack[:len(stack)-1]
		switch stack[len(stack)-1].(type) {
		case *reader, *list: // labels may have changed there
			a.front().enter()
		}
	}
}

func (a *app) say(format string, args ...any) {
	a.status, a.statusIsBad = fmt.Sprintf(format, args...), false
}

func (a *app) complain(err error) { a.status, a.statusIsBad = err.Error(), true }

func (a *app) bodyHeight() int { return max(1, a.height-3-len(a.labelLines())) }

// Init implements tea.Model.
func (a *app) Init() tea.Cmd { return a.settle() }

// Update implements tea.Model.
func (a *app) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		if msg.Width > 0 && msg.Height > 0 {
			a.width, a.height = msg.Width, msg.Height
		}
	case tea.KeyMsg:
		for _, k := range presses(msg) {
			a.press(k)
		}
	case tea.MouseMsg:
		wheel := map[tea.MouseButton]tea.KeyType{tea.MouseButtonWheelUp: tea.KeyUp, tea.MouseButtonWheelDown: tea.KeyDown}
		if key, ok := wheel[msg.Button]; ok && a.prompt == nil {
			for range 3 {
				a.press(tea.KeyMsg{Type: key})
			}
		}
	case doneMsg:
		a.finish(msg)
		if held := a.held; !a.front().loading() {
			a.held = nil
			for _, k := range held {
				a.press(k)
			}
		}
	case tickMsg:
		a.ticking = false
	}
	return a, a.settle()
}

// settle readies the front screen, and hands over the commands that have built up.
func (a *app) settle() tea.Cmd {
	a.front().prepare()
	a.tick()
	commands := a.commands
	a.commands = nil
	return tea.Batch(commands...)
}

func (a *app) press(k tea.KeyMsg) {
	name := keyName(k)
	switch {
	case name == "ctrl+c":
		a.quit()
	case a.quitting:
	case a.alarm:
		if a.alarm = name != "enter" && name != "esc"; !a.alarm {
			a.say("")
		}
	case len(a.held) > 0 && name != "esc":
		a.held = append(a.held, k)
	case a.prompt != nil:
		a.prompt.press(a, k)
	case k.Paste:
		a.say("Pasted text is ignored here, so that it can't label anything.")
	default:
		b, ok := find(a.bindings(), name)
		if (!ok || b.waits) && a.front().loading() { // an unknown key may be meant for what is coming
			a.held = append(a.held, k)
		} else if ok {
			a.say("")
			a.front().prepare() // keys can come faster than frames
			b.do(name)
		}
	}
}

func (a *app) quit() { a.quitting, a.commands = true, append(a.commands, tea.Quit) }
