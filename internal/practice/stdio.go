package practice

import (
	"context"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// ServeStdio serves one client, until its input ends or ctx is done.
func ServeStdio(ctx context.Context, c Config, in io.Reader, out io.Writer) error {
	s := newServer(c, "stdio")
	defer s.close()
	err := s.mcp.Run(ctx, &patient{transport: &mcp.IOTransport{Reader: io.NopCloser(in), Writer: unclosed{out}}})
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("the connection failed: %w", err)
	}
	return nil
}

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }

// A patient transport hands the server one request at a time. The SDK would run
// them side by side and drop the replies still owed when the input ends, which
// is all of them when a script pipes its requests in.
type patient struct {
	mcp.Connection
	transport mcp.Transport
	owed      sync.Map        // a request's id to the function that ends its wait
	answered  <-chan struct{} // done when the last request has its reply
	open      context.Context
	shut      context.CancelFunc
}

func (p *patient) Connect(ctx context.Context) (_ mcp.Connection, err error) {
	p.open, p.shut = context.WithCancel(ctx)
	p.Connection, err = p.transport.Connect(ctx)
	return p, err
}

func (p *patient) Read(ctx context.Context) (jsonrpc.Message, error) {
	if p.answered != nil {
		<-p.answered
	}
	msg, err := p.Connection.Read(ctx)
	// A subscription is answered only when it ends.
	if req, ok := msg.(*jsonrpc.Request); ok && req.IsCall() && req.Method != "subscriptions/listen" {
		wait, end := context.WithTimeout(p.open, lockTimeout) // a stuck call must not stop the rest
		p.owed.Store(req.ID, end)
		p.answered = wait.Done()
	}
	return msg, err
}

func (p *patient) Write(ctx context.Context, msg jsonrpc.Message) error {
	if reply, ok := msg.(*jsonrpc.Response); ok {
		if end, ok := p.owed.LoadAndDelete(reply.ID); ok {
			defer end.(context.CancelFunc)()
		}
	}
	return p.Connection.Write(ctx, msg)
}

func (p *patient) Close() error {
	p.shut()
	return p.Connection.Close()
}
