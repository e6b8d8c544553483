package supervisor

import (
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
	if seat.State == slp.Gone || seat.TerminalID != "" || g.StopBegun() {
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
	if found {
		return k.bind(g, seat, pane)
	}
	pane, err = k.create(g, seat)
	switch {
	case herdr.Refused(err):
		return k.failToOpen(seat, err)
	case err != nil:
		return err
	case pane.ID == "":
		return nil // the runtime pane has to wait
	}
	return k.bind(g, seat, pane)
}

// bind labels a pane as the launch's, and stores where it is.
func (k *keeper) bind(g *slp.Generation, seat *slp.Seat, pane herdr.Pane) error {
	workspace := g.Workspace
	if workspace.ID == "" {
		workspace = slp.Workspace{ID: pane.WorkspaceID, Server: k.layout.Server}
	}
	if err := k.renamePane(pane.ID, mark(g, seat)); err != nil {
		return err
	}
	// The runtime pane is typed no line, and may be claiming its launch by now.
	if seat.Name != slp.Runtime {
		l := k.launchState(seat)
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

// createRuntime opens the runtime pane beside the Team Supervisor, or else beside any seat. It
// returns no pane if that has to wait for a later pass.
func (k *keeper) createRuntime(g *slp.Generation) (herdr.Pane, error) {
	// A crash may have left a pane whose process has used this launch, or is about to.
	leftovers := slices.DeleteFunc(k.layout.stale(g), func(pane herdr.Pane) bool { return pane.Label != plugin.RuntimeTitle })
	if len(leftovers) > 0 || g.RuntimePane.PID != 0 {
		return herdr.Pane{}, k.relaunchRuntime(g, leftovers)
	}
	at := slices.IndexFunc(g.Seats, func(s slp.Seat) bool { return s.State != slp.Gone })
	if at < 0 {
		return herdr.Pane{}, &herdr.Error{Code: "pane_not_found", Message: "the team has no pane to open it beside"}
	}
	beside := g.Seats[at].PaneID
	if beside == "" {
		return herdr.Pane{}, nil
	}
	env := map[string]string{slp.EnvTeam: g.ID, slp.EnvGeneration: strconv.Itoa(g.Number), slp.EnvInstance: g.RuntimePane.Instance}
	defer k.layoutChanged()
	return k.herdr.OpenPluginPane(plugin.ID, plugin.RuntimePane, beside, env)
}

func (k *keeper) relaunchRuntime(g *slp.Generation, leftovers []herdr.Pane) error {
	var errs []error
	for _, pane := range leftovers {
		errs = append(errs, k.close(pane))
	}
	errs = append(errs, k.reopen(&g.RuntimePane))
	return errors.Join(errs...)
}

// closeStale closes the panes of earlier launches, once their successors hold the workspace open.
func (k *keeper) closeStale() error {
	g := k.team.View().Generation
	if k.layoutOutdated() {
		k.callAgain(0)
		return nil
	}
	awaitsPane := func(s slp.Seat) bool { return s.State != slp.Gone && s.TerminalID == "" }
	if slices.ContainsFunc(g.Seats, awaitsPane) {
		return nil
	}
	var errs []error
	for _, pane := range k.layout.stale(g) {
		k.callAgain(0)
		errs = append(errs, k.closeUnlessInUse(pane))
	}
	return errors.Join(errs...)
}
