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

// retired refuses the commands of the earlier protocol, and names what replaces them.
func retired(flags, words []string) error {
	words = append(words, "", "")
	said, use := words[0]+" "+words[1], ""
	switch said {
	case "team open", "team bind", "team reconcile":
		use = "maestro team start"
	case "team status", "team health", "team await-ready", "work list", "work show":
		use = "maestro status"
	case "team review", "team advise":
		use = "conversation, then maestro work note or maestro decide"
	case "dispatch open":
		use = "maestro work add"
	case "dispatch accept", "work start":
		use = "maestro work take"
	case "handback file":
		use = "maestro work return"
	case "handback review", "work done":
		use = "maestro work accept"
	case "decision draft", "decision lock":
		use = "maestro decide"
	case "work note":
		if slices.Contains(flags, "--stall") {
			return slp.Errorf(slp.StallRetired, "only the runtime records a stall").Hintf(`maestro work note <id> "<what you need>" --blocked`)
		}
	}
	if said == "work done" {
		use = "maestro work return, then its reviewer's " + use
	}
	if words[0] == "attention" || words[0] == "ready" {
		said, use = words[0], "maestro status"
	}
	if use == "" {
		return nil
	}
	return slp.Errorf(slp.Cutover, "maestro %s has been removed; use %s", said, use).Hintf("%s", use)
}

// A once is a flag that may be given once, and not empty: nothing that was typed is dropped.
type once struct {
	flags *pflag.FlagSet
	value *string
	kind  string
	given bool
}

func (o *once) String() string { return "" }
func (o *once) Type() string   { return o.kind }

func (o *once) Set(value string) error {
	if o.given {
		return errors.New("the flag is given twice")
	}
	if value == "" {
		return errors.New("the value is empty")
	}
	if name, dashed := strings.CutPrefix(value, "--"); dashed && o.flags.Lookup(name) != nil {
		return errors.New("its value is missing, and that is another flag")
	}
	*o.value, o.given = unshield(value), true
	return nil
}

func flag(cmd *cobra.Command, value *string, name, kind, usage string, choices ...string) {
	cmd.Flags().Var(&once{flags: cmd.Flags(), value: value, kind: kind}, name, usage)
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
