package supervisor

import (
	"maestro/plugin/herdr"
	"maestro/runtime/slp"
)

// This file keeps the keeper from closing a pane in which a person has started something.

// spare takes the mark off the pane in which a seat's harness has quit, if a person has since
// started something in its shell. From then on it is that person's pane.
func (k *keeper) spare(seat slp.Actor, pane herdr.Pane, harness slp.Run) (spared bool, err error) {
	busy, err := k.herdr.HasJob(pane.ID, harness)
	if herdr.Refused(err) {
		return false, nil
	}
	if err != nil || !busy {
		return false, err
	}
	if err := k.renamePane(pane.ID, sparedLabel(seat)); err != nil {
		return true, err
	}
	return true, k.team.Edit(k.team.View().Generation, func(g *slp.Generation) bool {
		g.Seat(seat).Forget(pane.TerminalID)
		return true
	})
}

// spareStale is spare for a pane of an earlier launch.
func (k *keeper) spareStale(pane herdr.Pane) (spared bool, err error) {
	for _, seat := range k.team.View().SeatsAndRuntimePane() {
		if seat.LastTerminal == pane.TerminalID {
			return k.spare(seat.Name, pane, seat.LastRun)
		}
	}
	return false, nil
}

func (k *keeper) closeUnlessInUse(pane herdr.Pane) error {
	spared, err := k.spareStale(pane)
	if spared || err != nil {
		return err
	}
	return k.close(pane)
}

// disownPanesInUse gives up each pane in which a person has a job. A harness there ends alone.
func (k *keeper) disownPanesInUse() error {
	g := k.team.View().Generation
	for _, pane := range k.layout.stale(g) {
		if _, err := k.spareStale(pane); err != nil {
			return err
		}
	}
	for _, seat := range g.Seats {
		pane, found := k.layout.locate(g, &seat)
		unlaunched := seat.State != slp.Gone && seat.PID == 0
		if !found || unlaunched {
			continue
		}
		spared, err := k.spare(seat.Name, pane, seat.Run())
		if spared {
			k.endHarness(&seat)
		}
		if err != nil {
			return err
		}
		if !spared {
			continue
		}
		if err := k.unbindPane(&seat); err != nil {
			return err
		}
	}
	return nil
}

func (k *keeper) unbindPane(seat *slp.Seat) error { return k.rebind(seat, herdr.Pane{}) }
