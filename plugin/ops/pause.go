package ops

import (
	"maestro/runtime/api"
	"maestro/runtime/slp"
	"maestro/store"
)

// pause holds a team still. Like an emergency stop, it needs nothing of the project.
func (s *Service) pause(who Who, team *store.Team, r *api.StopRequest, observed Observed) (api.TeamResult, error) {
	if who.Actor != slp.Hub {
		return api.TeamResult{}, forbidden("only the Hub pauses a team").Hintf(`maestro work note <id> "<why the team should pause>" --blocked`)
	}
	g := team.View().Generation
	if err := checkRunning(g); err != nil {
		return api.TeamResult{}, err
	}
	if err := checkNotStopping(g); err != nil {
		return api.TeamResult{}, err
	}
	var result api.TeamResult
	err := team.Edit(g, func(g *slp.Generation) bool {
		result.Repeated = g.Paused()
		g.Pause = slp.Pause{By: slp.Hub, Reason: slp.Shorten(r.Reason, slp.SummaryLength)}
		return !result.Repeated && !g.StopBegun()
	})
	if err != nil {
		return api.TeamResult{}, err
	}
	result.Team = s.TeamView(team, observed, r.WantsShortReply())
	result.Next = "nothing to run; " + g.RepairCommand() + " resumes it"
	if result.Team.Budget.UsedUpBy(result.Team.Spent) {
		result.Next = "nothing to run; " + g.BudgetCommand(slp.NextBudget(result.Team.Spent)) + " resumes it"
	}
	return result, nil
}

// checkWritable refuses any write once a stop has begun, and a seat's while its team is paused.
func checkWritable(g *slp.Generation, actor slp.Actor) error {
	if err := checkNotStopping(g); err != nil {
		return err
	}
	if g.Paused() && actor != slp.Hub {
		return slp.Errorf(slp.TeamPaused, slp.PausedLine).Hintf("a notice will wake you; nothing was written, so run this again then")
	}
	return nil
}

// resume gives a clone the terms that a start asks for, and ends its pause.
func resume(g *slp.Generation, r *api.StartRequest, spent int64) error {
	spent = max(spent, g.Pause.Spent)
	if r.Budget != 0 {
		g.Budget = r.Budget
	}
	if g.Budget.UsedUpBy(spent) {
		return slp.Errorf(slp.InvalidState, "%s has spent %s tokens, so a budget of %s leaves it none", g.Name(), slp.ShortCount(spent), g.Budget).
			Hintf("%s", g.BudgetCommand(slp.NextBudget(spent)))
	}
	if r.Unattended != nil {
		g.Unattended = *r.Unattended
	}
	g.Pause = slp.Pause{}
	return nil
}
