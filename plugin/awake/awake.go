// Package awake keeps the machine from idle sleep while teams work.
package awake

import (
	"io"
	"log/slog"
	"os/exec"
	"runtime"
	"sync"
)

// A Lock is held while any team wants it. Its methods may be called from any goroutine.
type Lock struct {
	log *slog.Logger

	mutex sync.Mutex
	teams map[string]bool
	// input is the holder's, which ends when that is closed. So it cannot outlive this process,
	// however that ends.
	input io.Closer
}

// New returns a Lock that no team wants yet.
func New(log *slog.Logger) *Lock { return &Lock{log: log, teams: map[string]bool{}} }

// Set says whether a team wants the machine awake.
func (l *Lock) Set(team string, wanted bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	wasWanted := len(l.teams) > 0
	if wanted {
		l.teams[team] = true
	} else {
		delete(l.teams, team)
	}
	switch {
	case wanted && !wasWanted:
		// A server may have no such program, and does not sleep either.
		if err := l.take(); err != nil {
			l.log.Info("cannot keep the machine awake", "error", err)
		}
	case len(l.teams) == 0 && l.input != nil:
		l.input.Close()
		l.input = nil
	}
}

func (l *Lock) take() error {
	holder := holderCommand()
	input, err := holder.StdinPipe()
	if err != nil {
		return err
	}
	if err := holder.Start(); err != nil {
		return err
	}
	l.input = input
	go func() {
		if err := holder.Wait(); err != nil {
			l.log.Info("cannot keep the machine awake", "program", holder.Path, "error", err)
		}
	}()
	return nil
}

// holderCommand keeps the machine awake for as long as its cat runs.
func holderCommand() *exec.Cmd {
	if runtime.GOOS == "darwin" {
		return exec.Command("caffeinate", "-i", "cat")
	}
	// Desktops keep idle timers of their own, which only a lock on sleep holds back.
	return exec.Command("systemd-inhibit", "--what=idle:sleep", "--who=Maestro", "--why=A team is at work", "cat")
}
