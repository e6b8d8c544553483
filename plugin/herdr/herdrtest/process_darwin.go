package herdrtest

import (
	"encoding/binary"
	"strings"

	"golang.org/x/sys/unix"
)

func allProcesses() (pids []int) {
	processes, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for _, process := range processes {
		if pid := int(process.Proc.P_pid); pid > 0 {
			pids = append(pids, pid)
		}
	}
	return pids
}

// processArgv reads the kernel's record: a count, the executable's path, padding, the arguments.
func processArgv(pid int) []string {
	record, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(record) < 4 {
		return nil
	}
	_, rest, _ := strings.Cut(string(record[4:]), "\x00")
	words := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	return words[:min(len(words), int(binary.NativeEndian.Uint32(record)))]
}

// processCwd would need cgo here, so a pane reports the folder that it started in.
func processCwd(int) string { return "" }

func peerProcess(fd int) (int, error) {
	return unix.GetsockoptInt(fd, unix.SOL_LOCAL, unix.LOCAL_PEERPID)
}
