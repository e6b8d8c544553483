package cli

import (
	"github.com/spf13/cobra"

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
