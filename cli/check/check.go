// Package check runs a team's check. It does so in the process of the seat's own command, so
// the check has that seat's environment and sandbox, and can do nothing that the seat could not.
package check

import (
	"context"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"maestro/runtime/slp"
)

const (
	shell = "/bin/sh"
	// largestPipe is the most that a pipe can be made to hold.
	largestPipe = 1 << 20
)

// Run runs a check to its end, with no standard input, and then ends whatever it has left running.
// An error means that it has no result.
func Run(ctx context.Context, order slp.CheckOrder) (slp.Check, error) {
	group, err := startGroup()
	if err != nil {
		return slp.Check{}, err
	}
	defer group.close()
	reader, writer, err := os.Pipe()
	if err != nil {
		return slp.Check{}, err
	}
	defer reader.Close()

	began := time.Now()
	limited, cancel := context.WithTimeout(ctx, order.Timeout)
	defer cancel()
	cmd := exec.CommandContext(limited, shell, "-c", order.Command)
	cmd.Dir = order.Dir
	cmd.Stdout = writer
	cmd.Stderr = writer
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: group.id()}
	err = cmd.Start()
	writer.Close()
	if err != nil {
		return slp.Check{}, err
	}
	var output tail
	read := make(chan struct{})
	go func() {
		defer close(read)
		_, _ = io.Copy(&output, reader)
	}()

	err = cmd.Wait()
	took := time.Since(began)
	timedOut := err != nil && limited.Err() != nil
	group.kill()
	// A process that has left the group may hold the pipe open, so its end is not waited for.
	_ = reader.SetReadDeadline(time.Now())
	<-read
	_, _ = output.Write(unread(reader))
	if ctx.Err() != nil {
		return slp.Check{}, ctx.Err()
	}
	if cmd.ProcessState == nil {
		return slp.Check{}, err
	}
	return slp.Check{
		Command:  order.Command,
		ExitCode: exitCode(cmd.ProcessState),
		Seconds:  float64(took.Milliseconds()) / 1000,
		Output:   output.String(),
		TimedOut: timedOut,
		Files:    order.Files,
	}, nil
}

// unread returns what a pipe holds now. A plain read would wait, or past a deadline not try.
func unread(pipe *os.File) []byte {
	raw, err := pipe.SyscallConn()
	if err != nil {
		return nil
	}
	held := make([]byte, largestPipe)
	var n int
	_ = raw.Control(func(fd uintptr) { n, _ = syscall.Read(int(fd), held) })
	return held[:max(n, 0)]
}

// exitCode counts a signal as shells do.
func exitCode(state *os.ProcessState) int {
	status := state.Sys().(syscall.WaitStatus)
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}

// A group is a process group that cannot outlive this process, even if a harness kills that
// without warning: its leader waits for a pipe from here to close, and then kills the group.
type group struct{ leader *exec.Cmd }

func startGroup() (group, error) {
	leader := exec.Command(shell, "-c", "trap '' HUP INT TERM; read _; kill -s KILL 0")
	leader.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if _, err := leader.StdinPipe(); err != nil {
		return group{}, err
	}
	return group{leader}, leader.Start()
}

func (g group) id() int { return g.leader.Process.Pid }

func (g group) kill() { _ = syscall.Kill(-g.id(), syscall.SIGKILL) }

func (g group) close() {
	g.kill()
	_ = g.leader.Wait()
}

// A tail keeps the end of what is written to it.
type tail struct {
	end []byte
	cut bool
}

func (t *tail) Write(p []byte) (int, error) {
	t.end = append(t.end, p...)
	if extra := len(t.end) - slp.MaxCheckOutput; extra > 0 {
		t.end = t.end[:copy(t.end, t.end[extra:])]
		t.cut = true
	}
	return len(p), nil
}

func (t *tail) String() string {
	text := strings.ToValidUTF8(string(t.end), "?")
	if t.cut {
		return "…" + text
	}
	return text
}
