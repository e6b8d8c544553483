package slp

import (
	"strings"
	"time"
	"unicode"
)

// A CheckOrder tells a seat's command what to run before its return can be recorded.
type CheckOrder struct {
	Command string        `json:"command"`
	Dir     string        `json:"dir"`
	Timeout time.Duration `json:"timeout"`
	// Files is the folder's stamp before the run. It is empty outside git.
	Files string `json:"files"`
}

// A Check is one run of the team's check.
type Check struct {
	Command  string  `json:"command"`
	ExitCode int     `json:"exitCode"`
	Seconds  float64 `json:"seconds"`
	// Output is the end of what it printed.
	Output   string `json:"output"`
	TimedOut bool   `json:"timedOut,omitempty"`
	// Files is the order's. FilesChanged says that the return found another stamp.
	Files        string `json:"files,omitempty"`
	FilesChanged bool   `json:"filesChanged,omitempty"`
}

// Passed reports whether the command ended by itself, and well.
func (c *Check) Passed() bool { return c.ExitCode == 0 && !c.TimedOut }

// CheckFor returns the command that a return of the item must pass, or "". Peers who share the
// team's folder have none, since it would judge each other's unfinished work.
func (g *Generation) CheckFor(item *Item) string {
	if item.AssignedTo != Lead && item.Worktree == "" {
		return ""
	}
	return g.Config.Project.Check
}

// IsPlainCommand reports whether a command is only words that neither a shell nor a harness's
// rules read anything into.
func IsPlainCommand(command string) bool {
	return !strings.ContainsFunc(command, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(" _-+./:@=", r)
	})
}
