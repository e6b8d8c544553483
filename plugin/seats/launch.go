package seats

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"maestro/plugin/herdr"
	"maestro/profiles"
	"maestro/runtime/attention"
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
		if l.typedAt = cmp.Or(l.typedAt, k.Now()); seat.Launching() && k.Now().Sub(l.typedAt) > runtimeTimeout {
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
	// The spaces keep the line out of the history. They and the no-ops feed a question that reads
	// a key, which in fish may skip spaces: a lost quote would swallow every later line.
	err := k.Herdr.RunLine(seat.PaneID, fmt.Sprintf(`    : : ; "$%s" slp seat %s`, slp.EnvLauncher, seat.Instance))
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
	if pane.Name == seat.AgentName || l.namedAt.After(k.Layout.At) {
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

// Judge says, from what the panes show, which launches need the human. It returns when the
// first of them runs out of time.
func (k *Keeper) Judge(sights attention.Sights) (again time.Time, err error) {
	k.again = time.Time{}
	view := k.Team.View()
	for i := range view.Seats {
		seat := &view.Seats[i]
		if !seat.Launching() || seat.TerminalID == "" {
			continue
		}
		asking := ""
		if seat.PID == 0 && k.launch(seat).question != "" {
			asking = slp.TroubleShell
		} else if seat.PID != 0 && sights.Seats[seat.Name].Activity == slp.InDialog {
			asking = slp.TroubleDialog
		}
		left := view.Config.ReadyTimeout - min(k.Now().Sub(seat.Since.Time), k.Now().Sub(sights.Since))
		state, trouble, overdue := slp.NeedsHuman, asking, seat.Overdue || left <= 0
		if asking == "" && (seat.Asking() || !overdue) {
			state, overdue = slp.Starting, false
		} else if asking == "" {
			trouble = fmt.Sprintf("has not reported ready within %s", view.Config.ReadyTimeout)
		}
		if !overdue {
			k.callAgain(max(left, 0))
		} else if !seat.Overdue {
			err = cmp.Or(err, k.alert(seat, fmt.Sprintf("is not ready, and needs the human in pane %s: it %s", seat.PaneID, trouble)))
		}
		if state != seat.State || trouble != seat.Trouble || overdue != seat.Overdue {
			err = cmp.Or(err, k.edit(seat, func(_ *slp.Generation, seat *slp.Seat) {
				if seat.Launching() {
					seat.Become(state, trouble, k.now())
					seat.Overdue = overdue
				}
			}))
		}
	}
	return k.again, err
}

// Claim binds a launch to the launcher that asks for it. A launch is used once. retyped says
// that more than one line may have been typed.
func (k *Keeper) Claim(seat *slp.Seat, c slp.Caller) (retyped bool, err error) {
	l := k.launch(seat)
	k.typing.Lock()
	defer k.typing.Unlock()
	refusal := error(ErrSpent)
	err = k.edit(seat, func(g *slp.Generation, seat *slp.Seat) {
		if g.Stopping() || seat.State == slp.Gone || seat.PID != 0 && seat.PID != c.PID {
			return
		}
		refusal, seat.PID, seat.HarnessDir = nil, c.PID, c.Dirs[seat.Harness]
		if seat.Name == slp.Runtime {
			seat.Become(slp.Ready, "", k.now())
		}
	})
	return l.typed != 1, cmp.Or(err, refusal)
}

// ErrSpent refuses a launcher whose launch has been used or replaced.
var ErrSpent = &slp.Error{Code: slp.RoleUnproven, Message: "this launch has been used or replaced", Hint: "at the Hub: maestro team start <project>"}

// Plan writes a claimed seat's pinned files, and says what its launcher is to run. path is the
// PATH of the pane's shell.
func (k *Keeper) Plan(seat *slp.Seat, c slp.Caller, path string) (plan slp.LaunchPlan, err error) {
	g := k.Team.View().Generation
	var pin profiles.Pin
	if err := json.Unmarshal(g.Pin, &pin); err != nil {
		return plan, err
	}
	if !slices.Contains(c.Harnesses, seat.Harness) {
		trouble := seat.Harness + " is not on the PATH of its pane's shell"
		return plan, cmp.Or(k.fail(seat, seat.PaneID, trouble), error(
			slp.Errorf(slp.HarnessNotFound, "%s", trouble).Hintf("put it on PATH in your shell's rc file, then: %s", g.RepairCommand())))
	}
	launch := profiles.Launch{
		Role: seat.Name.Role(), Profile: seat.Profile, Dirs: c.Dirs, Cwd: cmp.Or(seat.Worktree, g.Project), Tag: g.Tag,
		Folder: k.Room.SeatFolder(g, seat.Name), Channel: k.Room.SeatChannel(g, seat.Name), Prompt: g.FirstPrompt(seat),
	}
	launch.Env = map[string]string{
		slp.EnvHome: string(k.Room), slp.EnvInstance: seat.Instance, slp.EnvChannel: launch.Channel,
		"PATH": k.Room.Bin() + string(os.PathListSeparator) + path,
	}
	// A conversation on which the harness has quit twice may be what is at fault.
	if n := len(seat.Conversations); n > 0 && seat.Quits < 2 {
		launch.Resume = seat.Conversations[n-1]
	}
	if err := os.MkdirAll(launch.Channel, 0o700); err != nil {
		return plan, err
	}
	plan.Dir = launch.Cwd
	plan.Argv, plan.Env, err = pin.Prepare(launch)
	return plan, err
}
