package ops

import (
	"fmt"
	"slices"
	"strings"

	"maestro/runtime/api"
	"maestro/runtime/slp"
)

// Stop raises the fence. From then on no seat is wanted, and the team's loop closes them all.
func (s *Service) Stop(who Who, r *api.Request) (result api.TeamResult, err error) {
	team, err := s.teamNamed(who, r.Subject)
	if err != nil {
		return result, err
	}
	if who.Actor != slp.Hub && r.Emergency {
		return result, forbidden("only the Hub makes an emergency stop").Hintf(`maestro work note <id> "<why the team should stop>" --blocked`)
	}
	if who.Actor != slp.Hub && who.Actor != slp.Supervisor {
		return result, forbidden("only the Team Supervisor and the Hub stop a team")
	}
	stop := slp.Stop{By: who.Actor, Reason: r.Reason, Emergency: r.Emergency, BegunAt: slp.Time{Time: s.Now()}}
	switch g := team.View().Generation; {
	case g.Stopped():
		result.Repeated = true
	case r.Emergency:
		// This needs nothing of the project, which may be gone.
		err = team.Edit(g, func(g *slp.Generation) bool {
			if g.Stopped() || g.Stop.Emergency {
				return false
			}
			g.Stop = stop
			g.Stop.Result = team.View().Result
			return true
		})
	case !g.Stopping():
		err = s.inTurn(who, team, func(t *turn) error {
			if err := unfinished(t.Team, who.Actor); err != nil || t.Stopping() {
				return err
			}
			g := t.Clone()
			g.Stop = stop
			g.Stop.Result = t.Result
			for _, n := range t.Notices {
				if n.Kind == slp.News && n.To == slp.Supervisor && n.Typed == 0 && !slices.Contains(g.Stop.Unread, n.Item.String()) {
					g.Stop.Unread = append(g.Stop.Unread, n.Item.String())
				}
			}
			return t.save(g)
		})
	}
	s.Wake(team)
	result.Team = s.TeamView(team, r.Brief())
	return result, err
}

func unfinished(t *slp.Team, caller slp.Actor) error {
	const listed = 20
	count := t.Counts.Unfinished()
	if count == 0 {
		return nil
	}
	var lines []string
	for _, item := range t.Items {
		if item.State != slp.Done && len(lines) < listed {
			lines = append(lines, fmt.Sprintf("%s %s %s: %s", item.ID.For(caller, t.ID), item.State, item.AssignedTo, slp.Shorten(item.Summary, 60)))
		}
	}
	if count > listed {
		lines = append(lines, fmt.Sprintf("and %d more", count-listed))
	}
	err := slp.Errorf(slp.TeamUnfinished, "%s has unfinished work:\n%s", t.Name(), strings.Join(lines, "\n"))
	if caller == slp.Hub {
		return err.Hintf("let the team finish it, or abandon it: %s", t.EmergencyCommand())
	}
	return err.Hintf("have each item accepted or cancelled first: maestro status")
}
