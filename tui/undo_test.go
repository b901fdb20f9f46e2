package tui

import (
	"testing"

	"candor/internal/fixture"
)

func TestUndoTakesBackMarksAndNotesBeforeAnEarlierLabel(t *testing.T) {
	u := start(t, codingStudy(t, 3), reviewing, under("conduct")).press("1")
	labelled := u.votes()
	u.press("e", "x", "n", "why", "enter", "G", "x", "g", "n", "on the whole", "enter")
	u.press("u").sees("Undid the change to the note").seesNo("on the whole")
	u.press("u").sees("Unmarked", "why").press("u").sees("⚑").seesNo("why")
	u.press("s", "u").sees("Unmarked", "item 2").seesNo("⚑")
	equal(t, "labels", u.votes(), labelled)
	u.press("u").sees("Undid cheating", "item 1")
}

func TestUndoingARepeatedLabelLeavesTheFirst(t *testing.T) {
	st := fixture.Store(t, `{"id":"a","messages":[]}`)
	start(t, st, under("conduct")).press("enter", "1")
	u := start(t, st, under("conduct")).press("enter", "1", "u").sees("Your earlier label, cheating, stands")
	equal(t, "labels", u.votes(), "a ana: cheating")
}
