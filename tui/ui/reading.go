package ui

import (
	"strings"

	"candor/tui/draw"
	"candor/tui/keys"
)

// SearchKeys are the keys that search. Find goes to the next match in a direction.
func (a *App) SearchKeys(find func(by int) bool) []keys.Binding {
	next := func(by int) {
		switch {
		case a.Reading.Search == "":
			a.Say("Press / to search.")
		case find(by):
			a.Say("f goes to the next match of %q, and F to the one before.", a.Reading.Search)
		default:
			a.Say("Nothing here has %q.", a.Reading.Search)
		}
	}
	ask := func() {
		under := a.Popup // a pager stays open beneath the prompt
		a.Ask(&Prompt{Title: "Find", Hint: "Capitals don't matter. An empty search clears the last one.", Closed: func() { a.Popup = under },
			Submit: func(text string) error {
				a.Reading.Search = strings.ToLower(text)
				if text != "" {
					next(1)
				}
				return nil
			}})
	}
	matches := keys.Pairs("F f", "go to the previous or next match", next)
	if a.Reading.Search != "" {
		matches = matches.FooterKey("f", "next match")
	}
	return []keys.Binding{keys.On("/", "find a text", ask).Footer("find"), matches}
}

// Toggle returns an action that flips a choice, and says which way it now is.
func (a *App) Toggle(choice *bool, whenOn, whenOff string) func() {
	return func() {
		*choice = !*choice
		a.Say("%s", whenOff)
		if *choice {
			a.Say("%s", whenOn)
		}
	}
}

// TextKeys are the keys that change how text is drawn.
func (a *App) TextKeys() []keys.Binding {
	return []keys.Binding{
		keys.On("V", "show calls and results verbatim, as they were logged",
			a.Toggle(&a.Reading.Exact, "Verbatim: calls and results are as they were logged. V goes back.", "Commands are shown as shell, and edits as diffs.")),
		keys.On("p", "indent JSON", a.Toggle(&a.Reading.Indented, "JSON is indented.", "JSON is no longer indented.")),
		keys.On("m", "show messages as Markdown",
			a.Toggle(&a.Reading.Markdown, "Messages are drawn as Markdown, which can change or drop characters.", "Messages are shown as they were written.")),
	}
}

// ReadingState names the choice that is changing the text, if one is.
func (a *App) ReadingState() string {
	switch {
	case a.Reading.Exact:
		return draw.Accent.Of("verbatim")
	case a.Reading.Markdown:
		return draw.Accent.Of("Markdown view")
	}
	return ""
}
