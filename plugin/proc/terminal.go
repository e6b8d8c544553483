package proc

import (
	"os"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

func (p Process) openTerminal() (*os.File, error) {
	return os.OpenFile(p.Terminal, os.O_RDONLY|unix.O_NOCTTY|unix.O_NONBLOCK, 0)
}

// Modes reports whether the process's terminal passes on each key and not whole lines, and whether Ctrl-C is one of them.
func (p Process) Modes() (byKey, raw bool) {
	tty, err := p.openTerminal()
	if err != nil {
		return false, false
	}
	defer tty.Close()
	set, err := unix.IoctlGetTermios(int(tty.Fd()), getModes)
	if err != nil {
		return false, false
	}
	return set.Lflag&unix.ICANON == 0, set.Lflag&unix.ISIG == 0
}

// resizeForAMoment makes a program redraw, with no byte going to its input.
func (p Process) resizeForAMoment() {
	tty, err := p.openTerminal()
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

// TakeTerminal gives this process a group of its own, and puts that in front on its standard input.
func TakeTerminal() error {
	if err := unix.Setpgid(0, 0); err != nil {
		return err
	}
	// A child makes the change, since Go blocks for it the signal that would stop this process.
	cmd := exec.Command("/bin/sh", "-c", ":")
	cmd.SysProcAttr = &syscall.SysProcAttr{Foreground: true, Pgid: os.Getpid(), Ctty: syscall.Stdin}
	return cmd.Run()
}
