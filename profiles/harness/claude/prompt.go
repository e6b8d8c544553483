package claude

import (
	"regexp"

	"maestro/profiles/harness"
)

var _ harness.Expander = Harness{}

// Expands implements harness.Expander. Claude attaches the file that a word names after an @.
func (Harness) Expands(prompt string) bool {
	return regexp.MustCompile(`\B@\S`).MatchString(prompt)
}
