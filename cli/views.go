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

func (a *app) reportCommand() *cobra.Command {
	var opts api.ReportRequest
	cmd := command("report [<team>]", "Print a summary for a pull request, and the full record, as Markdown",
		"cd ~/code/shop && maestro report > ~/report.md\nmaestro report shop --generation 1 --json",
		func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				opts.Team = args[0]
				// An empty name, as from an unset variable, must not pass for none.
				if opts.Team == "" {
					return slp.CheckText("the team's name", "")
				}
			}
			if cmd.Flags().Changed("generation") && opts.Generation < 1 {
				return slp.Errorf(slp.InvalidArgument, "generations count from 1").Hintf("maestro status --all")
			}
			return a.operate(cmd.Context(), &opts)
		})
	cmd.Flags().IntVar(&opts.Generation, "generation", 0, "the generation; the latest by default")
	cmd.ValidArgsFunction = firstArgument(func() []string { return a.teamIDs(true) })
	return cmd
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
