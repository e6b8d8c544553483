// Package supervisor runs one loop for each active generation. A pass of that loop brings the
// team's panes into line with the store, observes the seats, and sends the notices that are due.
// Start at loop.go.
package supervisor

import (
	"context"
	"log/slog"
	"maps"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"maestro/plugin/deliver"
	"maestro/plugin/deliver/linkserver"
	"maestro/plugin/notify"
	"maestro/plugin/ops"
	"maestro/runtime/api"
	"maestro/runtime/slp"
	"maestro/store"
)

// Env is all that a Supervisor takes from outside, so that a simulation can stand in for it.
type Env struct {
	Room     slp.Room
	Hub      *store.Hub
	Ops      *ops.Service
	Carrier  *deliver.Router
	Links    *linkserver.Server
	Channels Channels
	Outbox   *notify.Outbox
	Awake    Awake
	Log      *slog.Logger

	Now       func() time.Time
	Random    func() string
	Processes Processes
	Herdr     func(socket string) Herdr
}

// Channels serves the folders through which sandboxed seats send their requests.
type Channels interface {
	Serve(folder string) error
	Drop(folder string)
}

// Processes tells of the processes in the seats' panes.
type Processes interface {
	deliver.Processes
	// Repaint has a process draw its screen again. It does not wait for that.
	Repaint(pid int)
	// End ends the harness that had the pid at the given time, if it still runs.
	End(pid int, at time.Time)
}

// A Supervisor runs the loops of one Hub's teams. Its methods may be called from any goroutine.
type Supervisor struct {
	env Env
	// run starts a new loop. The simulation steps it by hand instead.
	run     func(*loop)
	running sync.WaitGroup
	// passes fires after every pass of every loop.
	passes  *signal
	dropped *droppedNotices
	joins   *hubJoins

	mutex    sync.Mutex
	loops    map[*store.Team]*loop
	sessions map[string]*session
}

// New returns a Supervisor whose loops run until ctx ends. None runs until its team is woken.
func New(ctx context.Context, env Env) *Supervisor {
	s := &Supervisor{
		env:      env,
		passes:   &signal{},
		dropped:  &droppedNotices{},
		joins:    &hubJoins{env: env},
		loops:    map[*store.Team]*loop{},
		sessions: map[string]*session{},
	}
	s.run = func(l *loop) {
		s.running.Go(func() { l.run(ctx) })
	}
	return s
}

// Wait returns once every loop has ended.
func (s *Supervisor) Wait() { s.running.Wait() }

// Wake has the team's loop make a pass, and starts that loop if need be.
func (s *Supervisor) Wake(team *store.Team) {
	if l := s.loop(team); l != nil {
		l.wake()
	}
}

// WakeChanged wakes each team that has changed since its loop's last pass began, or that has no
// loop yet. Call it at start, and after every request that may have committed something.
func (s *Supervisor) WakeChanged() {
	for _, team := range s.env.Hub.NeedingLoops() {
		l := s.loop(team)
		if l != nil && l.passView.Load() != team.View() {
			l.wake()
		}
	}
}

// Sockets lists the Herdr servers that the Supervisor has had to do with.
func (s *Supervisor) Sockets() []string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Collect(maps.Keys(s.sessions))
}

// loop returns the loop of a team's latest generation, and starts it if need be. It returns
// nil if that generation is over.
func (s *Supervisor) loop(team *store.Team) *loop {
	view := team.View()
	if !view.NeedsLoop() {
		return nil
	}
	session := s.session(view.Socket)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	l := s.loops[team]
	if l == nil || l.number < view.Number {
		maps.DeleteFunc(s.loops, func(_ *store.Team, old *loop) bool { return old.over() })
		l = newLoop(s.env, team, view.Number, session, s.passes, s.dropped, s.joins)
		s.loops[team] = l
		s.run(l)
	}
	return l
}

func (s *Supervisor) session(socket string) *session {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.sessions[socket] == nil {
		s.sessions[socket] = &session{herdr: s.env.Herdr(socket), now: s.env.Now}
	}
	return s.sessions[socket]
}

// droppedNotices lists the latest notices for a Hub that had no agent to take them. The store
// still holds what they pointed at.
type droppedNotices struct {
	mutex sync.Mutex
	list  []api.Queued
}

func (d *droppedNotices) add(team, line, reason string) {
	const kept = 50
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.list = append(d.list, api.Queued{TeamID: team, Target: slp.Hub, Line: line, Reason: reason})
	if len(d.list) > kept {
		d.list = d.list[1:]
	}
}

// Panicked logs the cause of a recovered panic, and returns it as a fault.
func Panicked(log *slog.Logger, room slp.Room, cause any) *slp.Error {
	log.Error("panic", "cause", cause, "stack", string(debug.Stack()))
	return slp.Errorf(slp.Internal, "a fault in Maestro: %v", cause).Hintf("see %s", room.Log())
}
