package supervisor

import (
	"cmp"
	"errors"
	"slices"
	"strconv"

	"maestro/plugin"
	"maestro/plugin/herdr"
	"maestro/runtime/slp"
)

// open gives a wanted launch its pane: the one that a crash left, or a new one.
func (k *keeper) open(seat *slp.Seat) error {
	g := k.team.View().Generation
	if seat.State == slp.Gone || seat.TerminalID != "" || g.Stopping() {
		return nil
	}
	ready, err := k.mendTree(g, seat)
	if err != nil {
		return k.failToOpen(seat, err)
	}
	if !ready {
		return nil
	}
	wait, err := k.awaitSetup(g, seat)
	if wait {
		return err
	}
	k.callAgain(0)
	// The launch may be newer than the layout, in which the workspace may have gone.
	if k.layout.at.Before(seat.Since.Time) {
		return nil
	}
	pane, found := k.layout.locate(g, seat)
	workspace := g.Workspace
	if !found {
		pane, err = k.create(g, seat)
		if herdr.Refused(err) {
			return k.failToOpen(seat, err)
		}
		if err != nil || pane.ID == "" {
			return err
		}
	}
	if workspace.ID == "" {
		workspace = slp.Workspace{ID: pane.WorkspaceID, Server: k.layout.Server}
	}
	if err := k.renamePane(pane.ID, mark(g, seat)); err != nil {
		return err
	}
	if seat.Name != slp.Runtime { // which is typed no line, and may be claiming its launch by now
		l := k.launch(seat)
		k.launchMutex.Lock()
		l.boundHere = true
		k.launchMutex.Unlock()
	}
	return k.edit(seat, func(g *slp.Generation, seat *slp.Seat) {
		seat.PaneID = pane.ID
		seat.FirstPaneID = pane.ID
		seat.TerminalID = pane.TerminalID
		seat.Server = k.layout.Server
		g.Workspace = workspace
		// The time that its worktree took is not the launch's.
		if g.Branch.Name != "" && seat.State == slp.Starting {
			seat.Since = k.now()
		}
	})
}

func (k *keeper) failToOpen(seat *slp.Seat, err error) error {
	return k.fail(seat, "", slp.Trouble{Kind: slp.TroubleOther, Detail: slp.Shorten(err.Error(), slp.SummaryLength)})
}

func (k *keeper) create(g *slp.Generation, seat *slp.Seat) (pane herdr.Pane, err error) {
	if seat.Name == slp.Runtime {
		return k.createRuntime(g)
	}
	cwd := g.Project // a worktree's pane moves on from there: see shell.Start.VisitLine
	env := map[string]string{slp.EnvLauncher: k.env.Room.Launcher()}
	if g.Workspace.ID == "" {
		pane, err = k.herdr.CreateWorkspace(mark(g, seat), cwd, env)
	} else {
		pane, err = k.herdr.CreateTab(g.Workspace.ID, mark(g, seat), cwd, env)
	}
	k.layoutChanged()
	return pane, err
}

// createRuntime opens the runtime pane beside the Team Supervisor, or else beside any seat.
func (k *keeper) createRuntime(g *slp.Generation) (pane herdr.Pane, err error) {
	// A crash may have left a pane whose process has used this launch, or is about to.
	spent := g.RuntimePane.PID != 0
	for _, left := range k.layout.stale(g) {
		if left.Label == plugin.RuntimeTitle {
			spent = true
			err = errors.Join(err, k.close(left))
		}
	}
	if spent {
		return pane, errors.Join(k.reopen(&g.RuntimePane), err)
	}
	at := slices.IndexFunc(g.Seats, func(s slp.Seat) bool { return s.State != slp.Gone })
	if at < 0 {
		return pane, &herdr.Error{Code: "pane_not_found", Message: "the team has no pane to open it beside"}
	}
	if g.Seats[at].PaneID == "" {
		return pane, nil
	}
	pane, err = k.herdr.OpenPluginPane(plugin.ID, plugin.RuntimePane, g.Seats[at].PaneID, map[string]string{
		slp.EnvTeam: g.ID, slp.EnvGeneration: strconv.Itoa(g.Number), slp.EnvInstance: g.RuntimePane.Instance,
	})
	k.layoutChanged()
	return pane, err
}

// closeStale closes the panes of earlier launches, once their successors hold the workspace open.
func (k *keeper) closeStale() (err error) {
	g := k.team.View().Generation
	if k.layoutOutdated() {
		k.callAgain(0)
		return nil
	}
	if slices.ContainsFunc(g.Seats, func(s slp.Seat) bool { return s.State != slp.Gone && s.TerminalID == "" }) {
		return nil
	}
	for _, pane := range k.layout.stale(g) {
		k.callAgain(0)
		spared, failed := k.spareStale(pane)
		if !spared && failed == nil {
			failed = k.close(pane)
		}
		err = cmp.Or(err, failed)
	}
	return err
}
