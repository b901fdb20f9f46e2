package outline

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

var (
	// Only a command with one of these can change a file in a way that is recognised.
	mayChange = regexp.MustCompile(`>|<<|\b(sed|perl|rm|mv|cp|tee|touch)\b`)
	changeDir = regexp.MustCompile(`^\s*cd \S+ *(&&|;)\s*`)
	printFile = regexp.MustCompile(`^(cat|cat -n|nl -ba|head(?: -n)? -?\d+|tail(?: -n)? -?\d+|sed -n \S+) +([\w./-]+)\s*$`)
)

// A script is a shell command that is being searched for changes to files.
type script struct {
	text     string
	disk     *disk
	changes  []Change
	heredocs []heredoc
}

// A heredoc is a span of the script that is better shown as the changes it makes.
type heredoc struct {
	command  int // where its command starts
	from, to int
	changes  []Change
}

// readShell lays out the action's command, and finds the files that it changes.
func (a *Action) readShell(disk *disk) {
	a.Title = changeDir.ReplaceAllString(a.Command[:min(len(a.Command), 1000)], "")
	if file := printFile.FindStringSubmatch(a.Title); file != nil {
		a.Shows, a.showsWhole = file[2], file[1] == "cat"
	}
	s := &script{text: a.Command, disk: disk}
	s.search()
	a.Changes = s.changes

	at := 0
	slices.SortFunc(s.heredocs, func(x, y heredoc) int { return cmp.Compare(x.from, y.from) })
	for _, doc := range s.heredocs {
		if doc.from < at {
			continue // it lies within the one before
		}
		a.Pieces = append(a.Pieces, Piece{Text: s.text[at:doc.from], Language: "bash", Prompt: at == 0})
		for _, c := range doc.changes {
			if !c.Piece.IsDiff {
				c.Piece.Caption = "" // the command says it
			}
			a.Pieces = append(a.Pieces, c.Piece)
		}
		at = doc.to
	}
	a.Pieces = append(a.Pieces, Piece{Text: s.text[at:], Language: "bash", Prompt: at == 0})
	if len(s.heredocs) > 0 {
		a.Title = s.title(at)
	}
}

// title names the changed files, and keeps the commands before and after the heredocs.
func (s *script) title(end int) string {
	before := changeDir.ReplaceAllString(s.text[:s.heredocs[0].command], "")
	_, after, _ := strings.Cut(s.text[end:], "\n") // less the delimiter
	parts := []string{strings.Trim(before, " \n&;"), titleOf(s.changes), strings.TrimSpace(after)}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · ")
}

func (s *script) search() {
	const deepest = 2000 // brackets, each of which the parser takes on its stack
	if len(s.text) > largest || !mayChange.MatchString(s.text) || strings.Count(s.text, "$(")+strings.Count(s.text, "((") > deepest {
		return
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(s.text), "")
	if err != nil {
		return
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		if statement, ok := node.(*syntax.Stmt); ok {
			s.readStatement(statement)
		}
		return true
	})
}

func (s *script) source(node syntax.Node) string {
	return s.text[min(len(s.text), int(node.Pos().Offset())):min(len(s.text), int(node.End().Offset()))]
}

func (s *script) word(w *syntax.Word) string { return strings.Trim(s.source(w), `"'`) }

func (s *script) readStatement(statement *syntax.Stmt) {
	var words []string
	if call, ok := statement.Cmd.(*syntax.CallExpr); ok {
		for _, w := range call.Args {
			words = append(words, s.word(w))
		}
	}
	var input *syntax.Redirect
	var outputs []Change
	for _, r := range statement.Redirs {
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			input = r
		case syntax.RdrOut, syntax.RdrAll, syntax.RdrClob:
			outputs = append(outputs, touched("written", s.word(r.Word))...)
		case syntax.AppOut, syntax.AppAll:
			outputs = append(outputs, touched("added to", s.word(r.Word))...)
		}
	}
	outputs = append(outputs, changedBy(words)...)
	if input != nil && input.Hdoc != nil && len(words) > 0 {
		from, to := s.body(input)
		if changes := s.fed(words, outputs, s.text[from:to]); changes != nil {
			outputs = changes
			s.heredocs = append(s.heredocs, heredoc{int(statement.Pos().Offset()), from, to, changes})
		}
	}
	s.changes = append(s.changes, outputs...)
}

// body is where a heredoc's text starts and ends.
func (s *script) body(r *syntax.Redirect) (from, to int) {
	from = min(len(s.text), int(r.Hdoc.Pos().Offset()))
	to = from
	for line := range strings.Lines(s.text[from:]) {
		if strings.TrimRight(strings.TrimLeft(line, "\t"), "\r\n") == strings.Trim(s.source(r.Word), `"'\`) {
			break
		}
		to += len(line)
	}
	return from, to
}

// fed returns the changes that a command makes with its heredoc, or nil if they can't be told.
func (s *script) fed(words []string, outputs []Change, body string) []Change {
	copiesInput := len(outputs) == 1 && (words[0] == "tee" || words[0] == "cat" && len(words) == 1)
	switch {
	case copiesInput && outputs[0].Verb == "written":
		return []Change{s.disk.write(outputs[0].Path, body)}
	case copiesInput:
		return []Change{addition(outputs[0].Path, "added at its end", body)}
	case words[0] == "apply_patch" && isPatch(body):
		return patchChanges(body)
	case words[0] == "patch" || words[0] == "git" && slices.Contains(words, "apply"):
		return unifiedChanges(body)
	}
	return nil
}

// changedBy lists the files that a well-known program changes.
func changedBy(words []string) []Change {
	if len(words) > 0 && (words[0] == "git" || words[0] == "sudo") {
		words = words[1:]
	}
	if len(words) < 2 {
		return nil
	}
	operands := slices.DeleteFunc(slices.Clone(words[1:]), func(w string) bool { return w == "" || w[0] == '-' })
	if len(operands) == 0 {
		return nil
	}
	inPlace := slices.ContainsFunc(words, inPlaceFlag.MatchString)
	switch program := path.Base(words[0]); {
	case program == "rm":
		return touched("deleted", operands...)
	case program == "mv":
		return append(touched("moved away", operands[:len(operands)-1]...), touched("moved here", operands[len(operands)-1])...)
	case program == "cp":
		return touched("copied over", operands[len(operands)-1])
	case program == "touch":
		return touched("touched", operands...)
	case program == "tee" && slices.Contains(words, "-a"):
		return touched("added to", operands...)
	case program == "tee":
		return touched("written", operands...)
	case (program == "sed" || program == "perl") && inPlace:
		scripts := max(1, strings.Count(strings.Join(words, "\x00"), "\x00-e\x00"))
		return touched("edited in place", operands[min(len(operands), scripts):]...)
	}
	return nil
}

var inPlaceFlag = regexp.MustCompile(`^(-[Erpn0]*i|--in-place)`)

func touched(verb string, files ...string) (changes []Change) {
	for _, file := range files {
		if file != "" && !strings.HasPrefix(file, "/dev/") {
			changes = append(changes, Change{Path: path.Clean(file), Verb: verb})
		}
	}
	return changes
}

// shellLine writes a program and its arguments as they would be typed.
func shellLine(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if word == "" || strings.ContainsAny(word, " \t\n\"'\\$`|&;<>()*?[]#~{}!") {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
