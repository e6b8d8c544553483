package e2e

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"maestro/scripts/rig"
	"maestro/scripts/rig/model"
)

// These scenarios are a part of the conformance suite: night_real_test.go runs them on the real harnesses.

func TestAPollingPeerIsStoppedAtItsBudget(t *testing.T) {
	t.Parallel()
	pollsToItsBudget(t, rig.Options{}, linkedHarness{name: "claude"})
}

func TestAnUnattendedTeamMeetsARefusalAndFinishes(t *testing.T) {
	t.Parallel()
	finishesUnattended(t, rig.Options{}, linkedHarness{name: "claude"})
}

func nightWorld(t *testing.T, options rig.Options, h linkedHarness) *rig.World {
	options.Config = cmp.Or(options.Config, "dialog_after: 200ms\n")
	options.Config += "redeliver_after: 1h\nsilence_after: 1h\nidle_after: 1h\nescalate_after: 2h\n"
	options.Harnesses = []string{h.name}
	return rig.New(t, options)
}

// pollsToItsBudget also has the pause outlast Herdr and the plugin process, and the team go on.
func pollsToItsBudget(t *testing.T, options rig.Options, h linkedHarness) {
	const budget = 20_000
	w := nightWorld(t, options, h)
	var polls atomic.Bool
	paused := make(chan struct{})
	w.Use(model.Ready(func(r *model.Request) model.Reply {
		if polls.Load() && r.Seat == "peer-api" {
			thinkPastBudget(w, r, budget, paused)
			return model.Run("sleep 0.1")
		}
		return model.Reply{}
	}))
	w.Start("Fix the till", "--budget", "20k")
	lead := w.Seat("lead")
	lead.WaitPrompt("w1 OPEN")
	lead.Must("work", "take", "w1")
	lead.Must("work", "add", "Wait for the build", "--to", "api")
	peer := w.Seat("peer-api")
	peer.WaitPrompt("w2 OPEN")
	peer.Must("work", "take", "w2")
	w.Wait("the Team Supervisor's first turn to end", func() bool { return w.Status(rig.Team).Seat("team-supervisor").Activity == "idle" })
	polls.Store(true)
	lead.Must("work", "note", "w2", "Keep looking")

	seatsRest := func() bool {
		team := w.Status(rig.Team)
		return team.Paused && !slices.ContainsFunc(team.Roles, func(role rig.Role) bool { return role.Activity != "idle" })
	}
	w.Wait("the team to pause", seatsRest)
	close(paused)
	polls.Store(false)
	conversation := peer.Last().Session
	if refusal := lead.Refused("TEAM_PAUSED", "work", "note", "w2", "Hello"); refusal.Message != "paused: end your turn" {
		t.Errorf("a seat's command answers %q", refusal.Message)
	}
	lead.Must("status")
	if r := lead.Sh(`herdr agent prompt peer-api "Hello"`); !strings.Contains(r.Stderr, "TALK_REFUSED") {
		t.Errorf("talk in a paused team: %v", r)
	}

	w.Check(syscall.Kill(w.PluginPID(), syscall.SIGKILL))
	w.Server.Down()
	w.Check(w.Server.Up())
	w.Wait("the seats to come back", func() bool { return w.Seat("peer-api").Launch.PID != peer.Launch.PID && seatsRest() })
	spent, late := spending(w, budget)
	t.Logf("spent %d of %d, with %d requests after the one that reached it", spent, budget, late)
	if spent < budget || late > 1 {
		t.Errorf("want the budget reached, and at most one request after that")
	}

	needs := w.Status(rig.Team).NeedsHuman
	if len(needs) != 1 || !strings.Contains(needs[0].Reason, "budget of 20k") {
		w.Fatalf("needs: %+v", needs)
	}
	w.Hub.Refused("INVALID_STATE", "team", "start", w.Project)
	if out := w.Hub.Must(strings.Fields(needs[0].Command)[1:]...); !strings.Contains(out, "has resumed") {
		t.Errorf("the need's command says:\n%s", out)
	}
	peer = w.Seat("peer-api")
	peer.WaitPrompt("the pause is over")
	if got := peer.Last().Session; got != conversation {
		t.Errorf("the Peer left conversation %s, and is back in %s", conversation, got)
	}
	if prompts := w.Model.Prompts(rig.Team, "team-supervisor"); len(prompts) > 0 {
		t.Errorf("the Team Supervisor had no turn to go on with, and was sent %q", prompts)
	}
}

// thinkPastBudget makes a request beyond the budget last until the pause, as a real model's
// would. So the pause must come from the reply that reached the budget, however slow the machine.
func thinkPastBudget(w *rig.World, r *model.Request, budget int, paused <-chan struct{}) {
	if spent, _ := spending(w, budget); spent < budget {
		return
	}
	select {
	case <-paused:
	case <-r.Done:
	}
}

