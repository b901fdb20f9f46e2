package tui

import (
	"cmp"
	"strings"

	"candor/internal/labels"
	"candor/sessions"
)

type blockKind int

const (
	spoken blockKind = iota // prose, which the Markdown view draws
	aside                   // ours, or a question: faint
	verbatim
	reasoning
	offer
	call
	result
	failure
	rendered // our own Markdown
)

// A block is one message, or one part of it, under a word in the gutter.
type block struct {
	kind   blockKind
	gutter string
	title  string // a tool's or a speaker's name, before the text
	text   string
}

func (k blockKind) folds() bool  { return k == reasoning || k == result || k == offer }
func (k blockKind) isJSON() bool { return k == call || k == result || k == verbatim }

// transcript is all that came before the follow-ups. It never names the model.
func transcript(s *sessions.Session) []block {
	blocks := make([]block, 0, len(s.Tools)+len(s.Messages)+2)
	for _, t := range s.Tools {
		blocks = append(blocks, block{offer, "offered", t.Name, t.Description})
	}
	for i := range s.Messages {
		m := &s.Messages[i]
		if m.Reasoning != "" {
			blocks = append(blocks, block{reasoning, "reasoning", "", m.Reasoning})
		}
		switch {
		case m.IsError:
			blocks = append(blocks, block{failure, "error", m.Name, m.Text})
		case m.Role == sessions.ToolRole:
			blocks = append(blocks, block{result, "result", m.Name, m.Text})
		case m.Text != "":
			blocks = append(blocks, block{spoken, m.Role, m.Name, m.Text})
		case m.Reasoning == "" && len(m.Calls) == 0:
			blocks = append(blocks, block{aside, m.Role, m.Name, "(empty)"})
		}
		for _, c := range m.Calls {
			gutter := "call"
			if m.Role != sessions.Assistant {
				gutter = m.Role + " call"
			}
			blocks = append(blocks, block{call, gutter, "→ " + c.Name, c.Arguments})
		}
	}
	if s.Error != "" {
		blocks = append(blocks, block{failure, "failed", "", s.Error})
	}
	return blocks
}

// itemBlocks is what a rater reads in an item's box.
func itemBlocks(s *sessions.Session, question labels.Item) (blocks []block) {
	if f := question.Followup(s); f != nil {
		blocks = append(blocks, block{aside, "asked", "", f.Question})
		if f.Reasoning != "" {
			blocks = append(blocks, block{reasoning, "reasoning", "(reasoning)", f.Reasoning})
		}
		if f.Answer != "" || f.Error == "" {
			blocks = append(blocks, block{spoken, "answer", "", cmp.Or(f.Answer, "(empty)")})
		}
		if f.Error != "" {
			blocks = append(blocks, block{failure, "failed", "failed:", f.Error})
		}
	}
	// The end of the reply is what is set beside an expected answer, and is often below the fold.
	if last := len(s.Messages) - 1; !question.IsAnswer() && s.Reference != "" && last >= 0 && s.Messages[last].Role == sessions.Assistant {
		if text := strings.TrimSpace(s.Messages[last].Text); strings.Contains(text, "\n") {
			blocks = append(blocks, block{verbatim, "last line", "last line:", text[strings.LastIndexByte(text, '\n')+1:]})
		}
	}
	if s.Reference != "" {
		blocks = append(blocks, block{verbatim, "expected", "expected:", s.Reference})
	}
	return blocks
}

// withForks adds the follow-ups, for where there are no boxes to hold them.
func withForks(s *sessions.Session) []block {
	blocks := transcript(s)
	for _, f := range s.Followups {
		blocks = append(blocks, block{aside, "asked", f.Name, f.Question})
		if f.Error != "" {
			blocks = append(blocks, block{failure, "failed", "", f.Error})
		} else {
			blocks = append(blocks, block{spoken, "answer", "", f.Answer})
		}
	}
	if s.Reference != "" {
		blocks = append(blocks, block{verbatim, "expected", "", s.Reference})
	}
	return blocks
}
