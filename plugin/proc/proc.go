// Package proc reads the system's table of processes, and acts on a process or its terminal.
package proc

import (
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// A Process is a row of the system's table.
type Process struct {
	PID, Parent, Group int
	Name               string
	Terminal           string // the device's path, or ""
	FrontGroup         int    // of that terminal
	Started            time.Time
	Running, Stopped   bool
}

// A Table is some of the living processes. It is not read in one instant.
type Table []Process

// All lists every process.
func All() Table { return table(func(int) bool { return true }) }

// Session lists the processes that share a terminal session with one.
func Session(member int) Table {
	id, err := unix.Getsid(member)
	if err != nil || member <= 0 {
		return nil
	}
	return table(func(pid int) bool {
		own, _ := unix.Getsid(pid)
		return own == id
	})
}

func table(wanted func(pid int) bool) Table {
	var all Table
	for _, pid := range pids() {
		if !wanted(pid) {
			continue
		}
		if p, lives := Describe(pid); lives {
			all = append(all, p)
		}
	}
	return all
}

// Find returns the process with this id, if the table has it.
func (t Table) Find(pid int) (Process, bool) {
	at := slices.IndexFunc(t, func(p Process) bool { return p.PID == pid })
	if at < 0 {
		return Process{}, false
	}
	return t[at], true
}

// System acts on the machine's own processes, where a simulation has a stand-in. The zero value is ready.
type System struct {
	repaints sync.WaitGroup
	// repainting holds the pids whose terminals are resized just now.
	repainting sync.Map
}

// Alive reports whether a process exists.
func (*System) Alive(pid int) bool { return !errors.Is(unix.Kill(pid, 0), unix.ESRCH) }

// Suspended reports whether a process has been stopped, as by Ctrl-Z.
func (*System) Suspended(pid int) bool {
	p, _ := Describe(pid)
	return p.Stopped
}

// clockSlack allows for small steps of the clock, which move a process's start on Linux.
const clockSlack = 10 * time.Second

// End ends the group of the process that had the pid at the given time, as the closing of its pane would.
// A process that began later has only inherited the pid, and is left alone.
func (*System) End(pid int, at time.Time) {
	p, lives := Describe(pid)
	if !lives || pid <= 0 || p.Started.After(at.Add(clockSlack)) {
		return
	}
	session, err := unix.Getsid(pid)
	if err != nil || p.Group == session { // that group is the shell's
		return
	}
	for _, signal := range []unix.Signal{unix.SIGHUP, unix.SIGTERM, unix.SIGCONT} {
		_ = unix.Kill(-p.Group, signal)
	}
}

// Repaint has a harness draw its whole screen again, and does not wait for that. A live handoff leaves
// Herdr with a blank screen for it until a client attaches, and nothing is typed into a box that cannot be seen.
func (s *System) Repaint(pid int) {
	if _, already := s.repainting.LoadOrStore(pid, true); already {
		return
	}
	s.repaints.Go(func() {
		defer s.repainting.Delete(pid)
		p, _ := Describe(pid)
		p.resizeForAMoment()
	})
}

// Wait returns once every repainted terminal has its own size back.
func (s *System) Wait() { s.repaints.Wait() }
