package supervisor

import (
	"os"
	"time"

	"maestro/plugin/herdr"
	"maestro/profiles"
	"maestro/runtime/slp"
)

var stopping = slp.Trouble{Kind: slp.TroubleStopping}

// stop takes the steps of a stop that has begun. Each is repeatable, so after a failure or a kill
// it starts from the top. It returns when it wants to be called again.
func (k *keeper) stop() (time.Time, error) {
	k.again = time.Time{}
	g := k.team.View().Generation
	if err := k.endSeats(); err != nil {
		return k.again, stopIncomplete(g, err)
	}
	kept, done := k.stopTrees(k.team.View())
	if !done {
		return k.again, nil
	}
	k.dropNotices()

	k.filesMutex.Lock()
	defer k.filesMutex.Unlock()
	// The links' counts are in the files that go next.
	if err := k.saveTokens(); err != nil {
		return k.again, err
	}
	k.removeFiles()
	return k.again, k.recordStopped(kept)
}

// endSeats has Herdr close the seats' panes. If that fails in an emergency, it ends their harnesses itself.
func (k *keeper) endSeats() error {
	if k.gitJobs[stopJob] != nil {
		return nil // that job began after this step had succeeded
	}
	g := k.team.View().Generation
	err := k.closeAll()
	if err == nil || !g.Stop.Emergency {
		return err
	}
	for _, seat := range g.Seats {
		k.endHarness(&seat)
	}
	if herdr.Down(err) {
		return nil // with no server there is no workspace, and what a restart brings back is swept then
	}
	return err
}

func stopIncomplete(g *slp.Generation, cause error) error {
	err := slp.Errorf(slp.StopIncomplete, "%s has not finished stopping: %v", g.Name(), cause)
	switch {
	case herdr.Down(cause):
		return err.Hintf("start Herdr and run it again, or: %s", g.EmergencyCommand())
	case g.Stop.Emergency:
		return err.Hintf("its agents have been ended, and the stop goes on by itself; to wait for it: maestro team stop %s", g.ID)
	}
	return err.Hintf("maestro team stop %s, or if that fails again: %s", g.ID, g.EmergencyCommand())
}

func (k *keeper) dropNotices() {
	// The project store may be gone, which must not hold up a stop.
	_ = commit(k.team, k.env.Now, func(change *slp.Change) {
		change.Drop(func(*slp.Notice) bool { return true })
	})
}

// saveTokens stores each seat's last count. A repeat may find less, so the higher count stands.
func (k *keeper) saveTokens() error {
	g := k.team.View().Generation
	counts := map[slp.Actor]*slp.Tokens{}
	for _, seat := range g.Seats {
		tokens := k.meters.tokens(&seat)
		if tokens != nil && tokens.Spent() >= seat.Tokens.Spent() {
			counts[seat.Name] = tokens
		}
	}
	return k.team.Edit(g, func(g *slp.Generation) bool {
		for name, tokens := range counts {
			g.Seat(name).Tokens = tokens
		}
		return true
	})
}

// removeFiles removes what the launches wrote: copies of profiles, links and channels.
func (k *keeper) removeFiles() {
	g := k.team.View().Generation
	for _, seat := range g.Seats {
		if seat.HarnessDir != "" {
			_ = profiles.RemoveCopies(profiles.Dirs{seat.Harness: seat.HarnessDir}, g.Tag)
		}
	}
	k.links.close(g.Seats)
	_ = os.RemoveAll(k.env.Room.Temporary(g))
}

func (k *keeper) recordStopped(kept []string) error {
	view := k.team.View()
	return k.team.Edit(view.Generation, func(g *slp.Generation) bool {
		for _, seat := range g.SeatsAndRuntimePane() {
			seat.Apply(slp.SeatEnded, stopping, k.now())
			seat.Launch = slp.Launch{}
		}
		g.Stop.EndedAt = k.now()
		g.Stop.Counts = view.Counts
		g.Stop.Kept = kept
		g.Stop.Untold = g.Stop.By != slp.Hub
		return true
	})
}
