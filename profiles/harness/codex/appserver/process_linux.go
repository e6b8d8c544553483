package appserver

import (
	"os/exec"
	"syscall"
)

// endWithParent has the process told to end if this one is killed.
func endWithParent(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
}
