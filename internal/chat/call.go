package chat

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"
	"github.com/tidwall/gjson"
)

const (
	maxResponse   = 32 << 20
	maxBackoff    = 30 * time.Second
	maxRetryAfter = 10 * time.Minute
	maxCutOffs    = 3 // each is billed in full
)

// A call is one request body and its attempts. It is the retry library's
// transport, because only the response's body says whether an attempt failed.
type call struct {
	client *Client
	body   []byte
	limit  int // on the reply's tokens

	result      Result
	last        Attempt
	lastKept    bool
	status      int
	fault       *fault
	unreachable bool
	cutOffs     int
}

func (c *call) send() error {
	run := c.client.run
	request, err := retryablehttp.NewRequestWithContext(run.starting, http.MethodPost, c.client.base.JoinPath("chat/completions").String(), c.body)
	if err != nil {
		return fmt.Errorf("%s is not a usable address", c.client.Endpoint)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "candor")
	if c.client.key != "" {
		request.Header.Set("Authorization", "Bearer "+c.client.key)
	}
	retrying := &retryablehttp.Client{
		HTTPClient: &http.Client{Transport: c},
		RetryMax:   run.Retries, RetryWaitMin: run.RetryWait, RetryWaitMax: max(maxBackoff, run.RetryWait),
		Backoff: backoff, ErrorHandler: retryablehttp.PassthroughErrorHandler,
		CheckRetry: func(_ context.Context, _ *http.Response, err error) (bool, error) {
			return err == nil && c.fault != nil && c.fault.retry && run.affords(1), nil
		},
	}
	response, err := retrying.Do(request)
	if response != nil {
		_ = response.Body.Close() // it is empty
	}
	switch f := c.fault; {
	case c.result.Reply != nil:
		c.client.replied.Store(true)
		return nil
	case errors.Is(err, ErrCapped) && f == nil:
		return ErrCapped
	case f == nil || err != nil && !errors.Is(err, ErrCapped):
		return ErrStopped
	case f.fatal || c.unreachable:
		run.Stop(fmt.Errorf("stopped, because at %s %s%s", c.client.Endpoint, f.reason, c.keyHint()))
		return ErrStopped
	case f.astray && !c.client.replied.Load():
		run.Stop(fmt.Errorf("stopped, because %s was not found at %s (%s); check the model's name, and the address, which most often ends in /v1",
			c.client.Model, c.client.Endpoint, f.reason))
		return ErrStopped
	}
	if !c.lastKept {
		c.result.Attempts = append(c.result.Attempts, c.last)
	}
	return errors.New(c.fault.reason)
}

func (c *call) keyHint() string {
	switch e := c.client.Endpoint; {
	case c.status != http.StatusUnauthorized:
		return ""
	case e.key == "":
		return "; no key was sent: set " + KeyEnv + " for a --base-url, or name a variable with --key-env"
	default:
		return "; the key came from " + e.KeyEnv
	}
}

// RoundTrip makes one attempt. Its only errors are those of a run that has ended.
func (c *call) RoundTrip(request *http.Request) (*http.Response, error) {
	run := c.client.run
	if err := run.admit(); err != nil {
		return nil, err
	}
	// A request in flight is paid for, so it outlives the run's stop.
	ctx, cancel := context.WithTimeout(run.flying, run.Timeout)
	defer cancel()
	status, header, body, err := fetch(run.transport, request.WithContext(ctx))
	c.status, c.unreachable = status, false
	if body = run.Secrets.Clean(body); err != nil {
		c.fault = c.broken(err)
	} else if c.result.Reply, c.fault = read(status, header, body); c.fault != nil {
		body = run.Secrets.CleanError(body)
		c.weigh(header, body)
	}
	c.last = Attempt{Request: run.Secrets.Clean(string(c.body)), Response: body, Model: gjson.Get(body, "model").Str, Failed: c.fault != nil}
	usage := gjson.Get(body, "usage")
	if usage.IsObject() && json.Valid([]byte(usage.Raw)) {
		c.last.Usage = json.RawMessage(usage.Raw)
	}
	if c.lastKept = status/100 == 2; c.lastKept {
		c.result.Attempts = append(c.result.Attempts, c.last)
	}
	if c.lastKept || status == 0 && !c.unreachable {
		run.charge(usage)
	}
	if c.fault != nil {
		if run.flying.Err() != nil {
			return nil, ErrStopped
		}
		c.fault.reason = run.Secrets.CleanError(c.fault.reason)
	}
	return &http.Response{StatusCode: http.StatusOK, Header: header, Body: http.NoBody}, nil
}

