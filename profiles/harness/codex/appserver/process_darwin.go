package appserver

import (
	"os/exec"

	"golang.org/x/sys/unix"
)

// endWithParent can do nothing on macOS. A TUI whose parent is killed loses its server, and ends with the pane.
func endWithParent(*exec.Cmd) {}

// peerOf returns the process at the other end of a socket, or 0.
func peerOf(socket int) int {
	pid, err := unix.GetsockoptInt(socket, unix.SOL_LOCAL, unix.LOCAL_PEERPID)
	if err != nil {
		return 0
	}
	return pid
}

// parentOf returns a process's parent, or 0.
func parentOf(pid int) int {
	process, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return 0
	}
	return int(process.Eproc.Ppid)
}
