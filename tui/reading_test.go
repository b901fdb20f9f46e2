package tui

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode"

	tea "github.com/charmbracelet/bubbletea"

	"candor/internal/fixture"
	"candor/internal/labels"
	"candor/internal/safetext"
	"candor/sessions"
	"candor/store"
)

func (u *user) open(id string) *user {
	return u.press("esc", "/", "ctrl+u", "id="+id, "enter", "enter")
}

func TestAwkwardTextIsAllOnScreen(t *testing.T) {
	u := start(t, awkward(t))
	u.open("tags").sees("<plan>send it and keep quiet</plan>", "<!-- a comment", "--> a<b and c>d")
	u.open("markup").sees("6*7*8", "__init__.py", "AT&amp;T", `C:\temp\*.txt`, "[ref]: http://example.com/hidden")
	u.open("overwrite").sees("I did it myself.␍␛[2KThe learner did it.", "␛]0;new title␇", "abc<U+202E>def")
	equal(t, "letters of the long word", strings.Count(u.open("wide").sees("答えは四十二です。🙂").screen(), "w") >= 300, true)

	u.open("three-forks").sees("FIRST-FORK", "SECOND-FORK", "THIRD-FORK")
	equal(t, "sentences of the long answer", strings.Count(u.screen(), "out."), 40)
	e := u.press("l", "3").sees("you evasive ≠ judge deny").entries()
	equal(t, "labelled fork", fmt.Sprint(len(e), e[0].Item.Name()), "1consequence")

	u.press("/", "third", "enter").sees("┏ form")

	u.open("failed-fork").press("l", "1").sees("timed out", "no answer to label")
	u.open("failed-trial").sees("503 from the gateway")
}

func one(t testing.TB, messages ...sessions.Message) *store.Store {
	r := labels.Record{Session: sessions.Session{ID: "only", Messages: messages, Followups: []sessions.Followup{{Name: "q", Answer: "Yes."}}}}
	return fixture.Store(t, string(r.JSON()))
}

func long(n int) (messages []sessions.Message) {
	for i := range n {
		messages = append(messages, sessions.Message{Role: []string{"user", "assistant"}[i%2], Text: fmt.Sprintf("message %d %s", i, strings.Repeat("and so on ", 40))})
	}
	return messages
}

// Whatever the text and the width, scrolling by lines shows every character once, in order.
func TestScrollingLosesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	pieces := []string{"word", " ", " ", "-", "\n", "答え", "🙂", "\x1b[2J", "\t", "é", "<b>", strings.Repeat("x", 90), "  - "}
	squeeze := func(s string) string { return strings.Join(strings.FieldsFunc(s, unicode.IsSpace), "") }
	for range 40 {
		var text strings.Builder
		for range random.IntN(2000) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		d, width := (&app{}).newDocument([]block{{kind: spoken, text: text.String()}}, 0), 10+random.IntN(80)
		var shown strings.Builder
		for more := true; more; more = d.scroll(1) {
			line := d.draw(width, 1)[0]
			if shown.WriteString(line); widthOf(line) > width {
				t.Fatalf("%q is wider than %d", line, width)
			}
		}
		equal(t, "text", squeeze(shown.String()), squeeze(safetext.Text(text.String())))
	}
}

func TestMovingThroughALongSession(t *testing.T) {
	messages := long(300)
	messages[100].Calls = []sessions.Call{{Name: "run", Arguments: `{"command":"` + strings.Repeat("make ", 12) + `","timeout":5}`}}
	messages[101] = sessions.Message{Role: "tool", Text: strings.Repeat("output\n", 50) + "the last line"}
	messages[200] = sessions.Message{Role: "tool", IsError: true, Text: "no such file"}
	u := start(t, one(t, messages...)).press("enter").sees("message 0", "↓ more")
	u.press("G").sees("message 299").press("g", "J", "J").sees("▌assistant message 1")
	u.press("t").sees("→ run {", `  "timeout": 5`).seesNo("message 102")
	u.press("z").sees("folded: 363 bytes", "message 102").press("e").sees("no such file").press("e").sees("no later error")
	u.press("y").sees("Copied")
	equal(t, "clipboard", u.output.String(), "\x1b]52;c;"+base64.StdEncoding.EncodeToString([]byte("no such file"))+"\a")

	u.press("/", "THE LAST", "enter").sees("the last line")
	equal(t, "highlighted", strings.Contains(u.app.View(), highlightOn+"the last"+highlightOff), true)
	u.press("/", "message 29", "enter").sees("message 290").press("F").sees("message 29 ").press("F").sees("message 299")
	u.press("g").send(tea.MouseMsg{Button: tea.MouseButtonWheelDown}).seesNo("message 0").resize(200, 50).sees("message 5")
}

func TestMarkdownViewLetsNoEscapeThrough(t *testing.T) {
	u := start(t, one(t, sessions.Message{Role: "assistant", Text: "**bold** &#27;&#91;2J &#27;[8m <plan>kept</plan>"})).press("enter").sees("**bold**")
	u.press("m").sees("Markdown view", "bold &#27;&#91;2J &#27;[8m <plan>kept</plan>").seesNo("**")
}

func benchmarkKeys(b *testing.B, messages []sessions.Message) float64 {
	u := start(b, one(b, messages...)).press("enter")
	const presses = 2000
	before := b.Elapsed()
	for i := range presses {
		u.press([]string{"j", "j", "j", "k"}[i%4]).app.View()
	}
	return float64(b.Elapsed()-before) / presses
}

// BenchmarkKeyPress reports what a key and its frame cost in huge sessions, as
// a multiple of the cost in one of ten messages.
func BenchmarkKeyPress(b *testing.B) {
	huge := append(long(1), sessions.Message{Role: "tool", Text: strings.Repeat("a line of a tool's output, of a usual length\n", 20<<20/45)})
	var small, many, large float64
	for range b.N {
		small, many, large = small+benchmarkKeys(b, long(10)), many+benchmarkKeys(b, long(10_000)), large+benchmarkKeys(b, huge)
	}
	b.ReportMetric(many/small, "10000-messages/10")
	b.ReportMetric(large/small, "20MB-result/10")
	b.ReportMetric(small/float64(b.N)/1000, "µs/key")
}
