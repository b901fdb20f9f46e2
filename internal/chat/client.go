package chat

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
)

// A Client calls one model within a run. It is safe for concurrent use.
type Client struct {
	*Endpoint
	run     *Run
	refused sync.Map    // the fields of a request that the server won't take
	replied atomic.Bool // so its address and its model's name are right
}

// Client adds a model to the run. Make them all before the first call.
func (r *Run) Client(e *Endpoint) *Client {
	r.Secrets.Add(e.key)
	r.Secrets.AddURL(e.base)
	return &Client{Endpoint: e, run: r}
}

// An Attempt is one request and what came back, with any key taken out.
type Attempt struct {
	Request, Response string
	Model             string // the one that really answered
	Usage             json.RawMessage
	Failed            bool
}

// A Result is what a call leaves to keep, whether or not it succeeded.
type Result struct {
	Reply *Reply
	// Attempts are those that the server may have billed, and the last one.
	Attempts []Attempt
	// WithoutTemperature is true if the server refused the one asked for.
	WithoutTemperature bool
}

// Halted reports whether an error of Complete's means only that the run ended
// first, so that the call is still to be made rather than failed.
func Halted(err error) bool { return errors.Is(err, ErrStopped) || errors.Is(err, ErrCapped) }

// Complete makes one call, with its retries. A refused key, a spent quota, or a
// server or model that can't be found stops the whole run.
func (c *Client) Complete(r *Request) (Result, error) {
	for {
		fields := c.fields(r)
		call := &call{client: c, body: Marshal(fields), limit: r.MaxTokens}
		err := call.send()
		if call.status == http.StatusBadRequest || call.status == http.StatusUnprocessableEntity {
			if field := refusedField(call.last.Response, fields, r.Params); field != "" {
				c.refuse(field)
				continue
			}
		}
		call.result.WithoutTemperature = r.Temperature != nil && fields[temperatureField] == nil
		return call.result, err
	}
}

func (c *Client) refuse(field string) {
	if _, known := c.refused.LoadOrStore(field, true); !known && field != maxTokensField && c.run.Notice != nil {
		c.run.Notice(fmt.Sprintf("%s refuses %s, so its calls go without it", c.Model, field))
	}
}
