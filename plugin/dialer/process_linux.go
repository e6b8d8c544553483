package dialer

import (
	"fmt"
	"os"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

func otherEnd(socket int) int {
	credentials, err := unix.GetsockoptUcred(socket, unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil {
		return 0
	}
	return int(credentials.Pid)
}

// A status is what /proc/<pid>/status says of a process.
type status struct {
	// A sandbox gives its commands a PID namespace, or takes their right to gain privileges, or
	// both. No process can undo either.
	namespaces   int
	unprivileged bool
}

func readStatus(pid int) (s status, alive bool) {
	content, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	for line := range strings.Lines(string(content)) {
		name, value, _ := strings.Cut(line, ":")
		value = strings.TrimSpace(value)
		switch name {
		case "NSpid":
			s.namespaces = len(strings.Fields(value))
		case "NoNewPrivs":
			s.unprivileged = value == "1"
		}
	}
	return s, err == nil
}

var own struct {
	sync.Once
	status
}

func sandboxed(pid int) bool {
	own.Do(func() { own.status, _ = readStatus(os.Getpid()) })
	other, alive := readStatus(pid)
	return !alive || other.namespaces > own.namespaces || other.unprivileged && !own.unprivileged
}
