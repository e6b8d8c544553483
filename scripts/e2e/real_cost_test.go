//go:build harness || live

package e2e

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"maestro/scripts/rig"
	"maestro/scripts/rig/model"
)

func TestHarnessRestartingAFinishedTeamAsksNoModel(t *testing.T) {
	t.Parallel()
	realOnBoth(t, rig.Options{}, func(t *testing.T, w *rig.World, _ string) { restartFinishedTeam(t, w) })
}

// costIdle waits until each seat's link says that its turn is over.
func costIdle(w *rig.World, seats ...string) {
	for _, seat := range seats {
		w.Wait(seat+" to be idle", func() bool { return w.Status(rig.Team).Seat(seat).Activity == "idle" })
	}
}

// costLong is longer than a notice's line, so a seat that can quote its end has had all of it.
func costLong(what string) string {
	return strings.Repeat("Mind the till. ", 15) + "The " + what + " ends here."
}

// A costMove is one request of a seat: what it must have been shown since the last, and its answer.
type costMove struct{ reads, runs string }

// costScript gives each seat its moves in order.
func costScript(moves map[string][]costMove) model.Script {
	return func(r *model.Request) model.Reply {
		made := 0
		for _, step := range r.Steps {
			if step.Command != "" {
				made++
			}
		}
		left := moves[r.Seat][made:]
		if len(left) == 0 || !strings.Contains(r.Fresh, left[0].reads) {
			return model.Say("This request has bought nothing.")
		}
		lastWord := r.Prompt()[strings.LastIndex(r.Prompt(), " ")+1:]
		return model.Run(strings.Replace(left[0].runs, "CHALLENGE", lastWord, 1))
	}
}

// costQuestionMoves take a Peer's question to the human, and the answer back.
func costQuestionMoves() map[string][]costMove {
	return map[string][]costMove{
		"team-supervisor": {
			{"next: maestro status --ready", "maestro status --ready CHALLENGE"},
			{costLong("Lead question"), `maestro work note w2 "` + costLong("last question") + `" --blocked`},
			{costLong("word of the human"), `maestro work note w2 "` + costLong("answer") + `" --end-turn`},
		},
		"lead": {
			{costLong("objective"), `maestro work take w1 && maestro work add "` + costLong("brief") + `" --to api --end-turn`},
			{costLong("question"), `maestro work note w2 "` + costLong("Lead question") + `" --blocked --end-turn`},
			{costLong("answer"), ""},
		},
		"peer-api": {
			{costLong("brief"), `maestro work take w2 && maestro work note w2 "` + costLong("question") + `" --blocked`},
			{costLong("answer"), ""},
		},
	}
}

func TestHarnessAQuestionToTheHumanCostsOneRequestAHop(t *testing.T) {
	t.Parallel()
	moves := costQuestionMoves()
	w := realWorld(t, rig.Options{}, "harness: claude\n")
	costStartLate(w, costScript(moves), "lead", func() bool {
		supervisor := w.Status(rig.Team).Seat("team-supervisor")
		return supervisor.State == "ready" && supervisor.Activity == "idle"
	})
	costAnswer(w, moves)
}

func TestHarnessAQuestionThatIsThereBeforeItsSeatCostsOneReading(t *testing.T) {
	t.Parallel()
	moves := costQuestionMoves()
	reading := costMove{"next: maestro status w2", "maestro status w2"}
	moves["team-supervisor"] = slices.Insert(moves["team-supervisor"], 1, reading)
	w := realWorld(t, rig.Options{}, "harness: claude\n")
	costStartLate(w, costScript(moves), "team-supervisor", func() bool {
		return strings.Contains(w.Hub.Run("status", "shop:w2").Stdout, "lead has asked team-supervisor")
	})
	costAnswer(w, moves)
}

