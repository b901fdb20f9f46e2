package tally_test

import (
	"bytes"
	"runtime"
	"testing"

	"candor/internal/demo"
	"candor/internal/fixture"
	"candor/internal/report"
	"candor/internal/table"
	"candor/internal/tally"
)

func TestFiguresDoNotDependOnTheNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	v := fixture.View(t, fixture.Store(t, fixture.Demo(t, demo.Options{Sessions: 3001, Seed: 3, Reviewer: true})))
	fields, err := v.Fields("model,request")
	fixture.Check(t, err)
	all, admit := fixture.Filter(t, v, ""), fixture.Filter(t, v, "label=admit")
	var first string
	for cores := 1; cores <= 4; cores++ {
		runtime.GOMAXPROCS(cores)
		confessions, err := tally.Confessions(t.Context(), v, tally.Options{Where: all, By: fields[:1]})
		fixture.Check(t, err)
		clustered, err := tally.Rates(t.Context(), v, tally.Options{Event: admit, Where: fixture.Filter(t, v, "learner"), By: fields[:1], Cluster: &fields[1], Versus: "aster"})
		fixture.Check(t, err)
		agreement, err := tally.Agreement(t.Context(), v, tally.AgreeOptions{Where: all, By: fields[1:], All: true})
		fixture.Check(t, err)
		var out bytes.Buffer
		if fixture.Check(t, table.WriteJSON(&out, []any{report.ConfessionRecords(confessions), report.Rates(clustered).Data, report.AgreementRecords(agreement)})); cores == 1 {
			first = out.String()
		} else if out.String() != first {
			t.Errorf("%d cores give other figures than one", cores)
		}
	}
}
