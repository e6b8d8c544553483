package supervisor

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	"maestro/plugin/herdr"
	"maestro/plugin/worktree"
	"maestro/profiles"
	"maestro/runtime/slp"
	"maestro/store"
)

// stop closes what is the team's, and records STOPPED once its workspace is absent.
func (k *Keeper) stop() error {
	g := k.Team.View().Generation
	// With no server there is no workspace. What a restart brings back is swept then.
	if err := k.closeAll(); err != nil && (!g.Stop.Emergency || !herdr.Down(err)) {
		again := "maestro team stop " + g.ID
		if herdr.Down(err) {
			again = "start Herdr and run it again, or: " + g.EmergencyCommand()
		}
		return slp.Errorf(slp.StopIncomplete, "%s has not finished stopping: %v", g.Name(), err).Hintf("%s", again)
	}
	kept, err := k.removeTrees(g)
	if err != nil {
		return err
	}
	// The project store may be gone, which must not hold up a stop.
	_ = k.Team.Change(func(_ *store.Records, view *slp.Team) (*slp.Change, error) {
		change := view.Change(k.Now())
		change.Drop(func(*slp.Notice) bool { return true })
		return change, nil
	})
	k.planning.Lock()
	defer k.planning.Unlock()
	view, tokens := k.Team.View(), map[slp.Actor]*slp.Tokens{}
	for _, seat := range view.Seats {
		tokens[seat.Name] = k.Tokens(&seat)
		if seat.HarnessDir != "" {
			_ = profiles.RemoveCopies(profiles.Dirs{seat.Harness: seat.HarnessDir}, g.Tag)
		}
	}
	_ = os.RemoveAll(k.Room.Temporary(g))
	return k.Team.Edit(g, func(g *slp.Generation) bool {
		for _, seat := range g.Bindings() {
			seat.State, seat.Launch, seat.Tokens = slp.Gone, slp.Launch{}, tokens[seat.Name]
		}
		g.Stop.EndedAt, g.Stop.Counts, g.Stop.Kept, g.Stop.Untold = k.now(), view.Counts, kept, g.Stop.By != slp.Hub
		return true
	})
}

func (k *Keeper) closeAll() error {
	if err := k.refresh(k.Now()); err != nil {
		return err
	}
	// After a restart only the team's own panes vouch for the workspace, and they are about to go.
	if err := k.followWorkspace(); err != nil {
		return err
	}
	if err := k.spareAll(); err != nil {
		return err
	}
	g := k.Team.View().Generation
	order := slices.Concat(g.Seats[2:], []slp.Seat{*g.Seat(slp.Lead), g.RuntimePane, *g.Seat(slp.Supervisor)})
	ours := k.Layout.stale(g)
	for _, pane := range k.strangers(g) {
		if _, err := k.Herdr.MoveOut(pane.ID, "from "+g.ID); k.changed(err) != nil {
			return fmt.Errorf("pane %s is not the team's, and could not be moved out: %w", pane.ID, err)
		}
	}
	for _, pane := range ours {
		if err := k.close(pane); err != nil {
			return err
		}
	}
	for _, seat := range order {
		if pane, found := k.Layout.Locate(g, &seat); found {
			if err := k.close(pane); err != nil {
				return fmt.Errorf("%s's pane %s: %w", seat.Name, pane.ID, err)
			}
		}
		if seat.State != slp.Gone {
			if err := k.edit(&seat, func(_ *slp.Generation, seat *slp.Seat) { seat.Become(slp.Gone, "the team is stopping", k.now()) }); err != nil {
				return err
			}
		}
	}
	if err := k.refresh(k.Now()); err != nil {
		return err
	}
	if workspace, found := k.Layout.workspace(g); found {
		return fmt.Errorf("its workspace %s is still there", workspace.ID)
	}
	if left := k.Layout.byTag[g.Tag]; len(left) > 0 {
		return fmt.Errorf("its pane %s is still there", left[0].ID)
	}
	return nil
}

// spareAll makes strangers of the gone seats' panes that a person is using.
func (k *Keeper) spareAll() error {
	g := k.Team.View().Generation
	for _, pane := range k.Layout.stale(g) {
		if _, err := k.spareStale(pane); err != nil {
			return err
		}
	}
	for _, seat := range g.Seats {
		pane, found := k.Layout.Locate(g, &seat)
		if !found || seat.State != slp.Gone && (seat.PID == 0 || k.Alive(seat.PID)) {
			continue
		}
		spared, err := k.spare(seat.Name, pane)
		if spared && err == nil {
			err = k.follow(&seat, herdr.Pane{})
		}
		if err != nil {
			return err
		}
	}
	return k.refresh(k.Layout.At)
}

// strangers returns the panes that a person has opened in the team's workspace.
func (k *Keeper) strangers(g *slp.Generation) []herdr.Pane {
	ours := map[string]bool{}
	for _, pane := range k.Layout.stale(g) {
		ours[pane.ID] = true
	}
	for _, seat := range g.Bindings() {
		pane, _ := k.Layout.Locate(g, seat)
		ours[pane.ID] = true
	}
	return slices.DeleteFunc(slices.Clone(k.Layout.Panes), func(pane herdr.Pane) bool {
		return pane.WorkspaceID != g.Workspace.ID || ours[pane.ID]
	})
}

// removeTrees removes each worktree after a last snapshot, and returns how to get those back.
// It goes by the folders too, since an add may have been cut short.
func (k *Keeper) removeTrees(g *slp.Generation) (kept []string, err error) {
	defer k.Team.LockTrees()()
	var peers []slp.Actor
	folders, _ := os.ReadDir(g.Worktrees)
	for _, folder := range folders {
		if peer := slp.Actor(folder.Name()); folder.IsDir() && peer.Role() == slp.RolePeer {
			peers = append(peers, peer)
		}
	}
	for _, seat := range g.Seats {
		if seat.Worktree != "" && !slices.Contains(peers, seat.Name) {
			peers = append(peers, seat.Name)
		}
	}
	for _, peer := range peers {
		recovery, removeErr := worktree.Of(g, peer).Remove()
		if err = cmp.Or(err, removeErr); recovery != "" {
			kept = append(kept, string(peer)+": "+recovery)
		}
	}
	_ = os.Remove(g.Worktrees)
	return kept, err
}
