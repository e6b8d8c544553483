package cli

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"maestro/profiles"
	"maestro/runtime/api"
	"maestro/runtime/slp"
)

const clearScreen = "\x1b[H\x1b[2J"

// seat is the launcher, which a new pane's shell runs. It becomes the harness, or its wrapper,
// so the pid that it reports lasts as long as the harness.
func (a *app) seat() *cobra.Command {
	return command("seat <instance>", "Become a seat's harness", "", func(cmd *cobra.Command, args []string) error {
		request := &api.LaunchRequest{Instance: args[0], Path: os.Getenv("PATH")}
		request.Caller = launchingCaller()
		plan, err := call[api.LaunchPlan](cmd.Context(), a, request)
		if err != nil {
			return err
		}
		harness, err := exec.LookPath(plan.Argv[0])
		if err = cmp.Or(err, os.Chdir(plan.Dir)); err != nil {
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
		argv := profiles.Wrap(harness, plan.Argv, plan.Env)
		if argv == nil {
			return nil
		}
		return syscall.Exec(harness, argv, os.Environ())
	})
}

// herdrHelper stands in for herdr on a seat's PATH. It sends talk over the channel, which a
// sandbox allows and which keeps it out of dialogs, and hands all else to the real herdr.
func (a *app) herdrHelper() *cobra.Command {
	cmd := command("herdr", "Be herdr for a seat", "", func(cmd *cobra.Command, args []string) error {
		if len(args) < 2 || args[0] != "agent" || args[1] != "prompt" {
			return a.becomeHerdr(args)
		}
		if len(args) != 4 {
			return slp.Errorf(slp.InvalidArgument, "talk takes a name and one text, and no flags: an answer comes as a new prompt").
				Hintf(`herdr agent prompt <name> "<text>"`)
		}
		request := &api.TalkRequest{To: args[2], Text: args[3]}
		err := a.operate(cmd.Context(), request, &request.Text)
		// A seat may talk without approval, so it may talk only with its teammates.
		if !inSeat() && slp.Is(err, slp.NotFound) {
			return a.becomeHerdr(args)
		}
		return err
	})
	cmd.DisableFlagParsing, cmd.Args = true, cobra.ArbitraryArgs
	return cmd
}

func (a *app) becomeHerdr(args []string) error {
	path := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(folder string) bool { return realPath(folder) == a.room.Bin() })
	os.Setenv("PATH", strings.Join(path, string(os.PathListSeparator)))
	binary, err := exec.LookPath("herdr")
	if err != nil {
		return slp.Errorf(slp.HerdrUnavailable, "herdr is not on PATH").Hintf("maestro doctor")
	}
	return syscall.Exec(binary, append([]string{"herdr"}, args...), os.Environ())
}