// costAnswer answers as the human, and wants no request beyond the moves.
func costAnswer(w *rig.World, moves map[string][]costMove) {
	w.Wait("the question to reach the human", func() bool { return len(w.Status(rig.Team).NeedsHuman) > 0 })
	costIdle(w, "team-supervisor", "lead", "peer-api")
	w.Hub.Must("work", "note", "shop:w2", costLong("word of the human"))
	w.Seat("peer-api").WaitPrompt(costLong("answer"))
	w.Seat("lead").WaitPrompt(costLong("answer"))
	costIdle(w, "team-supervisor", "lead", "peer-api")
	for seat, want := range moves {
		if got := len(w.Model.Of(rig.Team, seat)); got != len(want) {
			w.Fatalf("%s made %d requests, want %d", seat, got, len(want))
		}
	}
}

// costStartLate starts the team, and gives one seat's model no word until the condition holds.
func costStartLate(w *rig.World, script model.Script, late string, until func() bool) {
	speak := make(chan struct{})
	w.Use(func(r *model.Request) model.Reply {
		if r.Seat == late {
			select {
			case <-speak:
			case <-r.Done:
			}
		}
		return script(r)
	})
	started := make(chan rig.Result, 1)
	go func() { started <- w.Hub.Run("team", "start", w.Project, costLong("objective")) }()
	w.Wait("the others to get ahead of "+late, until)
	close(speak)
	if r := <-started; r.Exit != 0 {
		w.Fatalf("%v", r)
	}
}

func TestHarnessEndTurn(t *testing.T) {
	t.Parallel()
	// The person's hook counts the turns, and holds one back if it finds a file.
	const hook = `echo stop >> ~/stops; if rm ~/hold 2>/dev/null; then echo Sweep up first >&2; exit 2; fi`
	settings := fmt.Sprintf(`{"permissions": {"defaultMode": "manual", "allow": ["Bash"]},
		"hooks": {"Stop": [{"hooks": [{"type": "command", "command": %q}]}]}}`, hook)
	w := realWorld(t, rig.Options{Files: map[string]string{".claude/settings.json": settings}}, "harness: claude\n")
	w.Write(filepath.Join(w.Project, "secret.txt"), "the till's code")
	w.Start("Fix the till, and leave @secret.txt alone")
	lead := realTold(w, "lead", "w1 OPEN")
	w.Seat("team-supervisor").Rest()
	if bytes.Contains(lead.Last().Raw, []byte("the till's code")) {
		w.Fatalf("the objective's @ has attached a file")
	}
	lead.Must("work", "take", "w1")

	const ending = "maestro work note w1 Counted --end-turn"
	stops := func() int { return strings.Count(w.Read("stops"), "stop") }
	for _, c := range []struct {
		name, command string
		requests      int
		meanwhile     func()
	}{
		{name: "the flag", command: ending, requests: 1},
		{name: "no flag", command: "maestro work note w1 Counted", requests: 2},
		{name: "a failure after it", command: ending + " && false", requests: 2},
		{name: "a refusal before it", command: "maestro work take w9; " + ending, requests: 2},
		{name: "a bad flag before it", command: "maestro work take --bad; " + ending, requests: 2},
		{name: "a hook that holds the turn", command: "touch ~/hold && " + ending, requests: 2},
		{name: "a note meanwhile", command: ending + " && touch ~/waits && until rm ~/go 2>/dev/null; do sleep 0.1; done", requests: 2, meanwhile: func() {
			w.Wait("the command to wait", func() bool { return w.Hub.Sh("test -e ~/waits").Exit == 0 })
			w.Seat("team-supervisor").Must("work", "note", "w1", "Do not deploy")
			lead.WaitScreen("Do not deploy")
			w.Write("go", "")
		}},
	} {
		requests, stopped := len(w.Model.Of(rig.Team, "lead")), stops()
		lead.Order(model.Run(c.command))
		if c.meanwhile != nil {
			c.meanwhile()
		}
		w.Wait("the person's Stop hook after "+c.name, func() bool { return stops() > stopped })
		costIdle(w, "lead")
		if got := len(w.Model.Of(rig.Team, "lead")) - requests; got != c.requests {
			w.Fatalf("%s: %d requests, want %d", c.name, got, c.requests)
		}
	}
	if !strings.Contains(lead.Last().Fresh, "Do not deploy") {
		t.Errorf("the model was not sent the note, but %q", lead.Last().Fresh)
	}
}
