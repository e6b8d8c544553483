package supervisor

import (
	"slices"

	"maestro/plugin/herdr"
	"maestro/runtime/slp"
)

// recognise finds the panes that something else has renamed, after a restart or a handoff has
// changed their terminals. A pane's id outlives both, but a closed workspace's ids go to the next
// new one. So an id counts only in a workspace that is known to be the team's.
func (k *keeper) recognise() error {
	g := k.team.View().Generation
	workspace, vouched := k.layout.workspace(g)
	if !vouched {
		workspace.ID = g.Workspace.ID
		vouched = k.allPanesAreBack(g)
	}
	found := map[slp.Actor]string{}
	for _, seat := range g.SeatsAndRuntimePane() {
		if _, located := k.layout.locate(g, seat); located || !vouched || seat.Server == k.layout.Server {
			continue
		}
		pane, back := k.paneByID(g, seat)
		if back && pane.WorkspaceID == workspace.ID && tagIn(pane.Label) == "" {
			found[seat.Name] = pane.TerminalID
		}
	}
	if len(found) == 0 {
		return nil
	}
	return k.team.Edit(g, func(g *slp.Generation) bool {
		g.Workspace = slp.Workspace{ID: workspace.ID, Server: k.layout.Server}
		for name, terminal := range found {
			seat := g.Seat(name)
			seat.Renamed = slp.RenamedPane{TerminalID: terminal, Launch: seat.Launches}
		}
		return true
	})
}

// paneByID returns the pane that has a seat's id, and stands in its folder.
func (k *keeper) paneByID(g *slp.Generation, seat *slp.Seat) (herdr.Pane, bool) {
	for _, pane := range k.layout.Panes {
		if pane.ID == seat.PaneID {
			return pane, seat.Name == slp.Runtime || pane.Cwd == g.FolderOf(seat)
		}
	}
	return herdr.Pane{}, false
}

// allPanesAreBack vouches for a workspace that has lost its label too: no stranger's has a pane
// for each of a whole team's, in the same folders.
func (k *keeper) allPanesAreBack(g *slp.Generation) bool {
	const wholeTeam = 3
	bound := slices.DeleteFunc(g.SeatsAndRuntimePane(), func(seat *slp.Seat) bool { return seat.PaneID == "" })
	return len(bound) >= wholeTeam && !slices.ContainsFunc(bound, func(seat *slp.Seat) bool {
		_, back := k.paneByID(g, seat)
		return !back
	})
}
