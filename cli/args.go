package cli

import (
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"maestro/runtime/slp"
)

// shield hides a leading dash from the flag parser. No argument can hold this byte.
const shield = "\x00"

// shieldTexts lets a text such as "- first point" stand without a -- before it: no flag's name
// has a space.
func shieldTexts(args []string) []string {
	args = append([]string{}, args...)
	for i, arg := range args {
		name, _, _ := strings.Cut(arg, "=")
		if strings.HasPrefix(name, "-") && strings.ContainsFunc(name, unicode.IsSpace) {
			args[i] = shield + arg
		}
	}
	return args
}

func unshield(s string) string { return strings.ReplaceAll(s, shield, "") }

// flagsAndWords splits a command line roughly, for what must be known before it is parsed.
func flagsAndWords(args []string) (flags, words []string) {
	if end := slices.Index(args, "--"); end >= 0 {
		args = args[:end]
	}
	for _, arg := range args {
		if name, _, _ := strings.Cut(arg, "="); strings.HasPrefix(arg, "-") {
			flags = append(flags, name)
		} else {
			words = append(words, arg)
		}
	}
	return flags, words
}

// checkFlagsWereTyped refuses a flag that is also a file's name. A pattern such as * may have
// put it on the line, where whoever approved that could not see it.
func checkFlagsWereTyped(args []string) error {
	for _, arg := range args {
		if _, err := os.Lstat(arg); err == nil && strings.HasPrefix(arg, "--") {
			return slp.Errorf(slp.InvalidArgument, "%q is a flag, and also the name of a file here", arg).Hintf("remove or rename that file")
		}
	}
	return nil
}

// checkNotRetired refuses the commands of the earlier protocol, and names what replaces them.
func checkNotRetired(flags, words []string) error {
	for length := 1; length <= min(len(words), 2); length++ {
		typed := strings.Join(words[:length], " ")
		if typed == "work note" && slices.Contains(flags, "--stall") {
			return slp.Errorf(slp.StallRetired, "only the runtime records a stall").Hintf(`maestro work note <id> "<what you need>" --blocked`)
		}
		if use := replacementOf(typed); use != "" {
			return slp.Errorf(slp.Cutover, "maestro %s has been removed; use %s", typed, use).Hintf("%s", use)
		}
	}
	return nil
}

func replacementOf(retired string) string {
	switch retired {
	case "team open", "team bind", "team reconcile":
		return "maestro team start"
	case "team status", "team health", "team await-ready", "work list", "work show", "attention", "ready":
		return "maestro status"
	case "team review", "team advise":
		return "conversation, then maestro work note or maestro decide"
	case "dispatch open":
		return "maestro work add"
	case "dispatch accept", "work start":
		return "maestro work take"
	case "handback file":
		return "maestro work return"
	case "handback review":
		return "maestro work accept"
	case "work done":
		return "maestro work return, then its reviewer's maestro work accept"
	case "decision draft", "decision lock":
		return "maestro decide"
	}
	return ""
}

// A onceFlag is a flag that may be given once, and not empty: nothing that was typed is dropped.
type onceFlag struct {
	flags *pflag.FlagSet
	value *string
	kind  string
	given bool
}

func (o *onceFlag) String() string { return "" }
func (o *onceFlag) Type() string   { return o.kind }

func (o *onceFlag) Set(value string) error {
	if o.given {
		return errors.New("the flag is given twice")
	}
	if value == "" {
		return errors.New("the value is empty")
	}
	if name, dashed := strings.CutPrefix(value, "--"); dashed && o.flags.Lookup(name) != nil {
		return errors.New("its value is missing, and that is another flag")
	}
	*o.value = unshield(value)
	o.given = true
	return nil
}

func flag(cmd *cobra.Command, value *string, name, kind, usage string, choices ...string) {
	cmd.Flags().Var(&onceFlag{flags: cmd.Flags(), value: value, kind: kind}, name, usage)
	if len(choices) > 0 {
		_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
	}
}

// readPiped puts standard input in place of the one text that is "-".
func readPiped(texts ...*string) error {
	piped := slices.DeleteFunc(slices.Clone(texts), func(text *string) bool { return *text != "-" })
	if len(piped) == 0 {
		return nil
	}
	if len(piped) > 1 {
		return slp.Errorf(slp.InvalidArgument, "only one text can come from standard input").Hintf("give the others in quotes")
	}
	input, err := io.ReadAll(io.LimitReader(os.Stdin, slp.MaxText+1))
	if err != nil {
		return slp.Errorf(slp.InvalidArgument, "cannot read standard input: %v", err).Hintf("give the text in quotes")
	}
	*piped[0] = string(input)
	return slp.CheckText("standard input", *piped[0])
}
