// Package shell knows the person's shell: when it is safe to type into (front.go), how to have it
// start a harness as if the person had (start.go), and how to keep Maestro's commands in reach of
// a seat (seatenv.go).
package shell

import (
	"slices"
	"strings"
	"unicode"

	"maestro/runtime/slp"
)

// A Dialect is a shell's language, by the shell's plain name.
type Dialect string

// The dialects that have a start script. Any other shell runs the launcher directly.
const (
	Posix Dialect = "sh"
	Bash  Dialect = "bash"
	Zsh   Dialect = "zsh"
	Fish  Dialect = "fish"
	Nu    Dialect = "nu"
	Csh   Dialect = "csh"
	Other Dialect = "other"
)

// DialectOf returns the dialect of a program's name, such as "-zsh", "zsh-5.9" or Nix's
// ".fish-wrapped". It is empty for a program that is no shell.
func DialectOf(name string) Dialect {
	name = strings.TrimSuffix(strings.TrimLeft(name, "-."), "-wrapped")
	name = strings.TrimRightFunc(name, func(r rune) bool { return !unicode.IsLetter(r) })
	switch {
	case slices.Contains([]Dialect{Bash, Zsh, Fish, Nu}, Dialect(name)):
		return Dialect(name)
	case slices.Contains([]string{"sh", "dash", "ash", "ksh", "mksh", "oksh", "yash", "osh", "brush"}, name):
		return Posix
	case name == "csh" || name == "tcsh":
		return Csh
	case slices.Contains([]string{"xonsh", "elvish", "pwsh", "ysh", "ion", "murex"}, name):
		return Other
	}
	return ""
}

func (d Dialect) quote(text string) string {
	if d == Nu {
		return "r###'" + text + "'###"
	}
	return slp.ShellQuote(text)
}
