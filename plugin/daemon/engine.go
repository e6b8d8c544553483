package daemon

import (
	"context"
	"log/slog"
	"time"

	"maestro/plugin/notify"
	"maestro/plugin/ops"
	"maestro/plugin/supervisor"
	"maestro/runtime/slp"
	"maestro/store"
)

// An engine holds what the request handlers work with.
type engine struct {
	room       slp.Room
	hub        *store.Hub
	ops        *ops.Service
	supervisor *supervisor.Supervisor
	outbox     *notify.Outbox
	now        func() time.Time
	log        *slog.Logger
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
