package shell

import (
	"errors"
	"os"
	"slices"
	"time"

	"maestro/runtime/slp"

	"golang.org/x/sys/unix"
)

// A State says who would read a line that was typed into a pane.
type State int

// The states of a pane's terminal.
const (
	// Busy is a shell that runs its rc files, or a command.
	Busy State = iota
	// Reading is a shell that waits with no line editor: at a plain prompt, or at an rc file's question.
	Reading
	// Editing is a shell whose line editor waits for keys.
	Editing
	// Taken is a terminal that the shell has handed to another program.
	Taken
)

// A Front is what has a pane's terminal.
type Front struct {
	State   State
	Dialect Dialect // while Reading or Editing
	Program string  // while Taken
}

// Ready reports whether a line may be typed, once the front has stayed as it is for so long.
func (f Front) Ready(stood time.Duration) bool {
	switch {
	case f.State == Editing && f.Dialect == Zsh:
		return stood >= 150*time.Millisecond // plugin managers define aliases just after the first prompt
	case f.State == Reading && f.Dialect != Posix:
		return stood >= time.Second // without its line editor, it may only be between two commands
	}
	return f.State == Editing || f.State == Reading
}

// A process is a row of the system's table.
type process struct {
	pid, parent, group int
	name               string
	terminal           string // the device's path, or ""
	frontGroup         int    // of that terminal
	started            time.Time
	running, stopped   bool
}

// InFront looks at the terminal of a pane whose first process is root.
func InFront(root int) Front {
	// The table is not read in one instant, so a shell that goes from one command to the next may seem to wait.
	first := look(root)
	if first.State == Busy || look(root) != first {
		return Front{}
	}
	return first
}

func look(root int) Front {
	all := session(root)
	top, found := find(all, root)
	if !found {
		return Front{}
	}
	leader, found := find(all, top.frontGroup)
	if !found {
		return Front{}
	}
	byKey, raw := modes(top.terminal)
	holder := leader
	// fish leaves its helpers the terminal, so there only a raw one shows that a program has taken it.
	fishEdits := DialectOf(leader.name) == Fish && byKey && !raw
	if DialectOf(leader.name) != "" && !fishEdits {
		reads := func(p process) bool { return p.group == leader.group && DialectOf(p.name) == "" && mayRead(p) }
		if at := slices.IndexFunc(all, reads); at >= 0 {
			holder = all[at]
		}
	}
	dialect := DialectOf(holder.name)
	switch {
	case dialect == "" && (byKey || DialectOf(top.name) == ""):
		return behind(holder)
	case dialect == "" || holder.running:
		return Front{}
	case byKey:
		return Front{State: Editing, Dialect: dialect}
	}
	return Front{State: Reading, Dialect: dialect}
}

// behind looks through a program that only relays the pane to one shell of its own, as script
// and some completion tools do. The shells of a multiplexer are its server's, and may be anybody's.
func behind(holder process) Front {
	all := table(func(int) bool { return true })
	var inner []int
	var descend func(parent int)
	descend = func(parent int) {
		for _, p := range all {
			switch {
			case p.parent != parent:
			case p.terminal == holder.terminal:
				descend(p.pid)
			case p.terminal != "":
				inner = append(inner, p.pid)
			}
		}
	}
	descend(holder.pid)
	if len(inner) == 1 {
		return look(inner[0])
	}
	return Front{State: Taken, Program: holder.name}
}

// modes reports whether a terminal passes on each key and not whole lines, and whether Ctrl-C is one of them.
func modes(path string) (byKey, raw bool) {
	terminal, err := os.OpenFile(path, os.O_RDONLY|unix.O_NOCTTY|unix.O_NONBLOCK, 0)
	if err != nil {
		return false, false
	}
	defer terminal.Close()
	set, err := unix.IoctlGetTermios(int(terminal.Fd()), getModes)
	if err != nil {
		return false, false
	}
	return set.Lflag&unix.ICANON == 0, set.Lflag&unix.ISIG == 0
}

// HasJob reports whether a person has started something in the pane whose first process is root:
// in front, suspended, or in the background. What was there before the harness is an rc file's
// helper, and what the shell has not started itself may be the harness's until that has ended.
func HasJob(root int, harness slp.Run) bool {
	all := session(root)
	top, _ := find(all, root)
	harnessGroup := harness.PID
	if p, lives := find(all, harness.PID); lives {
		harnessGroup = p.group
	}
	return slices.ContainsFunc(all, func(p process) bool {
		switch {
		case p.group == top.group || p.group == harnessGroup:
			return false
		case p.parent == root:
			return p.group == top.frontGroup || p.stopped || p.started.After(harness.Began.Time)
		}
		return !harness.Ended.IsZero() && p.started.After(harness.Ended.Time)
	})
}

// End ends a harness's process group, as the closing of its pane would.
func End(pid int) {
	group, err := unix.Getpgid(pid)
	id, _ := unix.Getsid(pid)
	if err != nil || pid <= 0 || group == id { // that group is the shell's
		return
	}
	for _, signal := range []unix.Signal{unix.SIGHUP, unix.SIGTERM, unix.SIGCONT} {
		_ = unix.Kill(-group, signal)
	}
}

// Alive reports whether a process exists.
func Alive(pid int) bool { return !errors.Is(unix.Kill(pid, 0), unix.ESRCH) }

// Suspended reports whether a process has been stopped, as by Ctrl-Z.
func Suspended(pid int) bool {
	p, _ := describe(pid)
	return p.stopped
}

// session lists the processes that share a terminal session with one.
func session(member int) []process {
	id, err := unix.Getsid(member)
	if err != nil || member <= 0 {
		return nil
	}
	return table(func(pid int) bool {
		own, _ := unix.Getsid(pid)
		return own == id
	})
}

// table lists the living processes whose ids are wanted.
func table(wanted func(pid int) bool) []process {
	var all []process
	for _, pid := range pids() {
		if !wanted(pid) {
			continue
		}
		if p, lives := describe(pid); lives {
			all = append(all, p)
		}
	}
	return all
}

func find(all []process, pid int) (process, bool) {
	at := slices.IndexFunc(all, func(p process) bool { return p.pid == pid })
	if at < 0 {
		return process{}, false
	}
	return all[at], true
}
