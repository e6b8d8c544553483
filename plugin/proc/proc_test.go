package proc

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
)

func TestRepaintResizesATerminalAndNeedsNoOtherProgram(t *testing.T) {
	program := exec.Command("sh", "-c", "trap 'echo resized' WINCH; echo ready; while :; do sleep 0.05; done")
	size := pty.Winsize{Rows: 24, Cols: 80}
	terminal, err := pty.StartWithSize(program, &size)
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	defer program.Wait()         //nolint:errcheck // it is killed
	defer program.Process.Kill() //nolint:errcheck // it may have been
	defer time.AfterFunc(time.Minute, func() { _ = program.Process.Kill() }).Stop()
	lines := bufio.NewScanner(terminal)
	expect := func(word string) {
		t.Helper()
		if !lines.Scan() || strings.TrimSpace(lines.Text()) != word {
			t.Fatalf("want %q, got %q", word, lines.Text())
		}
	}
	expect("ready")
	if p, _ := Describe(program.Process.Pid); p.Parent != os.Getpid() {
		t.Errorf("the program is described as %+v", p)
	}

	t.Setenv("PATH", "")
	var system System
	system.Repaint(program.Process.Pid)
	expect("resized")
	system.Wait()
	if after, err := pty.GetsizeFull(terminal); err != nil || *after != size {
		t.Errorf("the terminal is left at %+v, %v", after, err)
	}
}

func TestEndSparesAProcessThatHasOnlyInheritedThePID(t *testing.T) {
	program := exec.Command("sh", "-c", `while read -r line; do echo "$line"; done`)
	program.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	in, inErr := program.StdinPipe()
	out, outErr := program.StdoutPipe()
	if err := errors.Join(inErr, outErr, program.Start()); err != nil {
		t.Fatal(err)
	}
	defer program.Wait() //nolint:errcheck // it is ended
	defer in.Close()
	echoes := bufio.NewScanner(out)
	lives := func() bool {
		_, err := fmt.Fprintln(in, "hello")
		return err == nil && echoes.Scan()
	}

	var system System
	system.End(program.Process.Pid, time.Now().Add(-time.Hour))
	if !lives() {
		t.Fatal("a process that began later was ended")
	}
	system.End(program.Process.Pid, time.Now())
	if lives() {
		t.Error("the process lives on")
	}
}

func TestACommandLineIsReadWithNothingOnPath(t *testing.T) {
	t.Setenv("PATH", "")
	got := CommandLine(os.Getpid())
	if want := strings.Join(os.Args, " "); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
