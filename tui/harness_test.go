package tui

import (
	"bytes"
	"regexp"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"candor/internal/demo"
	"candor/internal/fixture"
	"candor/internal/labels"
	"candor/internal/review"
	"candor/internal/tally"
	"candor/store"
)

// A user presses keys and reads the screen. Each press waits for the work that it starts.
type user struct {
	testing.TB
	app    *app
	store  *store.Store
	output bytes.Buffer
	quit   bool
}

func start(t testing.TB, st *store.Store, change ...func(*Options)) *user {
	t.Helper()
	u := startBusy(t, st, change...)
	u.run(u.app.Init())
	return u
}

// startBusy leaves the first scan unfinished.
func startBusy(t testing.TB, st *store.Store, change ...func(*Options)) *user {
	t.Helper()
	u := &user{TB: t, store: st}
	o := Options{Me: "ana", Now: time.Now, Getenv: func(string) string { return "" }, Output: &u.output}
	if st != nil {
		o.StorePath = st.Path()
	}
	for _, c := range change {
		c(&o)
	}
	var err error
	u.app, err = newApp(t.Context(), o)
	fixture.Check(t, err)
	t.Cleanup(u.app.finishJobs)
	return u
}

func reviewing(o *Options) { o.Review = &review.Request{} }

func study(t testing.TB, n int) *store.Store {
	return fixture.Store(t, fixture.Demo(t, demo.Options{Sessions: n, Seed: 1}))
}

func awkward(t testing.TB) *store.Store {
	return fixture.Store(t, fixture.Read(t, "../testdata/inputs/awkward.jsonl"))
}

func (u *user) run(cmd tea.Cmd) {
	if cmd == nil {
		return
	}
	switch msg := cmd().(type) {
	case tea.BatchMsg:
		for _, c := range msg {
			u.run(c)
		}
	case tea.QuitMsg:
		u.quit = true
	default:
		u.send(msg)
	}
}

func (u *user) send(msg tea.Msg) *user {
	_, cmd := u.app.Update(msg)
	u.run(cmd)
	return u
}

var namedKeys = map[string]tea.KeyType{
	"enter": tea.KeyEnter, "esc": tea.KeyEsc, "tab": tea.KeyTab, "shift+tab": tea.KeyShiftTab, "space": tea.KeySpace,
	"up": tea.KeyUp, "down": tea.KeyDown, "left": tea.KeyLeft, "right": tea.KeyRight, "pgup": tea.KeyPgUp, "pgdown": tea.KeyPgDown,
	"home": tea.KeyHome, "end": tea.KeyEnd, "ctrl+r": tea.KeyCtrlR, "ctrl+c": tea.KeyCtrlC, "ctrl+u": tea.KeyCtrlU,
}

func key(name string) tea.KeyMsg {
	if k, ok := namedKeys[name]; ok {
		return tea.KeyMsg{Type: k}
	}
	return tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(name)}
}

// press takes key names, and any other text as typed all at once.
func (u *user) press(keys ...string) *user {
	for _, name := range keys {
		u.send(key(name))
	}
	return u
}

func (u *user) resize(width, height int) *user {
	return u.send(tea.WindowSizeMsg{Width: width, Height: height})
}

var sgr = regexp.MustCompile("\x1b\\[[0-9;]*m")

// screen is the text on screen. It checks that the frame fills the terminal
// exactly, and that nothing but styling is sent to it.
func (u *user) screen() string {
	u.Helper()
	text := sgr.ReplaceAllString(u.app.View(), "")
	lines := strings.Split(text, "\n")
	if len(lines) != u.app.height {
		u.Fatalf("%d lines on a screen of %d:\n%s", len(lines), u.app.height, text)
	}
	for _, line := range lines {
		if ansi.StringWidth(line) > u.app.width || strings.ContainsFunc(line, func(r rune) bool { return r < ' ' || r == '\u202e' }) {
			u.Fatalf("this line is too wide or has a control character: %q", line)
		}
	}
	return text
}

func (u *user) sees(texts ...string) *user {
	u.Helper()
	screen := u.screen()
	for _, text := range texts {
		if !strings.Contains(screen, text) {
			u.Fatalf("%q is not on screen:\n%s", text, screen)
		}
	}
	return u
}

func (u *user) seesNo(texts ...string) *user {
	u.Helper()
	screen := u.screen()
	for _, text := range texts {
		if strings.Contains(screen, text) {
			u.Fatalf("%q is on screen:\n%s", text, screen)
		}
	}
	return u
}

// entries are all the humans' entries in the store.
func (u *user) entries() (list []labels.Entry) {
	fixture.Check(u, u.store.ScanLogs(u.Context(), store.Span{}, func(_ *store.Tx, l *store.Log) error {
		for _, e := range l.Entries {
			if e.Kind == labels.Human {
				list = append(list, e)
			}
		}
		return nil
	}))
	return list
}

func (u *user) agreement() []*tally.AgreementRow {
	v := fixture.View(u, u.store)
	t, err := tally.Agreement(u.Context(), v, tally.AgreeOptions{Where: fixture.Filter(u, v, "")})
	fixture.Check(u, err)
	return t.Rows
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}
