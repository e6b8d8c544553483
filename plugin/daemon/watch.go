package daemon

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"time"

	"maestro/plugin/ops"
	"maestro/runtime/api"
	"maestro/runtime/attention"
	"maestro/runtime/slp"
	"maestro/store"
)

// This file answers the views for people: the board, the queues and the report.

const (
	// watchPause spaces a watcher's pictures, so that a burst of operations does not pay for each.
	watchPause = 250 * time.Millisecond
	watchLimit = time.Minute
)

// watch returns the board of one team, or of all, once it differs from the one last seen.
func (e *engine) watch(ctx context.Context, r *api.Request) (board api.Board, err error) {
	for began := e.now(); ; {
		next, teams := e.changes.next(), e.hub.Running()
		if r.Subject != "" {
			team, err := e.hub.Team(r.Subject)
			if team == nil || team.View().Number != r.Generation {
				return board, cmp.Or(err, error(slp.Errorf(slp.NoActiveTeam, "%s g%d does not run", r.Subject, r.Generation).Hintf("maestro board")))
			}
			if l := e.loop(team); l != nil {
				next = l.passes.next()
			}
			teams = []*store.Team{team}
		}
		if r.Seen != "" {
			if err := await(ctx, time.After(watchPause)); err != nil {
				return board, err
			}
		}
		if board = e.board(teams); board.Version != r.Seen || e.now().Sub(began) > watchLimit {
			return board, nil
		}
		if err := await(ctx, next); err != nil {
			return board, err
		}
	}
}

func (e *engine) board(teams []*store.Team) api.Board {
	board := api.Board{Teams: []api.BoardTeam{}}
	for _, team := range teams {
		shown := api.BoardTeam{TeamView: e.ops.TeamView(team, true), Socket: team.View().Socket, Held: e.held(team)}
		shown.Work, _ = e.ops.RecentWork(team) // a store's fault stands among the needs
		if l := e.loop(team); l != nil {
			addTokens(&shown.TeamView, team.View().Generation, func(seat *slp.Seat) *slp.Tokens {
				return l.meters.recent(seat, l.last.Load().Seats[seat.Name], e.now())
			})
		}
		board.Teams = append(board.Teams, shown)
	}
	encoded, _ := json.Marshal(board)
	board.Version = fmt.Sprintf("%.8x", sha256.Sum256(encoded))
	return board
}

// held lists a team's notices that have not been typed, or have been in vain.
func (e *engine) held(team *store.Team) []api.Queued {
	view, observed, held := team.View(), e.observed(team), []api.Queued{}
	queue := func(to slp.Actor, line, reason string) {
		held = append(held, api.Queued{TeamID: view.ID, Target: to, Line: line, Reason: cmp.Or(reason, "it is on its way")})
	}
	for _, n := range view.Notices {
		switch {
		case view.Dormant(n), n.Kind == slp.Challenge:
		case n.Typed == 0:
			queue(n.To, n.Line, attention.Obstacle(view, observed, n))
		case n.Escalated:
			queue(n.To, n.Line, fmt.Sprintf("typed %d times with no answer; tried again every %s", n.Typed, view.Config.EscalateAfter))
		}
	}
	if view.Stop.Untold {
		queue(slp.Hub, view.StoppedLine(), observed.Seats[slp.Hub].Obstacle())
	}
	return held
}

// queues answers slp status: for a seat's team, or at the Hub for all.
func (e *engine) queues(who ops.Who) api.Queues {
	queues := api.Queues{Service: api.Process{PID: os.Getpid()}, Pending: []api.Queued{}, Unreachable: []api.Queued{}}
	teams := e.hub.Active()
	if who.Team != nil {
		teams, queues.Runtime = []*store.Team{who.Team}, &api.Process{State: "off"}
		if pane := who.Team.View().RuntimePane; pane.State == slp.Ready {
			queues.Runtime = &api.Process{State: "on", PID: pane.PID}
		}
	}
	for _, team := range teams {
		queues.Pending = append(queues.Pending, e.held(team)...)
	}
	e.mutex.Lock()
	defer e.mutex.Unlock()
	for _, dropped := range e.unreachable {
		if who.Team == nil || dropped.TeamID == who.Team.View().ID {
			queues.Unreachable = append(queues.Unreachable, dropped)
		}
	}
	return queues
}

func (e *engine) report(r *api.Request) (api.Report, error) {
	team, report, err := e.ops.Report(r)
	if err == nil {
		if l := e.loop(team); l != nil {
			addTokens(&report.Team, team.View().Generation, l.meters.tokens)
		}
	}
	return report, err
}
