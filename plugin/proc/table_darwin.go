package proc

import (
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const getModes = unix.TIOCGETA

func pids() []int {
	var all []int
	rows, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for _, row := range rows {
		if row.Proc.P_pid > 0 {
			all = append(all, int(row.Proc.P_pid))
		}
	}
	return all
}

// Describe returns a process, if it lives. It is never Running, since the kernel says so of a sleeping one too.
func Describe(pid int) (Process, bool) {
	const stopped, zombie, noDevice = 4, 5, -1 // as in sys/proc.h and sys/param.h
	row, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || row.Proc.P_stat == zombie {
		return Process{}, false
	}
	p := Process{
		PID: pid, Parent: int(row.Eproc.Ppid), Group: int(row.Eproc.Pgid), FrontGroup: int(row.Eproc.Tpgid),
		Name:    unix.ByteSliceToString(row.Proc.P_comm[:]),
		Started: time.Unix(row.Proc.P_starttime.Unix()),
		Stopped: row.Proc.P_stat == stopped,
	}
	if row.Eproc.Tdev != noDevice {
		p.Terminal = fmt.Sprintf("/dev/ttys%03d", unix.Minor(uint64(row.Eproc.Tdev)))
	}
	return p, true
}

// CommandLine returns a process's arguments with spaces between, or "".
func CommandLine(pid int) string {
	line, _ := exec.Command("/bin/ps", "-ww", "-o", "args=", "-p", strconv.Itoa(pid)).Output()
	return strings.TrimSpace(string(line))
}

// MayRead tells a program that uses the terminal from a helper that an rc file has left running,
// which its shell has made deaf to Ctrl-C.
func (p Process) MayRead() bool {
	row, err := unix.SysctlKinfoProc("kern.proc.pid", p.PID)
	return err != nil || row.Proc.P_sigignore&(1<<(unix.SIGINT-1)) == 0
}
