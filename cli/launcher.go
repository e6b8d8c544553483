package cli

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"maestro/plugin/install"
	"maestro/plugin/proc"
	"maestro/plugin/shell"
	"maestro/profiles"
	"maestro/runtime/api"
	"maestro/runtime/slp"
)

const clearScreen = "\x1b[H\x1b[2J"

// seatCommand is the launcher, which a new pane's shell runs in one of the ways of shell.Start.
// It becomes the harness, or its wrapper, so the pid that it reports lasts as long as the harness.
func (a *app) seatCommand() *cobra.Command {
	var standIn, saved, visit, takeTerminal bool
	cmd := command("seat <instance> <program> <folder>", "Become a seat's harness", "", func(cmd *cobra.Command, args []string) error {
		start := shell.Start{Instance: args[0], Program: args[1], Folder: args[2]}
		os.Setenv("PATH", start.PathWithoutStandIn(os.Getenv("PATH")))
		if visit {
			return start.NoteVisit(profiles.AccountVariables())
		}
		flags, probed := start.OwnFlags(args[3:])
		if probed || !standIn {
			start.ApplyVisit(standIn)
		}
		program, err := exec.LookPath(start.Program)
		if saved {
			program = start.Saved()
		}
		if standIn && !probed { // the person's function has a use of its own for the harness
			if err != nil {
				return err
			}
			return syscall.Exec(program, slices.Concat([]string{start.Program}, args[3:]), os.Environ())
		}
		if takeTerminal {
			if err := proc.TakeTerminal(); err != nil {
				return err
			}
		}
		_ = os.Remove(start.Script())
		return a.launch(cmd.Context(), start, program, flags)
	})
	cmd.Args = cobra.MinimumNArgs(3)
	cmd.Flags().BoolVar(&standIn, "stand-in", false, "run by the person's alias or function, with its arguments")
	cmd.Flags().BoolVar(&visit, "visit", false, "only note the account that this folder has")
	cmd.Flags().BoolVar(&saved, "saved", false, "run the saved alias or function in the harness's place")
	cmd.Flags().BoolVar(&takeTerminal, "take-terminal", false, "become the job in front, which the shell may have failed to arrange")
	return cmd
}

// launch claims a launch, and runs it. program is empty if the pane's shell has no such harness.
func (a *app) launch(ctx context.Context, start shell.Start, program string, flags []string) error {
	added := start.Trace(program, profiles.ConfigVariables())
	request := &api.LaunchRequest{
		Instance: start.Instance,
		Path:     os.Getenv("PATH"),
		Missing:  program == "",
		Flags:    flags,
		Startup:  shell.Startup(os.Getenv),

		FlagsUnknown: added.Unknown,
	}
	if len(added.Flags) > 0 {
		request.Flags = slices.Concat(added.Flags, flags)
		request.FlagsFixed = true
	}
	for name, value := range added.Variables {
		os.Setenv(name, value)
	}
	request.Policy = profiles.ReadPolicy(start.Program, program)
	request.Caller = launchingCaller()
	plan, err := a.plan(ctx, start, request)
	if err == nil && plan.Setup != "" {
		request.Setup = runSetup(plan)
		plan, err = a.plan(ctx, start, request)
	}
	if err != nil {
		return err
	}
	if request.FlagsFixed {
		plan.Argv = slices.Insert(plan.Argv, 1, flags...)
	}
	return become(program, plan)
}

func (a *app) plan(ctx context.Context, start shell.Start, request *api.LaunchRequest) (api.LaunchPlan, error) {
	if install.IsTrial(start) {
		return a.host().PlanTrial(start, request)
	}
	return call[api.LaunchPlan](ctx, a, request)
}

// become runs a plan in this process.
func become(program string, plan api.LaunchPlan) error {
	if err := os.Chdir(plan.Dir); err != nil {
		return err
	}
	for _, name := range append(profiles.SessionVariables(), slp.EnvLauncher) {
		os.Unsetenv(name)
	}
	for name, value := range plan.Env {
		os.Setenv(name, value)
	}
	os.Setenv("PWD", plan.Dir)
	// A spare copy of the launcher's line would become a draft, or answer a trust dialog.
	if plan.Retyped {
		time.Sleep(200 * time.Millisecond)
	}
	flushInput()
	// Herdr would take a question that an rc file has left on the screen for the harness's dialog.
	fmt.Print(clearScreen)
	if err := profiles.Finish(program, plan.Argv, plan.Env); err != nil {
		return err
	}
	argv := profiles.Wrap(program, plan.Argv, plan.Env)
	if argv == nil {
		return nil
	}
	return syscall.Exec(program, argv, os.Environ())
}

// runSetup runs the project's setup command in a launcher's pane. Nobody is there to answer it, so it gets no input.
func runSetup(plan api.LaunchPlan) *api.SetupResult {
	fmt.Printf("%sSetting up %s\n$ %s\n", clearScreen, slp.Inert(plan.Dir), slp.Inert(plan.Setup))
	cmd := exec.Command("/bin/sh", "-c", plan.Setup)
	cmd.Dir = plan.Dir
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return &api.SetupResult{Failure: err.Error()}
	}
	return &api.SetupResult{}
}
