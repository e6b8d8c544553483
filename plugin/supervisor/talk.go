package supervisor

import (
	"context"

	"maestro/plugin/deliver"
	"maestro/runtime/slp"
	"maestro/store"
)

const noteInstead = `a note is kept, and delivered when it can be: maestro work note <id> "<text>"`

// Talk sends words at once to one of a team's seats, or to its Hub. Nothing is stored.
func (s *Supervisor) Talk(ctx context.Context, team *store.Team, from, to slp.Actor, text string) error {
	l := s.loop(team)
	if l == nil {
		return talkRefused(to, "its team has stopped")
	}
	view := team.View()
	var target deliver.Target
	sender := string(from)
	if to == slp.Hub {
		var found bool
		target, found, _ = l.hubTarget()
		if !found {
			return talkRefused(to, "no Hub agent is there")
		}
		sender += "][" + view.Name()
	} else {
		seat := view.Seat(to)
		if seat.State != slp.Ready {
			return talkRefused(to, "its seat is "+string(seat.State))
		}
		target = l.target(seat, l.last.Load().Seats[to])
	}
	// The last space ends a word that a harness would offer to complete at the Enter.
	result, reason := s.courier.Talk(ctx, target, "[from "+sender+"] "+slp.Shorten(text, slp.MaxTalk)+" ")
	switch result {
	case deliver.Withheld:
		return talkRefused(to, reason)
	case deliver.Doubtful:
		return slp.Errorf(slp.HerdrUnavailable, "the words may or may not have reached %s: %s", to, reason).Hintf(noteInstead)
	}
	return nil
}

func talkRefused(to slp.Actor, reason string) error {
	return slp.Errorf(slp.TalkRefused, "nothing was typed to %s: %s", to, reason).Hintf(noteInstead)
}
