package supervisor

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"maestro/plugin/herdr"
	"maestro/runtime/slp"
)

const (
	// An rc file may eat the launcher's line, so it is typed again after a pause that doubles.
	launcherTries = 3
	launcherPause = 1500 * time.Millisecond
	// runtimeTimeout bounds the start of the runtime pane, which waits on no model.
	runtimeTimeout = 15 * time.Second
	// namingPatience is how long Herdr's detection of a ready agent is waited for.
	namingPatience = 5 * time.Second
)

// tend keeps a bound launch going: its labels, its launcher's line, its agent's name.
func (k *Keeper) tend(seat *slp.Seat) error {
	g := k.Team.View().Generation
	pane, found := k.Layout.Locate(g, seat)
	if seat.State == slp.Gone || !found || seat.TerminalID != pane.TerminalID {
		return nil
	}
	if pane.Label != mark(g, seat) && !k.changedAt.After(k.Layout.At) {
		if err := k.changed(k.Herdr.RenamePane(pane.ID, mark(g, seat))); err != nil {
			return err
		}
	}
	if seat.Name == slp.Runtime {
		l := k.launch(seat)
		if l.openedAt = cmp.Or(l.openedAt, k.Now()); seat.Launching() && k.Now().Sub(l.openedAt) > runtimeTimeout {
			return k.fail(seat, pane.ID, "its process did not report")
		}
		return nil
	}
	for _, tab := range k.Layout.Tabs {
		if tab.ID == pane.TabID && tab.Label != string(seat.Name) && pane.Label != "" && (tagIn(tab.Label) == g.Tag || seat.PID == 0) {
			if err := k.changed(k.Herdr.RenameTab(tab.ID, string(seat.Name))); err != nil {
				return err
			}
		}
	}
	if seat.PID == 0 {
		return k.typeLauncher(seat, pane)
	}
	return k.name(seat, pane)
}

// typeLauncher has the pane's own shell run the launcher, so that the user's rc files apply.
func (k *Keeper) typeLauncher(seat *slp.Seat, pane herdr.Pane) error {
	l := k.launch(seat)
	if wait := l.typedAt.Add(launcherPause << max(l.typed-1, 0)).Sub(k.Now()); l.typed > 0 && wait > 0 {
		k.callAgain(wait)
		return nil
	}
	if l.typed >= launcherTries {
		k.callAgain(time.Second)
		if answered, err := k.shellAnswered(seat, l); !answered {
			return err
		}
	}
	// By now the pane may run something else, such as a harness that the human has started.
	if l.typed > 0 || pane.Agent != "" {
		k.callAgain(time.Second)
		if shell, err := k.Herdr.ShellInFront(seat.PaneID); !shell {
			if l.question == "" && k.Now().Sub(l.typedAt) > launcherPause<<launcherTries {
				_, err = k.shellAnswered(seat, l) // a program of the rc file's may be asking
			}
			return err
		}
	}
	l.question = ""
	k.typing.Lock()
	defer k.typing.Unlock()
	// Once the launcher has claimed the launch, the line would go to the harness.
	if current := k.Team.View().Seat(seat.Name); current.PID != 0 || current.Instance != seat.Instance {
		return nil
	}
	l.typed, l.typedAt = min(l.typed+1, launcherTries), k.Now()
	k.callAgain(launcherPause)
	// The spaces keep the line out of the history. They and the no-op feed a question that reads
	// a key, which in fish may skip spaces: a lost quote would swallow every later line.
	// It is sh that reads the variable, which nu would spell in another way.
	err := k.Herdr.RunLine(seat.PaneID, fmt.Sprintf(`    true; /bin/sh -c 'exec "$%s" slp seat %s'`, slp.EnvLauncher, seat.Instance))
	if err != nil {
		l.typed = min(l.typed, launcherTries-1)
	}
	return err
}

// shellAnswered watches a shell that has eaten every line, and reports when the human has got
// it past its question.
func (k *Keeper) shellAnswered(seat *slp.Seat, l *launch) (bool, error) {
	screen, err := k.Herdr.Screen(seat.PaneID, false)
	last := strings.Join(slp.LastLines(screen, 1), "")
	switch {
	case err != nil:
		return false, err
	case l.question == "" && (last == "" || strings.Contains(last, seat.Instance)):
		return false, nil // the line's echo: the shell is only slow, and will get to it
	case l.question == "":
		l.question, l.screen = last, screen
	case screen != l.screen && (last == l.question || !strings.HasPrefix(last, l.question)):
		// The screen has moved on, and no answer is half typed. Once it has stood for a second,
		// Herdr has seen any agent that drew it.
		if screen != l.moved {
			l.moved, l.movedAt = screen, k.Now()
		}
		return k.Now().Sub(l.movedAt) >= time.Second, nil
	}
	return false, nil
}

// name names the agent once Herdr has detected it, and again whenever Herdr forgets.
func (k *Keeper) name(seat *slp.Seat, pane herdr.Pane) error {
	l := k.launch(seat)
	if pane.Name == seat.AgentName || l.namedAt.After(k.Layout.At) || k.Suspended(seat.PID) {
		return nil
	}
	err := k.Herdr.RenameAgent(pane.ID, seat.AgentName)
	switch {
	case err == nil:
		l.namedAt = k.Now()
	case herdr.Is(err, "agent_name_taken") && len(k.Layout.stale(k.Team.View().Generation)) == 0:
		k.callAgain(0)
		return k.edit(seat, func(g *slp.Generation, seat *slp.Seat) {
			seat.AgentName = slp.AgentName(seat.Name, g.ID, k.Random()[:4])
		})
	case !herdr.Refused(err):
		return err
	case k.Now().Sub(seat.Since.Time) < namingPatience:
		k.callAgain(100 * time.Millisecond)
	}
	return nil
}
