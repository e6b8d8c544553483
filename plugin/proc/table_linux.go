package proc

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const getModes = unix.TCGETS

func pids() []int {
	var all []int
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			all = append(all, pid)
		}
	}
	return all
}

// Describe returns a process, if it lives. It reads /proc/<pid>/stat, whose fields proc(5) numbers.
func Describe(pid int) (Process, bool) {
	content, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	stat := string(content)
	nameEnd := strings.LastIndex(stat, ")")
	fields := strings.Fields(stat[nameEnd+1:])
	if nameEnd < 0 || len(fields) < 20 {
		return Process{}, false
	}
	number := func(field int) int {
		n, _ := strconv.Atoi(fields[field-3])
		return n
	}
	// The state is the first thread's, which is a zombie too while another one runs exec, as in a launcher.
	if fields[0] == "Z" && number(20) == 1 {
		return Process{}, false
	}
	p := Process{
		PID: pid, Parent: number(4), Group: number(5), FrontGroup: number(8),
		Name:    stat[strings.Index(stat, "(")+1 : nameEnd],
		Running: fields[0] == "R" || fields[0] == "D",
		Stopped: fields[0] == "T",
	}
	if device := uint64(number(7)); device != 0 {
		p.Terminal = fmt.Sprint("/dev/pts/", unix.Minor(device))
	}
	const tick = 10 * time.Millisecond
	var sinceBoot unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &sinceBoot)
	p.Started = time.Now().Add(time.Duration(number(22))*tick - time.Duration(sinceBoot.Nano()))
	return p, true
}

// CommandLine returns a process's arguments with spaces between, or "".
func CommandLine(pid int) string {
	content, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	return strings.TrimSpace(strings.ReplaceAll(string(content), "\x00", " "))
}

// MayRead tells a program that uses the terminal from a helper that an rc file has left running.
func (p Process) MayRead() bool {
	input, err := os.Readlink(fmt.Sprintf("/proc/%d/fd/0", p.PID))
	return err != nil || input == p.Terminal || input == "/dev/tty"
}
