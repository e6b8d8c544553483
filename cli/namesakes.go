package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"maestro/plugin/install"
	"maestro/runtime/api"
	"maestro/runtime/slp"
	"maestro/store/files"
)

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
	cmd.DisableFlagParsing = true
	cmd.Args = cobra.ArbitraryArgs
	return cmd
}

func (a *app) becomeHerdr(args []string) error {
	path := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(folder string) bool { return files.Real(folder) == a.room.Bin() })
	os.Setenv("PATH", strings.Join(path, string(os.PathListSeparator)))
	binary, err := exec.LookPath("herdr")
	if err != nil {
		return slp.Errorf(slp.HerdrUnavailable, "herdr is not on PATH").Hintf("maestro doctor")
	}
	return syscall.Exec(binary, append([]string{"herdr"}, args...), os.Environ())
}

// passOn hands a command line that is not Maestro's to another program named maestro, such as the
// tool for mobile tests, which a seat's PATH would hide. It returns if there is none.
func passOn(root *cobra.Command, args []string) {
	flags, words := flagsAndWords(args)
	isOurs := func(flag string) bool {
		return slices.Contains([]string{"--json", "--hub", "--help", "-h", "--version"}, flag)
	}
	foreign := slices.ContainsFunc(flags, func(flag string) bool { return !isOurs(flag) })
	if len(words) > 0 {
		named := func(cmd *cobra.Command) bool { return cmd.Name() == words[0] }
		builtIn := words[0] == "help" || words[0] == "completion" || strings.HasPrefix(words[0], cobra.ShellCompRequestCmd)
		foreign = !builtIn && !slices.ContainsFunc(root.Commands(), named)
	}
	if !foreign {
		return
	}
	if other := install.Namesake(); other != "" {
		_ = syscall.Exec(other, append([]string{other}, args...), os.Environ())
	}
}
