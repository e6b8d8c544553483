package appserver

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
)

// A client makes Maestro's own requests on one connection to an app-server.
type client struct {
	queued chan struct{}

	mutex   sync.Mutex
	outbox  [][]byte
	count   int
	waiting map[string]func(message) // by the request's id
}

func newClient() *client {
	return &client{queued: make(chan struct{}, 1), waiting: map[string]func(message){}}
}

// send queues a message. It never blocks, so the reader of the connection may call it.
func (c *client) send(data []byte) {
	c.mutex.Lock()
	c.outbox = append(c.outbox, data)
	c.mutex.Unlock()
	select {
	case c.queued <- struct{}{}:
	default:
	}
}

// writeTo writes what is queued, until a write fails or the context ends.
func (c *client) writeTo(ctx context.Context, write func([]byte) error) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-c.queued:
		}
		c.mutex.Lock()
		outbox := c.outbox
		c.outbox = nil
		c.mutex.Unlock()
		for _, data := range outbox {
			if err := write(data); err != nil {
				return
			}
		}
	}
}

// request sends a request. The reader of the connection calls replied, in the order of the wire.
func (c *client) request(method string, params object, replied func(message)) {
	c.mutex.Lock()
	c.count++
	id := encode(fmt.Sprint("maestro-", c.count))
	c.waiting[string(id)] = replied
	c.mutex.Unlock()
	c.send(encode(message{ID: id, Method: method, Params: encode(params)}))
}

func ignoreReply(message) {}

// call sends a request and waits for its result.
func (c *client) call(ctx context.Context, method string, params object, result any) error {
	replies := make(chan message, 1)
	c.request(method, params, func(reply message) { replies <- reply })
	select {
	case reply := <-replies:
		return reply.decodeResult(result)
	case <-ctx.Done():
		return ctx.Err()
	}
}

// answer replies to a request of the server's.
func (c *client) answer(id json.RawMessage, result object) {
	c.send(encode(message{ID: id, Result: encode(result)}))
}

// takeReply reports whether the message is a reply to this client, and hands it on if so.
func (c *client) takeReply(m message) bool {
	if !m.isReply() {
		return false
	}
	c.mutex.Lock()
	replied, found := c.waiting[string(m.ID)]
	delete(c.waiting, string(m.ID))
	c.mutex.Unlock()
	if found {
		replied(m)
	}
	return found
}
