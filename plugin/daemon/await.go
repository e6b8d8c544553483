package daemon

import (
	"context"
	"fmt"
	"strings"

	"maestro/runtime/api"
	"maestro/runtime/show"
	"maestro/runtime/slp"
	"maestro/store"
)

// A start or stop commits and returns. Its command then waits here, in requests that end
// whenever there is progress to show, so that a restart of this process costs it nothing.

func (e *engine) awaitReady(ctx context.Context, _ call, r *api.AwaitReadyRequest) (api.TeamResult, error) {
	return e.awaitVerdict(ctx, r.Wait, func(team *store.Team) (result api.TeamResult, done bool, err error) {
		if view := team.View(); view.Stopping() || view.Number != r.Generation {
			return result, true, slp.Errorf(slp.StopInProgress, "%s was stopped while it started", view.ID).Hintf("maestro status --all")
		}
		if result, err = e.ops.Started(team, e.observed(), r.Brief()); err != nil {
			return result, true, err
		}
		if done, err = readiness(team.View(), result.Team, r.Patient); err != nil || done {
			// A verdict wants the names set and the last lines read.
			if err := e.supervisor.Sync(ctx, team); err != nil {
				return result, true, err
			}
			if done {
				if err := e.supervisor.Settle(ctx, team); err != nil {
					return result, true, err
				}
			}
			result.Team = e.ops.TeamView(team, e.observed(), r.Brief())
			done, err = readiness(team.View(), result.Team, r.Patient)
			return result, err != nil || done, err
		}
		if fault := e.supervisor.LastPass(team).Fault; fault != nil && e.now().Sub(team.View().StartedAt.Time) > team.View().Config.ReadyTimeout {
			return result, true, fault
		}
		return result, false, nil
	})
}

// readiness reports whether every wanted launch has answered, or why one will not.
func readiness(team *slp.Team, view api.TeamView, patient bool) (ready bool, err error) {
	ready = true
	for _, seat := range team.Bindings() {
		switch {
		case seat.Answered() && seat.PaneID != "":
		case seat.State == slp.Gone && seat.Name.Role() == slp.RolePeer && team.Unfinished(seat.Name) == nil:
		case seat.State == slp.Gone && seat.Name == slp.Runtime:
			return false, slp.Errorf(slp.RuntimePaneFailed, "the runtime pane of %s did not open: %s", team.Name(), show.Trouble(seat.Trouble)).
				Hintf("maestro install, then: %s", team.RepairCommand())
		case seat.State == slp.Gone, seat.State == slp.NeedsHuman && (!seat.Asking() || !patient):
			return false, notReady(team, seat, view.NeedsHuman)
		default:
			ready = false
		}
	}
	return ready, nil
}

func notReady(team *slp.Team, seat *slp.Seat, needs []slp.Need) error {
	shows := ""
	for _, need := range needs {
		if need.Seat == seat.Name && len(need.LastLines) > 0 {
			shows = fmt.Sprintf("\npane %s shows:\n%s", seat.PaneID, strings.Join(need.LastLines, "\n"))
		}
	}
	repin := "; a changed profile needs a new generation: " + team.EmergencyCommand()
	if seat.State == slp.Gone {
		return slp.Errorf(slp.SeatNotReady, "%s of %s did not start: %s%s", seat.Name, team.Name(), show.Trouble(seat.Trouble), shows).
			Hintf("mend that, then: %s%s", team.RepairCommand(), repin)
	}
	if seat.Asking() {
		repin = ""
	}
	return slp.Errorf(slp.SeatNotReady, "%s of %s, in pane %s, %s%s", seat.Name, team.Name(), seat.PaneID, show.Trouble(seat.Trouble), shows).
		Hintf("the human answers in pane %s, and the team goes on by itself (see maestro status)%s", seat.PaneID, repin)
}

func (e *engine) awaitStop(ctx context.Context, _ call, r *api.AwaitStopRequest) (api.TeamResult, error) {
	asked := e.now()
	return e.awaitVerdict(ctx, r.Wait, func(team *store.Team) (result api.TeamResult, done bool, err error) {
		if result.Team, err = e.ops.GenerationView(team, r.Generation, e.observed(), r.Brief()); err != nil || result.Team.State == api.Stopped || !team.View().Active() {
			return result, true, err
		}
		if last := e.supervisor.LastPass(team); last.Fault != nil && last.Began.After(asked) {
			return result, true, last.Fault
		}
		return result, false, nil
	})
}

// awaitVerdict judges after each pass, until there is a verdict or the seats have changed.
func (e *engine) awaitVerdict(ctx context.Context, r api.Wait, judge func(*store.Team) (api.TeamResult, bool, error)) (api.TeamResult, error) {
	team, err := e.hub.Team(r.Team)
	if team == nil {
		return api.TeamResult{}, slp.Errorf(slp.NotFound, "there is no team %q: %v", slp.Shorten(r.Team, 60), err)
	}
	for e.supervisor.Wake(team); ; {
		next := e.supervisor.NextPass(nil)
		result, done, err := judge(team)
		if done {
			return result, err
		}
		for _, role := range result.Team.Roles {
			result.Pending += fmt.Sprintln(role.Name, role.State, role.PaneID)
		}
		if result.Pending != r.Seen {
			return result, nil
		}
		if err := await(ctx, next); err != nil {
			return result, err
		}
	}
}
