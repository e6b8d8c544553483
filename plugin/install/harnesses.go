package install

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"maestro/plugin/release"
	"maestro/plugin/shell"
	"maestro/profiles"
)

// ShellHarnesses returns the harnesses that the person's shell can run, be it by an alias.
func ShellHarnesses() []string {
	var programs []string
	for _, name := range profiles.HarnessNames() {
		programs = append(programs, profiles.Program(name))
	}
	known := shell.Knows(programs)
	return slices.DeleteFunc(profiles.HarnessNames(), func(name string) bool { return !slices.Contains(known, profiles.Program(name)) })
}

// checkHarnesses gives the version of each that is on PATH, beside the releases that were tested.
func checkHarnesses(pin profiles.Pin) Check {
	return checkHarnessesAs(pin, func(name string) string {
		return describeHarness(name, versionOf(name), profiles.Named(name).Info().Tested)
	})
}

// listHarnesses runs none, since a harness may write in the home even to print its version.
func listHarnesses(pin profiles.Pin) Check {
	return checkHarnessesAs(pin, func(name string) string { return name })
}

func checkHarnessesAs(pin profiles.Pin, describe func(name string) string) Check {
	found := profiles.Installed(os.Getenv("PATH"))
	lacks := func(profile string) bool { return !slices.Contains(found, pin.Profiles[profile].Harness) }
	seats := slices.Sorted(maps.Values(pin.Seats))
	if len(found) == 0 || slices.ContainsFunc(seats, lacks) {
		found = slices.Compact(slices.Sorted(slices.Values(append(found, ShellHarnesses()...))))
	}
	if len(found) == 0 {
		return Check{Name: "Harnesses", Detail: "none is on PATH", Fix: "install " + profiles.Titles() + ", then run: " + installCommand}
	}
	if at := slices.IndexFunc(seats, lacks); at >= 0 {
		return Check{Name: "Harnesses", Detail: "profile " + seats[at] + " needs " + pin.Profiles[seats[at]].Harness + ", which is not on PATH",
			Fix: "install it, or change that profile's harness"}
	}
	var lines []string
	for _, name := range found {
		lines = append(lines, describe(name))
	}
	return passed("Harnesses", "%s", strings.Join(lines, ", "))
}

func describeHarness(name, version string, tested [2]string) string {
	releases := tested[0]
	if tested[1] != tested[0] {
		releases += " to " + tested[1]
	}
	switch {
	case version == "":
		return fmt.Sprintf("%s (tested: %s)", name, releases)
	case release.Older(version, tested[0]):
		return fmt.Sprintf("%s %s (older than the tested %s)", name, version, releases)
	case release.Older(tested[1], version):
		return fmt.Sprintf("%s %s (newer than the tested %s)", name, version, releases)
	}
	return fmt.Sprintf("%s %s (tested: %s)", name, version, releases)
}

// versionOf asks a harness on PATH for its version. It is "" if that does not tell.
func versionOf(name string) string {
	version, _ := release.Of(profiles.Program(name))
	return version
}
