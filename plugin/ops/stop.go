package ops

import (
	"fmt"
	"slices"
	"strings"

	"maestro/runtime/api"
	"maestro/runtime/slp"
	"maestro/store"
)

// Stop records that the team is stopping. From then on it takes no work, and its loop closes every seat.
func (s *Service) Stop(who Who, r *api.StopRequest, observed Observed) (api.TeamResult, error) {
	team, err := s.teamNamed(who, r.Team)
	if err != nil {
		return api.TeamResult{}, err
	}
	if r.Pause {
		return s.pause(who, team, r, observed)
	}
	if who.Actor != slp.Hub && r.Emergency {
		return api.TeamResult{}, forbidden("only the Hub makes an emergency stop").
			Hintf(`maestro work note <id> "<why the team should stop>" --blocked`)
	}
	if who.Actor != slp.Hub && who.Actor != slp.Supervisor {
		return api.TeamResult{}, forbidden("only the Team Supervisor and the Hub stop a team")
	}
	stop := slp.Stop{By: who.Actor, Reason: r.Reason, Emergency: r.Emergency, BegunAt: slp.Time{Time: s.Now()}}
	g := team.View().Generation
	var result api.TeamResult
	switch {
	case g.Stopped():
		result.Repeated = true
	case r.Emergency:
		err = stopInEmergency(team, g, stop)
	case !g.StopBegun():
		err = s.stopNormally(who, team, stop)
	}
	if err != nil {
		return api.TeamResult{}, err
	}
	result.Team = s.TeamView(team, observed, r.WantsShortReply())
	return result, nil
}

// stopInEmergency needs nothing of the project, which may be gone.
func stopInEmergency(team *store.Team, g *slp.Generation, stop slp.Stop) error {
	return team.Edit(g, func(g *slp.Generation) bool {
		if g.Stopped() || g.Stop.Emergency {
			return false
		}
		stop.Unread = g.Stop.Unread // of a normal stop that was held up
		g.Stop = stop
		g.Stop.Result = team.View().Result
		return true
	})
}

func (s *Service) stopNormally(who Who, team *store.Team, stop slp.Stop) error {
	t, err := s.begin(who, team)
	if err != nil {
		return err
	}
	defer t.end()
	if err := checkFinished(t.Team, who.Actor); err != nil {
		return err
	}
	if who.Actor != slp.Hub {
		if err := checkNothingAsked(t.Team); err != nil {
			return err
		}
	}
	if t.StopBegun() {
		return nil
	}
	g := t.Clone()
	g.Stop = stop
	g.Stop.Result = t.Result
	g.Stop.Unread = unreadByTheSupervisor(t.Team)
	return t.save(g)
}

// unreadByTheSupervisor lists the items on which the Hub's word has yet to reach the Team Supervisor.
func unreadByTheSupervisor(t *slp.Team) []string {
	var ids []string
	for _, n := range t.Notices {
		unsent := n.Kind == slp.News && n.To == slp.Supervisor && n.Sent == 0
		if unsent && !slices.Contains(ids, n.Item.String()) {
			ids = append(ids, n.Item.String())
		}
	}
	return ids
}

// checkFinished refuses a stop while any item is not DONE, and lists those.
func checkFinished(t *slp.Team, caller slp.Actor) error {
	const listed = 20
	if t.Counts.Unfinished() == 0 {
		return nil
	}
	unfinished := slices.DeleteFunc(slices.Clone(t.Items), func(item *slp.Item) bool { return item.State == slp.Done })
	lines := slp.FirstFew(unfinished, listed, func(item *slp.Item) string {
		return fmt.Sprintf("%s %s %s: %s", item.ID.For(caller, t.ID), item.State, item.AssignedTo, slp.Shorten(item.Summary, 60))
	})
	err := slp.Errorf(slp.TeamUnfinished, "%s has unfinished work:\n%s", t.Name(), strings.Join(lines, "\n"))
	if caller == slp.Hub {
		return err.Hintf("let the team finish it, or abandon it: %s", t.EmergencyCommand())
	}
	return err.Hintf("have each item accepted or cancelled first: maestro status")
}
