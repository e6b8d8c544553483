package ops

import (
	"cmp"

	"maestro/runtime/api"
	"maestro/runtime/attention"
	"maestro/runtime/slp"
	"maestro/store"
)

// TeamView shows a team's latest generation.
func (s *Service) TeamView(team *store.Team, brief bool) api.TeamView {
	t := team.View()
	if t.Stopped() {
		return s.pastView(t.Generation, brief)
	}
	observed := s.Observations(team)
	if fault := team.Fault(); fault != nil {
		observed.Fault = slp.AsError(fault)
	}
	view := generationView(t.Generation, brief)
	view.State, view.Stopping, view.WorkCounts = api.Running, t.Stopping(), t.Counts
	setOutcome(&view, t.Outcome(), t.Result)
	if t.Stop.Emergency {
		view.AbandonedWorkCount = t.Counts.Unfinished()
	}
	view.WorkspaceID = slp.Optional(t.Workspace.ID)
	view.NeedsHuman = attention.NeedsHuman(t, observed, s.Now())
	if t.RuntimePane.State == slp.Ready {
		view.RuntimePane, view.RuntimePaneID = "on", slp.Optional(t.RuntimePane.PaneID)
	}
	for i, seat := range t.Seats {
		role := &view.Roles[i]
		role.State, role.Since, role.PaneID = seat.State, seat.Since, slp.Optional(seat.PaneID)
		if seen := observed.Seats[seat.Name]; seat.State == slp.Ready && seen.Activity != "" {
			role.Activity, role.Since = seen.Activity, slp.Time{Time: seen.Since}
			if seen.Activity == slp.ActivityDialog && s.Now().Sub(seen.Since) >= t.Config.DialogAfter {
				role.State = slp.NeedsHuman
			}
		}
		if held := t.Held(seat.Name); held != nil {
			role.Holds = slp.Optional(held.ID.String())
		}
	}
	return view
}

// GenerationView shows any of a team's generations.
func (s *Service) GenerationView(team *store.Team, number int, brief bool) (api.TeamView, error) {
	latest := s.TeamView(team, brief)
	if latest.Generation == number {
		return latest, nil
	}
	g, err := s.Hub.Generation(latest.TeamID, number)
	if g == nil {
		return latest, cmp.Or(err, error(slp.Errorf(slp.NotFound, "%s has no generation %d", latest.TeamID, number).Hintf("maestro status --all")))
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
	view.State, view.WorkCounts, view.AbandonedWorkCount = api.Stopped, g.Stop.Counts, g.Stop.Counts.Unfinished()
	view.StoppedAt, view.StoppedBy, view.StopReason = g.Stop.EndedAt, slp.Optional(g.Stop.By), slp.Optional(shown(g.Stop.Reason, brief))
	view.Emergency, view.KeptWork, view.UnreadNotes = g.Stop.Emergency, g.Stop.Kept, g.Stop.Unread
	return view
}

func generationView(g *slp.Generation, brief bool) api.TeamView {
	view := api.TeamView{
		TeamID: g.ID, Generation: g.Number, ProjectPath: g.Project, Objective: shown(g.Objective, brief),
		PackVersion: g.PackVersion, PackDigest: g.PackDigest, RuntimePane: "off", StartedAt: g.StartedAt,
		Roles: make([]api.RoleView, 0, len(g.Seats)), NeedsHuman: []slp.Need{},
	}
	for _, seat := range g.Seats {
		view.Roles = append(view.Roles, api.RoleView{
			Name: seat.Name, Role: seat.Name.Role(), Profile: seat.Profile, Harness: seat.Harness, AgentName: seat.AgentName,
			State: slp.Gone, Since: g.Stop.EndedAt, Worktree: seat.Worktree, Tokens: seat.Tokens,
		})
	}
	return view
}

func shown(text string, brief bool) string {
	if brief {
		return slp.Shorten(text, slp.SummaryLength)
	}
	return text
}

// briefView shows an item of generation g, its objective shortened.
func briefView(g *slp.Generation, item *slp.Item) api.ItemView {
	view := api.ItemView{
		ID: item.ID.String(), TeamID: g.ID, Generation: item.Generation, State: item.State, Objective: item.Summary,
		CreatedBy: item.CreatedBy, CreatedAt: item.CreatedAt, AssignedTo: item.AssignedTo, ReturnRevision: item.Revision,
		ReworkGranted: item.Granted, Blocked: len(item.Questions) > 0, AcceptanceOutcome: slp.Optional(item.Outcome),
	}
	if view.Blocked {
		view.AskedBy = slp.Optional(item.Questions[len(item.Questions)-1].By)
	}
	if item.State == slp.Active {
		view.Owner = slp.Optional(item.AssignedTo)
	}
	if g.Stop.Emergency && item.State != slp.Done {
		view.AbandonedAt, view.AbandonedBy, view.AbandonmentReason = g.Stop.BegunAt, slp.Optional(g.Stop.By), slp.Optional(g.Stop.Reason)
	}
	return view
}

func (s *Service) itemView(t *turn, item *slp.Item, brief bool) (view api.ItemView, err error) {
	g := t.Generation
	// Only an unfinished item can have been abandoned, which its own generation records.
	if item.Generation != g.Number && item.State != slp.Done {
		own, err := s.Hub.Generation(g.ID, item.Generation)
		if err != nil {
			return view, err
		}
		if g = own; own == nil {
			g = &slp.Generation{ID: t.ID}
		}
	}
	if view = briefView(g, item); !brief {
		view.Objective, err = t.records.Objective(item)
	}
	return view, err
}

// record returns an item in full.
func (s *Service) record(t *turn, item *slp.Item) (record api.ItemRecord, err error) {
	record = api.ItemRecord{Notes: []api.NoteView{}, Returns: []api.ReturnView{}, Decisions: []slp.Decision{}}
	if record.Work, err = s.itemView(t, item, true); err != nil {
		return record, err
	}
	entries, err := t.records.Entries(item.ID, 0)
	decided := false
	for _, e := range entries {
		switch e.Act {
		case slp.ActAdd:
			record.Work.Objective = e.Body
		case slp.ActNote:
			record.Notes = append(record.Notes, api.NoteView{Actor: e.Actor, Body: e.Body, Flag: slp.Optional(e.Flag), CreatedAt: e.At})
		case slp.ActReturn:
			record.Returns = append(record.Returns, api.ReturnView{
				Revision: len(record.Returns) + 1, Actor: e.Actor, Body: e.Body, Proof: slp.Optional(e.Proof),
				Blocker: slp.Optional(e.Blocker), Risk: slp.Optional(e.Risk), CreatedAt: e.At, Snapshot: e.Snapshot,
			})
		case slp.ActAccept:
			record.Acceptance = &api.AcceptanceView{Actor: e.Actor, Outcome: e.Flag, Reason: slp.Optional(e.Body), CreatedAt: e.At}
		case slp.ActDecide:
			decided = true
		}
	}
	if decided {
		record.Decisions, err = s.decisions(t, store.LinkedTo(t.ID, item.ID))
	}
	return record, err
}
