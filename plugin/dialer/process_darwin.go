package dialer

/*
#include <sys/types.h>

// libSystem has this in no public header. With no operation, it says whether a process is sandboxed.
int sandbox_check(pid_t pid, const char *operation, int filter, ...);

static int in_sandbox(pid_t pid) { return sandbox_check(pid, 0, 0); }
*/
import "C"

import (
	"os"

	"maestro/plugin/proc"

	"golang.org/x/sys/unix"
)

func otherEnd(socket int) int {
	pid, err := unix.GetsockoptInt(socket, unix.SOL_LOCAL, unix.LOCAL_PEERPID)
	if err != nil {
		return -1 // it has ended
	}
	return pid
}

func sandboxed(pid int) bool {
	if _, lives := proc.Describe(pid); !lives {
		return true
	}
	return C.in_sandbox(C.pid_t(pid)) != 0 && C.in_sandbox(C.pid_t(os.Getpid())) == 0
}
