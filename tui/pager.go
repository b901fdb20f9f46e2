package tui

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"candor/internal/safetext"
)

// A pager shows one document over a screen: the help, a raw record, a history.
type pager struct {
	plain
	app   *app
	title string
	doc   *document
	help  bool
}

func (a *app) page(title string, blocks []block, gutter int) *pager {
	p := &pager{app: a, title: title, doc: a.newDocument(blocks, gutter)}
	a.push(p)
	return p
}

func (p *pager) prepare() { p.doc.resize(p.app.width-1, p.app.bodyHeight()-1) }

func (p *pager) keys() []binding {
	keys := moving("the text", p.app.bodyHeight(), func(by int) { p.doc.scroll(by) })
	keys[0] = keys[0].footer("scroll")
	if p.help {
		return append(keys, on("? q", "close the help", p.app.pop))
	}
	return append(append(keys, p.app.readingKeys(p.doc, p.doc.findNext)...), on("enter q", "close", p.app.pop))
}

func (p *pager) draw(width, height int) []string {
	lines := p.doc.draw(width-1, height-1)
	return append([]string{spread(" "+p.app.theme.strong.of(safetext.Line(p.title)), p.app.readingState(p.doc), width)}, lines...)
}

// readingKeys are those of anything that shows a transcript.
func (a *app) readingKeys(d *document, find func(by int) bool) []binding {
	jump := func(what string, accept func(blockKind) bool) func(int) {
		return func(by int) {
			if !d.jump(by, accept) {
				a.say("There is no %s %s.", either(by < 0, "earlier", "later"), what)
			}
		}
	}
	toggle := func(flag *bool, whenOn, whenOff string) func() {
		return func() {
			*flag = !*flag
			a.say("%s", either(*flag, whenOn, whenOff))
		}
	}
	return []binding{
		step("K J { }", "go to the previous or next message", jump("message", func(blockKind) bool { return true })),
		step("T t", "go to the previous or next tool call", jump("tool call", func(k blockKind) bool { return k == call })),
		step("E e", "go to the previous or next error", jump("error", func(k blockKind) bool { return k == failure })),
		on("/", "search the text", func() { a.askSearch(d, find) }),
		step("F f", "go to the previous or next match", func(by int) { a.findNext(find, by) }),
		on("z", "fold or unfold long results, reasoning and tool descriptions", toggle(&a.reading.folded, "Long results and reasoning are folded.", "Unfolded.")),
		on("p", "indent all JSON, or only long arguments", toggle(&a.reading.pretty, "All JSON is indented.", "Only long arguments are indented.")),
		on("m", "show messages as Markdown, or verbatim", toggle(&a.reading.markdown, "Markdown view: it can change or drop characters.", "Verbatim.")),
		on("y", "copy the marked message", func() {
			if b := d.current(); b != nil {
				a.copy("the "+b.gutter+" text", b.text)
			}
		}),
	}
}

func (a *app) askSearch(d *document, find func(int) bool) {
	a.ask(&prompt{label: "Search", submit: func(text string) error {
		// A fold must not hide a match.
		a.reading.search, a.reading.folded, d.match = strings.ToLower(text), a.reading.folded && text == "", position{-1, 0}
		if text != "" {
			a.findNext(find, 1)
		}
		return nil
	}}, "")
}

func (a *app) findNext(find func(int) bool, by int) {
	switch {
	case a.reading.search == "":
		a.say("Press / to search.")
	case find(by):
		a.say("f and F go to the next and previous match of %q; an empty search clears it.", a.reading.search)
	default:
		a.say("Nothing here has %q.", a.reading.search)
	}
}

// readingState says what is changing the text, and which way there is more.
func (a *app) readingState(d *document) (state string) {
	if a.reading.markdown {
		state += a.theme.accent.of("Markdown view") + " "
	}
	above, below := d.hidden()
	return state + more(above, below)
}

func more(above, below bool) string {
	if above {
		return either(below, "↕ more ", "↑ more ")
	}
	return either(below, "↓ more ", "")
}

// copy asks the terminal to set the clipboard, which works over SSH too.
func (a *app) copy(what, text string) {
	const most = 1 << 20
	if len(text) > most {
		a.say("That is too long for a terminal's clipboard; `candor show` prints it.")
		return
	}
	// It may be pasted into a shell, so it goes as it is shown.
	if _, err := fmt.Fprint(a.Output, ansi.SetSystemClipboard(safetext.Text(text))); err != nil {
		a.complain(err)
		return
	}
	a.say("Copied %s, if the terminal allows it.", what)
}
