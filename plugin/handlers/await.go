package handlers

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"maestro/plugin/supervisor"
	"maestro/profiles"
	"maestro/runtime/api"
	"maestro/runtime/show"
	"maestro/runtime/slp"
	"maestro/store"
)

// A start or stop commits and returns. Its command then waits here, in requests that end
// whenever there is progress to show, so that a restart of this process costs it nothing.

// AwaitReady follows a start until its seats are ready.
func (h *Handlers) AwaitReady(ctx context.Context, _ Call, r *api.AwaitReadyRequest) (api.TeamResult, error) {
	return h.awaitVerdict(ctx, r.Wait, func(team *store.Team) (api.TeamResult, bool, error) {
		return h.judgeStart(ctx, team, r)
	})
}

// judgeStart reports whether a start has succeeded. An error says that it will not.
func (h *Handlers) judgeStart(ctx context.Context, team *store.Team, r *api.AwaitReadyRequest) (result api.TeamResult, done bool, err error) {
	g := team.View().Generation
	if g.StopBegun() || g.Number != r.Generation {
		return result, false, slp.Errorf(slp.StopInProgress, "%s was stopped while it started", g.ID).Hintf("maestro status --all")
	}
	result, err = h.Ops.Started(team, h.observed(), r.WantsShortReply())
	if err != nil {
		return result, false, err
	}
	// A paused team's seats are asked nothing, so there is nothing to wait for.
	if result.Team.Paused {
		return result, true, nil
	}
	ready, failure := h.readiness(team, result.Team, r.Patient)
	if !ready && failure == nil {
		fault := h.Supervisor.LastPass(team).Fault
		overdue := h.Now().Sub(g.StartedAt.Time) > g.Config.ReadyTimeout
		if fault != nil && overdue {
			return result, false, fault
		}
		return result, false, nil
	}

	// Before the verdict is given, one more pass sets the panes' names and reads their last lines.
	if err := h.Supervisor.Sync(ctx, team); err != nil {
		return result, false, err
	}
	if ready {
		if err := h.Supervisor.Settle(ctx, team); err != nil {
			return result, false, err
		}
	}
	result.Team = h.Ops.TeamView(team, h.observed(), r.WantsShortReply())
	result.Warnings = hindrances(team.View().Generation)
	done, err = h.readiness(team, result.Team, r.Patient)
	return result, done, err
}

