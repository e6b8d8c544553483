// Package cli is the maestro command: it reads a command line into a request, sends that to the
// plugin process, and prints the reply.
package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"maestro/plugin"
	"maestro/runtime/api"
	"maestro/runtime/show"
	"maestro/runtime/slp"
	"maestro/store/files"
)

// An app is one run of the command.
type app struct {
	room slp.Room
	json bool
	hub  bool
	out  show.Page
}

// Main runs the command, and returns its exit status.
func Main(args []string) int {
	flags, words := flagsAndWords(args)
	a := &app{room: findRoom()}
	a.out.InSeat = inSeat()
	// A line that cannot be parsed is refused in JSON too.
	a.out.Form = form(slices.Contains(flags, "--json"))

	root := a.root()
	passOn(root, args)
	if err := checkNotRetired(flags, words); err != nil {
		return a.fail(root, err)
	}
	setArgs(root, args)
	cmd, err := root.ExecuteC()
	_, writeErr := a.out.WriteTo(os.Stdout)
	if err != nil {
		return a.fail(cmd, err)
	}
	if writeErr != nil {
		return a.fail(cmd, slp.Errorf(slp.Internal, "the command has had its effect, but: %v", writeErr).Hintf("maestro status"))
	}
	return 0
}

// fail prints an error, and returns the exit status: 2 for a line that does not parse, and otherwise 1.
func (a *app) fail(cmd *cobra.Command, err error) int {
	status := 1
	failure, coded := errors.AsType[*slp.Error](err)
	// Cobra's errors are the ones that no command has coded.
	if !coded {
		status = 2
		failure = slp.Errorf(slp.InvalidArgument, "%s", unshield(err.Error())).Hintf("%s --help", cmd.CommandPath())
		_, unknownFlag := errors.AsType[*pflag.NotExistError](err)
		_, badSyntax := errors.AsType[*pflag.InvalidSyntaxError](err)
		if unknownFlag || badSyntax {
			failure.Hint += "; a text that begins with a dash goes after --"
		}
	}
	a.out.Reset()
	a.out.Failure(failure)
	_, _ = a.out.WriteTo(os.Stderr)
	return status
}

// setArgs stands in for two of cobra's ways: its --version drops --json, and its completion
// takes an unknown shell for a call for help.
func setArgs(root *cobra.Command, args []string) {
	flags, words := flagsAndWords(args)
	switch {
	case len(words) == 0 && slices.Contains(flags, "--version"):
		args = append([]string{"version"}, slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "--version" })...)
	case len(words) > 0 && words[0] == "completion":
		root.InitDefaultCompletionCmd()
		completion, _, _ := root.Find(words[:1])
		completion.Args = root.Args
		completion.RunE = root.RunE
	}
	root.SetArgs(shieldTexts(args))
}

func form(json bool) api.Form {
	switch {
	case json:
		return api.AsJSON
	case os.Getenv("NO_COLOR") == "" && capable(os.Stdout):
		return api.AsColour
	}
	return api.AsText
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// capable reports whether f is a terminal that takes escape codes.
func capable(f *os.File) bool { return os.Getenv("TERM") != "dumb" && isTerminal(f) }

func findRoom() slp.Room {
	path, _ := filepath.Abs(cmp.Or(os.Getenv(slp.EnvHome), filepath.Join(os.Getenv("HOME"), "maestro")))
	return slp.Room(files.Real(path))
}

func (a *app) root() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := group("maestro", "Run supervised teams of coding agents in Herdr", `  maestro install
  maestro --hub team start ~/code/shop "Add a cart. Done when make test passes."`)
	root.SilenceErrors = true
	root.SilenceUsage = true
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print one line of JSON")
	root.PersistentFlags().BoolVar(&a.hub, "hub", false, "act as if run in the Hub room")
	add := func(id, title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: id, Title: title})
		for _, cmd := range commands {
			cmd.GroupID = id
			root.AddCommand(cmd)
		}
	}
	add("operations", "To run teams:", a.teamCommand(), a.statusCommand(), a.workCommand(), a.decideCommand())
	add("people", "For people:", a.boardCommand(), a.reportCommand(), a.install(), a.doctor(), a.uninstall(), a.version(), a.machinery())
	root.PersistentPreRunE = func(cmd *cobra.Command, args []string) error {
		a.out.Form = form(a.json) // the flag parser has the last word
		a.out.AwayFromHub = a.hub && !inSeat()
		printsHelp := cmd.Name() == "help" || cmd.HasSubCommands() && len(args) == 0
		printsScript := cmd.HasParent() && cmd.Parent().Name() == "completion"
		if a.json && (printsHelp || printsScript) {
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
				return fmt.Errorf("the form is %s %s, with each text in quotes, but %s came", cmd.Parent().CommandPath(), use, show.Count(len(args), "argument"))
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
		a.out.Either(map[string]string{"version": plugin.Version}, func() { a.out.Printf("maestro %s\n", plugin.Version) })
		return nil
	})
}
