package deliver

import (
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

var repainting sync.Map

// Repaint has a harness draw its whole screen again, by resizing its terminal for a moment. A
// live handoff leaves Herdr with a blank screen for it until a client attaches, and nothing is
// typed into a box that cannot be seen. No byte goes to the pane.
func Repaint(pid int) {
	if _, already := repainting.LoadOrStore(pid, true); already {
		return
	}
	defer repainting.Delete(pid)
	name, _ := exec.Command("ps", "-o", "tty=", "-p", strconv.Itoa(pid)).Output()
	tty, err := os.OpenFile("/dev/"+strings.TrimSpace(string(name)), os.O_RDONLY|unix.O_NOCTTY|unix.O_NONBLOCK, 0)
	if err != nil {
		return
	}
	defer tty.Close()
	fd := int(tty.Fd())
	size, err := unix.IoctlGetWinsize(fd, unix.TIOCGWINSZ)
	if err != nil || size.Row < 2 {
		return
	}
	smaller := *size
	smaller.Row--
	_ = unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &smaller)
	time.Sleep(300 * time.Millisecond)
	// Herdr may have resized it meanwhile.
	if now, err := unix.IoctlGetWinsize(fd, unix.TIOCGWINSZ); err == nil && *now == smaller {
		_ = unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, size)
	}
}
