package appserver

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// endWithParent has the process told to end if this one is killed.
func endWithParent(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
}

// peerOf returns the process at the other end of a socket, or 0.
func peerOf(socket int) int {
	peer, err := unix.GetsockoptUcred(socket, unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil {
		return 0
	}
	return int(peer.Pid)
}

// parentOf returns a process's parent, or 0.
func parentOf(pid int) int {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	// The name before these fields is in brackets, and may hold anything.
	fields := string(stat[strings.LastIndexByte(string(stat), ')')+1:])
	var state string
	var parent int
	_, _ = fmt.Sscan(fields, &state, &parent)
	return parent
}
