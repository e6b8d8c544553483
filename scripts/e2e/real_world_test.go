//go:build harness || live

package e2e

import (
	"cmp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"maestro/scripts/rig"
	"maestro/scripts/rig/model"
)

// realQuiet leaves a notice one chance, so that no repeat hides a lost one or runs into an order.
const realQuiet = "redeliver_after: 1h\nsilence_after: 1h\nidle_after: 1h\nescalate_after: 2h\n"

// realWorld has the real harnesses, and the same profile text for every seat.
func realWorld(t *testing.T, options rig.Options, profile string) *rig.World {
	options.RealHarnesses, options.Slow, options.Shell = true, true, "bash"
	options.Config = cmp.Or(options.Config, realQuiet)
	w := rig.New(t, options)
	for _, name := range []string{"team-supervisor", "lead", "peer"} {
		w.WriteProfile(name, profile)
	}
	return w
}

// realOnBoth runs a scenario with every seat on Claude, and beside it on Codex.
func realOnBoth(t *testing.T, options rig.Options, scenario func(t *testing.T, w *rig.World, harness string)) {
	for _, harness := range []string{"claude", "codex"} {
		t.Run(harness, func(t *testing.T) {
			t.Parallel()
			scenario(t, realWorld(t, options, "harness: "+harness+"\n"), harness)
		})
	}
}

func realPick[T any](harness string, claude, codex T) T {
	return map[string]T{"claude": claude, "codex": codex}[harness]
}

// realTry has a harness run commands in one turn. A dialog ends the test.
func realTry(w *rig.World, a rig.Agent, commands ...string) (steps []model.Step) {
	a.Rest()
	var replies []model.Reply
	for _, command := range commands {
		replies = append(replies, model.Run(command))
	}
	before := len(w.Model.Commands(a.Team, a.Name))
	woken := len(w.Model.Of(a.Team, a.Name))
	a.Order(replies...)
	w.Wait(a.Name+" to run its commands", func() bool {
		// A command may end the turn, and its result then reaches the model at the next wake.
		requests := len(w.Model.Of(a.Team, a.Name))
		last := a.Last().Reply
		if requests > woken && last != nil && last.Command != "" && realEndedByLink(w, a) {
			woken = requests
			a.Submit("Go on")
		}
		if steps = w.Model.Commands(a.Team, a.Name)[before:]; len(steps) < len(commands) && a.Status() == "blocked" {
			w.Fatalf("%s is asked about: %s", a.Name, commands[len(steps)])
		}
		return len(steps) >= len(commands)
	})
	return steps
}

func realEndedByLink(w *rig.World, a rig.Agent) bool {
	return strings.Contains(a.Screen(), model.EndedByLink) && w.Status(a.Team).Seat(a.Name).Activity == "idle"
}

// realDo is realTry for commands that must succeed. It returns their output.
func realDo(w *rig.World, a rig.Agent, commands ...string) (output string) {
	for _, step := range realTry(w, a, commands...) {
		// A pipe hides the exit status.
		if step.Exit != 0 || strings.Contains(step.Output, "error: ") {
			w.Fatalf("%s got %+v", a.Name, step)
		}
		output += step.Output + "\n"
	}
	return output
}

// realTold waits for a seat's notice and the end of that turn, so that no order runs into it.
func realTold(w *rig.World, seat, notice string) rig.Agent {
	a := w.Seat(seat)
	a.WaitPrompt(notice)
	a.Rest()
	return a
}

// realStart starts the team, and returns its Lead.
func realStart(w *rig.World) rig.Agent {
	w.Start("Fix the till")
	return realTold(w, "lead", "w1 OPEN")
}

// realPeer has the Lead add an item, and returns the Peer.
func realPeer(w *rig.World, name string, flags ...string) rig.Agent {
	added := w.Seat("lead").JSON(append([]string{"work", "add", "Count the coins", "--to", name}, flags...)...)
	return realTold(w, "peer-"+name, added.Work.ID+" OPEN")
}

// realKill kills all of a seat's processes. A harness that has a wrapper does not lead their group.
func realKill(w *rig.World, a rig.Agent) {
	group, err := syscall.Getpgid(a.Launch.PID)
	w.Check(err)
	w.Check(syscall.Kill(-group, syscall.SIGKILL))
}

// realAgain waits for a seat's next launch.
func realAgain(w *rig.World, old rig.Agent) (again rig.Agent) {
	w.Wait(old.Name+" to be launched again", func() bool {
		again = w.Seat(old.Name)
		return again.Launch.PID != old.Launch.PID
	})
	again.Rest()
	return again
}

// realCheckResumed wants a seat's new launch in its role, and in the conversation of before.
func realCheckResumed(t *testing.T, a rig.Agent, before *model.Exchange) {
	t.Helper()
	a.MakeAsk()
	now := a.Last()
	if now.Instance == before.Instance || now.Session != before.Session || !slices.Contains(now.Steps, model.Step{Prompt: before.Prompt()}) {
		t.Errorf("%s left conversation %s at %q, and is back in %s with %+v", a.Name, before.Session, before.Prompt(), now.Session, now.Steps)
	}
	realCheckRole(t, now)
}

func realCheckRole(t *testing.T, e *model.Exchange) {
	t.Helper()
	role := cmp.Or(map[string]string{"lead": "the Lead of", "team-supervisor": "the Team Supervisor of"}[e.Seat], "a Peer in")
	if n := strings.Count(e.Instructions, "You are "+role+" a Maestro team"); n != 1 {
		t.Errorf("%s on %s is told its role %d times", e.Seat, e.Harness, n)
	}
}

// spared waits until Maestro has looked at a pane several times, and wants no more typed than before.
func (tap *realTap) spared(w *rig.World, pane string, before int, shown string) {
	_, first := tap.counts(pane)
	w.Wait("Maestro to look at "+shown, func() bool {
		typed, looks := tap.counts(pane)
		if typed != before {
			w.Fatalf("Maestro typed into %s in %s", shown, pane)
		}
		return looks >= first+3
	})
}
