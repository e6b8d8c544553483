package herdr

import (
	"cmp"
	"context"
	"time"
)

// An Event is a reason to look again, never the truth: Herdr replays old ones and drops others.
// Its Name has underscores, as in pane_closed. For a move, the ids are those from before it.
type Event struct{ Name, PaneID, WorkspaceID string }

// Subscribe passes on lifecycle events until ctx or the connection ends, and returns the cause.
func (c Client) Subscribe(ctx context.Context, on func(Event)) error {
	var wanted []object
	for _, kind := range []string{"pane.closed", "pane.exited", "pane.moved", "pane.agent_detected", "pane.focused", "tab.closed", "workspace.closed"} {
		wanted = append(wanted, object{"type": kind})
	}
	conn, lines, err := c.open("events.subscribe", object{"subscriptions": wanted}, nil)
	if err != nil {
		return err
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Time{})
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	defer stop()

	for {
		var line struct {
			Event string
			Data  struct {
				Pane         string `json:"pane_id"`
				Workspace    string `json:"workspace_id"`
				OldPane      string `json:"previous_pane_id"`
				OldWorkspace string `json:"previous_workspace_id"`
			}
		}
		err := lines.Decode(&line)
		if ctx.Err() != nil {
			return callError("events", ctx.Err())
		}
		if err != nil {
			return callError("events", err)
		}
		on(Event{
			Name:        line.Event,
			PaneID:      cmp.Or(line.Data.OldPane, line.Data.Pane),
			WorkspaceID: cmp.Or(line.Data.OldWorkspace, line.Data.Workspace),
		})
	}
}
