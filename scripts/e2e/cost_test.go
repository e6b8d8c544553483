package e2e

import (
	"testing"

	"maestro/scripts/rig"
)

func TestRestartingAFinishedTeamAsksNoModel(t *testing.T) {
	t.Parallel()
	restartFinishedTeam(t, rig.New(t, rig.Options{}))
}

func restartFinishedTeam(t *testing.T, w *rig.World) {
	w.Start("Fix the till")
	lead, supervisor := w.Seat("lead"), w.Seat("team-supervisor")
	lead.WaitPrompt("w1 OPEN")
	lead.Must("work", "take", "w1")
	lead.Must("work", "return", "w1", "Mended")
	supervisor.WaitPrompt("w1 RETURNED")
	supervisor.Must("work", "accept", "w1")
	lead.Rest()
	supervisor.Rest()

	requests := func() int { return len(w.Model.Of(rig.Team, "lead")) + len(w.Model.Of(rig.Team, "team-supervisor")) }
	before := requests()
	w.Server.Down()
	w.Check(w.Server.Up())
	for _, old := range []rig.Agent{lead, supervisor} {
		w.Wait(old.Name+" to be back", func() bool { return w.Seat(old.Name).Launch.PID != old.Launch.PID })
	}
	// One note wakes one seat, and shows that the team can still be reached.
	w.Hub.Must("work", "note", "shop:w1", "Is it all right")
	supervisor.WaitPrompt("Is it all right")
	if got := requests() - before; got != 1 {
		t.Errorf("a restart and a note cost %d requests, want 1", got)
	}
}
