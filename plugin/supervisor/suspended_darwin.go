package supervisor

import "golang.org/x/sys/unix"

func suspended(pid int) bool {
	const stopped = 4 // SSTOP in sys/proc.h
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	return err == nil && info.Proc.P_stat == stopped
}