// spending returns what the model has billed, and how many requests came once that had reached the budget.
func spending(w *rig.World, budget int) (spent, late int) {
	for _, e := range w.Model.Log() {
		if e.Side {
			continue
		}
		if spent >= budget {
			late++
		}
		if e.Reply != nil {
			usage := e.Reply.Usage
			spent += usage.Input + usage.Output + usage.CacheWrite + usage.CacheRead/10
		}
	}
	return spent, late
}

// isQuiet reports whether a seat that was polling has made no request for many times its pause.
func isQuiet(seat rig.Agent) bool { return time.Since(seat.Last().At) > 2*time.Second }

func finishesUnattended(t *testing.T, options rig.Options, h linkedHarness) {
	// A harness may tell of its dialog some time before it tells what is asked.
	options.Config = "dialog_after: 10s\n"
	w := nightWorld(t, options, h)
	w.Use(model.Ready(func(r *model.Request) model.Reply {
		switch {
		case r.Seat == "team-supervisor" && strings.Contains(r.Prompt(), "w1 RETURNED"):
			return r.Each("maestro work accept w1")
		case r.Seat != "lead" || !strings.Contains(r.Prompt(), "w1 OPEN") && !strings.Contains(r.Prompt(), "another way"):
			return model.Reply{}
		}
		ran := func(words string) bool {
			return slices.ContainsFunc(r.Steps, func(s model.Step) bool { return strings.Contains(s.Command, words) })
		}
		told := slices.ContainsFunc(r.Steps, func(s model.Step) bool { return strings.Contains(s.Prompt+s.Output, "Find another way") })
		switch {
		case !ran("work take"):
			return model.Run("maestro work take w1")
		case !ran("approved.txt"):
			return model.Ask()
		case told && !ran("work return"):
			return model.Run(`maestro work return w1 "Done another way"`)
		}
		return model.Reply{}
	}))
	w.Start("Fix the till", "--unattended")
	w.Wait("the work to be done", func() bool {
		team := w.Status(rig.Team)
		if len(team.NeedsHuman) > 0 {
			w.Fatalf("it needs the human: %+v", team.NeedsHuman)
		}
		return team.WorkCounts["DONE"] == 1
	})
	if w.Hub.In(w.Project).Sh("test -e approved.txt").Exit == 0 {
		t.Error("the refused command has run")
	}
	report := w.Hub.Must("report", rig.Team)
	opening, _, _ := strings.Cut(report, "<details>")
	_, refused, _ := strings.Cut(report, "## Refused")
	if !strings.Contains(opening, "touch approved.txt") || !strings.Contains(refused, "touch approved.txt") || strings.Contains(report, "stall:") {
		t.Errorf("want the refusal and no stall in:\n%s", report)
	}
}

func TestTypedSeatsOfANight(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Typed: true, Config: "max_talk: 2\n"})
	refusal := w.Hub.Refused("SEAT_NOT_READY", "team", "start", w.Project, "Fix the till", "--unattended")
	if !strings.Contains(refusal.Message, "link: false") || len(w.Launches()) > 0 {
		t.Errorf("want the cause, and nothing opened: %+v", refusal)
	}

	w.Start("Fix the till")
	lead, supervisor := w.Seat("lead"), w.Seat("team-supervisor")
	lead.WaitPrompt("w1 OPEN")
	thank := func(from, to rig.Agent, name string) rig.Result {
		to.Rest()
		return from.Sh(fmt.Sprintf(`herdr agent prompt %s "Thanks"`, name))
	}
	first, second := thank(lead, supervisor, "team-supervisor"), thank(supervisor, lead, "lead")
	w.Check(syscall.Kill(w.PluginPID(), syscall.SIGKILL))
	third := thank(lead, supervisor, "team-supervisor")
	if first.Exit != 0 || second.Exit != 0 || !strings.Contains(third.Stderr, "max_talk") {
		t.Errorf("want the third refused:\n%v\n%v\n%v", first, second, third)
	}
	lead.Must("work", "take", "w1")
	if r := thank(supervisor, lead, "lead"); r.Exit != 0 {
		t.Errorf("after a write by the other seat: %v", r)
	}
	w.Wait("the transcripts to be counted", func() bool { return w.Status(rig.Team).Spent > 0 })
}

func TestTheHumanIsCalledToATypedSeatThatSpendsPastTheBudget(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Typed: true, Config: `notify: echo "$MAESTRO_BODY" >> ~/called` + "\n"})
	w.Use(model.Ready(func(r *model.Request) model.Reply {
		if strings.Contains(r.Prompt(), "Keep looking") {
			return model.Run("sleep 0.1")
		}
		return model.Reply{}
	}))
	w.Start("Fix the till", "--budget", "20k")
	lead := w.Seat("lead")
	lead.WaitPrompt("w1 OPEN")
	w.Seat("team-supervisor").Must("work", "note", "w1", "Keep looking")
	w.Wait("the human to be called", func() bool {
		called, _ := os.ReadFile(filepath.Join(w.Home, "called"))
		return strings.Contains(string(called), "lead is still spending past the budget")
	})

	lead.Type("\x1b")
	w.Wait("only the budget to need the human", func() bool { return len(w.Status(rig.Team).NeedsHuman) == 1 })
}
