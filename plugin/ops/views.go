package ops

import (
	"cmp"

	"maestro/runtime/api"
	"maestro/runtime/attention"
	"maestro/runtime/slp"
	"maestro/store"
)

// Observed holds what each team's loop last saw of its panes. A team that it lacks has shown nothing yet.
type Observed map[*store.Team]attention.Observations

// TeamView shows a team's latest generation.
func (s *Service) TeamView(team *store.Team, all Observed, brief bool) api.TeamView {
	t := team.View()
	if t.Stopped() {
		return s.pastView(t.Generation, brief)
	}
	observed := all[team]
	if fault := team.Fault(); fault != nil {
		observed.Fault = slp.AsError(fault)
	}
	view := generationView(t.Generation, brief)
	view.State = api.Running
	view.Stopping = t.StopBegun()
	view.Spent = max(observed.Spent, t.Pause.Spent)
	if t.Paused() {
		view.Paused = true
		view.PauseReason = t.Pause.Reason
	}
	view.WorkCounts = t.Counts
	setOutcome(&view, t.Outcome(), t.Result)
	if t.Stop.Emergency {
		view.AbandonedWorkCount = t.Counts.Unfinished()
	}
	view.WorkspaceID = slp.Optional(t.Workspace.ID)
	view.NeedsHuman = attention.NeedsHuman(t, observed)
	if t.RuntimePane.State == slp.Ready {
		view.RuntimePane = "on"
		view.RuntimePaneID = slp.Optional(t.RuntimePane.PaneID)
	}
	for i, seat := range t.Seats {
		setRunning(&view.Roles[i], t, &seat, observed.Seats[seat.Name])
	}
	return view
}

// setRunning adds what only a seat of a running team has.
func setRunning(role *api.RoleView, t *slp.Team, seat *slp.Seat, seen attention.Observation) {
	role.State = seat.State
	role.Since = seat.Since
	role.SettingUp = seat.SettingUp && seat.Launching()
	role.PaneID = slp.Optional(seat.PaneID)
	if seat.Answered() && seen.Activity != "" {
		role.Activity = seen.Activity
		role.Since = slp.Time{Time: seen.Since}
		role.LimitLifts = slp.Time{Time: seen.LimitLifts}
		role.WhyTyped = seen.WhyTyped
		role.Delivery = api.Typed
		if seen.Linked {
			role.Delivery = api.Linked
		}
	}
	if held := t.Held(seat.Name); held != nil {
		role.Holds = slp.Optional(held.ID.String())
	}
}

// GenerationView shows any of a team's generations.
func (s *Service) GenerationView(team *store.Team, number int, observed Observed, brief bool) (api.TeamView, error) {
	latest := s.TeamView(team, observed, brief)
	if latest.Generation == number {
		return latest, nil
	}
	g, err := s.Hub.Generation(latest.TeamID, number)
	if err != nil {
		return api.TeamView{}, err
	}
	if g == nil {
		return api.TeamView{}, notFound("%s has no generation %d", latest.TeamID, number)
	}
	return s.pastView(g, brief), nil
}

func setOutcome(view *api.TeamView, outcome slp.Outcome, result *slp.Result) {
	view.Outcome = slp.Optional(outcome)
	if outcome == slp.OutcomeDone || outcome == slp.OutcomeBlocked {
		view.Result = &api.ResultView{WorkID: result.Item.String(), Summary: result.Summary, Blocker: slp.Optional(result.Blocker)}
	}
}

// readResult reads a stopped generation's result from its project store. It returns nil if that is lost.
func (s *Service) readResult(g *slp.Generation) *slp.Result {
	team, _ := s.Hub.Team(g.ID)
	if team == nil {
		return nil
	}
	team.Lock()
	defer team.Unlock()
	records, err := team.Records()
	if err != nil {
		return nil
	}
	// A store that was made anew knows nothing of the generation.
	known, _ := records.LatestDone(g.Number, 1)
	if len(known) == 0 {
		return nil
	}
	result, _ := records.Result(g.Number)
	return result
}

// pastView shows a stopped generation. The caller must not hold its team's lock.
func (s *Service) pastView(g *slp.Generation, brief bool) api.TeamView {
	stop := g.Stop
	if stop.Outcome() == slp.OutcomeUnknown {
		stop.Result = s.readResult(g)
	}
	view := generationView(g, brief)
	setOutcome(&view, stop.Outcome(), stop.Result)
	view.State = api.Stopped
	view.WorkCounts = stop.Counts
	view.AbandonedWorkCount = stop.Counts.Unfinished()
	view.StoppedAt = stop.EndedAt
	view.StoppedBy = slp.Optional(stop.By)
	view.StopReason = slp.Optional(shortenIf(brief, stop.Reason))
	view.Emergency = stop.Emergency
	view.KeptWork = stop.Kept
	view.UnreadNotes = stop.Unread
	return view
}

func generationView(g *slp.Generation, brief bool) api.TeamView {
	view := api.TeamView{
		TeamID: g.ID, Generation: g.Number, ProjectPath: g.Project, Objective: shortenIf(brief, g.Objective),
		PackVersion: g.PackVersion, PackDigest: g.PackDigest, RuntimePane: "off", StartedAt: g.StartedAt,
		Check: slp.Optional(g.Config.Project.Check), Branch: slp.Optional(g.Branch.Name), Folder: g.Folder(),
		Roles: make([]api.RoleView, 0, len(g.Seats)), NeedsHuman: []slp.Need{},
		Budget: cmp.Or(g.Budget, slp.NoBudget), Unattended: g.Unattended,
	}
	for _, seat := range g.Seats {
		view.Spent += seat.Tokens.Spent()
		view.Roles = append(view.Roles, api.RoleView{
			Name: seat.Name, Role: seat.Name.Role(), Profile: seat.Profile, Harness: seat.Harness, AgentName: seat.AgentName,
			State: slp.Gone, Since: g.Stop.EndedAt, Worktree: seat.Worktree, Tokens: seat.Tokens,
		})
	}
	return view
}

func shortenIf(brief bool, text string) string {
	if brief {
		return slp.Shorten(text, slp.SummaryLength)
	}
	return text
}
