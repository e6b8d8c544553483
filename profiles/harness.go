package profiles

import (
	"os"
	"path/filepath"
	"slices"
)

// A harness is a coding agent that can fill a seat. To add one, write a file that implements
// this and name it in harnesses.
type harness interface {
	// name is its command, and what Herdr calls it.
	name() string
	configDir(getenv func(string) string) string
	takes() settings

	// renderPath is where the harness looks for the profile with this full name.
	renderPath(dir, name string) string
	// render returns the file for a profile. old is the present one, if any, and inUse says
	// that a running seat may have started from it.
	render(p Profile, instructions string, old []byte, inUse bool) ([]byte, error)
	// launch writes what a seat starts from and returns the arguments before the prompt.
	launch(s seat) ([]string, error)
	hubFiles(channel string) map[string][]byte

	sessionVariables() []string
	conversation(getenv func(string) string) string
	// transcripts returns a conversation's files and any that may be its subagents', or none.
	transcripts(dir, conversation string) []string
	// usage returns the model reply that a transcript's line counts, if any.
	usage(line []byte) reply

	readBox(s screen) Box
}

// settings are the profile values that a harness can honour.
type settings struct {
	efforts, permissions, sandboxes []string
	// canDisallow reports whether the harness can withhold a tool. It is nil if it can withhold none.
	canDisallow func(tool string) bool
	// fits reports whether the harness can be given the instructions. It is nil if any fit.
	fits func(instructions string) bool
}

// harnesses are in the order in which `auto` prefers them.
var harnesses = []harness{claude{}, codex{}}

func harnessNamed(name string) harness {
	for _, h := range harnesses {
		if h.name() == name {
			return h
		}
	}
	return nil
}

func harnessNames() (names []string) {
	for _, h := range harnesses {
		names = append(names, h.name())
	}
	return names
}

// Installed returns the harnesses found on a value of PATH, Claude first.
func Installed(path string) []string {
	return slices.DeleteFunc(harnessNames(), func(name string) bool {
		return !slices.ContainsFunc(filepath.SplitList(path), func(dir string) bool {
			info, err := os.Stat(filepath.Join(dir, name))
			return filepath.IsAbs(dir) && err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
		})
	})
}

// Dirs maps a harness's name to its config folder.
type Dirs map[string]string

// DirsFrom returns the config folders that the harnesses would use in an environment.
func DirsFrom(getenv func(string) string) Dirs {
	dirs := Dirs{}
	for _, h := range harnesses {
		dirs[h.name()] = h.configDir(getenv)
	}
	return dirs
}

// SessionVariables are those that a harness sets for its own commands. A seat must not inherit them.
func SessionVariables() (names []string) {
	for _, h := range harnesses {
		names = append(names, h.sessionVariables()...)
	}
	return names
}

// Conversations returns, by harness, the conversation in which a command runs.
func Conversations(getenv func(string) string) map[string]string {
	ids := map[string]string{}
	for _, h := range harnesses {
		if id := h.conversation(getenv); isName(id) {
			ids[h.name()] = id
		}
	}
	return ids
}

func inHome(getenv func(string) string, name string) string {
	if getenv("HOME") == "" {
		return ""
	}
	return filepath.Join(getenv("HOME"), name)
}
