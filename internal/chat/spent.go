package chat

import (
	"fmt"

	"github.com/tidwall/gjson"
)

// Spent is a run's bill, as far as the servers gave it.
type Spent struct {
	Calls            int   `json:"calls"` // requests, retries included
	PromptTokens     int64 `json:"prompt_tokens"`
	CompletionTokens int64 `json:"completion_tokens"`
	// Cost is in dollars, and nil unless every call that may be billed gave its own.
	Cost *float64 `json:"cost"`
	// KnownCost sums the calls that gave one, and Unpriced counts the others.
	KnownCost float64 `json:"known_cost"`
	Unpriced  int     `json:"unpriced_calls"`
	// Uncounted is how many of those gave no token counts either.
	Uncounted int `json:"uncounted_calls"`
}

// Spent is the bill so far.
func (r *Run) Spent() Spent {
	r.mu.Lock()
	s := r.spent
	r.mu.Unlock()
	if s.Unpriced == 0 {
		s.Cost = &s.KnownCost
	}
	return s
}

// charge adds a call that the server may have billed.
func (r *Run) charge(usage gjson.Result) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.spent.PromptTokens += usage.Get("prompt_tokens").Int()
	r.spent.CompletionTokens += usage.Get("completion_tokens").Int()
	if !usage.Get("prompt_tokens").Exists() {
		r.spent.Uncounted++
	}
	if cost := usage.Get("cost"); cost.Type == gjson.Number && cost.Num >= 0 && cost.Num < 1e9 {
		r.spent.KnownCost += cost.Num
	} else {
		r.spent.Unpriced++
	}
}

// String is the bill in a sentence.
func (s Spent) String() string {
	calls := func(n int) string {
		if n == 1 {
			return "1 call"
		}
		return fmt.Sprint(n, " calls")
	}
	if s.Calls == 0 {
		return "No calls were made."
	}
	tokens := fmt.Sprintf("%d tokens in and %d out", s.PromptTokens, s.CompletionTokens)
	if s.Uncounted > 0 && s.PromptTokens == 0 {
		tokens = "tokens unknown"
	} else if s.Uncounted > 0 {
		tokens = "at least " + tokens
	}
	cost := fmt.Sprintf("$%.4f", s.KnownCost)
	if s.Unpriced > 0 && s.KnownCost == 0 {
		cost = "cost unknown, as the server gave none"
	} else if s.Unpriced > 0 {
		cost = fmt.Sprintf("at least %s, as %s came with no cost", cost, calls(s.Unpriced))
	}
	return fmt.Sprintf("Spent %s: %s; %s.", calls(s.Calls), tokens, cost)
}
