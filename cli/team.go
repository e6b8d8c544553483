package cli

import (
	"context"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"maestro/runtime/api"
	"maestro/runtime/slp"
)

func (a *app) team() *cobra.Command {
	return group("team", "Start and stop a team", `  maestro team start ~/code/shop "Add a cart"`, a.start(), a.stop())
}

func (a *app) start() *cobra.Command {
	r := api.Request{Op: api.OpStart}
	cmd := command("start <project> [<objective>]", "Start a team in a project, or reopen what a running one has lost",
		"maestro team start ~/code/shop \"Add a cart. Done when make test passes.\"\nmaestro team start ~/code/shop",
		func(_ *cobra.Command, args []string) error {
			project := args[0]
			if !filepath.IsAbs(project) {
				cwd, err := os.Getwd()
				if err != nil {
					return err
				}
				project = cwd + "/" + project // Abs would drop a ".." before the link ahead of it is followed
			}
			if r.Subject, r.Caller = realPath(project), launchingCaller(); len(args) > 1 {
				if r.Text = args[1]; r.Text == "" {
					return slp.CheckText("the objective", "")
				}
			}
			// A person at a terminal can answer a dialog while the command waits. An agent cannot.
			patient := isTerminal(os.Stderr) && len(r.Caller.Conversations) == 0
			result, err := a.changeTeam(r, api.Request{Op: api.OpAwaitReady, Patient: patient}, "starting")
			if err != nil {
				return err
			}
			a.out.Either(result, func() {
				if result.Repeated {
					a.out.Printf("%s was already running; whatever it had lost is open again\n", result.Team.TeamID)
				}
				a.out.Team(result.Team)
				a.out.Printf("\nThe team card is %s. The team works by itself now.\n", a.out.ItemID(*result.Work))
				a.out.Next(slp.HubRests + ", in maestro status and on maestro board")
			})
			return nil
		})
	flag(cmd, &r.Profile, "peer-profile", "name", "the profile of this generation's Peers")
	cmd.ValidArgsFunction = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	return cmd
}

func (a *app) stop() *cobra.Command {
	r := api.Request{Op: api.OpStop}
	cmd := command("stop <team>", "Stop a team whose work is all DONE, or abandon one",
		"maestro team stop shop\nmaestro team stop shop --emergency --reason \"wrong project\"",
		func(_ *cobra.Command, args []string) error {
			r.Subject = args[0]
			if r.Emergency && r.Reason == "" {
				return slp.Errorf(slp.InvalidArgument, "an emergency stop needs --reason").
					Hintf(`maestro team stop %s --emergency --reason "<why>"`, slp.ShellQuote(r.Subject))
			}
			result, err := a.changeTeam(r, api.Request{Op: api.OpAwaitStop}, "stopping")
			if err != nil {
				return err
			}
			a.out.Either(result, func() {
				if result.Repeated {
					a.out.Printf("%s had already stopped\n", result.Team.TeamID)
				}
				a.out.Team(result.Team)
				a.out.Next("maestro report " + result.Team.TeamID + " prints its record")
			})
			return nil
		})
	cmd.Flags().BoolVar(&r.Emergency, "emergency", false, "at the Hub: abandon unfinished work; needs --reason")
	flag(cmd, &r.Reason, "reason", "text", "why the team stops")
	cmd.ValidArgsFunction = firstArgument(func() []string { return a.teamIDs(false) })
	return cmd
}

// changeTeam sends a start or stop, and then waits for its end while it shows the progress.
func (a *app) changeTeam(r, wait api.Request, doing string) (result api.TeamResult, err error) {
	if err := readTexts(&r); err != nil {
		return result, err
	}
	if result, err = call[api.TeamResult](context.Background(), a, r); err != nil || result.Team.State == api.Stopped {
		return result, err
	}
	repeated := result.Repeated
	wait.Subject, wait.Generation = result.Team.TeamID, result.Team.Generation
	progress := startProgress(doing, result.Team)
	defer progress.end()
	for {
		if result, err = call[api.TeamResult](context.Background(), a, wait); err != nil {
			return result, err
		}
		if progress.update(result.Team); result.Pending == "" {
			result.Repeated = repeated
			return result, nil
		}
		wait.Seen = result.Pending
	}
}
