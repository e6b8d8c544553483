package supervisor

import (
	"context"
	"fmt"
	"slices"

	"maestro/plugin/deliver"
	"maestro/runtime/attention"
	"maestro/runtime/show"
	"maestro/runtime/slp"
	"maestro/store"
)

const noteInstead = `a note is kept, and delivered when it can be: maestro work note <id> "<text>"`

// Talk sends words at once to one of a team's seats, or to its Hub. The words are not stored.
// request is the id of the caller's request, which sends at most once.
func (s *Supervisor) Talk(ctx context.Context, team *store.Team, request string, from, to slp.Actor, text string) error {
	l := s.loop(team)
	if l == nil {
		return talkRefused(to, "its team has stopped")
	}
	view := team.View()
	if err := checkTalk(view, from, to); err != nil {
		return err
	}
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
		if obstacle := attention.SeatObstacle(seat); obstacle != "" {
			return talkRefused(to, show.Obstacle(obstacle))
		}
		target = l.target(seat, l.last.Load().Seats[to])
	}
	repeated, err := rememberTalk(team, request)
	if err != nil {
		return err
	}
	if repeated {
		return talkInDoubt(slp.PluginUnavailable, to, "the plugin process restarted")
	}
	// The last space ends a word that a harness would offer to complete at the Enter.
	line := "[from " + sender + "] " + slp.Shorten(text, slp.MaxTalk) + " "
	result := s.env.Carrier.Send(ctx, target, deliver.Message{Text: line, Urgent: true, Sender: view.ID, Memo: memo{Talker: from}.encode()})
	reason := show.Obstacle(result.Obstacle)
	if result.Err != nil {
		reason = result.Err.Error()
	}
	switch result.Status {
	case deliver.Withheld, deliver.Busy:
		return talkRefused(to, reason)
	case deliver.Doubtful:
		return talkInDoubt(slp.HerdrUnavailable, to, reason)
	}
	// The words have gone, so a store that cannot count them must not make them seem refused.
	_ = l.changeTeam(func(change *slp.Change) { change.CountTalk(from, to) })
	return nil
}

// reportUnheard tells a talker that the harness which had fetched its words has dropped them, or is out of reach.
func (l *loop) reportUnheard(talker, to slp.Actor, why string) error {
	if !l.notYetStopped() {
		return nil
	}
	line := fmt.Sprintf("[from runtime] your talk may not have reached %s: %s; %s", to, slp.Summary(why), noteInstead)
	return l.changeTeam(func(change *slp.Change) {
		change.Send(slp.Notice{Kind: slp.Unheard, To: talker, About: to, Line: line})
	})
}

// checkTalk refuses talk in a paused team, and talk that has come to stand in for work. The Hub
// may be a person, so only the answers to it are limited.
func checkTalk(view *slp.Team, from, to slp.Actor) error {
	switch {
	case view.Paused() && from == slp.Hub:
		return talkRefused(to, show.Obstacle(slp.ObstaclePaused))
	case view.Paused():
		return slp.Errorf(slp.TalkRefused, slp.PausedLine).Hintf("a notice will wake you")
	case from != slp.Hub && view.Talked(from, to) >= view.Config.MaxTalk:
		return slp.Errorf(slp.TalkRefused, "you and %s have exchanged %d messages with no write by either (max_talk)", to, view.Talked(from, to)).
			Hintf(`go on with your work, or end your turn; what must be said goes in a note: maestro work note <id> "<text>"`)
	}
	return nil
}

// rememberTalk stores a request's id before its words go, since a caller sends its request
// again after a crash. It reports whether the id was there already.
func rememberTalk(team *store.Team, request string) (repeated bool, err error) {
	const kept = 32
	err = team.Edit(team.View().Generation, func(g *slp.Generation) bool {
		repeated = slices.Contains(g.Talks, request)
		latest := g.Talks[max(len(g.Talks)-kept+1, 0):]
		g.Talks = append(slices.Clone(latest), request)
		return !repeated && request != ""
	})
	return repeated, err
}

func talkInDoubt(code slp.Code, to slp.Actor, reason string) error {
	return slp.Errorf(code, "the words may or may not have reached %s: %s", to, reason).Hintf(noteInstead)
}

func talkRefused(to slp.Actor, reason string) error {
	return slp.Errorf(slp.TalkRefused, "nothing was sent to %s: %s", to, reason).Hintf(noteInstead)
}
