package shell

import (
	"fmt"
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

// describe never says that a process is running, since the kernel says so of a sleeping one too.
func describe(pid int) (process, bool) {
	const stopped, zombie, noDevice = 4, 5, -1 // as in sys/proc.h and sys/param.h
	row, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || row.Proc.P_stat == zombie {
		return process{}, false
	}
	p := process{
		pid: pid, parent: int(row.Eproc.Ppid), group: int(row.Eproc.Pgid), frontGroup: int(row.Eproc.Tpgid),
		name:    unix.ByteSliceToString(row.Proc.P_comm[:]),
		started: time.Unix(row.Proc.P_starttime.Unix()),
		stopped: row.Proc.P_stat == stopped,
	}
	if row.Eproc.Tdev != noDevice {
		p.terminal = fmt.Sprintf("/dev/ttys%03d", unix.Minor(uint64(row.Eproc.Tdev)))
	}
	return p, true
}

// mayRead tells a program that uses the terminal from a helper that an rc file has left running,
// which its shell has made deaf to Ctrl-C.
func mayRead(p process) bool {
	row, err := unix.SysctlKinfoProc("kern.proc.pid", p.pid)
	return err != nil || row.Proc.P_sigignore&(1<<(unix.SIGINT-1)) == 0
}
