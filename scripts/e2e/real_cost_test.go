//go:build harness || live

package e2e

import (
	"bytes"
	"fmt"
	"path/filepath"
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

func TestHarnessAQuestionToTheHumanCostsOneRequestAHop(t *testing.T) {
	t.Parallel()
	// Each move needs the whole text that it answers, which is longer than a notice's line.
	long := func(what string) string { return strings.Repeat("Mind the till. ", 15) + "The " + what + " ends here." }
	moves := []struct{ seat, reads, runs string }{
		{"team-supervisor", "next: maestro status --ready", "maestro status --ready CHALLENGE"},
		{"lead", long("objective"), `maestro work take w1 && maestro work add "` + long("brief") + `" --to api --end-turn`},
		{"peer-api", long("brief"), `maestro work take w2 && maestro work note w2 "` + long("question") + `" --blocked`},
		{"lead", long("question"), `maestro work note w2 "` + long("Lead question") + `" --blocked --end-turn`},
		{"team-supervisor", long("Lead question"), `maestro work note w2 "` + long("last question") + `" --blocked`},
		{"team-supervisor", long("word of the human"), `maestro work note w2 "` + long("answer") + `" --end-turn`},
		{"peer-api", long("answer"), ""},
		{"lead", long("answer"), ""},
	}
	script := func(r *model.Request) model.Reply {
		for _, move := range moves {
			if move.seat == r.Seat && strings.Contains(r.Prompt(), move.reads) && len(r.Ran()) == 0 {
				return model.Run(strings.Replace(move.runs, "CHALLENGE", r.Prompt()[strings.LastIndex(r.Prompt(), " ")+1:], 1))
			}
		}
		return model.Say("This request has bought nothing.")
	}
	w := realWorld(t, rig.Options{Script: script}, "harness: claude\n")
	w.Start(long("objective"))
	w.Wait("the question to reach the human", func() bool { return len(w.Status(rig.Team).NeedsHuman) > 0 })
	costIdle(w, "team-supervisor")
	w.Hub.Must("work", "note", "shop:w2", long("word of the human"))
	w.Seat("peer-api").WaitPrompt(long("answer"))
	w.Seat("lead").WaitPrompt(long("answer"))
	costIdle(w, "team-supervisor", "lead", "peer-api")
	for seat, want := range map[string]int{"team-supervisor": 3, "lead": 3, "peer-api": 2} {
		if got := len(w.Model.Of(rig.Team, seat)); got != want {
			w.Fatalf("%s made %d requests, want %d", seat, got, want)
		}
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
