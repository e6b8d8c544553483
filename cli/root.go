// Package cli is the maestro command: it reads a command line into a request, sends that to the
// plugin process, and prints the reply.
package cli

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"maestro/plugin"
	"maestro/runtime/slp"
)

// An app is one run of the command.
type app struct {
	room slp.Room
	json bool
	out  *bufio.Writer
	// waiting holds the notices to show at the foot of the output.
	waiting []string
}

// Main runs the command, and returns its exit status.
func Main(args []string) int {
	a := &app{room: findRoom(), out: bufio.NewWriterSize(os.Stdout, 64<<10)}
	root := a.root()
	root.SetArgs(shieldTexts(args))
	cmd, err := root, retired(flagsAndWords(args))
	if err == nil {
		cmd, err = root.ExecuteC()
	}
	if unwritten := a.out.Flush(); err == nil && unwritten != nil {
		err = slp.Errorf(slp.Internal, "the command has had its effect, but: %v", unwritten).Hintf("maestro status")
	}
	if err == nil {
		return 0
	}
	// Cobra's errors are the ones that no command has coded.
	status := 1
	failure, coded := errors.AsType[*slp.Error](err)
	if !coded {
		status, failure = 2, slp.Errorf(slp.InvalidArgument, "%s", unshield(err.Error())).Hintf("%s --help", cmd.CommandPath())
		if strings.HasPrefix(err.Error(), "unknown") || strings.HasPrefix(err.Error(), "bad flag") {
			failure.Hint += "; a text that begins with a dash goes after --"
		}
	}
	if flags, _ := flagsAndWords(args); a.json || slices.Contains(flags, "--json") {
		encoded, _ := json.Marshal(failure)
		fmt.Fprintf(os.Stderr, `{"ok":false,"error":%s}`+"\n", slp.InertJSON(encoded))
		return status
	}
	fmt.Fprintf(os.Stderr, "error: %s: %s\n%shint: %s\n", failure.Code, indented(failure.Message), waitingLines(a.waiting, footerLines), indented(failure.Hint))
	return status
}

func findRoom() slp.Room {
	path, _ := filepath.Abs(cmp.Or(os.Getenv(slp.EnvHome), filepath.Join(os.Getenv("HOME"), "maestro")))
	return slp.Room(realPath(path))
}

func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

func (a *app) root() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := group("maestro", "Run supervised teams of coding agents in Herdr", `  maestro install
  cd ~/maestro
  maestro team start ~/code/shop "Add a cart. Done when make test passes."`)
	root.Version, root.SilenceErrors, root.SilenceUsage = plugin.Version, true, true
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print one line of JSON")
	add := func(id, title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: id, Title: title})
		for _, cmd := range commands {
			cmd.GroupID = id
			root.AddCommand(cmd)
		}
	}
	add("operations", "To run teams:", a.team(), a.status(), a.work(), a.decide())
	add("people", "For people:", a.board(), a.report(), a.install(), a.doctor(), a.uninstall(), a.version(), a.machinery())
	root.PersistentPreRunE = func(cmd *cobra.Command, args []string) error {
		if a.json && (cmd.HasSubCommands() && len(args) == 0 || cmd.Name() == "help" || cmd.HasParent() && cmd.Parent().Name() == "completion") {
			return fmt.Errorf("%s has no --json", cmd.CommandPath())
		}
		return nil
	}
	root.SetHelpCommandGroupID("people")
	root.SetCompletionCommandGroupID("people")
	return root
}

// group makes a command that only holds others.
func group(use, short, example string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Example: example, Args: cobra.ArbitraryArgs, SuggestionsMinimumDistance: 2}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return cmd.Help()
		}
		unknown := fmt.Sprintf("%q is not a command of %s", args[0], cmd.CommandPath())
		similar := cmd.SuggestionsFor(args[0])
		for _, holder := range cmd.Commands() {
			if found, _, _ := holder.Find(args[:1]); found != holder && !found.Hidden {
				similar = append(similar, holder.Name()+" "+args[0])
			}
		}
		if len(similar) > 0 {
			unknown += "; did you mean " + strings.Join(similar, " or ") + "?"
		}
		return errors.New(unknown)
	}
	cmd.AddCommand(commands...)
	return cmd
}

// command makes a command whose use line gives its arguments: <needed> and [optional] ones.
func command(use, short, example string, run func(cmd *cobra.Command, args []string) error) *cobra.Command {
	least := strings.Count(use, "<") - strings.Count(use, "[<")
	most := strings.Count(use, "<")
	return &cobra.Command{
		Use: use, Short: short, Example: "  " + strings.ReplaceAll(example, "\n", "\n  "), ValidArgsFunction: cobra.NoFileCompletions,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) < least || len(args) > most {
				return fmt.Errorf("the form is %s %s, with each text in quotes, but %d arguments came", cmd.Parent().CommandPath(), use, len(args))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			for i := range args {
				args[i] = unshield(args[i])
			}
			if err := run(cmd, args); err != nil {
				return slp.AsError(err)
			}
			return nil
		},
	}
}

func (a *app) version() *cobra.Command {
	return command("version", "Print Maestro's version", "maestro version", func(*cobra.Command, []string) error {
		return a.print(map[string]string{"version": plugin.Version}, func() { a.printf("maestro %s\n", plugin.Version) })
	})
}
