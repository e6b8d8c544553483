package cli

import (
	"context"
	"os"
	"strconv"

	"maestro/plugin/pane"
	"maestro/runtime/api"
	"maestro/runtime/slp"

	"github.com/spf13/cobra"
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

func (a *app) boardCommand() *cobra.Command {
	return command("board", "Watch all teams, and answer what needs you", "maestro board",
		func(cmd *cobra.Command, _ []string) error { return a.runBoard(cmd.Context()) })
}

func (a *app) runtimeCommand() *cobra.Command {
	return command("runtime", "Be a team's runtime pane", "MAESTRO_TEAM=shop MAESTRO_GENERATION=1 maestro slp runtime",
		func(cmd *cobra.Command, _ []string) error { return a.runRuntimePane(cmd.Context()) })
}

func (a *app) runRuntimePane(ctx context.Context) error {
	team := os.Getenv(slp.EnvTeam)
	generation, err := strconv.Atoi(os.Getenv(slp.EnvGeneration))
	if err != nil || team == "" {
		return slp.Errorf(slp.InvalidArgument, "%s and %s name no team; team start opens this pane", slp.EnvTeam, slp.EnvGeneration).Hintf("maestro board")
	}
	if err := a.needTerminal(); err != nil {
		return err
	}
	source := a.source(team, generation)
	// The pane that a start has opened claims its launch. One that a person has opened only watches.
	if instance := os.Getenv(slp.EnvInstance); instance != "" {
		claim := &api.LaunchRequest{Instance: instance}
		claim.Caller = api.Caller{Cwd: "/", PID: os.Getpid()}
		_, err = call[api.LaunchPlan](ctx, a, claim)
	} else {
		_, err = source.Watch(ctx, "")
	}
	if err != nil {
		return err
	}
	return pane.Runtime(ctx, source)
}

func (a *app) needTerminal() error {
	if a.json || !isTerminal(os.Stdin) || !isTerminal(os.Stdout) {
		return slp.Errorf(slp.InvalidArgument, "this is a view for a terminal").Hintf("maestro status --json")
	}
	return nil
}
