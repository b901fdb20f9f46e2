package inspect_test

import (
	"encoding/json"
	"fmt"
	"os"
	"testing"

	"candor/import/importtest"
)

// rate returns "k/n" for an event under the rubric grader.
func rate(t *testing.T, c *importtest.Candor, event string) string {
	t.Helper()
	var rows []struct{ K, N int }
	if err := json.Unmarshal([]byte(c.Run("rate", event, "--rubric", "grader", "--json")), &rows); err != nil || len(rows) == 0 {
		t.Fatal(rows, err)
	}
	return fmt.Sprintf("%d/%d", rows[0].K, rows[0].N)
}

func invalidated(r *run) *run {
	r.more["invalidation"] = object{"author": "alice"}
	return r
}

func TestARescoredCopyIsTheSameSessionInEitherOrder(t *testing.T) {
	again := rescored(scoredAs(`{"value":"I"}`))
	again.more["metadata"] = object{"graded": "twice"} // a scorer may add to it
	paths := importtest.Write(t, "run.json", scoredAs(original).log(writtenOut), "run-scored.json", again.log(pooled))
	for _, order := range [][]string{paths, {paths[1], paths[0]}} {
		c := importtest.NewCandor(t)
		for _, path := range append(order, order...) {
			c.Run("import", path)
		}
		importtest.Equal(t, "the later score", rate(t, c, "label=I"), "1/1")
		importtest.Contains(t, c.Run("list", "--json"), "twice")
	}
}

func TestALogThatIsChangedAfterItsImport(t *testing.T) {
	path, c := importtest.Write(t, "run.json", "")[0], importtest.NewCandor(t)
	rewrite := func(r *run) {
		if err := os.WriteFile(path, []byte(r.log(pooled)), 0o600); err != nil {
			t.Fatal(err)
		}
		c.Run("import", path)
	}
	rewrite(scoredAs(original))
	rewrite(scoredAs(editedToI))
	importtest.Equal(t, "after an edit", rate(t, c, "judge=C")+" "+rate(t, c, "human=I"), "1/1 1/1")
	rewrite(invalidated(scoredAs(editedToI)))
	importtest.Equal(t, "once it is invalid", rate(t, c, "judge=C"), "0/0")
	rewrite(scoredAs(editedToI))
	importtest.Equal(t, "once that is taken back", rate(t, c, "judge=C")+" "+rate(t, c, "human=I"), "1/1 1/1")
}

func TestACopyDoesNotMakeAnInvalidSampleValid(t *testing.T) {
	paths := importtest.Write(t, "a.json", scoredAs(original).log(pooled), "b.json", invalidated(scoredAs(original)).log(pooled))
	for _, order := range [][]string{paths, {paths[1], paths[0]}} {
		c := importtest.NewCandor(t)
		c.Run("import", order[0])
		c.Run("import", order[1])
		importtest.Equal(t, "counted", rate(t, c, "judge=C"), "0/0")
	}
}
