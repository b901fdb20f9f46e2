package main

import (
	"errors"
	"math"
	"os/exec"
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
	// exits CODE COMMAND... runs a command that must fail with that code.
	"exits": func(ts *testscript.TestScript, _ bool, args []string) {
		var exit *exec.ExitError
		if err := ts.Exec(args[1], args[2:]...); !errors.As(err, &exit) || strconv.Itoa(exit.ExitCode()) != args[0] {
			ts.Fatalf("got %v, want exit status %s", err, args[0])
		}
	},
}
