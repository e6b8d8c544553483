package supervisor

import (
	"fmt"
	"os"
	"slices"

	"maestro/plugin/herdr"
	"maestro/profiles"
	"maestro/runtime/slp"
	"maestro/store"
)

var stopping = slp.Trouble{Kind: slp.TroubleStopping}

// stop closes what is the team's, and records STOPPED once its workspace is absent.
func (k *keeper) stop() error {
	g := k.team.View().Generation
	// With no server there is no workspace. What a restart brings back is swept then.
	if err := k.closeAll(); err != nil && (!g.Stop.Emergency || !herdr.Down(err)) {
		again := "maestro team stop " + g.ID
		if herdr.Down(err) {
			again = "start Herdr and run it again, or: " + g.EmergencyCommand()
		}
		return slp.Errorf(slp.StopIncomplete, "%s has not finished stopping: %v", g.Name(), err).Hintf("%s", again)
	}
	kept, done := k.stopTrees(k.team.View())
	if !done {
		return nil
	}
	// The project store may be gone, which must not hold up a stop.
	_ = k.team.Change(func(_ *store.Records, view *slp.Team) (*slp.Change, error) {
		change := view.Change(k.env.Now())
		change.Drop(func(*slp.Notice) bool { return true })
		return change, nil
	})
	k.filesMutex.Lock()
	defer k.filesMutex.Unlock()
	view := k.team.View()
	tokens := map[slp.Actor]*slp.Tokens{}
	for _, seat := range view.Seats {
		tokens[seat.Name] = k.meters.tokens(&seat)
		if seat.HarnessDir != "" {
			_ = profiles.RemoveCopies(profiles.Dirs{seat.Harness: seat.HarnessDir}, g.Tag)
		}
	}
	k.links.close(view.Seats)
	_ = os.RemoveAll(k.env.Room.Temporary(g))
	return k.team.Edit(g, func(g *slp.Generation) bool {
		for _, seat := range g.Bindings() {
			seat.Apply(slp.SeatEnded, stopping, k.now())
			seat.Launch = slp.Launch{}
			seat.Tokens = tokens[seat.Name]
		}
		g.Stop.EndedAt = k.now()
		g.Stop.Counts = view.Counts
		g.Stop.Kept = kept
		g.Stop.Untold = g.Stop.By != slp.Hub
		return true
	})
}

func (k *keeper) closeAll() error {
	if err := k.refresh(k.env.Now()); err != nil {
		return err
	}
	if err := k.recognise(); err != nil {
		return err
	}
	// After a restart only the team's own panes vouch for the workspace, and they are about to go.
	if err := k.followWorkspace(); err != nil {
		return err
	}
	if err := k.spareAll(); err != nil {
		return err
	}
	g := k.team.View().Generation
	order := slices.Concat(g.Seats[2:], []slp.Seat{*g.Seat(slp.Lead), g.RuntimePane, *g.Seat(slp.Supervisor)})
	ours := k.layout.stale(g)
	for _, pane := range k.strangers(g) {
		_, err := k.herdr.MoveOut(pane.ID, "from "+g.ID)
		k.layoutChanged()
		if err != nil {
			return fmt.Errorf("pane %s is not the team's, and could not be moved out: %w", pane.ID, err)
		}
	}
	for _, pane := range ours {
		if err := k.close(pane); err != nil {
			return err
		}
	}
	for _, seat := range order {
		if pane, found := k.layout.locate(g, &seat); found {
			if err := k.close(pane); err != nil {
				return fmt.Errorf("%s's pane %s: %w", seat.Name, pane.ID, err)
			}
		}
		if seat.State != slp.Gone {
			if err := k.edit(&seat, func(_ *slp.Generation, seat *slp.Seat) {
				seat.Apply(slp.SeatEnded, stopping, k.now())
			}); err != nil {
				return err
			}
		}
	}
	if err := k.refresh(k.env.Now()); err != nil {
		return err
	}
	if workspace, found := k.layout.workspace(g); found {
		return fmt.Errorf("its workspace %s is still there", workspace.ID)
	}
	if left := k.layout.byTag[g.Tag]; len(left) > 0 {
		return fmt.Errorf("its pane %s is still there", left[0].ID)
	}
	return nil
}

// spareAll makes strangers of the panes in which a person has a job. A harness there ends alone.
func (k *keeper) spareAll() error {
	g := k.team.View().Generation
	for _, pane := range k.layout.stale(g) {
		if _, err := k.spareStale(pane); err != nil {
			return err
		}
	}
	for _, seat := range g.Seats {
		pane, found := k.layout.locate(g, &seat)
		if !found || seat.State != slp.Gone && seat.PID == 0 {
			continue
		}
		spared, err := k.spare(seat.Name, pane, seat.Run())
		if spared && seat.State != slp.Gone && seat.Server == k.layout.Server {
			k.env.Processes.End(seat.PID)
		}
		if spared && err == nil {
			err = k.follow(&seat, herdr.Pane{})
		}
		if err != nil {
			return err
		}
	}
	return k.refresh(k.layout.at)
}

// strangers returns the panes that a person has opened in the team's workspace.
func (k *keeper) strangers(g *slp.Generation) []herdr.Pane {
	ours := map[string]bool{}
	for _, pane := range k.layout.stale(g) {
		ours[pane.ID] = true
	}
	for _, seat := range g.Bindings() {
		pane, _ := k.layout.locate(g, seat)
		ours[pane.ID] = true
	}
	return slices.DeleteFunc(slices.Clone(k.layout.Panes), func(pane herdr.Pane) bool {
		return pane.WorkspaceID != g.Workspace.ID || ours[pane.ID]
	})
}
