package pane

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"maestro/plugin/herdr"
	"maestro/runtime/api"
)

// relay calls look after Herdr's events about the team, once for a burst of them.
func relay(ctx context.Context, team func() *api.BoardTeam, look func(context.Context), refocused *atomic.Bool) {
	due := make(chan struct{}, 1)
	ask := func() {
		select {
		case due <- struct{}{}:
		default:
		}
	}
	go func() {
		for ctx.Err() == nil {
			err := herdr.Client{Socket: team().Socket}.Subscribe(ctx, func(e herdr.Event) {
				if e.Name == "pane_focused" {
					refocused.Store(true)
				} else if concerns(e, team()) {
					ask()
				}
			})
			// A subscription that broke, as in a handoff, has missed events.
			_, refused := errors.AsType[*herdr.Error](err)
			broke := !refused && !herdr.Down(err)
			if !sleep(ctx, retryAfter) {
				return
			}
			if broke {
				ask()
			}
		}
	}()
	for pause := time.Duration(0); sleep(ctx, pause); pause = burst {
		select {
		case <-due:
			look(ctx)
		case <-ctx.Done():
		}
	}
}

func concerns(e herdr.Event, t *api.BoardTeam) bool {
	isSeat := func(r api.RoleView) bool { return string(r.PaneID) == e.PaneID }
	return e.WorkspaceID != "" && e.WorkspaceID == string(t.WorkspaceID) ||
		e.PaneID != "" && slices.ContainsFunc(t.Roles, isSeat)
}
