package supervisor

import (
	"time"

	"maestro/plugin/herdr"
	"maestro/runtime/slp"
)

const (
	// runtimeTimeout bounds the start of the runtime pane, which waits on no model.
	runtimeTimeout = 15 * time.Second
	// namingPatience is how long Herdr's detection of a ready agent is waited for.
	namingPatience = 5 * time.Second
)

// tend keeps a bound launch going: its labels, its launcher's line, its agent's name.
func (k *keeper) tend(seat *slp.Seat) error {
	g := k.team.View().Generation
	pane, found := k.layout.locate(g, seat)
	if seat.State == slp.Gone || !found || seat.TerminalID != pane.TerminalID {
		return nil
	}
	if pane.Label != mark(g, seat) && !k.layoutOutdated() {
		if err := k.renamePane(pane.ID, mark(g, seat)); err != nil {
			return err
		}
	}
	if seat.Name == slp.Runtime {
		return k.tendRuntime(seat, pane)
	}
	if err := k.nameTab(g, seat, pane); err != nil {
		return err
	}
	if seat.PID == 0 {
		return k.startLauncher(seat)
	}
	return k.nameAgent(seat, pane)
}

func (k *keeper) tendRuntime(seat *slp.Seat, pane herdr.Pane) error {
	l := k.launchState(seat)
	if l.openedAt.IsZero() {
		l.openedAt = k.env.Now()
	}
	if seat.Launching() && k.env.Now().Sub(l.openedAt) > runtimeTimeout {
		return k.fail(seat, pane.ID, slp.Trouble{Kind: slp.TroubleNoReport})
	}
	return nil
}

// nameTab gives a new tab its seat's name, once the pane has taken over the tab's mark.
func (k *keeper) nameTab(g *slp.Generation, seat *slp.Seat, pane herdr.Pane) error {
	for _, tab := range k.layout.Tabs {
		if tab.ID != pane.TabID || tab.Label == string(seat.Name) || pane.Label == "" {
			continue
		}
		if tagIn(tab.Label) == g.Tag || seat.PID == 0 {
			err := k.herdr.RenameTab(tab.ID, string(seat.Name))
			k.layoutChanged()
			return err
		}
	}
	return nil
}

// nameAgent names the agent once Herdr has detected it, and again whenever Herdr forgets.
func (k *keeper) nameAgent(seat *slp.Seat, pane herdr.Pane) error {
	l := k.launchState(seat)
	if pane.Name == seat.AgentName || l.namedAt.After(k.layout.at) || k.env.Processes.Suspended(seat.PID) {
		return nil
	}
	err := k.herdr.RenameAgent(pane.ID, seat.AgentName)
	switch {
	case err == nil:
		l.namedAt = k.env.Now()
	case herdr.Is(err, "agent_name_taken") && len(k.layout.stale(k.team.View().Generation)) == 0:
		k.callAgain(0)
		return k.edit(seat, func(g *slp.Generation, seat *slp.Seat) {
			seat.AgentName = slp.AgentName(seat.Name, g.ID, k.env.Random()[:4])
		})
	case !herdr.Refused(err):
		return err
	case k.env.Now().Sub(seat.Since.Time) < namingPatience:
		k.callAgain(100 * time.Millisecond)
	}
	return nil
}
