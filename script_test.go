package main

import (
	"bytes"
	"encoding/csv"
	"errors"
	"math"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"
)

var scriptCommands = map[string]func(*testscript.TestScript, bool, []string){
	// json PATH VALUE... checks values in the last output. A number must match
	// to as many decimals as are given.
	"json": func(ts *testscript.TestScript, _ bool, args []string) {
		for ; len(args) >= 2; args = args[2:] {
			got, want := gjson.Get(ts.ReadFile("stdout"), args[0]), args[1]
			if number, err := strconv.ParseFloat(want, 64); err == nil && got.Type == gjson.Number {
				_, decimals, _ := strings.Cut(want, ".")
				if math.Abs(got.Num-number) <= 0.5*math.Pow10(-len(decimals)) && (decimals != "" || got.Num == number) {
					continue
				}
			}
			text := got.Str
			if got.Type != gjson.String {
				text = gjson.Get(got.Raw, "@ugly").Raw
			}
			if text != want {
				ts.Fatalf("%s is %s, want %s", args[0], text, want)
			}
		}
		if len(args) > 0 {
			ts.Fatalf("usage: json PATH VALUE...")
		}
	},
	// replace FILE OLD NEW edits a file, as a user would by hand.
	"replace": func(ts *testscript.TestScript, _ bool, args []string) {
		text := ts.ReadFile(args[0])
		if !strings.Contains(text, args[1]) {
			ts.Fatalf("%s doesn't hold %q", args[0], args[1])
		}
		ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(text, args[1], args[2])), 0o600))
	},
	// fill SHEET VALUE gives every row of a blind sheet that label.
	"fill": func(ts *testscript.TestScript, _ bool, args []string) {
		rows, err := csv.NewReader(strings.NewReader(ts.ReadFile(args[0]))).ReadAll()
		ts.Check(err)
		for _, row := range rows[1:] {
			row[slices.Index(rows[0], "label")] = args[1]
		}
		var filled bytes.Buffer
		ts.Check(csv.NewWriter(&filled).WriteAll(rows))
		ts.Check(os.WriteFile(ts.MkAbs(args[0]), filled.Bytes(), 0o600))
	},
	// exits CODE COMMAND... runs a command that must fail with that code.
	"exits": func(ts *testscript.TestScript, _ bool, args []string) {
		var exit *exec.ExitError
		if err := ts.Exec(args[1], args[2:]...); !errors.As(err, &exit) || strconv.Itoa(exit.ExitCode()) != args[0] {
			ts.Fatalf("got %v, want exit status %s", err, args[0])
		}
	},
}
