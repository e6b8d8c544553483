package daemon

import (
	"cmp"
	"context"
	"strings"

	"maestro/plugin/courier"
	"maestro/plugin/ops"
	"maestro/plugin/seats"
	"maestro/runtime/slp"
)

// This file answers the requests that come from panes and hooks, or go to a pane.

// launch answers a launcher or a runtime pane. The request's text is the PATH of its shell.
func (e *engine) launch(r *slp.Request) (plan slp.LaunchPlan, err error) {
	for _, team := range e.hub.Running() {
		for _, seat := range team.View().Bindings() {
			l := e.loop(team)
			if seat.Instance != r.Subject || l == nil || r.Caller.PID <= 0 {
				continue
			}
			defer l.wake()
			retyped, err := l.keeper.Claim(seat, r.Caller)
			if err == nil && seat.Name != slp.Runtime {
				plan, err = l.keeper.Plan(seat, r.Caller, r.Text)
			}
			plan.Retyped = retyped
			return plan, err
		}
	}
	return plan, seats.ErrSpent
}

// lookAgain takes an event as a reason to look: at the team that the request names, or at the
// pane that a hook was run for. The request's text is the event's name.
func (e *engine) lookAgain(r *slp.Request) {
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
func (e *engine) restore(ctx context.Context, socket string) (restored slp.Restored, err error) {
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

// talk types one seat's words to another, along an edge of the team. Nothing is stored.
func (e *engine) talk(ctx context.Context, who ops.Who, r *slp.Request) (to slp.Actor, err error) {
	l, seat, err := e.edge(who, r.Subject)
	if err != nil {
		return to, err
	}
	const noteInstead = `a note is kept, and delivered when it can be: maestro work note <id> "<text>"`
	refuse := func(reason string) error {
		return slp.Errorf(slp.TalkRefused, "nothing was typed to %s: %s", to, reason).Hintf(noteInstead)
	}
	var target courier.Target
	sender := string(who.Actor)
	if to = slp.Hub; seat != nil {
		if to, target = seat.Name, l.target(seat, l.last.Load().Seats[seat.Name]); seat.State != slp.Ready {
			return to, refuse("its seat is " + string(seat.State))
		}
	} else {
		found := false
		if target, found, _ = l.hubTarget(); !found {
			return to, refuse("no Hub agent is there")
		}
		sender += "][" + l.team.View().Name()
	}
	// The last space ends a word that a harness would offer to complete at the Enter.
	switch result, reason := e.courier.Talk(ctx, target, "[from "+sender+"] "+slp.Shorten(r.Text, slp.MaxTalk)+" "); result {
	case courier.Withheld:
		return to, refuse(reason)
	case courier.Doubtful:
		return to, slp.Errorf(slp.HerdrUnavailable, "the words may or may not have reached %s: %s", to, reason).Hintf(noteInstead)
	}
	return to, nil
}

// edge finds whom a name means to the caller: a seat, or nil for the Hub.
func (e *engine) edge(who ops.Who, name string) (*loop, *slp.Seat, error) {
	forbidden := func(message string) (*loop, *slp.Seat, error) {
		return nil, nil, slp.Errorf(slp.RoleForbidden, "%s", message).Hintf("maestro status")
	}
	for _, team := range e.hub.Running() {
		l, seat := e.loop(team), team.View().Teammate(name)
		switch own := team == who.Team; {
		case l == nil:
		case own && (strings.EqualFold(name, "supervisor") || strings.EqualFold(name, string(slp.Hub))):
			if who.Actor != slp.Supervisor {
				return forbidden("only the Team Supervisor talks with the Hub; to reach that seat, use the name team-supervisor")
			}
			return l, nil, nil
		case seat == nil, !own && strings.EqualFold(name, string(seat.Name)):
		case own && seat.Name == who.Actor:
			return forbidden("that is your own name")
		case own, who.Actor == slp.Hub && seat.Name == slp.Supervisor:
			return l, seat, nil
		case who.Actor == slp.Hub:
			return forbidden("the Hub reaches a team only through its Team Supervisor, " + team.View().Seat(slp.Supervisor).AgentName)
		}
	}
	return nil, nil, slp.Errorf(slp.NotFound, "no teammate is named %q", slp.Shorten(name, 60)).Hintf("maestro status")
}
