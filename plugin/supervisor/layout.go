package supervisor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"maestro/plugin"
	"maestro/plugin/herdr"
	"maestro/runtime/slp"
)

// A layout is a server's workspaces, tabs and panes at one time. All teams on the server share it.
type layout struct {
	herdr.Snapshot
	at time.Time

	byTerminal map[string]int
	// byTag lists the panes that carry each generation's tag.
	byTag map[string][]marked
}

type marked struct {
	herdr.Pane
	mark string
}

// mark labels a launch's pane. Labels, unlike ids, still mean the same after a restart. A new
// tab or workspace has the mark until its pane does, so no pane is ever without one.
func mark(g *slp.Generation, seat *slp.Seat) string {
	return fmt.Sprintf("%s #%s.%d", seat.Name, g.Tag, seat.Launches)
}

// sparedLabel labels a seat's pane that has become a person's.
func sparedLabel(seat slp.Actor) string { return "was " + string(seat) }

func tagIn(label string) string {
	_, rest, _ := strings.Cut(label, " #")
	tag, _, dotted := strings.Cut(rest, ".")
	if dotted && len(tag) == slp.TagLength {
		return tag
	}
	return ""
}

// newLayout indexes a snapshot that was asked for at the given time.
func newLayout(snapshot herdr.Snapshot, at time.Time) layout {
	l := layout{Snapshot: snapshot, at: at, byTerminal: map[string]int{}, byTag: map[string][]marked{}}
	inherited := map[string]string{}
	for _, workspace := range l.Workspaces {
		if tagIn(workspace.Label) != "" {
			inherited[workspace.ID] = workspace.Label
		}
	}
	for _, tab := range l.Tabs {
		if tagIn(tab.Label) != "" {
			inherited[tab.ID] = tab.Label
		}
	}
	for i, pane := range l.Panes {
		l.byTerminal[pane.TerminalID] = i
		// Only the first pane of a tab or workspace can be the one that came with it.
		label := cmp.Or(pane.Label, inherited[pane.TabID], inherited[pane.WorkspaceID])
		delete(inherited, pane.TabID)
		delete(inherited, pane.WorkspaceID)
		if tag := tagIn(label); tag != "" {
			l.byTag[tag] = append(l.byTag[tag], marked{pane, label})
		}
	}
	return l
}

// locate finds the pane of a seat's current launch.
func (l layout) locate(g *slp.Generation, seat *slp.Seat) (herdr.Pane, bool) {
	at, found := l.byTerminal[seat.TerminalID]
	if found && seat.TerminalID != "" && seat.Server == l.Server {
		return l.Panes[at], true
	}
	at, found = l.byTerminal[seat.Renamed.TerminalID]
	if found && seat.Renamed.TerminalID != "" && seat.Renamed.Launch == seat.Launches {
		return l.Panes[at], true
	}
	want := mark(g, seat)
	for _, pane := range l.byTag[g.Tag] {
		if pane.mark == want {
			return pane.Pane, true
		}
	}
	return herdr.Pane{}, false
}

// workspace returns the generation's workspace, if it is there and verified to be the team's.
func (l layout) workspace(g *slp.Generation) (herdr.Workspace, bool) {
	at := slices.IndexFunc(l.Workspaces, func(w herdr.Workspace) bool {
		holdsOurs := func(pane marked) bool { return pane.WorkspaceID == w.ID }
		return tagIn(w.Label) == g.Tag ||
			w.ID == g.Workspace.ID && (g.Workspace.Server == l.Server || slices.ContainsFunc(l.byTag[g.Tag], holdsOurs))
	})
	if at < 0 {
		return herdr.Workspace{}, false
	}
	return l.Workspaces[at], true
}

// workspaceMarksPane reports whether a new workspace has a mark that its first pane has yet to take over.
func (l layout) workspaceMarksPane(g *slp.Generation) bool {
	workspace, _ := l.workspace(g)
	return slices.ContainsFunc(g.Seats, func(seat slp.Seat) bool {
		return seat.State != slp.Gone && seat.TerminalID == "" && workspace.Label == mark(g, &seat)
	})
}

// stale returns the generation's panes that no current launch has.
func (l layout) stale(g *slp.Generation) (panes []herdr.Pane) {
	for _, pane := range l.byTag[g.Tag] {
		panes = append(panes, pane.Pane)
	}
	// A runtime pane has the manifest's title until it gets its mark.
	if workspace, found := l.workspace(g); found {
		for _, pane := range l.Panes {
			if pane.WorkspaceID == workspace.ID && pane.Label == plugin.RuntimeTitle {
				panes = append(panes, pane)
			}
		}
	}
	// Something else may have renamed an earlier launch's pane.
	for _, seat := range g.SeatsAndRuntimePane() {
		for _, terminal := range slices.Compact([]string{seat.LastTerminal, seat.Renamed.TerminalID}) {
			at, found := l.byTerminal[terminal]
			if found && terminal != "" && tagIn(l.Panes[at].Label) == "" && l.Panes[at].Label != sparedLabel(seat.Name) {
				panes = append(panes, l.Panes[at])
			}
		}
	}
	for _, seat := range g.SeatsAndRuntimePane() {
		if current, found := l.locate(g, seat); found {
			panes = slices.DeleteFunc(panes, func(pane herdr.Pane) bool { return pane.ID == current.ID })
		}
	}
	return panes
}

// closePane closes a pane in a workspace of its own where its present one might take a person's
// worktrees with it, or Herdr wants to ask first.
func (l layout) closePane(h Herdr, pane herdr.Pane) error {
	var err error
	leadsGroup := slices.ContainsFunc(l.Workspaces, func(w herdr.Workspace) bool { return w.ID == pane.WorkspaceID && w.LeadsGroup() })
	if !leadsGroup {
		err = h.ClosePane(pane.ID)
	}
	if leadsGroup || herdr.Is(err, "confirmation_required") {
		err = closeApart(h, pane)
	}
	if herdr.Is(err, "pane_not_found") {
		return nil
	}
	return err
}

func closeApart(h Herdr, pane herdr.Pane) error {
	moved, err := h.MoveOut(pane.ID, "closing")
	if err != nil {
		return err
	}
	return h.CloseWorkspace(moved.WorkspaceID)
}
