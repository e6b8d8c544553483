package main

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"time"
)

const megabyte = 1e6

func hardware() string {
	const describe = `if [ -d /proc/self ]; then
	awk -F': *' '/^model name/ && !named++ { printf "%s, ", $2 } /^MemTotal/ { printf "%.0f GiB, ", $2 / 1048576 }' /proc/cpuinfo /proc/meminfo
	printf 'files on %s, ' "$(df --output=fstype /var/tmp | tail -n 1)"
else
	printf '%s, %s GiB, ' "$(sysctl -n machdep.cpu.brand_string)" $(($(sysctl -n hw.memsize) >> 30))
fi
printf '%s, %s. Load at the start:%s' "$(uname -srm)" "$(git version)" "$(uptime | sed 's/.*://')"`
	text, _ := exec.Command("sh", "-c", describe).Output()
	return fmt.Sprintf("%d cores, %s, %s.", runtime.NumCPU(), runtime.Version(), text)
}

// usage is what Linux has counted for a process.
type usage struct {
	cpu         time.Duration // with that of its children that have ended, such as Herdr's hooks
	resident    float64       // in megabytes
	descriptors int
}

func (b *bench) usage(pid int) usage {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	b.check(err)
	descriptors, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
	b.check(err)
	// Fields are numbered as in proc(5). The second is the name, which may hold spaces.
	fields := strings.Fields(string(stat[strings.LastIndex(string(stat), ")")+1:]))
	field := func(number int) int {
		n, err := strconv.Atoi(fields[number-3])
		b.check(err)
		return n
	}
	const tick = 10 * time.Millisecond
	return usage{time.Duration(field(14)+field(15)+field(16)+field(17)) * tick, float64(field(24)*os.Getpagesize()) / megabyte, len(descriptors)}
}

// load waits, and returns the percent of a core that each group of processes has used meanwhile.
func (b *bench) load(window time.Duration, groups ...[]int) []float64 {
	percents := make([]float64, len(groups))
	count := func(sign float64) {
		for i, pids := range groups {
			for _, pid := range pids {
				percents[i] += sign * 100 * b.usage(pid).cpu.Seconds() / window.Seconds()
			}
		}
	}
	count(-1)
	time.Sleep(window)
	count(+1)
	return percents
}
