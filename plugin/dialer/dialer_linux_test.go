package dialer

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"
)

// A process is judged by its main thread, which never ends. So no test may run on it, and confine it.
func init() { runtime.LockOSThread() }

func TestTheDialerIsKnown(t *testing.T) {
	address := &net.UnixAddr{Net: "unix", Name: filepath.Join(t.TempDir(), "s")}
	listener, err := net.ListenUnix("unix", address)
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	out, err := net.DialUnix("unix", nil, address)
	if err != nil {
		t.Fatal(err)
	}
	defer out.Close()
	in, err := listener.AcceptUnix()
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	if got := Of(in); int(got) != os.Getpid() || got.Sandboxed() {
		t.Errorf("the dialer is %d, sandboxed: %t", got, got.Sandboxed())
	}
}

func TestAConfinedOrEndedProcessIsSandboxed(t *testing.T) {
	start := func() *exec.Cmd {
		cmd := exec.Command("sleep", "600")
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { end(cmd) })
		return cmd
	}
	free := start()
	child := Process(free.Process.Pid)
	if child.Sandboxed() || !child.DescendsFrom(os.Getpid()) || Process(os.Getpid()).DescendsFrom(int(child)) || child.DescendsFrom(0) {
		t.Error("a plain child is misjudged")
	}
	end(free)
	if !child.Sandboxed() {
		t.Error("a process that has ended is trusted")
	}

	// The thread stays locked, so that it ends with the test.
	runtime.LockOSThread()
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		t.Fatal(err)
	}
	if got := Process(start().Process.Pid).Sandboxed(); got == own.unprivileged {
		t.Errorf("a child with no new privileges is sandboxed: %t, and its parent has none: %t", got, own.unprivileged)
	}
}

func end(cmd *exec.Cmd) {
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
}
