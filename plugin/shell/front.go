package shell

import (
	"slices"
	"time"

	"maestro/plugin/proc"
	"maestro/runtime/slp"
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
	all := proc.Session(root)
	top, found := all.Find(root)
	if !found {
		return Front{}
	}
	leader, found := all.Find(top.FrontGroup)
	if !found {
		return Front{}
	}
	byKey, raw := top.Modes()
	holder := leader
	// fish leaves its helpers the terminal, so there only a raw one shows that a program has taken it.
	fishEdits := DialectOf(leader.Name) == Fish && byKey && !raw
	if DialectOf(leader.Name) != "" && !fishEdits {
		reads := func(p proc.Process) bool { return p.Group == leader.Group && DialectOf(p.Name) == "" && p.MayRead() }
		if at := slices.IndexFunc(all, reads); at >= 0 {
			holder = all[at]
		}
	}
	dialect := DialectOf(holder.Name)
	switch {
	case dialect == "" && (byKey || DialectOf(top.Name) == ""):
		return behind(holder)
	case dialect == "" || holder.Running:
		return Front{}
	case byKey:
		return Front{State: Editing, Dialect: dialect}
	}
	return Front{State: Reading, Dialect: dialect}
}

// behind looks through a program that only relays the pane to one shell of its own, as script
// and some completion tools do. The shells of a multiplexer are its server's, and may be anybody's.
func behind(holder proc.Process) Front {
	all := proc.All()
	var inner []int
	var descend func(parent int)
	descend = func(parent int) {
		for _, p := range all {
			switch {
			case p.Parent != parent:
			case p.Terminal == holder.Terminal:
				descend(p.PID)
			case p.Terminal != "":
				inner = append(inner, p.PID)
			}
		}
	}
	descend(holder.PID)
	if len(inner) == 1 {
		return look(inner[0])
	}
	return Front{State: Taken, Program: holder.Name}
}

// HasJob reports whether a person has started something in the pane whose first process is root:
// in front, suspended, or in the background. What was there before the harness is an rc file's
// helper, and what the shell has not started itself may be the harness's until that has ended.
func HasJob(root int, harness slp.Run) bool {
	all := proc.Session(root)
	top, _ := all.Find(root)
	harnessGroup := harness.PID
	if p, lives := all.Find(harness.PID); lives {
		harnessGroup = p.Group
	}
	return slices.ContainsFunc(all, func(p proc.Process) bool {
		switch {
		case p.Group == top.Group || p.Group == harnessGroup:
			return false
		case p.Parent == root:
			return p.Group == top.FrontGroup || p.Stopped || p.Started.After(harness.Began.Time)
		}
		return !harness.Ended.IsZero() && p.Started.After(harness.Ended.Time)
	})
}
