package supervisor

import (
	"context"
	"sync"
	"time"

	"maestro/runtime/slp"
)

// This file is how other goroutines reach a loop.

// events is what has come in since the last pass began.
type events struct {
	// freshLayout asks for a new layout from Herdr.
	freshLayout bool
	// callerWaits says that a request waits for this pass. syncs counts all such requests so far.
	callerWaits bool
	syncs       int
	// changed holds the seats to look at, and heard when each seat last ran a command.
	changed map[slp.Actor]bool
	heard   map[slp.Actor]time.Time
	// exited holds the panes whose shells have ended.
	exited []string
	// failedWrites holds those whose operations may have met a full disk.
	failedWrites []slp.Actor
}

func newEvents() events {
	return events{changed: map[slp.Actor]bool{}, heard: map[slp.Actor]time.Time{}}
}

type inbox struct {
	mutex   sync.Mutex
	pending events
}

func (in *inbox) add(change func(*events)) {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	change(&in.pending)
}

func (in *inbox) take() events {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	taken := in.pending
	in.pending = newEvents()
	in.pending.syncs = taken.syncs
	return taken
}

func (l *loop) wake() {
	select {
	case l.woken <- struct{}{}:
	default:
	}
}

// sync returns after a whole pass, on a fresh layout, that began after the call.
func (l *loop) sync(ctx context.Context) error {
	var number int
	l.inbox.add(func(e *events) {
		e.freshLayout = true
		e.callerWaits = true
		e.syncs++
		number = e.syncs
	})
	l.wake()
	return l.waitFor(ctx, func(p *Pass) bool { return p.syncs >= number })
}

// waitFor returns once the latest pass satisfies done, or the generation is over.
func (l *loop) waitFor(ctx context.Context, done func(*Pass) bool) error {
	for {
		next := l.passes.next()
		if done(l.last.Load()) || l.over() {
			return nil
		}
		select {
		case <-next:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
