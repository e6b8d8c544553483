// Package pane draws running teams for the human: one team in its runtime pane, or all of them
// on the board. Both are the same view.
package pane

import (
	"context"
	"errors"

	"maestro/runtime/slp"
)

// A Source is the view's way to the plugin process.
type Source struct {
	// Watch blocks until the board's version differs from seen, or some seconds pass.
	Watch func(ctx context.Context, seen string) (slp.Board, error)
	// Item returns an item in full, as plain inert text.
	Item func(ctx context.Context, team, id string) (string, error)
	// Look tells the plugin process to look at the team again. Only the runtime pane calls it.
	Look func(ctx context.Context)
}

// Runtime shows one team until its terminal is gone or a signal arrives.
func Runtime(context.Context, Source) error { return errors.ErrUnsupported }

// Board shows all running teams until the human quits.
func Board(context.Context, Source) error { return errors.ErrUnsupported }
