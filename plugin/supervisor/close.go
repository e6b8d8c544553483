package supervisor

import (
	"fmt"
	"slices"

	"maestro/plugin/herdr"
	"maestro/runtime/slp"
)

// This file is a stop's dealings with Herdr.

// closeAll moves a person's panes out of the team's workspace, closes the rest, and checks that it has gone.
func (k *keeper) closeAll() error {
	if err := k.findPanesToClose(); err != nil {
		return err
	}
	g := k.team.View().Generation
	leftovers := k.layout.stale(g)
	for _, pane := range k.foreignPanes(g) {
		if err := k.ignoreInEmergency(k.moveOut(g, pane)); err != nil {
			return err
		}
	}
	for _, pane := range leftovers {
		if err := k.ignoreInEmergency(k.close(pane)); err != nil {
			return err
		}
	}
	// The Team Supervisor goes last, since the stop may be its own command.
	order := append(g.Peers(), *g.Seat(slp.Lead), g.RuntimePane, *g.Seat(slp.Supervisor))
	for _, seat := range order {
		if err := k.closeSeat(g, &seat); err != nil {
			return err
		}
	}
	return k.ignoreInEmergency(k.checkClosed(g))
}

// ignoreInEmergency returns a step's error. An emergency stop only logs it, and goes on.
func (k *keeper) ignoreInEmergency(err error) error {
	g := k.team.View().Generation
	if err == nil || !g.Stop.Emergency {
		return err
	}
	k.env.Log.Warn("an emergency stop goes on", "team", g.Name(), "error", err)
	return nil
}

// findPanesToClose leaves the keeper with a fresh layout, in which the team has only the panes that must go.
func (k *keeper) findPanesToClose() error {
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
	if err := k.disownPanesInUse(); err != nil {
		return err
	}
	return k.refresh(k.layout.at)
}

// endHarness ends the process of a seat whose pane stays.
func (k *keeper) endHarness(seat *slp.Seat) {
	if seat.State != slp.Gone && seat.PID != 0 {
		k.env.Processes.End(seat.PID, seat.Run().Began.Time)
	}
}

// foreignPanes returns the panes in the team's workspace that are a person's.
func (k *keeper) foreignPanes(g *slp.Generation) []herdr.Pane {
	ours := map[string]bool{}
	for _, pane := range k.layout.stale(g) {
		ours[pane.ID] = true
	}
	for _, seat := range g.SeatsAndRuntimePane() {
		pane, _ := k.layout.locate(g, seat)
		ours[pane.ID] = true
	}
	return slices.DeleteFunc(slices.Clone(k.layout.Panes), func(pane herdr.Pane) bool {
		return pane.WorkspaceID != g.Workspace.ID || ours[pane.ID]
	})
}

func (k *keeper) moveOut(g *slp.Generation, pane herdr.Pane) error {
	defer k.layoutChanged()
	if _, err := k.herdr.MoveOut(pane.ID, "from "+g.ID); err != nil {
		return fmt.Errorf("pane %s is not the team's, and could not be moved out: %w", pane.ID, err)
	}
	return nil
}

// closeSeat closes a seat's pane, and records that the seat is gone.
func (k *keeper) closeSeat(g *slp.Generation, seat *slp.Seat) error {
	if pane, found := k.layout.locate(g, seat); found {
		err := k.close(pane)
		if err != nil && !g.Stop.Emergency {
			return fmt.Errorf("%s's pane %s: %w", seat.Name, pane.ID, err)
		}
		if err != nil {
			k.endHarness(seat) // or it would work on, with nobody to count its tokens
		}
	}
	if seat.State == slp.Gone {
		return nil
	}
	return k.edit(seat, func(_ *slp.Generation, seat *slp.Seat) {
		seat.Apply(slp.SeatEnded, stopping, k.now())
	})
}

func (k *keeper) checkClosed(g *slp.Generation) error {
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
