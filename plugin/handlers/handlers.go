// Package handlers answers the requests that need more than a transaction: a team's loop, Herdr or git.
// The route table, in plugin/daemon/routes.go, names the handler of each.
package handlers

import (
	"context"
	"log/slog"
	"time"

	"maestro/plugin/notify"
	"maestro/plugin/ops"
	"maestro/plugin/supervisor"
	"maestro/runtime/api"
	"maestro/runtime/slp"
	"maestro/store"
)

// Handlers holds what the handlers work with.
type Handlers struct {
	Room       slp.Room
	Hub        *store.Hub
	Ops        *ops.Service
	Supervisor *supervisor.Supervisor
	Outbox     *notify.Outbox
	Now        func() time.Time
	Log        *slog.Logger
}

// A Call is what a handler knows beside its request.
type Call struct {
	// Who is set if the caller has been proven.
	Who       ops.Who
	Sandboxed bool
}

// Stop begins a stop, or pauses a team.
func (h *Handlers) Stop(_ context.Context, c Call, r *api.StopRequest) (api.TeamResult, error) {
	return h.Ops.Stop(c.Who, r, h.observed())
}

// Status answers status.
func (h *Handlers) Status(_ context.Context, c Call, r *api.StatusRequest) (api.StatusResult, error) {
	return h.Ops.Status(c.Who, r, h.observed())
}

// Peek reads an item for the board.
func (h *Handlers) Peek(_ context.Context, _ Call, r *api.PeekRequest) (api.ItemRecord, error) {
	return h.Ops.Peek(r.Item)
}

// Launch tells a launcher what to run.
func (h *Handlers) Launch(_ context.Context, _ Call, r *api.LaunchRequest) (api.LaunchPlan, error) {
	return h.Supervisor.Launch(r)
}

// Look has a loop look again, after one of Herdr's events.
func (h *Handlers) Look(_ context.Context, _ Call, r *api.LookRequest) (bool, error) {
	if r.Team != "" {
		h.Supervisor.LayoutChanged(r.Caller.Socket, r.Team)
	} else {
		h.Supervisor.PaneChanged(r.Caller.Socket, r.Caller.PaneID, r.Event == "pane.exited")
	}
	return true, nil
}

// Restore answers slp restore.
func (h *Handlers) Restore(ctx context.Context, _ Call, r *api.RestoreRequest) (api.Restored, error) {
	teams, err := h.Supervisor.Restore(ctx, r.Caller.Socket)
	return api.Restored{Teams: teams}, err
}

// observed gathers what the loops of the running teams last saw.
func (h *Handlers) observed() ops.Observed {
	observed := ops.Observed{}
	for _, team := range h.Hub.Running() {
		observed[team] = h.Supervisor.Observed(team)
	}
	return observed
}

func (h *Handlers) teamNamed(id string) (*store.Team, error) {
	team, err := h.Hub.Team(id)
	if err == nil && team == nil {
		err = slp.Errorf(slp.NotFound, "there is no team %q", slp.Shorten(id, 60)).Hintf("maestro --hub status --all")
	}
	return team, err
}

// await waits for done, and fails if ctx ends first.
func await[T any](ctx context.Context, done <-chan T) error {
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
