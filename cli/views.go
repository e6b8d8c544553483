package cli

import (
	"context"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"maestro/plugin/pane"
	"maestro/runtime/api"
	"maestro/runtime/slp"
)

func (a *app) report() *cobra.Command {
	r := api.Request{Op: api.OpReport}
	cmd := command("report <team>", "Print a generation's record as Markdown", "maestro report shop > report.md\nmaestro report shop --generation 1 --json",
		func(cmd *cobra.Command, args []string) error {
			if r.Subject = args[0]; cmd.Flags().Changed("generation") && r.Generation < 1 {
				return slp.Errorf(slp.InvalidArgument, "generations count from 1").Hintf("maestro status --all")
			}
			return a.operate(r)
		})
	cmd.Flags().IntVar(&r.Generation, "generation", 0, "the generation; the latest by default")
	cmd.ValidArgsFunction = firstArgument(func() []string { return a.teamIDs(true) })
	return cmd
}

func (a *app) board() *cobra.Command {
	return command("board", "Watch all teams, and jump to the pane that needs you", "maestro board", func(cmd *cobra.Command, _ []string) error {
		if err := a.needTerminal(); err != nil {
			return err
		}
		if _, err := call[api.Board](cmd.Context(), a, api.Request{Op: api.OpWatch}); err != nil {
			return err
		}
		return pane.Board(cmd.Context(), a.source(api.Request{}))
	})
}

func (a *app) runtimePane() *cobra.Command {
	return command("runtime", "Be a team's runtime pane", "MAESTRO_TEAM=shop MAESTRO_GENERATION=1 maestro slp runtime", func(cmd *cobra.Command, _ []string) error {
		generation, err := strconv.Atoi(os.Getenv(slp.EnvGeneration))
		if err != nil || os.Getenv(slp.EnvTeam) == "" {
			return slp.Errorf(slp.InvalidArgument, "%s and %s name no team; team start opens this pane", slp.EnvTeam, slp.EnvGeneration).Hintf("maestro board")
		}
		if err := a.needTerminal(); err != nil {
			return err
		}
		team := api.Request{Op: api.OpWatch, Subject: os.Getenv(slp.EnvTeam), Generation: generation}
		hello := team
		if instance := os.Getenv(slp.EnvInstance); instance != "" {
			hello = api.Request{Op: api.OpLaunch, Subject: instance, Caller: api.Caller{Cwd: "/", PID: os.Getpid()}}
		}
		if _, err := call[any](cmd.Context(), a, hello); err != nil {
			return err
		}
		return pane.Runtime(cmd.Context(), a.source(team))
	})
}

func (a *app) needTerminal() error {
	if a.json || !isTerminal(os.Stdin) || !isTerminal(os.Stdout) {
		return slp.Errorf(slp.InvalidArgument, "this is a view for a terminal").Hintf("maestro status --json")
	}
	return nil
}

// source connects a view to the plugin process, for the team that scope names or for all.
func (a *app) source(scope api.Request) pane.Source {
	ask := func(op api.Op) api.Request {
		r := scope
		r.Op = op
		return r
	}
	return pane.Source{
		Watch: func(ctx context.Context, seen string) (api.Board, error) {
			r := ask(api.OpWatch)
			r.Seen = seen
			return call[api.Board](ctx, a, r)
		},
		Item: func(ctx context.Context, team, id string) (string, error) {
			text, err := a.printed(ctx, api.Request{Op: api.OpPeek, Subject: team + ":" + id, Form: api.AsText})
			return string(text), err
		},
		Look: func(ctx context.Context) { _, _ = call[bool](ctx, a, ask(api.OpLook)) },
	}
}
