package cli

import (
	"context"

	"maestro/plugin/pane"
	"maestro/runtime/api"
)

// source connects a view to the plugin process, for one generation, or for all teams if team is empty.
func (a *app) source(team string, generation int) pane.Source {
	return pane.Source{
		Watch: func(ctx context.Context, seen string) (api.Board, error) {
			return call[api.Board](ctx, a, &api.WatchRequest{Wait: api.Wait{Team: team, Generation: generation, Seen: seen}})
		},
		Item: func(ctx context.Context, team, id string) (string, error) {
			request := &api.PeekRequest{Item: team + ":" + id}
			request.Form = api.AsText
			text, err := a.printed(ctx, request)
			return string(text), err
		},
		Record: func(ctx context.Context, team, id string) (api.ItemRecord, error) {
			return call[api.ItemRecord](ctx, a, &api.PeekRequest{Item: team + ":" + id})
		},
		Diff: func(ctx context.Context, team, id string) (api.Diff, error) {
			return call[api.Diff](ctx, a, &api.DiffRequest{Team: team, Item: id})
		},
		Look: func(ctx context.Context) { _, _ = call[bool](ctx, a, &api.LookRequest{Team: team}) },
	}
}

func (a *app) runBoard(ctx context.Context) error {
	if err := a.needTerminal(); err != nil {
		return err
	}
	source := a.source("", 0)
	// A person's board acts as the Hub, wherever it was started. A seat's only looks.
	if !inSeat() {
		a.hub = true
		source.Act = func(ctx context.Context, r api.Request) error {
			_, err := call[any](ctx, a, r)
			return err
		}
	}
	// A first failure is printed as an error. Later ones are shown in the view.
	if _, err := source.Watch(ctx, ""); err != nil {
		return err
	}
	return pane.Board(ctx, source)
}
