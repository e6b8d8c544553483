package shell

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

// describe reads /proc/<pid>/stat, whose fields proc(5) numbers.
func describe(pid int) (process, bool) {
	content, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	stat := string(content)
	nameEnd := strings.LastIndex(stat, ")")
	fields := strings.Fields(stat[nameEnd+1:])
	if nameEnd < 0 || len(fields) < 20 || fields[0] == "Z" {
		return process{}, false
	}
	number := func(field int) int {
		n, _ := strconv.Atoi(fields[field-3])
		return n
	}
	p := process{
		pid: pid, parent: number(4), group: number(5), frontGroup: number(8),
		name:    stat[strings.Index(stat, "(")+1 : nameEnd],
		running: fields[0] == "R" || fields[0] == "D",
		stopped: fields[0] == "T",
	}
	if device := uint64(number(7)); device != 0 {
		p.terminal = fmt.Sprint("/dev/pts/", unix.Minor(device))
	}
	const tick = 10 * time.Millisecond
	var sinceBoot unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &sinceBoot)
	p.started = time.Now().Add(time.Duration(number(22))*tick - time.Duration(sinceBoot.Nano()))
	return p, true
}

// mayRead tells a program that uses the terminal from a helper that an rc file has left running.
func mayRead(p process) bool {
	input, err := os.Readlink(fmt.Sprintf("/proc/%d/fd/0", p.pid))
	return err != nil || input == p.terminal || input == "/dev/tty"
}
