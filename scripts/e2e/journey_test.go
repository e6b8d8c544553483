package e2e

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"maestro/plugin/herdr"
	"maestro/scripts/rig"
	"maestro/scripts/rig/model"
)

func TestJourney(t *testing.T) {
	for version, cast := range map[string]string{"0.8.2": "mixed", "0.9.5": "mixed the other way"} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			journey(t, rig.Options{Herdr: version}, cast)
		})
	}
}

// journeyCasts gives the harness of the Hub Supervisor, Team Supervisor, Lead and Peers.
var journeyCasts = map[string][4]string{
	"claude":              {"claude", "claude", "claude", "claude"},
	"codex":               {"codex", "codex", "codex", "codex"},
	"mixed":               {"codex", "claude", "codex", "claude"},
	"mixed the other way": {"claude", "codex", "claude", "codex"},
}

var journeySeats = []string{"team-supervisor", "lead", "peer-code", "peer-docs"}

// journey takes a team from start to stop through all nine operations. Every one of them is
// typed by a model, and the team moves on its notices alone.
func journey(t *testing.T, options rig.Options, castName string) {
	cast := journeyCasts[castName]
	options.Script, options.Harnesses = rig.TaskTeam(), slices.Compact(slices.Sorted(slices.Values(cast[:])))
	w := rig.New(t, options)
	w.Patience = 4 * time.Minute
	if len(w.Harnesses) > 1 { // a user with one harness edits nothing
		for i, profile := range []string{"team-supervisor", "lead", "peer"} {
			w.WriteProfile(profile, "harness: "+cast[i+1]+"\n")
		}
	}
	hub := w.HubAgent(cast[0])
	began := time.Now()
	lap := func(what string) {
		t.Logf("%s: %v", what, time.Since(began).Round(10*time.Millisecond))
		began = time.Now()
	}
	atHub := func(command string) {
		t.Helper()
		if step := hub.Do(command); step.Exit != 0 {
			w.Fatalf("the Hub Supervisor got %+v", step)
		}
	}

	atHub("maestro team start " + w.Project + ` "` + rig.TaskObjective + `"`)
	w.Seat("lead")
	supervisor := w.Seat("team-supervisor")
	lap("start")
	hub.WaitPrompt("[from team-supervisor][shop:w1 DONE]")
	lap("work")
	w.Seat("peer-docs").WaitPrompt(rig.TaskThanks)
	running := w.Status(rig.Team)
	journeyCheckRunning(t, w, running, cast)
	temporary := filepath.Dir(supervisor.Launch.Getenv("MAESTRO_CHANNEL"))

	atHub("./bin/herdr agent prompt " + supervisor.AgentName + ` "` + rig.TaskStop + `"`)
	w.Wait("the team to stop", func() bool { return w.Status(rig.Team).State == "STOPPED" })
	snapshot, err := w.Client.Snapshot()
	w.Check(err)
	if slices.ContainsFunc(snapshot.Workspaces, func(s herdr.Workspace) bool { return s.ID == running.WorkspaceID }) {
		t.Error("the team is STOPPED while its workspace is there")
	}
	lap("stop")
	hub.WaitPrompt("[from team-supervisor][shop g1 STOPPED]")
	if len(snapshot.Panes) != 1 || snapshot.Panes[0].ID != hub.ID {
		t.Errorf("want only the Hub's pane left, got %+v", snapshot.Panes)
	}
	journeyCheckRecords(t, w)
	journeyCheckLeftovers(t, w, temporary)
}

func journeyCheckRunning(t *testing.T, w *rig.World, team rig.TeamStatus, cast [4]string) {
	if team.State != "RUNNING" || team.RuntimePane != "on" || team.WorkCounts["DONE"] != 3 || len(team.Roles) != 4 || len(team.NeedsHuman) != 0 {
		t.Errorf("the finished team is %+v", team)
	}
	for i, seat := range journeySeats {
		if got, want := w.Seat(seat).Launch.Harness, cast[min(i+1, 3)]; got != want {
			t.Errorf("%s runs on %s, want %s", seat, got, want)
		}
		for _, step := range w.Model.Commands(rig.Team, seat) {
			if step.Exit != 0 {
				t.Errorf("%s was refused: %+v", seat, step)
			}
		}
	}
	if word := w.Seat("peer-docs").WaitPrompt(rig.TaskThanks); !strings.Contains(word, "lead") {
		t.Errorf("talk does not name its sender: %q", word)
	}
}

func journeyCheckRecords(t *testing.T, w *rig.World) {
	for id, want := range map[string]struct {
		seat, reviewer     string
		flags              []string
		returns, decisions int
	}{
		"w1": {"lead", "team-supervisor", nil, 1, 0},
		"w2": {"peer-code", "lead", []string{"blocked"}, 1, 1},
		"w3": {"peer-docs", "lead", []string{"rework"}, 2, 0},
	} {
		got := w.Hub.JSON("status", "shop:"+id)
		var flags []string
		for _, note := range got.Notes {
			flags = append(flags, note.Flag)
		}
		if got.Work.State != "DONE" || got.Work.AcceptanceOutcome != "accepted" || got.Work.AssignedTo != want.seat ||
			got.Acceptance == nil || got.Acceptance.Actor != want.reviewer ||
			!slices.Equal(flags, want.flags) || len(got.Returns) != want.returns || len(got.Decisions) != want.decisions {
			t.Errorf("%s is %s, want %+v", id, got.Raw, want)
		}
	}
	if got := w.Hub.In(w.Project).Sh("sh greet.sh Ada && git status --porcelain"); got.Stdout != "Hello, Ada!\n?? USAGE.md\n?? greet.sh\n" {
		t.Errorf("the project should hold the team's two files and nothing else: %v", got)
	}
}

func journeyCheckLeftovers(t *testing.T, w *rig.World, seatFolder string) {
	w.Wait("the seats' processes to end", func() bool {
		living := w.Processes()
		for _, l := range w.Launches() {
			if l.Getenv("MAESTRO_INSTANCE") != "" && living[l.PID] != "" {
				return false
			}
		}
		return true
	})
	// Only a pane has ever shown these words, so a file that holds them holds pane output.
	shown := w.Model.Of(rig.Team, "lead")
	said := shown[slices.IndexFunc(shown, func(e model.Exchange) bool { return e.Reply != nil && e.Reply.Command == "" })].Reply.Text
	for _, root := range []string{w.Room, w.Project} {
		w.Check(filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if path == filepath.Dir(seatFolder) {
				t.Errorf("the temporary folder %s is left", path)
			}
			if err == nil && entry.Type().IsRegular() && strings.Contains(w.Read(path), said) && entry.Name() != "maestro" {
				t.Errorf("%s holds pane output", path)
			}
			return nil
		}))
	}
	if left, _ := filepath.Glob(filepath.Join(w.Dir, "tmp", "*maestro*")); len(left) > 0 {
		t.Errorf("temporary files are left: %v", left)
	}
}
