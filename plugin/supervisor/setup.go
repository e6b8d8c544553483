package supervisor

import (
	"fmt"

	"maestro/plugin/worktree"
	"maestro/runtime/api"
	"maestro/runtime/show"
	"maestro/runtime/slp"
)

// A new worktree's setup runs in the pane of its first seat, where the person's shell has prepared the
// environment and the output can be seen. The launcher runs it, and then asks for its plan again.

// setUp takes the result of a setup from a launcher. It returns the command that must run first, or "".
func (k *keeper) setUp(seat *slp.Seat, result *api.SetupResult) (command string, err error) {
	g := k.team.View().Generation
	folder := worktree.Of(g)
	if result == nil && !folder.SetupDue(seat) {
		return "", nil
	}
	if result == nil {
		return folder.Setup, k.edit(seat, func(_ *slp.Generation, seat *slp.Seat) { seat.SettingUp = true })
	}
	if result.Failure != "" {
		return "", k.failSetup(seat, fmt.Sprintf("%s: %s", slp.Shorten(folder.Setup, 60), result.Failure))
	}
	if err := folder.FinishSetup(seat); err != nil {
		return "", k.failSetup(seat, slp.AsError(err).Message)
	}
	return "", k.edit(seat, func(_ *slp.Generation, seat *slp.Seat) {
		seat.SettingUp = false
		seat.Apply(slp.SeatRetried, slp.Trouble{}, k.now()) // if it was overdue
		seat.Since = k.now()
	})
}

func (k *keeper) failSetup(seat *slp.Seat, detail string) error {
	trouble := slp.Trouble{Kind: slp.TroubleSetup, Detail: slp.Shorten(detail, slp.SummaryLength)}
	if err := k.fail(seat, seat.PaneID, trouble); err != nil {
		return err
	}
	g := k.team.View().Generation
	return slp.Errorf(slp.WorktreeFailed, "%s", show.Trouble(trouble)).Hintf("mend the cause, then in a pane of your own: %s", slp.FromAnyFolder(g.RepairCommand()))
}

// awaitSetup holds back a seat that would share the Team Supervisor's folder while that is set up.
func (k *keeper) awaitSetup(g *slp.Generation, seat *slp.Seat) (wait bool, err error) {
	if seat.Name == slp.Supervisor || seat.Name == slp.Runtime || seat.Worktree != "" || !worktree.Of(g).SetupDue(seat) {
		return false, nil
	}
	first := g.Seat(slp.Supervisor)
	if first.State == slp.Gone && first.Failures > 0 {
		return true, k.fail(seat, "", slp.Trouble{Kind: slp.TroubleOther, Detail: "it waited for the setup in the Team Supervisor's pane"})
	}
	return first.Launching(), nil
}

// reopenForSetup replaces the launch of a seat whose worktree has been deleted. The old pane goes
// first, so that nothing of the seat's can write there before the setup has run.
func (k *keeper) reopenForSetup(seat *slp.Seat) error {
	g := k.team.View().Generation
	if !seat.Answered() || g.StopBegun() || !worktree.Of(g).LostSetup(seat) {
		return nil
	}
	pane, found := k.layout.locate(g, seat)
	if !found || k.harnessExited(seat) { // check deals with those
		return nil
	}
	if err := k.close(pane); err != nil {
		return err
	}
	return k.restore(seat)
}
