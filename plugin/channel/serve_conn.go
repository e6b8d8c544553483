package channel

import (
	"context"
	"errors"
	"net/rpc"
	"strings"
	"sync/atomic"
	"time"

	goplugin "github.com/hashicorp/go-plugin"

	"maestro/runtime/slp"
)

// stallWait is how long a caller has to send its request, and again to take its reply.
const stallWait = 10 * time.Second

var errOneCall = errors.New("a connection carries one call")

// A call is the go-plugin plugin of one connection.
type call struct {
	handle    func(request []byte) []byte
	hangUp    func()
	take      func() bool   // true once, and never after the server drains
	busy      chan struct{} // full while the handler runs
	stall     *time.Timer
	dispensed atomic.Bool
}

// serveConn serves one connection to its end. load counts the request bytes held for all who share its way in.
func (s *Server) serveConn(ctx context.Context, w conn, folder string, load *atomic.Int64) {
	ctx, cancel := context.WithCancel(ctx)
	hangUp := func() { cancel(); w.close() }
	g := newGuard(w, hangUp, load)
	c := &call{
		handle: func(request []byte) []byte { return s.handler(ctx, folder, request) },
		hangUp: hangUp,
		take:   context.AfterFunc(s.draining, hangUp),
		busy:   make(chan struct{}, 1),
		stall:  time.AfterFunc(stallWait, hangUp),
	}
	defer context.AfterFunc(s.cut, hangUp)()

	// With no DoneCh, Control.Quit stops nothing.
	server := goplugin.RPCServer{Plugins: goplugin.PluginSet{pluginName: c}, Stdout: strings.NewReader(""), Stderr: strings.NewReader("")}
	server.ServeConn(g)

	hangUp()
	c.take()
	select {
	case c.busy <- struct{}{}:
	case <-s.cut.Done():
	}
	c.stall.Stop()
	g.release()
}

// Server gives go-plugin the receiver of the call.
func (c *call) Server(*goplugin.MuxBroker) (any, error) {
	again := c.dispensed.Swap(true)
	if again {
		return nil, errOneCall
	}
	return c, nil
}

// Client completes go-plugin's interface.
func (*call) Client(_ *goplugin.MuxBroker, client *rpc.Client) (any, error) { return client, nil }

// Call is the one method that net/rpc serves.
func (c *call) Call(request []byte, reply *[]byte) error {
	select {
	case c.busy <- struct{}{}:
		taken := c.take()
		if taken && len(request) <= slp.MaxRequest {
			c.stall.Stop()
			*reply = c.handle(request)
			c.stall.Reset(stallWait)
		}
		<-c.busy
	default:
	}
	if *reply == nil {
		c.hangUp()
	}
	return nil
}
