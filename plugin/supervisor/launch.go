package supervisor

import (
	"path/filepath"
	"strings"
	"time"

	"maestro/plugin/shell"
	"maestro/profiles"
	"maestro/runtime/slp"
)

// This file types the launcher's line into a new pane's shell.

const (
	// An rc file may eat the launcher's line, so it is typed again after a pause that doubles.
	launcherTries = 3
	launcherPause = 1500 * time.Millisecond
	// A version manager may put a harness on PATH some time after the first prompt.
	missingPause    = time.Second
	missingPatience = 8 * time.Second
	// How long a pane's terminal must stay as it is before that is believed.
	shortestLook  = 15 * time.Millisecond
	takenPatience = 3 * time.Second
	busyPatience  = 10 * time.Second
)

// startLauncher has the pane's own shell start the harness, so that the person's rc files apply.
// Nothing is typed until that shell reads: an rc file may yet hand the pane to another program.
func (k *keeper) startLauncher(seat *slp.Seat) error {
	l := k.launchState(seat)
	k.typeAfreshIfDone(seat, l)
	sinceTyped := k.env.Now().Sub(l.typedAt)
	pause := missingPause
	if l.typed > 0 {
		pause = launcherPause << (l.typed - 1)
	}
	if sinceTyped < pause {
		k.callAgain(pause - sinceTyped)
		if l.visiting {
			k.callAgain(max(sinceTyped/4, shortestLook))
		}
		return nil
	}
	front, err := k.herdr.InFront(seat.PaneID)
	if err != nil {
		return err
	}
	if front != l.front || l.frontSince.IsZero() {
		l.front = front
		l.frontSince = k.env.Now()
	}
	stood := k.env.Now().Sub(l.frontSince)
	k.callAgain(min(max(stood/4, shortestLook), time.Second))

	if !front.Ready(stood) {
		if front.State == shell.Busy && stood > busyPatience && l.shell.line == "" {
			return k.findProgramsQuestion(seat, &l.shell)
		}
		return nil
	}
	if l.typed >= launcherTries {
		answered, err := k.watchShell(seat, &l.shell)
		if !answered {
			return err
		}
	}
	l.shell.line = ""
	return k.typeLauncher(seat, l, front.Dialect)
}

func (k *keeper) shellStart(seat *slp.Seat) shell.Start {
	return shell.Start{
		Folder:   filepath.Join(k.env.Room.SeatFolder(k.team.View().Generation, seat.Name), "start"),
		Instance: seat.Instance,
		Program:  profiles.Program(seat.Harness),
	}
}

// typeAfreshIfDone begins the count of lines again after one that has run, and started no harness:
// a visit to the project, or a launcher that found none.
func (k *keeper) typeAfreshIfDone(seat *slp.Seat, l *launch) {
	k.launchMutex.Lock()
	defer k.launchMutex.Unlock()
	if l.visiting && k.shellStart(seat).Visited() {
		l.visiting = false
		l.boundHere = l.boundHere && l.typed == 1
		l.typed = 0
		l.typedAt = time.Time{}
	}
	if l.missing {
		l.missing = false
		l.typed = 0
	}
}

func (k *keeper) typeLauncher(seat *slp.Seat, l *launch, dialect shell.Dialect) error {
	k.launchMutex.Lock()
	defer k.launchMutex.Unlock()
	// Once the launcher has claimed the launch, the line would go to the harness.
	view := k.team.View()
	current := view.Seat(seat.Name)
	if current.PID != 0 || current.Instance != seat.Instance {
		return nil
	}
	start := k.shellStart(seat)
	folder := view.FolderOf(seat)
	l.visiting = folder != view.Project && !start.Visited()
	line, err := start.Write(dialect, k.env.Room.Launcher())
	if l.visiting {
		line = start.VisitLine(dialect, folder)
	}
	if err != nil {
		return err
	}
	l.typed = min(l.typed+1, launcherTries)
	l.typedAt = k.env.Now()
	l.frontSince = time.Time{}
	k.callAgain(launcherPause)
	err = k.herdr.RunLine(seat.PaneID, line)
	if err != nil {
		l.typed = min(l.typed, launcherTries-1)
	}
	return err
}

// takenBy names the program to which a new pane's rc file has handed the terminal, if it has.
func (k *keeper) takenBy(seat *slp.Seat) string {
	l := k.launchState(seat)
	if l.front.State != shell.Taken || k.env.Now().Sub(l.frontSince) < takenPatience {
		return ""
	}
	return l.front.Program
}

// findProgramsQuestion notes a last line with which a program of the rc file's seems to ask.
func (k *keeper) findProgramsQuestion(seat *slp.Seat, q *shellQuestion) error {
	screen, err := k.herdr.Screen(seat.PaneID, false)
	last := strings.TrimSpace(strings.Join(slp.LastLines(screen, 1), ""))
	if last != strings.TrimRight(last, "?:>])") {
		q.line = last
		q.screen = screen
	}
	return err
}

// A shellQuestion is what a shell shows that has eaten every launcher's line.
type shellQuestion struct {
	// line is the line on which the shell seems stuck, and screen all that it showed then.
	line   string
	screen string
	// later is another screen that it has shown since laterAt.
	later   string
	laterAt time.Time
}

// shellAsks reports whether the shell in a seat's new pane waits for the human's answer.
func (k *keeper) shellAsks(seat *slp.Seat) bool { return k.launchState(seat).shell.line != "" }

// watchShell finds the shell's question, and reports when the human has got the shell past it.
func (k *keeper) watchShell(seat *slp.Seat, q *shellQuestion) (bool, error) {
	screen, err := k.herdr.Screen(seat.PaneID, false)
	if err != nil {
		return false, err
	}
	last := strings.Join(slp.LastLines(screen, 1), "")
	if q.line == "" {
		// The echo of the launcher's line is no question: the shell is only slow.
		if !strings.Contains(last, seat.Instance) {
			q.line = last
			q.screen = screen
		}
		return false, nil
	}
	halfAnswered := last != q.line && strings.HasPrefix(last, q.line)
	if screen == q.screen || halfAnswered {
		return false, nil
	}
	if screen != q.later {
		q.later = screen
		q.laterAt = k.env.Now()
	}
	// Once the new screen has stood for a second, Herdr has seen any agent that drew it.
	return k.env.Now().Sub(q.laterAt) >= time.Second, nil
}
