package tui

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
)

// A binding is one line of a screen's key table.
type binding struct {
	keys  []string
	help  string // its line in the help
	brief string // its word in the footer, if it has a place there
	// waits is true if it acts on what a scan is still fetching. Such a key is
	// held until that has come, so that it is neither lost nor misapplied.
	waits bool
	pair  bool // its first two keys go back and forward
	do    func(key string)
}

// on binds space-separated keys to one action.
func on(keys, help string, do func()) binding {
	return binding{keys: strings.Fields(keys), help: help, do: func(string) { do() }}
}

// step binds keys that go back and forward by one, in pairs: "[ ]", "up down k j".
func step(keys, help string, do func(by int)) binding {
	b := binding{keys: strings.Fields(keys), help: help, pair: true}
	b.do = func(key string) { do(2*(slices.Index(b.keys, key)%2) - 1) }
	return b
}

func (b binding) footer(word string) binding { b.brief = word; return b }
func (b binding) waiting() binding           { b.waits = true; return b }

// moving is the keys that every scrolling thing has. The ends are a very long move.
func moving(what string, page int, move func(by int)) []binding {
	const far = 1 << 40
	return []binding{
		step("up down k j", "move "+what+" by a line; so does the mouse wheel", move),
		step("pgup pgdown b space", "move "+what+" by a page", func(by int) { move(by * max(1, page-2)) }),
		step("home end g G", "go to the start or the end", func(by int) { move(by * far) }),
	}
}

var keyGlyphs = strings.NewReplacer("pgdown", "pgdn", "pgup", "pgup", "up", "↑", "down", "↓", "left", "←", "right", "→")

func (b binding) names() string { return keyGlyphs.Replace(strings.Join(b.keys, " ")) }

// shortName is its key in the footer.
func (b binding) shortName() string {
	if b.pair {
		return keyGlyphs.Replace(b.keys[0] + b.keys[1])
	}
	return b.keys[0]
}

func find(bindings []binding, key string) (binding, bool) {
	for _, b := range bindings {
		if slices.Contains(b.keys, key) {
			return b, true
		}
	}
	return binding{}, false
}

// presses undoes the way that fast typing arrives: several letters as one
// message, and esc and the letter after it as alt+letter.
func presses(k tea.KeyMsg) (keys []tea.KeyMsg) {
	if k.Alt {
		k.Alt, keys = false, []tea.KeyMsg{{Type: tea.KeyEsc}}
	}
	if k.Type != tea.KeyRunes || k.Paste {
		return append(keys, k)
	}
	for _, r := range k.Runes {
		keys = append(keys, tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}})
	}
	return keys
}

func keyName(k tea.KeyMsg) string {
	switch name := k.String(); name {
	case " ":
		return "space"
	case "ctrl+j": // enter, typed before the terminal was in raw mode
		return "enter"
	default:
		return name
	}
}
