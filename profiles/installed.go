package profiles

import (
	"slices"

	"maestro/profiles/harness"
)

// HarnessNames returns the names of all harnesses, the preferred one first.
func HarnessNames() []string { return harnessNames() }

// AccountVariables are the beginnings of the names of those that choose a harness's account.
func AccountVariables() []string {
	return slices.Concat(collect(func(info harness.Info) []string { return slices.Concat(info.AccountVariables, info.ConfigVariables) })...)
}
