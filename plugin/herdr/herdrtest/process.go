package herdrtest

import (
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// running is false for a process that has ended, even if its parent has not collected it.
func running(pid int) bool { return len(processArgv(pid)) > 0 }

func members(of func(pid int) (int, error), id int) []int {
	return slices.DeleteFunc(allProcesses(), func(pid int) bool {
		got, err := of(pid)
		return id <= 0 || err != nil || got != id
	})
}

func groupMembers(group int) []int {
	return slices.DeleteFunc(members(unix.Getpgid, group), func(pid int) bool { return !running(pid) })
}

// endSession ends every process in an OS session that the stand-in started, gently at first.
func endSession(session int) {
	for _, signal := range []unix.Signal{unix.SIGHUP, unix.SIGTERM, unix.SIGKILL} {
		left := members(unix.Getsid, session)
		if len(left) == 0 {
			return
		}
		for _, pid := range left {
			_ = unix.Kill(pid, signal)
		}
		within(250*time.Millisecond, func() bool { return !slices.ContainsFunc(left, running) })
	}
}

// within reports whether the condition comes true in time.
func within(limit time.Duration, condition func() bool) bool {
	for deadline := time.Now().Add(limit); !condition(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}
