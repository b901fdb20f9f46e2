package thread_test

import (
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"candor/import/agents/thread"
	"candor/sessions"
)

// Whatever calls sub-agents claim, even each other's in a ring, each step appears
// once, each agent's keep their order, and no two agents share a name.
func TestWeavingLosesAndRepeatsNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	callID := func() string { return strconv.Itoa(random.IntN(12)) }
	for range 500 {
		total := 0
		stepsOf := func(agent int) (steps []sessions.Message) {
			for range 1 + random.IntN(4) {
				total++
				steps = append(steps, sessions.Message{
					Role: sessions.User, Name: strconv.Itoa(agent), Text: strconv.Itoa(total), Calls: []sessions.Call{{ID: callID()}},
					Time: time.Unix(random.Int64N(9), 0),
				})
			}
			return steps
		}
		main := stepsOf(0)
		var subagents []thread.Subagent
		for i := range 4 {
			subagents = append(subagents, thread.Subagent{Name: []string{"a", "a-2", ""}[random.IntN(3)], Calls: []string{callID()}, Steps: stepsOf(i + 1)})
		}
		woven := thread.Weave(main, subagents)
		last, owner := map[string]int{}, map[string]string{}
		for _, m := range woven {
			n, _ := strconv.Atoi(m.Text)
			if known, ok := owner[m.Agent]; n <= last[m.Name] || ok && known != m.Name {
				t.Fatalf("step %d is out of place in %+v", n, woven)
			}
			last[m.Name], owner[m.Agent] = n, m.Name
		}
		if len(woven) != total {
			t.Fatalf("%d steps, want %d", len(woven), total)
		}
	}
}
