package cli

import (
	"context"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"maestro/plugin/install"
	"maestro/runtime/api"
	"maestro/runtime/slp"
	"maestro/store/files"
)

func (a *app) teamCommand() *cobra.Command {
	return group("team", "Start and stop a team", `  maestro team start ~/code/shop "Add a cart"`, a.startCommand(), a.stopCommand())
}

func (a *app) startCommand() *cobra.Command {
	var opts api.StartRequest
	var budget string
	var unattended bool
	cmd := command("start <project> [<objective>]", "Start a team in a project, resume a paused one, or reopen what it has lost",
		"maestro team start ~/code/shop \"Add a cart\" --branch cart --check \"make test\"\nmaestro team start ~/code/shop --branch cart",
		func(cmd *cobra.Command, args []string) error {
			opts.Project = args[0]
			if len(args) > 1 {
				opts.Objective = args[1]
				// An empty objective, as from an unset variable, must not pass for a repair.
				if opts.Objective == "" {
					return slp.CheckText("the objective", "")
				}
			}
			if cmd.Flags().Changed("unattended") {
				opts.Unattended = &unattended
			}
			if cmd.Flags().Changed("budget") {
				var err error
				opts.Budget, err = slp.ParseBudget(budget)
				if err != nil {
					return slp.Errorf(slp.InvalidArgument, "--budget %v", err).Hintf("maestro team start --help")
				}
			}
			return a.runStart(cmd.Context(), &opts)
		})
	flag(cmd, &opts.PeerProfile, "peer-profile", "name", "the profile of this generation's Peers")
	flag(cmd, &opts.Branch, "branch", "name", "work on this branch, in a worktree, as a team of its own")
	flag(cmd, &opts.Check, "check", "command", "the shell command that a return must pass")
	flag(cmd, &budget, "budget", "tokens", "pause at so many tokens in all, such as 2M, or none (default 20M)")
	cmd.Flags().BoolVar(&unattended, "unattended", false, "refuse an approval that nobody answers")
	cmd.ValidArgsFunction = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	return cmd
}

func (a *app) runStart(ctx context.Context, opts *api.StartRequest) error {
	if err := checkFlagsWereTyped(os.Args[1:]); err != nil {
		return err
	}
	project, err := projectPath(opts.Project)
	if err != nil {
		return err
	}
	opts.Project = project
	opts.Caller = launchingCaller()
	if err := readPiped(&opts.Objective); err != nil {
		return err
	}
	begun, err := call[api.TeamResult](ctx, a, opts)
	if slp.Is(err, slp.HarnessNotFound) { // it may be an alias, which only a shell knows
		opts.Caller.Harnesses = append(opts.Caller.Harnesses, install.ShellHarnesses()...)
		begun, err = call[api.TeamResult](ctx, a, opts)
	}
	if err != nil {
		return err
	}
	// A person at a terminal can answer a dialog while the command waits. An agent cannot.
	patient := isTerminal(os.Stderr) && len(opts.Caller.Conversations) == 0
	result, err := a.waitWithProgress(ctx, "starting", begun, patient, func(wait api.Wait) api.Request {
		return &api.AwaitReadyRequest{Wait: wait, Patient: patient}
	})
	if err != nil {
		return err
	}
	result.Warnings = append(result.Warnings, begun.Warnings...)
	a.out.Either(result, func() { a.out.Started(result) })
	return nil
}

// projectPath returns the real, absolute path of a folder as it was typed.
func projectPath(typed string) (string, error) {
	if filepath.IsAbs(typed) {
		return files.Real(typed), nil
	}
	cwd, err := os.Getwd()
	if err != nil {
		return "", err
	}
	// Abs would drop a ".." before the link ahead of it is followed.
	return files.Real(cwd + "/" + typed), nil
}

func (a *app) stopCommand() *cobra.Command {
	var opts api.StopRequest
	cmd := command("stop <team>", "Stop a team whose work is all DONE, pause one, or abandon one",
		"maestro team stop shop\nmaestro team stop shop --pause\nmaestro team stop shop --emergency --reason \"wrong project\"",
		func(cmd *cobra.Command, args []string) error {
			opts.Team = args[0]
			return a.runStop(cmd.Context(), &opts)
		})
	cmd.Flags().BoolVar(&opts.Emergency, "emergency", false, "at the Hub: abandon unfinished work; needs --reason")
	cmd.Flags().BoolVar(&opts.Pause, "pause", false, "at the Hub: hold the team still until the next team start")
	flag(cmd, &opts.Reason, "reason", "text", "why the team stops")
	cmd.ValidArgsFunction = firstArgument(func() []string { return a.teamIDs(false) })
	return cmd
}

func (a *app) runStop(ctx context.Context, opts *api.StopRequest) error {
	if opts.Emergency && !opts.Pause && opts.Reason == "" {
		return slp.Errorf(slp.InvalidArgument, "an emergency stop needs --reason").
			Hintf(`maestro team stop %s --emergency --reason "<why>"`, slp.ShellQuote(opts.Team))
	}
	if err := readPiped(&opts.Reason); err != nil {
		return err
	}
	begun, err := call[api.TeamResult](ctx, a, opts)
	if err != nil {
		return err
	}
	if opts.Pause {
		a.out.Either(begun, func() { a.out.Paused(begun) })
		return nil
	}
	result, err := a.waitWithProgress(ctx, "stopping", begun, false, func(wait api.Wait) api.Request {
		return &api.AwaitStopRequest{Wait: wait}
	})
	if err != nil {
		return err
	}
	a.out.Either(result, func() { a.out.Stopped(result) })
	return nil
}

// waitWithProgress waits for the end of a start or stop that has begun, and shows its progress meanwhile.
// Each request that await makes is answered when there is something new to show.
func (a *app) waitWithProgress(ctx context.Context, doing string, begun api.TeamResult, patient bool, await func(api.Wait) api.Request) (api.TeamResult, error) {
	if begun.Team.State == api.Stopped {
		return begun, nil
	}
	progress := startProgress(doing, begun.Team, patient)
	defer progress.end()
	wait := api.Wait{Team: begun.Team.TeamID, Generation: begun.Team.Generation}
	for {
		result, err := call[api.TeamResult](ctx, a, await(wait))
		if err != nil {
			return api.TeamResult{}, err
		}
		progress.update(result.Team)
		if result.WaitIsOver() {
			result.Repeated = begun.Repeated
			result.Resumed = begun.Resumed
			return result, nil
		}
		wait.Seen = result.ProgressKey
	}
}
