package install

import (
	"fmt"
	"strings"
	"time"

	"maestro/plugin/deliver/linkserver"
	"maestro/plugin/herdr"
	"maestro/plugin/proc"
	"maestro/plugin/shell"
	"maestro/profiles"
	"maestro/profiles/harness"
	"maestro/runtime/slp"
)

// A trialWatch follows a trial in its pane.
type trialWatch struct {
	client                herdr.Client
	pane, launcher, agent string
	start                 shell.Start
	link                  *linkserver.Link
	began, typedAt        time.Time
	front                 shell.Front
	frontSince            time.Time
}

func (w *trialWatch) await() (Check, error) {
	for time.Since(w.began) < trialPatience {
		t, err := readTrial(w.start)
		if err != nil {
			return Check{}, err
		}
		step := w.watchHarness
		if t.PID == 0 {
			step = w.watchShell
		}
		check, err := step(t)
		if err != nil || check.Name != "" {
			return check, err
		}
		time.Sleep(50 * time.Millisecond)
	}
	return w.failure(fmt.Sprintf("was not ready within %v", trialPatience), "open a new pane in Herdr, and run "+w.start.Program+" there"), nil
}

// watchShell types the launcher's line, until the launcher runs. Like watchHarness, it returns the zero Check to go on.
func (w *trialWatch) watchShell(t trial) (Check, error) {
	const rcPatience, retypeAfter = 10 * time.Second, 3 * time.Second
	front, err := w.client.InFront(w.pane)
	late := time.Since(w.began) > rcPatience
	if front != w.front {
		w.front = front
		w.frontSince = time.Now()
	}
	switch {
	case err != nil:
		return Check{}, err
	case t.Missing && late:
		return w.failure("does not start: a new pane's shell has no "+w.start.Program, "put it on PATH in your shell's rc file"), nil
	case front.State == shell.Taken && late:
		return Check{Name: seatCheck, Detail: "does not start: your shell's rc file hands a new pane to " + front.Program,
			Fix: "have the rc file skip that when $" + slp.EnvLauncher + " is set"}, nil
	case !front.Ready(time.Since(w.frontSince)) || time.Since(w.typedAt) < retypeAfter:
		return Check{}, nil
	}
	line, err := w.start.Write(front.Dialect, w.launcher)
	if err != nil {
		return Check{}, err
	}
	w.typedAt = time.Now()
	return Check{}, w.client.RunLine(w.pane, line)
}

func (w *trialWatch) watchHarness(t trial) (Check, error) {
	screen, err := w.client.Screen(w.pane, true)
	if err != nil {
		return Check{}, err
	}
	reading, known := profiles.ReadScreen(w.agent, screen)
	if !known && (profiles.ShowsStartDialog(w.agent, screen) || w.herdrSeesDialog()) {
		reading.Box = harness.BoxDialog
	}
	status := w.link.Status()
	whyTyped := t.WhyTyped + status.Bye
	check := Check{Name: seatCheck, OK: true, Fix: strings.Join(t.Hindrances, "; ")}
	if check.Fix != "" {
		check.Fix = "it " + check.Fix
	}
	_, lives := proc.Describe(t.PID)
	switch {
	case !lives:
		return w.failure("quit as it started", "mend what it says, in its settings or the profile"), nil
	case reading.Box == harness.BoxLoggedOut, profiles.ShowsLoggedOut(w.agent, screen), status.Hello != nil && status.Hello.LoggedOut:
		return w.failure("starts, but is not logged in", "run "+w.start.Program+", and log in"), nil
	case status.Hello != nil:
		check.Detail = "starts and links, as version " + status.Hello.Version
	case reading.Box == harness.BoxDialog:
		check = advice(w.failure("starts, and asks a question before it links", "run "+w.start.Program+" in the Hub room, answer, and run this again"))
	case whyTyped != "" && reading.Box == harness.BoxEmpty:
		check.Detail = "starts, and is typed to: " + whyTyped
	case reading.Box == harness.BoxEmpty && time.Since(w.typedAt) > trialPatience/2:
		check.Detail = "starts, and is typed to: it opens no link"
	default:
		return Check{}, nil
	}
	return check, nil
}

// herdrSeesDialog is false too while Herdr has yet to detect the harness.
func (w *trialWatch) herdrSeesDialog() bool {
	agent, err := w.client.Agent(w.pane)
	return err == nil && agent.Status == "blocked"
}

// failure adds the end of what the pane shows.
func (w *trialWatch) failure(detail, fix string) Check {
	screen, _ := w.client.Screen(w.pane, false)
	return Check{Name: seatCheck, Detail: detail + ". Its pane showed:\n" + strings.Join(slp.LastLines(screen, 8), "\n"), Fix: fix}
}