func fetch(transport http.RoundTripper, request *http.Request) (status int, header http.Header, body string, err error) {
	response, err := (&http.Client{Transport: transport, CheckRedirect: StayHome}).Do(request)
	if err != nil {
		return 0, nil, "", err
	}
	defer func() { _ = response.Body.Close() }()
	var text strings.Builder
	n, err := io.Copy(&text, io.LimitReader(response.Body, maxResponse))
	if n == maxResponse {
		return response.StatusCode, response.Header, "", errTooLong
	}
	return response.StatusCode, response.Header, text.String(), err
}

var (
	errTooLong  = errors.New("the response is longer than 32 MB")
	errRedirect = errors.New("the server redirects")
)

// StayHome is a redirect policy: neither a key nor a transcript follows a
// redirect to a server that the user didn't name.
func StayHome(next *http.Request, via []*http.Request) error {
	if !SameOrigin(next.URL, via[0].URL) || next.Method != via[0].Method || len(via) > 5 {
		return fmt.Errorf("%w to %s; if that is right, give it as the address", errRedirect, Public(next.URL))
	}
	return nil
}

// broken classifies an attempt that got no whole response.
func (c *call) broken(err error) *fault {
	if inner := (*url.Error)(nil); errors.As(err, &inner) {
		err = inner.Err // the outer one repeats the URL, credentials and all
	}
	var op *net.OpError
	switch {
	case errors.Is(err, errRedirect) || errors.Is(err, http.ErrSchemeMismatch) || errors.As(err, new(*tls.CertificateVerificationError)):
		c.unreachable = true
		return &fault{reason: err.Error()}
	case errors.As(err, &op) && (op.Op == "dial" || op.Op == "proxyconnect"):
		c.unreachable = true
		return &fault{reason: "nothing answers (" + op.Err.Error() + ")", retry: true}
	case errors.Is(err, context.DeadlineExceeded):
		return &fault{reason: fmt.Sprintf("no reply within %v", c.client.run.Timeout), retry: true}
	case errors.Is(err, errTooLong):
		return &fault{reason: err.Error()}
	}
	return &fault{reason: "the connection failed: " + excerpt(c.client.run.Secrets.CleanError(err.Error())), retry: true}
}

// weigh rules out the retries that would only waste money or hours.
func (c *call) weigh(header http.Header, body string) {
	f := c.fault
	if f.cutOff {
		c.cutOffs++
		reachedLimit := c.limit > 0 && gjson.Get(body, "usage.completion_tokens").Int() >= int64(c.limit)
		f.retry = c.cutOffs < maxCutOffs && !reachedLimit
	}
	if wait, ok := retryAfter(header); f.retry && ok && wait > maxRetryAfter {
		f.reason, f.retry, f.fatal = fmt.Sprintf("the server asks for a wait of %v (%s)", wait.Round(time.Second), f.reason), false, true
	}
}

// backoff is the wait that the server asks for, or else a doubling one with jitter.
func backoff(first, longest time.Duration, attempt int, response *http.Response) time.Duration {
	if wait, ok := retryAfter(response.Header); ok {
		return wait
	}
	wait := retryablehttp.DefaultBackoff(first, longest, attempt, nil)
	return wait - rand.N(wait/4+1)
}

func retryAfter(header http.Header) (time.Duration, bool) {
	for _, h := range []struct {
		name string
		unit time.Duration
	}{{"Retry-After-Ms", time.Millisecond}, {"Retry-After", time.Second}} {
		if n, err := strconv.ParseFloat(header.Get(h.name), 64); err == nil && n >= 0 {
			return time.Duration(min(n, 1e9) * float64(h.unit)), true
		}
	}
	when, err := http.ParseTime(header.Get("Retry-After"))
	return max(0, time.Until(when)), err == nil
}
