package profiles

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"maestro/profiles/harness"
	"maestro/profiles/harness/claude"
	"maestro/profiles/harness/codex"
	"maestro/profiles/harness/copilot"
	"maestro/profiles/harness/opencode"
	"maestro/profiles/harness/pi"
	"maestro/runtime/slp"
)

// harnesses are all that can fill a seat, in the order in which `auto` prefers them.
var harnesses = []harness.Harness{
	claude.Harness{},
	codex.Harness{},
	pi.Harness{},
	opencode.Harness{},
	copilot.Harness{},
}

// Named returns the harness that a profile or a seat names, or nil.
func Named(name string) harness.Harness {
	return find(func(info harness.Info) bool { return info.Name == name })
}

// Program returns the name by which a shell knows a harness.
func Program(name string) string {
	if h := Named(name); h != nil {
		return h.Info().Program
	}
	return name
}

// ForAgent returns the harness that Herdr calls by this name, or nil.
func ForAgent(agent string) harness.Harness {
	return find(func(info harness.Info) bool { return info.Agent == agent })
}

func forProgram(program string) harness.Harness {
	return find(func(info harness.Info) bool { return info.Program == program })
}

func find(matches func(harness.Info) bool) harness.Harness {
	for _, h := range harnesses {
		if matches(h.Info()) {
			return h
		}
	}
	return nil
}

// collect returns one fact of every harness.
func collect[T any](fact func(harness.Info) T) []T {
	var facts []T
	for _, h := range harnesses {
		facts = append(facts, fact(h.Info()))
	}
	return facts
}

// HarnessNames returns the names of all harnesses, the preferred one first.
func HarnessNames() []string {
	return collect(func(info harness.Info) string { return info.Name })
}

// Titles names the harnesses for a person, as a choice: "A, B or C".
func Titles() string {
	titles := collect(func(info harness.Info) string { return info.Title })
	last := len(titles) - 1
	return strings.Join(titles[:last], ", ") + " or " + titles[last]
}

// Guides returns the names of the files from which the harnesses read a folder's instructions.
func Guides() []string {
	names := collect(func(info harness.Info) string { return info.Guide })
	slices.Sort(names)
	return slices.Compact(names)
}

// ConfigVariables are those that move a harness's config folder.
func ConfigVariables() []string {
	return slices.Concat(collect(func(info harness.Info) []string { return info.ConfigVariables })...)
}

// AccountVariables are the beginnings of the names of those that choose a harness's account.
func AccountVariables() []string {
	return slices.Concat(collect(func(info harness.Info) []string { return slices.Concat(info.AccountVariables, info.ConfigVariables) })...)
}

// SessionVariables are those that a harness sets for its own commands. A seat must not inherit them.
func SessionVariables() []string {
	return slices.Concat(collect(func(info harness.Info) []string { return info.SessionVariables })...)
}

// OutputLimit returns how many bytes of a command's output reach a harness's model. For one that
// does not say, it is a length that all are known to pass.
func OutputLimit(name string) int {
	h := Named(name)
	if h == nil || h.Info().OutputLimit == 0 {
		return 30_000
	}
	return h.Info().OutputLimit
}

// Expands reports whether a first prompt would be more to a harness than text.
func Expands(name, prompt string) bool {
	expander, ok := Named(name).(harness.Expander)
	return ok && expander.Expands(prompt)
}

// IdleWhenUnknown reports whether Herdr's status "unknown" means that this kind of agent is idle.
func IdleWhenUnknown(agent string) bool {
	h := ForAgent(agent)
	return h != nil && h.Info().IdleWhenUnknown
}

// DaemonAgent returns what Herdr calls a command's harness, if the command may be running in a
// daemon that several panes share. Otherwise it returns "". conversations are the command's.
func DaemonAgent(conversations map[string]string) string {
	for _, h := range harnesses {
		info := h.Info()
		if info.SharesDaemon && conversations[info.Name] != "" {
			return info.Agent
		}
	}
	return ""
}

// Installed returns the names of the harnesses on a value of PATH, the preferred one first.
func Installed(path string) []string {
	var names []string
	for _, h := range harnesses {
		if onPath(h.Info().Program, path) {
			names = append(names, h.Info().Name)
		}
	}
	return names
}

func onPath(program, path string) bool {
	for _, dir := range filepath.SplitList(path) {
		if !filepath.IsAbs(dir) {
			continue
		}
		info, err := os.Stat(filepath.Join(dir, program))
		if err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			return true
		}
	}
	return false
}

// Dirs maps a harness's name to its config folder.
type Dirs map[string]string

// DirsFrom returns the config folders that the harnesses would use in an environment.
func DirsFrom(getenv func(string) string) Dirs {
	dirs := Dirs{}
	for _, h := range harnesses {
		dirs[h.Info().Name] = h.ConfigDir(getenv)
	}
	return dirs
}

// Conversations returns, by harness, the conversation in which a command runs.
func Conversations(getenv func(string) string) map[string]string {
	ids := map[string]string{}
	for _, h := range harnesses {
		info := h.Info()
		for _, variable := range info.ConversationVariables {
			if id := getenv(variable); IsConversationID(id) {
				ids[info.Name] = id
				break
			}
		}
	}
	return ids
}

// IsConversationID reports whether an id, which a seat reports and may be anything, is safe in a
// file name, a pattern and a command line.
func IsConversationID(id string) bool {
	return isName(strings.ToLower(id))
}

// HubFiles returns the files, by their path in the Hub room, that let an agent started there
// by hand run the Hub's commands and write to its channel, and to nothing else there.
func HubFiles(room slp.Room, dirs Dirs) map[string][]byte {
	files := map[string][]byte{}
	for _, h := range harnesses {
		if furnisher, ok := h.(harness.HubFurnisher); ok {
			maps.Copy(files, furnisher.HubFiles(room, dirs[h.Info().Name]))
		}
	}
	return files
}
