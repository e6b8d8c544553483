package daemon

import (
	"cmp"
	"context"

	"maestro/plugin/seats"
	"maestro/runtime/api"
	"maestro/runtime/slp"
)

// This file answers the requests that come from launchers, runtime panes and hooks.

// launch answers a launcher or a runtime pane. The request's text is the PATH of its shell.
func (e *engine) launch(r *api.Request) (plan api.LaunchPlan, err error) {
	for _, team := range e.hub.Running() {
		for _, seat := range team.View().Bindings() {
			l := e.loop(team)
			if seat.Instance != r.Subject || l == nil || r.Caller.PID <= 0 {
				continue
			}
			defer l.wake()
			return l.keeper.Launch(seat, r.Caller, r.Text)
		}
	}
	return plan, seats.ErrSpent
}

// lookAgain takes an event as a reason to look: at the team that the request names, or at the
// pane that a hook was run for. The request's text is the event's name.
func (e *engine) lookAgain(r *api.Request) {
	e.session(r.Caller.Socket)
	for _, team := range e.hub.Active() {
		view, l := team.View(), e.loop(team)
		if l == nil || view.Socket != r.Caller.Socket {
			continue
		}
		if view.ID == r.Subject {
			l.note(func(reasons *reasons) { reasons.fresh = true })
			l.wake()
		}
		if r.Subject == "" && view.HubTarget.PaneID == r.Caller.PaneID {
			l.wake()
		}
		for _, seat := range view.Bindings() {
			if r.Subject == "" && seat.PaneID == r.Caller.PaneID {
				l.note(func(reasons *reasons) {
					if reasons.poked[seat.Name] = true; r.Text == "pane.exited" {
						reasons.fresh, reasons.exited = true, append(reasons.exited, seat.PaneID)
					}
				})
				l.wake()
			}
		}
	}
}

// restore brings back the runtime panes of a server's teams, whose loops see to the seats.
func (e *engine) restore(ctx context.Context, socket string) (restored api.Restored, err error) {
	restored.Teams = []string{}
	if _, err := e.session(socket).layout(e.now()); err != nil {
		return restored, herdrUnavailable(socket, err)
	}
	for _, team := range e.hub.Running() {
		l := e.loop(team)
		if l == nil || team.View().Socket != socket {
			continue
		}
		restored.Teams = append(restored.Teams, team.View().Name())
		err = cmp.Or(err, l.sync(ctx), team.Edit(team.View().Generation, func(g *slp.Generation) bool {
			if g.Stopping() || g.RuntimePane.State != slp.Gone {
				return false
			}
			g.Reopen(&g.RuntimePane, e.random, slp.Time{Time: e.now()})
			return true
		}))
		l.wake()
	}
	e.sweep(socket)
	return restored, err
}

// sweep closes the panes that Herdr has brought back for generations that have stopped.
func (e *engine) sweep(socket string) {
	s := e.session(socket)
	layout, _ := s.layout(e.now())
	err := seats.Sweep(s.herdr, layout, func(tag string) bool {
		g, _ := e.hub.Tagged(tag)
		return g != nil && g.Stopped()
	})
	if err != nil {
		e.log.Warn("cannot close a stopped team's pane", "error", err)
	}
}
