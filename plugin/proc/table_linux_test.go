package proc

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"
)

const endsFirstThread = "PROC_TEST_ENDS_FIRST_THREAD"

// An init function runs on the first thread. The runtime's other threads keep the process alive.
func init() {
	if os.Getenv(endsFirstThread) != "" {
		_, _, _ = syscall.RawSyscall(syscall.SYS_EXIT, 0, 0, 0)
	}
}

func TestAProcessLivesAsLongAsAnyOfItsThreads(t *testing.T) {
	program := exec.Command(os.Args[0])
	program.Env = append(os.Environ(), endsFirstThread+"=1")
	if err := program.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = program.Wait() }()
	defer func() { _ = program.Process.Kill() }()
	pid := program.Process.Pid
	waitFor := func(what string, holds func() bool) {
		for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("waited in vain for %s", what)
			}
		}
	}

	waitFor("its first thread to end", func() bool {
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		return strings.Contains(string(stat), ") Z ")
	})
	if _, lives := Describe(pid); !lives {
		t.Error("it is taken for dead")
	}
	_ = program.Process.Kill()
	waitFor("it to be dead, though nobody has reaped it", func() bool {
		_, lives := Describe(pid)
		return !lives
	})
}
