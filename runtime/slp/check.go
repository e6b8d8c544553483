package slp

import (
	"strings"
	"unicode"
)

// IsPlainCommand reports whether a command is only words that neither a shell nor a harness's
// rules read anything into.
func IsPlainCommand(command string) bool {
	return !strings.ContainsFunc(command, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(" _-+./:@=", r)
	})
}
