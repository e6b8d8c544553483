package daemon

import (
	"context"
	"strings"

	"maestro/plugin/courier"
	"maestro/plugin/ops"
	"maestro/runtime/api"
	"maestro/runtime/slp"
)

// talk types one seat's words to another, along an edge of the team. Nothing is stored.
func (e *engine) talk(ctx context.Context, who ops.Who, r *api.Request) (to slp.Actor, err error) {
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
