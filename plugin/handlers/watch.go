package handlers

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"time"

	"maestro/profiles"
	"maestro/runtime/api"
	"maestro/runtime/slp"
	"maestro/store"
)

// This file answers the views for people: the board, the queues and the report.

const (
	// watchPause spaces a watcher's pictures, so that a burst of operations does not pay for each.
	watchPause = 250 * time.Millisecond
	watchLimit = time.Minute
	// stoppedShown keeps a team that has stopped in the night on the morning's board.
	stoppedShown = 24 * time.Hour
)

// Watch returns the board of one team, or of all, once it differs from the one last seen.
func (h *Handlers) Watch(ctx context.Context, _ Call, r *api.WatchRequest) (api.Board, error) {
	began := h.Now()
	for {
		teams, nextPass, err := h.watched(r)
		if err != nil {
			return api.Board{}, err
		}
		if r.Seen != "" {
			if err := await(ctx, time.After(watchPause)); err != nil {
				return api.Board{}, err
			}
		}
		board := h.board(teams, r.Team == "")
		if board.Version != r.Seen || h.Now().Sub(began) > watchLimit {
			return board, nil
		}
		if err := await(ctx, nextPass); err != nil {
			return api.Board{}, err
		}
	}
}

// watched returns the teams that a watch covers, and a channel that is closed after their next pass.
func (h *Handlers) watched(r *api.WatchRequest) ([]*store.Team, <-chan struct{}, error) {
	if r.Team == "" {
		nextPass := h.Supervisor.NextPass(nil)
		return h.Hub.Running(), nextPass, nil
	}
	team, err := h.Hub.Team(r.Team)
	if err != nil {
		return nil, nil, err
	}
	if team == nil || team.View().Number != r.Generation {
		return nil, nil, slp.Errorf(slp.NoActiveTeam, "%s g%d does not run", r.Team, r.Generation).Hintf("maestro board")
	}
	return []*store.Team{team}, h.Supervisor.NextPass(team), nil
}

func (h *Handlers) board(teams []*store.Team, withStopped bool) api.Board {
	board := api.Board{Teams: []api.BoardTeam{}}
	observed := h.observed()
	for _, team := range teams {
		shown := api.BoardTeam{TeamView: h.Ops.TeamView(team, observed, true), Socket: team.View().Socket, Held: h.Supervisor.Held(team)}
		shown.Work, _ = h.Ops.RecentWork(team) // a store's fault stands among the needs
		shown.Approvals = h.Supervisor.Approvals(team)
		shown.Warnings = profiles.TrustWarnings(team.View().Generation)
		addTokens(&shown.TeamView, h.Supervisor.RecentTokens(team))
		board.Teams = append(board.Teams, shown)
	}
	if withStopped {
		for _, team := range h.Hub.StoppedSince(h.Now().Add(-stoppedShown)) {
			if !slices.Contains(teams, team) { // it may have stopped just now
				board.Stopped = append(board.Stopped, api.BoardTeam{TeamView: h.Ops.TeamView(team, observed, true)})
			}
		}
	}
	encoded, _ := json.Marshal(board)
	board.Version = fmt.Sprintf("%.8x", sha256.Sum256(encoded))
	return board
}

// Queues answers slp status: for a seat's team, or at the Hub for all.
func (h *Handlers) Queues(_ context.Context, c Call, _ *api.QueuesRequest) (api.Queues, error) {
	who := c.Who
	queues := api.Queues{Service: api.Process{PID: os.Getpid()}, Pending: []api.Queued{}, Unreachable: []api.Queued{}}
	teams := h.Hub.NeedingLoops()
	if who.Team != nil {
		teams = []*store.Team{who.Team}
		queues.Runtime = &api.Process{State: "off"}
		if pane := who.Team.View().RuntimePane; pane.State == slp.Ready {
			queues.Runtime = &api.Process{State: "on", PID: pane.PID}
		}
	}
	for _, team := range teams {
		queues.Pending = append(queues.Pending, h.Supervisor.Held(team)...)
	}
	for _, dropped := range h.Supervisor.Dropped() {
		if who.Team == nil || dropped.TeamID == who.Team.View().ID {
			queues.Unreachable = append(queues.Unreachable, dropped)
		}
	}
	return queues, nil
}

// Report returns a generation's whole record.
func (h *Handlers) Report(_ context.Context, _ Call, r *api.ReportRequest) (api.Report, error) {
	team, report, err := h.Ops.Report(r, h.observed())
	if err != nil {
		return api.Report{}, err
	}
	addTokens(&report.Team, h.Supervisor.Tokens(team))
	return report, nil
}

// addTokens puts each seat's tokens in the view of a running generation.
func addTokens(view *api.TeamView, tokens map[slp.Actor]*slp.Tokens) {
	if view.State != api.Running {
		return
	}
	var spent int64
	for i, role := range view.Roles {
		view.Roles[i].Tokens = tokens[role.Name]
		spent += tokens[role.Name].Spent()
	}
	view.Spent = max(view.Spent, spent) // these counts are newer than the last pass's
}
