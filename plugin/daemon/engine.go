package daemon

import (
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"maestro/plugin/courier"
	"maestro/plugin/herdr"
	"maestro/plugin/ops"
	"maestro/plugin/seats"
	"maestro/runtime/api"
	"maestro/runtime/attention"
	"maestro/runtime/slp"
	"maestro/store"
)

// herdrAPI is a Herdr server, as far as a team's loop needs one.
type herdrAPI interface {
	seats.Herdr
	courier.Herdr
	Snapshot() (herdr.Snapshot, error)
}

// surroundings is all that the engine takes from outside, so that a simulation can stand in.
type surroundings struct {
	now              func() time.Time
	random           func() string
	alive, suspended func(pid int) bool
	repaint          func(pid int)
	herdr            func(socket string) herdrAPI
	// run starts a loop, and serve or stops serving a seat's channel folder.
	run   func(*loop)
	serve func(folder string, on bool)
	log   *slog.Logger
}

// An engine joins the operations to one loop for each active generation.
type engine struct {
	surroundings
	room    slp.Room
	hub     *store.Hub
	ops     *ops.Service
	courier *courier.Courier
	// changes fires after every pass of every loop.
	changes signal

	mutex       sync.Mutex
	loops       map[*store.Team]*loop
	sessions    map[string]*session
	unreachable []api.Queued
}

func newEngine(room slp.Room, hub *store.Hub, around surroundings) *engine {
	e := &engine{
		surroundings: around, room: room, hub: hub, courier: &courier.Courier{Now: around.now, Alive: around.alive, Suspended: around.suspended},
		loops: map[*store.Team]*loop{}, sessions: map[string]*session{},
	}
	e.ops = &ops.Service{Hub: hub, Room: room, Now: around.now, Random: around.random, Observations: e.observed, Wake: e.wake}
	return e
}

func (e *engine) wakeAll() {
	for _, team := range e.hub.Active() {
		e.wake(team)
	}
}

// loop returns the loop of a team's latest generation, and starts it if need be. It returns
// nil if that generation is over.
func (e *engine) loop(team *store.Team) *loop {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	view, l := team.View(), e.loops[team]
	if !view.Active() {
		return nil
	}
	if l == nil || l.number != view.Number {
		l = newLoop(e, team, e.sessionLocked(view.Socket))
		e.loops[team] = l
		e.run(l)
	}
	return l
}

func (e *engine) retire(l *loop) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if e.loops[l.team] == l {
		delete(e.loops, l.team)
	}
}

func (e *engine) wake(team *store.Team) {
	if l := e.loop(team); l != nil {
		l.wake()
	}
}

func (e *engine) observed(team *store.Team) attention.Observations {
	if l := e.loop(team); l != nil {
		return l.last.Load().Observations
	}
	return attention.Observations{}
}

// noteUnreachable lists a notice that was dropped. The store still holds what it pointed at.
func (e *engine) noteUnreachable(team, line string) {
	const kept = 50
	e.mutex.Lock()
	defer e.mutex.Unlock()
	reason := "no agent that started the team, or is named supervisor, is in Herdr"
	e.unreachable = append(e.unreachable[max(len(e.unreachable)-kept+1, 0):], api.Queued{TeamID: team, Target: slp.Hub, Line: line, Reason: reason})
}

// recovered logs a panic, if there was one, and returns it as a fault.
func (e *engine) recovered(cause any) *slp.Error {
	if cause == nil {
		return nil
	}
	e.log.Error("panic", "cause", cause, "stack", string(debug.Stack()))
	return slp.Errorf(slp.Internal, "a fault in Maestro: %v", cause).Hintf("see %s", e.room.Log())
}
