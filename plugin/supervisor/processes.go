package supervisor

import (
	"sync"

	"maestro/plugin/deliver"
	"maestro/plugin/shell"
)

// Processes tells of the processes in the seats' panes.
type Processes interface {
	deliver.Processes
	// Repaint has a process draw its screen again. It does not wait for that.
	Repaint(pid int)
	// End ends a harness whose pane is to stay.
	End(pid int)
}

// System is the machine's own Processes.
type System struct{ repaints sync.WaitGroup }

// Alive reports whether the process exists.
func (*System) Alive(pid int) bool { return shell.Alive(pid) }

// Suspended reports whether the process has been stopped, as by Ctrl-Z.
func (*System) Suspended(pid int) bool { return shell.Suspended(pid) }

// End signals the process's group.
func (*System) End(pid int) { shell.End(pid) }

// Repaint resizes the process's terminal for a moment.
func (s *System) Repaint(pid int) {
	s.repaints.Go(func() { deliver.Repaint(pid) })
}

// Wait returns once every terminal has its own size back.
func (s *System) Wait() { s.repaints.Wait() }