// hindrances names the person's settings that keep a seat from its work, and the trust that a Peer would lack.
func hindrances(g *slp.Generation) []string {
	var lines []string
	for _, seat := range g.Seats {
		for line := range strings.Lines(seat.Hindrances) {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	return append(lines, profiles.TrustWarnings(g)...)
}

// readiness reports whether every wanted launch has answered and both seats can be woken, or why not.
func (h *Handlers) readiness(team *store.Team, view api.TeamView, patient bool) (bool, error) {
	ready, err := answered(team.View(), view, patient, h.Now())
	if !ready {
		return false, err
	}
	observed := h.Supervisor.LastPass(team)
	for _, name := range []slp.Actor{slp.Supervisor, slp.Lead} {
		seat, seen := team.View().Seat(name), observed.Seats[name]
		if seen.Reached {
			if err := checkRefusable(team.View(), seat, seen); err != nil {
				return false, err
			}
			continue
		}
		if seat.Trouble.Kind == slp.TroubleUndetected {
			return false, slp.Errorf(slp.SeatNotReady, "%s of %s, in pane %s, %s", name, team.View().Name(), seat.PaneID, show.Trouble(seat.Trouble)).
				Hintf("%s", skipInRC(team.View()))
		}
		waited := min(h.Now().Sub(seat.Since.Time), h.Now().Sub(observed.Since))
		if seen.Unsafe == "" || waited < supervisor.ReachPatience {
			return false, nil
		}
		return false, slp.Errorf(slp.SeatNotReady, "%s of %s, in pane %s, cannot be woken: %s, and %s",
			name, team.View().Name(), seat.PaneID, seen.WhyTyped, show.Obstacle(seen.Unsafe)).
			Hintf("mend either, then: %s", team.View().RepairCommand())
	}
	return true, nil
}

// othersPatience is how long a failed start waits for the other seats, so as to name all that fail.
const othersPatience = 10 * time.Second

// answered reports whether every wanted launch has answered, or why some will not.
func answered(team *slp.Team, view api.TeamView, patient bool, now time.Time) (ready bool, err error) {
	var stuck []*slp.Seat
	failed, starting, overdue := false, false, false
	for _, seat := range team.SeatsAndRuntimePane() {
		switch {
		case seat.Answered() && seat.PaneID != "":
		case seat.State == slp.Gone && seat.Name.Role() == slp.RolePeer && team.Unfinished(seat.Name) == nil:
		case seat.State == slp.Gone && seat.Name == slp.Runtime:
			return false, slp.Errorf(slp.RuntimePaneFailed, "the runtime pane of %s did not open: %s", team.Name(), show.Trouble(seat.Trouble)).
				Hintf("maestro install, then: %s", team.RepairCommand())
		case seat.State == slp.Gone, seat.State == slp.NeedsHuman:
			stuck = append(stuck, seat)
			failed = failed || !seat.Asking() || !patient
			overdue = overdue || now.Sub(seat.Since.Time) >= othersPatience
		default:
			starting = true
		}
	}
	if failed && (!starting || overdue) {
		return false, notReady(team, stuck, view.NeedsHuman)
	}
	return !starting && len(stuck) == 0, nil
}

// notReady names each seat's trouble, with what its pane shows. Seats that have the same question share one picture of it.
func notReady(team *slp.Team, seats []*slp.Seat, needs []slp.Need) error {
	var messages, waiting, hints []string
	var setupFailed, mayBeProfile bool
	quoted := map[string]bool{}
	for _, seat := range seats {
		message := fmt.Sprintf("%s of %s, in pane %s, %s", seat.Name, team.Name(), seat.PaneID, show.Trouble(seat.Trouble))
		switch {
		case seat.State == slp.Gone:
			message = fmt.Sprintf("%s of %s did not start: %s", seat.Name, team.Name(), show.Trouble(seat.Trouble))
			hints = append(hints, "mend that, then: "+team.RepairCommand())
		case seat.Trouble.Kind == slp.TroubleTaken:
			hints = append(hints, skipInRC(team))
		default:
			waiting = append(waiting, "pane "+seat.PaneID)
		}
		setupFailed = setupFailed || seat.Trouble.Kind == slp.TroubleSetup
		mayBeProfile = mayBeProfile || !seat.Asking() && seat.Trouble.Kind != slp.TroubleTaken
		dialog := seat.Harness + " " + show.Trouble(seat.Trouble)
		for _, need := range needs {
			if need.Seat == seat.Name && len(need.LastLines) > 0 && !quoted[dialog] {
				quoted[dialog] = seat.Asking()
				message += fmt.Sprintf("\npane %s shows:\n%s", seat.PaneID, strings.TrimSuffix(show.Quoted(need.LastLines, ""), "\n"))
				break
			}
		}
		messages = append(messages, message)
	}
	for _, warning := range hindrances(team.Generation) {
		messages = append(messages, "warning: "+show.Indented(warning))
	}
	if len(waiting) > 0 {
		hints = append(hints, "the human answers in "+strings.Join(waiting, " and ")+", and the team goes on by itself (see maestro status)")
	}
	if setupFailed {
		hints = append(hints, setupAnew(team))
	} else if mayBeProfile {
		hints = append(hints, "a changed profile needs a new generation: "+team.EmergencyCommand())
	}
	return slp.Errorf(slp.SeatNotReady, "%s", strings.Join(messages, "\n")).Hintf("%s", strings.Join(slices.Compact(hints), "; "))
}

func setupAnew(team *slp.Team) string {
	hint := "a changed setup or a new commit needs a new generation: " + team.EmergencyCommand()
	if team.Branch.Name != "" {
		hint += "; the branch stays where it began, so merge the commit into it or delete it, then start again"
	}
	return hint
}

func skipInRC(team *slp.Team) string {
	return fmt.Sprintf("have the rc file skip that when $%s is set, close the pane, then: %s", slp.EnvLauncher, team.RepairCommand())
}

// AwaitStop follows a stop to its end.
func (h *Handlers) AwaitStop(ctx context.Context, _ Call, r *api.AwaitStopRequest) (api.TeamResult, error) {
	asked := h.Now()
	return h.awaitVerdict(ctx, r.Wait, func(team *store.Team) (result api.TeamResult, done bool, err error) {
		result.Team, err = h.Ops.GenerationView(team, r.Generation, h.observed(), r.WantsShortReply())
		if err != nil {
			return result, false, err
		}
		if result.Team.State == api.Stopped {
			return result, true, nil
		}
		last := h.Supervisor.LastPass(team)
		if last.Fault != nil && last.Began.After(asked) {
			return result, false, last.Fault
		}
		return result, false, nil
	})
}

// A judge reports whether what a command waits for has come about. An error ends the wait too.
type judge func(*store.Team) (result api.TeamResult, done bool, err error)

// awaitVerdict judges after each pass, until there is a verdict or the seats have changed.
func (h *Handlers) awaitVerdict(ctx context.Context, wait api.Wait, judge judge) (api.TeamResult, error) {
	team, err := h.teamNamed(wait.Team)
	if err != nil {
		return api.TeamResult{}, err
	}
	h.Supervisor.Wake(team)
	for {
		next := h.Supervisor.NextPass(nil)
		result, done, err := judge(team)
		if err != nil {
			return api.TeamResult{}, err
		}
		if done {
			return result, nil
		}
		for _, role := range result.Team.Roles {
			result.ProgressKey += fmt.Sprintln(role.Name, role.State, role.PaneID)
		}
		if result.ProgressKey != wait.Seen {
			return result, nil
		}
		if err := await(ctx, next); err != nil {
			return api.TeamResult{}, err
		}
	}
}
