package daemon

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"time"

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

// watch returns the board of one team, or of all, once it differs from the one last seen.
func (e *engine) watch(ctx context.Context, _ call, r *api.WatchRequest) (api.Board, error) {
	began := e.now()
	for {
		teams, nextPass, err := e.watched(r)
		if err != nil {
			return api.Board{}, err
		}
		if r.Seen != "" {
			if err := await(ctx, time.After(watchPause)); err != nil {
				return api.Board{}, err
			}
		}
		board := e.board(teams, r.Team == "")
		if board.Version != r.Seen || e.now().Sub(began) > watchLimit {
			return board, nil
		}
		if err := await(ctx, nextPass); err != nil {
			return api.Board{}, err
		}
	}
}

// watched returns the teams that a watch covers, and a channel that is closed after their next pass.
func (e *engine) watched(r *api.WatchRequest) ([]*store.Team, <-chan struct{}, error) {
	if r.Team == "" {
		nextPass := e.supervisor.NextPass(nil)
		return e.hub.Running(), nextPass, nil
	}
	team, err := e.hub.Team(r.Team)
	if err != nil {
		return nil, nil, err
	}
	if team == nil || team.View().Number != r.Generation {
		return nil, nil, slp.Errorf(slp.NoActiveTeam, "%s g%d does not run", r.Team, r.Generation).Hintf("maestro board")
	}
	return []*store.Team{team}, e.supervisor.NextPass(team), nil
}

func (e *engine) board(teams []*store.Team, withStopped bool) api.Board {
	board := api.Board{Teams: []api.BoardTeam{}}
	observed := e.observed()
	for _, team := range teams {
		shown := api.BoardTeam{TeamView: e.ops.TeamView(team, observed, true), Socket: team.View().Socket, Held: e.supervisor.Held(team)}
		shown.Work, _ = e.ops.RecentWork(team) // a store's fault stands among the needs
		shown.Approvals = e.supervisor.Approvals(team)
		addTokens(&shown.TeamView, e.supervisor.RecentTokens(team))
		board.Teams = append(board.Teams, shown)
	}
	if withStopped {
		for _, team := range e.hub.StoppedSince(e.now().Add(-stoppedShown)) {
			if !slices.Contains(teams, team) { // it may have stopped just now
				board.Stopped = append(board.Stopped, api.BoardTeam{TeamView: e.ops.TeamView(team, observed, true)})
			}
		}
	}
	encoded, _ := json.Marshal(board)
	board.Version = fmt.Sprintf("%.8x", sha256.Sum256(encoded))
	return board
}

// queues answers slp status: for a seat's team, or at the Hub for all.
func (e *engine) queues(_ context.Context, c call, _ *api.QueuesRequest) (api.Queues, error) {
	who := c.who
	queues := api.Queues{Service: api.Process{PID: os.Getpid()}, Pending: []api.Queued{}, Unreachable: []api.Queued{}}
	teams := e.hub.NeedingLoops()
	if who.Team != nil {
		teams = []*store.Team{who.Team}
		queues.Runtime = &api.Process{State: "off"}
		if pane := who.Team.View().RuntimePane; pane.State == slp.Ready {
			queues.Runtime = &api.Process{State: "on", PID: pane.PID}
		}
	}
	for _, team := range teams {
		queues.Pending = append(queues.Pending, e.supervisor.Held(team)...)
	}
	for _, dropped := range e.supervisor.Dropped() {
		if who.Team == nil || dropped.TeamID == who.Team.View().ID {
			queues.Unreachable = append(queues.Unreachable, dropped)
		}
	}
	return queues, nil
}

func (e *engine) report(_ context.Context, _ call, r *api.ReportRequest) (api.Report, error) {
	team, report, err := e.ops.Report(r, e.observed())
	if err != nil {
		return api.Report{}, err
	}
	addTokens(&report.Team, e.supervisor.Tokens(team))
	return report, nil
}

// addTokens puts each seat's tokens in the view of a running generation.
func addTokens(view *api.TeamView, tokens map[slp.Actor]*slp.Tokens) {
	if view.State != api.Running {
		return
	}
	for i, role := range view.Roles {
		view.Roles[i].Tokens = tokens[role.Name]
	}
}
