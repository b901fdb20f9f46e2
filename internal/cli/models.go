package cli

import (
	"context"
	"fmt"
	"sync"

	"github.com/spf13/cobra"

	"candor/internal/chat"
)

func (a *app) modelCommands() []*cobra.Command {
	return []*cobra.Command{a.initCommand(), a.runCommand(), a.judgeCommand()}
}

const modelHelp = `A model is PROVIDER:NAME, or a NAME on the OpenAI-compatible server at --base-url
or $CANDOR_BASE_URL. Nothing is sent until you have named both.

  openai:      $OPENAI_API_KEY         ollama:     localhost:11434
  anthropic:   $ANTHROPIC_API_KEY      llamacpp:   localhost:9931, $LLAMA_API_KEY
  openrouter:  $OPENROUTER_API_KEY     vllm:       localhost:8000, $VLLM_API_KEY
  vercel:      $AI_GATEWAY_API_KEY

A provider's key goes only to that provider. Any other server gets
$CANDOR_API_KEY, or the variable that --key-env names.`

// calling is the flags that say where calls go and how hard to push.
type calling struct {
	chat.Limits
	place chat.Place
}

func (c *calling) flags(cmd *cobra.Command, dryRun string) {
	f, usual := cmd.Flags(), chat.DefaultLimits
	f.StringVar(&c.place.BaseURL, "base-url", "", "send the calls to the server at this `URL`, such as http://localhost:8080/v1")
	f.StringVar(&c.place.KeyEnv, "key-env", "", "the `variable` that holds that server's key (default CANDOR_API_KEY)")
	f.BoolVar(&c.place.DryRun, "dry-run", false, dryRun)
	f.IntVar(&c.MaxCalls, "max-calls", 0, "send at most `N` requests, retries included")
	f.IntVar(&c.Concurrency, "concurrency", usual.Concurrency, "keep up to `N` calls in flight")
	f.Float64Var(&c.PerMinute, "rpm", 0, "send at most `N` requests a minute")
	f.DurationVar(&c.Timeout, "timeout", usual.Timeout, "how long to wait for one reply")
	f.IntVar(&c.Retries, "retries", usual.Retries, "retry a call that may yet succeed up to `N` times")
	f.DurationVar(&c.RetryWait, "retry-wait", usual.RetryWait, "the first wait before a retry, unless the server names one; it doubles")
	f.SortFlags = false
}

func (c *calling) check(cmd *cobra.Command) error {
	switch {
	case c.Concurrency < 1 || c.Concurrency > 1000:
		return usagef("--concurrency must be between 1 and 1000")
	case cmd.Flags().Changed("max-calls") && c.MaxCalls < 1:
		return usagef("--max-calls must be 1 or more; --dry-run makes no calls")
	case cmd.Flags().Changed("base-url") && c.place.BaseURL == "":
		return usagef("--base-url is empty")
	case c.Timeout <= 0:
		return usagef("--timeout must be more than 0")
	case !(c.PerMinute >= 0) || c.Retries < 0 || c.RetryWait < 0:
		return usagef("--rpm, --retries and --retry-wait can't be negative")
	}
	return nil
}

// A watch shows a run's progress and its failures on standard error.
type watch struct {
	bar         *progressBar
	noun        string
	done, total int
	failures    int
	reasons     map[string]bool
	quiet       func()
}

// watch starts to show a run. Its methods are for one goroutine at a time.
func (a *app) watch(ctx context.Context, run *chat.Run, noun string, total int) *watch {
	w := &watch{bar: a.progressBar(), noun: noun, total: total, reasons: map[string]bool{}}
	run.Notice = func(text string) { w.bar.say("candor: " + text) }
	var said sync.WaitGroup
	said.Add(1)
	stop := context.AfterFunc(ctx, func() {
		defer said.Done()
		w.bar.say(fmt.Sprintf("Stopping: waiting up to %v for replies that are paid for. Ctrl-C again quits at once.", chat.Grace))
	})
	w.quiet = func() {
		if !stop() {
			said.Wait()
		}
	}
	w.draw()
	return w
}

func (w *watch) draw() {
	label := fmt.Sprintf("%d/%d %s", w.done, w.total, w.noun)
	if w.failures > 0 {
		label += fmt.Sprintf(", %d failed", w.failures)
	}
	w.bar.update(label, int64(w.done), int64(w.total))
}

func (w *watch) ended() {
	w.done++
	w.draw()
}

// failed shows the first failure of each kind; a thousand alike would bury the rest.
func (w *watch) failed(what, reason string) {
	if w.failures++; !w.reasons[reason] && len(w.reasons) < 10 {
		w.reasons[reason] = true
		w.bar.say("candor: " + what + ": " + reason)
	}
}

func (w *watch) finish() {
	w.quiet()
	w.bar.finish()
}
