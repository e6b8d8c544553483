package linkclient

import (
	"context"
	"crypto/rand"
	"sync"
	"time"

	"maestro/runtime/link"
)

// A Stream posts events in order and fetches orders, through any restart of the plugin process.
type Stream struct {
	client *Client
	sender link.Sender
	posted chan struct{}

	mutex  sync.Mutex
	outbox []link.Event
	unsent int // those in the outbox, and the one on its way
}

// Stream returns a new stream, which does nothing until it is run. The link is up from its
// first hello.
func (c *Client) Stream() *Stream {
	sender := c.sender
	sender.Stream = rand.Text()
	return &Stream{client: c, sender: sender, posted: make(chan struct{}, 1)}
}

// Post queues events. It never blocks.
func (s *Stream) Post(events ...link.Event) {
	s.mutex.Lock()
	s.outbox = append(s.outbox, events...)
	s.unsent += len(events)
	s.mutex.Unlock()
	select {
	case s.posted <- struct{}{}:
	default:
	}
}

// Run works until the context ends. It calls obey once for each order, in order. obey must
// return at once: a stream that fetches nothing for link.SilentAfter counts as down.
func (s *Stream) Run(ctx context.Context, obey func(link.Order)) {
	var fetching sync.WaitGroup
	defer fetching.Wait()
	// One event at a time, so that one which is refused takes no other with it.
	for sent := 0; ; sent++ {
		event, ok := s.next(ctx)
		if !ok {
			return
		}
		_ = s.client.call(ctx, link.PathEvents, link.Batch{Sender: s.sender, First: sent, Events: []link.Event{event}}, &struct{}{})
		s.mutex.Lock()
		s.unsent--
		s.mutex.Unlock()
		if sent == 0 {
			fetching.Go(func() { s.fetch(ctx, obey) })
		}
	}
}

// Flush waits until all that was posted has been sent, or the context ends.
func (s *Stream) Flush(ctx context.Context) {
	for ctx.Err() == nil {
		s.mutex.Lock()
		unsent := s.unsent
		s.mutex.Unlock()
		if unsent == 0 {
			return
		}
		time.Sleep(5 * time.Millisecond)
	}
}

func (s *Stream) next(ctx context.Context) (link.Event, bool) {
	for ctx.Err() == nil {
		s.mutex.Lock()
		if len(s.outbox) > 0 {
			event := s.outbox[0]
			s.outbox = s.outbox[1:]
			s.mutex.Unlock()
			return event, true
		}
		s.mutex.Unlock()
		select {
		case <-ctx.Done():
		case <-s.posted:
		}
	}
	return link.Event{}, false
}

func (s *Stream) fetch(ctx context.Context, obey func(link.Order)) {
	poll := link.Poll{Sender: s.sender}
	for {
		var reply link.Orders
		if err := s.client.call(ctx, link.PathOrders, poll, &reply); err != nil {
			return
		}
		for _, order := range reply.Orders {
			poll.After = order.Number
			obey(order)
		}
	}
}
