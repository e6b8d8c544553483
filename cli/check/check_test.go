package check

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"maestro/runtime/slp"
)

func run(t *testing.T, dir, command string, timeout time.Duration) slp.Check {
	t.Helper()
	result, err := Run(t.Context(), slp.CheckOrder{Command: command, Dir: dir, Timeout: timeout})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestResults(t *testing.T) {
	t.Setenv("TILL", "open")
	dir := t.TempDir()
	for command, want := range map[string]slp.Check{
		"echo $TILL; echo err >&2; touch here": {Output: "open\nerr\n"},
		"echo no; exit 3":                      {Output: "no\n", ExitCode: 3},
		"cat; read line || echo nothing":       {Output: "nothing\n"},
		"kill -s TERM 0":                       {ExitCode: 143},
		`printf 'a\377b'`:                      {Output: "a?b"},
		"yes | head -c 100000000; echo last":   {Output: "…\n" + strings.Repeat("y\n", slp.MaxCheckOutput/2-3) + "last\n"},
	} {
		got := run(t, dir, command, time.Minute)
		if got.Output != want.Output || got.ExitCode != want.ExitCode || got.Passed() != (want.ExitCode == 0) {
			t.Errorf("%s: got %+v", command, got)
		}
	}
	if _, err := os.Stat(filepath.Join(dir, "here")); err != nil {
		t.Error("the check did not run in its folder:", err)
	}
}

func TestOutputIsKeptThoughItsReaderComesLate(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	defer writer.Close()
	_, _ = writer.WriteString("1 of 716 failed")
	_ = reader.SetReadDeadline(time.Unix(1, 0))
	for _, want := range []string{"1 of 716 failed", ""} {
		if got := string(unread(reader)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestACheckThatHangsFails(t *testing.T) {
	got := run(t, t.TempDir(), "trap '' TERM; sleep 600", time.Second)
	if got.Passed() || !got.TimedOut || got.Seconds < 1 {
		t.Errorf("got %+v", got)
	}
}

func TestACheckThatCannotStartHasNoResult(t *testing.T) {
	_, err := Run(t.Context(), slp.CheckOrder{Command: "true", Dir: filepath.Join(t.TempDir(), "gone"), Timeout: time.Minute})
	if err == nil {
		t.Error("it has one")
	}
}

// held returns a folder with a FIFO named held, which ends when the last process that writes to it does.
func held(t *testing.T) (dir string, opened chan *os.File) {
	dir = t.TempDir()
	path := filepath.Join(dir, "held")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	opened = make(chan *os.File, 1)
	go func() {
		fifo, _ := os.Open(path)
		opened <- fifo
	}()
	return dir, opened
}

func awaitEnd(t *testing.T, fifo *os.File) {
	t.Helper()
	defer fifo.Close()
	_ = fifo.SetReadDeadline(time.Now().Add(time.Minute))
	if _, err := io.ReadAll(fifo); err != nil {
		t.Error("a process of the check lives on:", err)
	}
}

func TestChildrenEndWithTheCheck(t *testing.T) {
	dir, opened := held(t)
	got := run(t, dir, "exec 3>held; sleep 90 & echo ok", time.Minute)
	if !got.Passed() || got.Output != "ok\n" {
		t.Errorf("got %+v", got)
	}
	awaitEnd(t, <-opened)
}

func TestTheCheckEndsWithAKilledCommand(t *testing.T) {
	const variable = "CHECK_TEST_DIR"
	if dir := os.Getenv(variable); dir != "" {
		run(t, dir, "exec 3>held; sleep 90 & sleep 90", time.Hour)
		return
	}
	dir, opened := held(t)
	command := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	command.Env = append(os.Environ(), variable+"="+dir)
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	fifo := <-opened
	_ = command.Process.Kill()
	_ = command.Wait()
	awaitEnd(t, fifo)
}
