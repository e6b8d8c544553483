package copilot

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"maestro/plugin/proc"
	"maestro/profiles/harness"
)

// A hook that allows a command outranks all that the user denies, other than by managed settings.
// So Maestro's hook keeps silent wherever they may have, and Copilot decides.

// mayDeny is a script.Veto.
func mayDeny(cwd string, commands [][]string) bool {
	// The hook's parent has the flags of the profile, and of any alias or script, however it adds them.
	line := proc.CommandLine(os.Getppid())
	if !strings.Contains(line, "copilot") {
		return true
	}
	rules := deniedCommands(line)
	for _, words := range commands {
		if namesAddress(words) || slices.ContainsFunc(rules, func(rule []string) bool { return hasAll(words, rule) }) {
			return true
		}
	}
	return ownHookFile(Harness{}.ConfigDir(os.Getenv), cwd) != ""
}

// deniedCommands returns the words of each shell rule that a command line denies. A rule on all
// commands has none.
func deniedCommands(line string) (rules [][]string) {
	shellRule := regexp.MustCompile(`[=,\s]shell(?:\(([^)]*)|[,\s]|$)`)
	for _, values := range strings.Split(line, " --deny-tool")[1:] {
		values, _, _ = strings.Cut(values, " --allow-tool")
		for _, match := range shellRule.FindAllStringSubmatch(values, -1) {
			rules = append(rules, strings.Fields(strings.TrimRight(match[1], ":*")))
		}
	}
	return rules
}

// hasAll is wider than Copilot's own match, which looks past a program's folder and options.
func hasAll(words, rule []string) bool {
	for _, wanted := range rule {
		wanted = strings.Trim(wanted, `'"`)
		if !slices.ContainsFunc(words, func(word string) bool { return word == wanted || filepath.Base(word) == wanted }) {
			return false
		}
	}
	return true
}

func namesAddress(words []string) bool {
	switch filepath.Base(words[0]) {
	case "maestro", "herdr": // to these an address is text
		return false
	case "curl", "wget":
		return true
	}
	return strings.Contains(strings.Join(words, " "), "://")
}

// ownHookFile returns a file in which the user has a permission hook, or "". The last hook's answer
// counts, and that is Maestro's.
func ownHookFile(configDir, cwd string) string {
	var paths []string
	for _, pattern := range []string{"settings.json", "config.json", "hooks/*.json", "installed-plugins/*/*/*.json", "installed-plugins/*/*/hooks/*.json"} {
		paths = append(paths, harness.Glob(configDir, pattern)...)
	}
	folders, _ := harness.Checkout(cwd)
	for _, folder := range folders {
		for _, pattern := range []string{".github/hooks/*.json", ".github/copilot/settings*.json", ".claude/settings*.json"} {
			paths = append(paths, harness.Glob(folder, pattern)...)
		}
	}
	hook := regexp.MustCompile(`"[pP]ermissionRequest"\s*:`)
	for _, path := range paths {
		if !strings.HasSuffix(path, hubHooks) && hook.Match(harness.ReadSettings(path)) {
			return path
		}
	}
	return ""
}

// Hindrances implements harness.Hinderer.
func (Harness) Hindrances(seat harness.Seat) []string {
	file := ownHookFile(seat.ConfigDir, seat.Cwd)
	if file == "" || allowsAllTools(seat) {
		return nil
	}
	return []string{"asks before each of Maestro's commands, so as not to overrule your permissionRequest hook in " + file}
}
