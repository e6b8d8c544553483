package supervisor

import (
	"context"
	"errors"

	"maestro/plugin/herdr"
	"maestro/runtime/api"
	"maestro/runtime/slp"
	"maestro/store"
)

// This file takes what launchers, runtime panes, hooks and seats have to tell the loops.

// Launch tells the launcher or runtime pane of an instance what to run.
func (s *Supervisor) Launch(r *api.LaunchRequest) (api.LaunchPlan, error) {
	if r.Caller.PID <= 0 {
		return api.LaunchPlan{}, ErrSpent
	}
	for _, team := range s.env.Hub.Running() {
		for _, seat := range team.View().SeatsAndRuntimePane() {
			if seat.Instance != r.Instance {
				continue
			}
			l := s.loop(team)
			if l == nil {
				continue
			}
			plan, err := l.keeper.answerLauncher(seat, r)
			l.wake()
			return plan, err
		}
	}
	return api.LaunchPlan{}, ErrSpent
}

// NoteActivity records that a seat has just run a command.
func (s *Supervisor) NoteActivity(team *store.Team, seat slp.Actor) {
	if l := s.loop(team); l != nil {
		l.inbox.add(func(e *events) { e.heard[seat] = s.env.Now() })
	}
}

// LayoutChanged has a team's loop look at a fresh layout of its Herdr server.
func (s *Supervisor) LayoutChanged(socket, teamID string) {
	for _, l := range s.loopsOn(socket) {
		if l.team.View().ID == teamID {
			l.inbox.add(func(e *events) { e.freshLayout = true })
			l.wake()
		}
	}
}

// PaneChanged has the loops that care about a pane look at it. exited says that its shell has ended.
func (s *Supervisor) PaneChanged(socket, paneID string, exited bool) {
	for _, l := range s.loopsOn(socket) {
		view := l.team.View()
		if view.HubTarget.PaneID == paneID {
			l.wake()
		}
		for _, seat := range view.SeatsAndRuntimePane() {
			if seat.PaneID != paneID {
				continue
			}
			l.inbox.add(func(e *events) {
				e.changed[seat.Name] = true
				if exited {
					e.freshLayout = true
					e.exited = append(e.exited, paneID)
				}
			})
			l.wake()
		}
	}
}

func (s *Supervisor) loopsOn(socket string) []*loop {
	s.session(socket) // a server that sends events keeps the plugin process wanted
	var loops []*loop
	for _, team := range s.env.Hub.NeedingLoops() {
		l := s.loop(team)
		if l != nil && team.View().Socket == socket {
			loops = append(loops, l)
		}
	}
	return loops
}

// Restore brings back the runtime panes of a server's teams, and returns the teams' names.
// Their loops see to the seats.
func (s *Supervisor) Restore(ctx context.Context, socket string) ([]string, error) {
	names := []string{}
	if _, err := s.session(socket).layout(s.env.Now()); err != nil {
		return names, HerdrUnavailable(socket, err)
	}
	var errs []error
	for _, l := range s.loopsOn(socket) {
		if view := l.team.View(); !view.Stopped() {
			names = append(names, view.Name())
			errs = append(errs, l.restoreRuntimePane(ctx))
		}
	}
	s.Sweep(socket)
	return names, errors.Join(errs...)
}

func (l *loop) restoreRuntimePane(ctx context.Context) error {
	if err := l.sync(ctx); err != nil {
		return err
	}
	defer l.wake()
	return l.team.Edit(l.team.View().Generation, func(g *slp.Generation) bool {
		if g.StopBegun() || g.RuntimePane.State != slp.Gone {
			return false
		}
		g.Reopen(&g.RuntimePane, l.env.Random, slp.Time{Time: l.env.Now()})
		return true
	})
}

// Sweep closes the panes that a restart of Herdr has brought back for stopped generations.
func (s *Supervisor) Sweep(socket string) {
	session := s.session(socket)
	layout, _ := session.layout(s.env.Now())
	for tag, panes := range layout.byTag {
		g, _ := s.env.Hub.Tagged(tag)
		if g == nil || !g.Stopped() {
			continue
		}
		for _, pane := range panes {
			if err := layout.closePane(session.herdr, pane.Pane); err != nil {
				s.env.Log.Warn("cannot close a stopped team's pane", "error", err)
			}
		}
	}
}

// StillBound asks Herdr whether a pane is the seat's, or a stranger's that has inherited its id.
// With no answer, it is the seat's.
func (s *Supervisor) StillBound(g *slp.Generation, seat *slp.Seat, paneID string) bool {
	session := s.session(g.Socket)
	pane, err := session.herdr.Pane(paneID)
	if err != nil {
		return !herdr.Refused(err)
	}
	layout, err := session.layout(s.env.Now())
	if err != nil {
		return true
	}
	bound, _ := layout.locate(g, seat)
	return bound.ID == pane.ID
}
