package linkserver

import (
	"context"
	"errors"
	"slices"

	"maestro/runtime/link"
)

// This file has the harness's three requests.

// Post takes a batch of events. One that is bad is logged and skipped, so that those behind it
// still count.
func (l *Link) Post(batch link.Batch) error {
	var skipped error
	err := l.update(func(next *saved) error {
		events, err := next.admit(batch)
		for _, event := range events {
			if err := l.apply(next, event); err != nil {
				skipped = err
			}
		}
		return err
	})
	if errors.Is(err, errReplaced) {
		return err
	}
	l.mutex.Lock()
	l.unsaved = err
	l.mutex.Unlock()
	if err == nil && skipped != nil {
		l.server.log.Warn("skipped an event", "link", l.file, "error", skipped)
	}
	l.config.Changed()
	return err
}

// admit returns the events of a batch that are new.
func (s *saved) admit(batch link.Batch) ([]link.Event, error) {
	if batch.Stream == "" {
		return batch.Events, nil
	}
	if batch.Stream != s.Stream {
		if batch.First != 0 && s.Stream != "" {
			return nil, errReplaced
		}
		s.Stream = batch.Stream
		s.Events = 0
		s.Orders = nil
		s.Status.DropAttempts("the link began anew")
	}
	repeated := min(max(s.Events-batch.First, 0), len(batch.Events))
	s.Events = max(s.Events, batch.First+len(batch.Events))
	return batch.Events[repeated:], nil
}

func (l *Link) apply(next *saved, event link.Event) error {
	if event.Raw == nil || l.config.Decode == nil {
		return next.Status.Apply(event, l.server.now())
	}
	decoded, memory, err := l.config.Decode(event.Raw, next.Memory)
	if err != nil {
		return err
	}
	next.Memory = memory
	for _, event := range decoded {
		err = errors.Join(err, next.Status.Apply(event, l.server.now()))
	}
	return err
}

// Orders waits for orders until the context ends.
func (l *Link) Orders(ctx context.Context, poll link.Poll) ([]link.Order, error) {
	if l.Silent() {
		defer l.config.Changed()
		ctx = expired(ctx) // so that the news of its return does not wait for the poll's end
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if poll.Stream != l.saved.Stream {
		return nil, errReplaced
	}
	l.polls++
	defer func() {
		l.polls--
		l.polledAt = l.server.now()
	}()
	l.saved.Orders = slices.DeleteFunc(l.saved.Orders, func(o link.Order) bool { return o.Number <= poll.After })
	l.announce()
	l.waitUntil(ctx, func() bool { return len(l.saved.Orders) > 0 || l.interruptDue || poll.Stream != l.saved.Stream })
	if poll.Stream != l.saved.Stream {
		return nil, errReplaced
	}
	var orders []link.Order
	if l.interruptDue {
		// A new number would be given out again after a crash, and that order would pass for fetched.
		orders = append(orders, link.Order{Number: poll.After, Interrupt: true})
		l.interruptDue = false
	}
	return append(orders, l.saved.Orders...), nil
}

func expired(ctx context.Context) context.Context {
	ctx, cancel := context.WithCancel(ctx)
	cancel()
	return ctx
}

// Verdict waits, until the context ends, for an approval to be answered or closed.
func (l *Link) Verdict(ctx context.Context, approval string) link.Verdict {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	var verdict link.Verdict
	l.waitUntil(ctx, func() bool {
		// Only a link that is up can tell of an answer in the pane.
		open := l.saved.Status.Asks(approval) && l.saved.Status.Hello != nil && !l.silent()
		verdict = link.Verdict{Answer: l.saved.answer(approval), Closed: !open}
		return verdict != link.Verdict{}
	})
	return verdict
}

// waitUntil is called with the mutex held, and gives it up while it waits.
func (l *Link) waitUntil(ctx context.Context, done func() bool) {
	for !done() && ctx.Err() == nil {
		changed := l.changed
		l.mutex.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		}
		l.mutex.Lock()
	}
}
