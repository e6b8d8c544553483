package supervisor

import (
	"slices"
	"time"

	"maestro/plugin/herdr"
	"maestro/runtime/show"
	"maestro/runtime/slp"
)

// lossGrace is how long a seat must stay missing. When Herdr or the machine goes down, the
// seats die a moment before the server does, and those are to be restored, not mourned.
const lossGrace = 500 * time.Millisecond

// followWorkspace records the workspace's id once it is verified on this run of the server.
func (k *keeper) followWorkspace() error {
	g := k.team.View().Generation
	var verified slp.Workspace
	if workspace, found := k.layout.workspace(g); found {
		verified = slp.Workspace{ID: workspace.ID, Server: k.layout.Server}
	}
	if verified == g.Workspace {
		return nil
	}
	return k.team.Edit(g, func(g *slp.Generation) bool {
		g.Workspace = verified
		return true
	})
}

// check follows a launch through moves and handoffs, relaunches it after a restart, and
// notices its end.
func (k *keeper) check(seat *slp.Seat, hints hints) error {
	pane, found := k.layout.locate(k.team.View().Generation, seat)
	switch {
	case seat.State == slp.Gone:
		return k.rebind(seat, pane)
	case seat.TerminalID == "":
		return nil
	case seat.Server != k.layout.Server:
		return k.followNewServer(seat, pane, found)
	}
	l := k.launchState(seat)
	if found && !k.harnessExited(seat) {
		l.seenAt = k.layout.at
		l.missedAt = time.Time{}
		return k.rebind(seat, pane)
	}
	if l.missedAt.IsZero() {
		l.missedAt = k.env.Now()
	}
	if !hints.noGrace && k.layout.at.Sub(l.missedAt) < lossGrace {
		k.callAgain(lossGrace)
		return nil
	}
	trouble := slp.Trouble{Kind: slp.TroublePaneClosed}
	if found {
		trouble = slp.Trouble{Kind: slp.TroubleQuit, Detail: pane.ID}
	} else if slices.Contains(hints.exited, seat.PaneID) {
		trouble = slp.Trouble{Kind: slp.TroublePaneExited}
	}
	if seat.Launching() {
		return k.fail(seat, pane.ID, trouble)
	}
	return k.lose(seat, pane.ID, trouble, l.seenAt)
}

// followNewServer keeps a seat that has lived through a handoff, and reopens any other.
func (k *keeper) followNewServer(seat *slp.Seat, pane herdr.Pane, found bool) error {
	var pids []int
	if found && seat.PID != 0 && !k.harnessExited(seat) {
		var err error
		pids, err = k.herdr.Foreground(pane.ID)
		if err != nil && !herdr.Refused(err) {
			return err
		}
	}
	if !slices.Contains(pids, seat.PID) {
		// Herdr's own resume drops every flag, so the pane is always replaced.
		return k.restore(seat)
	}
	// A live handoff keeps the processes, and loses their screens.
	k.env.Processes.Repaint(seat.PID)
	hub := k.team.View().HubTarget.PID
	if seat.Name == slp.Supervisor && hub != 0 {
		k.env.Processes.Repaint(hub)
	}
	return k.rebind(seat, pane)
}

// rebind binds a seat to where its pane now is, if it is anywhere.
func (k *keeper) rebind(seat *slp.Seat, pane herdr.Pane) error {
	sameTerminal := seat.TerminalID == pane.TerminalID && seat.Server == k.layout.Server
	if seat.PaneID == pane.ID && (pane.ID == "" || sameTerminal) {
		return nil
	}
	return k.edit(seat, func(_ *slp.Generation, seat *slp.Seat) {
		seat.PaneID = pane.ID
		seat.TerminalID = pane.TerminalID
		seat.Server = k.layout.Server
	})
}

// lose ends a launch that was ready. seenAt is when it was last known to live.
func (k *keeper) lose(seat *slp.Seat, pane string, trouble slp.Trouble, seenAt time.Time) error {
	// The note comes first and is written once, so a crash between the two stores loses neither.
	if seat.Name != slp.Runtime {
		if err := k.noteLoss(seat, trouble); err != nil {
			return err
		}
	}
	seenNotice := 0
	for _, n := range k.team.View().Notices {
		if !n.At.After(seenAt) {
			seenNotice = n.ID
		}
	}
	k.callAgain(0) // a later notice may already call it back
	return k.edit(seat, func(_ *slp.Generation, seat *slp.Seat) {
		seat.Apply(slp.SeatEnded, trouble, k.now())
		seat.PaneID = pane
		seat.SeenNotice = seenNotice
	})
}

func (k *keeper) noteLoss(seat *slp.Seat, trouble slp.Trouble) error {
	how := slp.PaneExited
	if trouble.Kind == slp.TroublePaneClosed {
		how = slp.PaneClosed
	}
	request := "lost " + seat.Instance
	return noteOnce(k.team, k.env.Now, request, func(change *slp.Change, card *slp.Item) {
		change.RecordLoss(card, seat.Name, how, request)
	})
}

// fail ends a launch that never became ready. Its pane, if it has one, stays for the human to read.
func (k *keeper) fail(seat *slp.Seat, pane string, trouble slp.Trouble) error {
	// Once the seat is gone no pass comes here again, so the alert must be stored first.
	if err := k.alert(seat, "did not start: "+show.Trouble(trouble)); err != nil {
		return err
	}
	return k.edit(seat, func(_ *slp.Generation, seat *slp.Seat) {
		if !seat.Apply(slp.SeatEnded, trouble, k.now()) {
			return
		}
		seat.PaneID = pane
		seat.SeenNotice = k.team.View().LastNotice
		seat.Failures++
		if pane != "" && k.harnessExited(seat) {
			seat.Quits++
		}
	})
}

// An alert is what the seat above has been told about a launch.
type alert struct{ instance, text string }

// alert tells the seat above of a launch's trouble, unless team start is there to say it.
func (k *keeper) alert(seat *slp.Seat, what string) error {
	startWaits := seat.Name.Role() != slp.RolePeer && seat.Launches == 1
	if seat.Name == slp.Runtime || startWaits {
		return nil
	}
	k.alertMutex.Lock()
	defer k.alertMutex.Unlock()
	// The step that follows an alert may fail, and then each pass comes here again.
	this := alert{instance: seat.Instance, text: what}
	if k.alerted[seat.Name] == this {
		return nil
	}
	above := seat.Name.Above()
	err := commit(k.team, k.env.Now, func(change *slp.Change) {
		change.Drop(func(n *slp.Notice) bool { return n.Kind == slp.Absent && n.About == seat.Name && n.To == above })
		change.Alert(slp.Notice{Kind: slp.Absent, To: above, About: seat.Name}, slp.Summary(what))
	})
	if err != nil {
		return err
	}
	k.alerted[seat.Name] = this
	return nil
}

// called reports whether a teammate has sent a gone seat a notice since it was last seen.
// Short of that it stays gone: a person may have meant it.
func called(view *slp.Team, seat *slp.Seat) bool {
	return slices.ContainsFunc(view.Notices, func(n *slp.Notice) bool { return seat.CalledBy(n) && !view.Dormant(n) })
}

func (k *keeper) reopenIfCalled(seat *slp.Seat) error {
	if !called(k.team.View(), seat) {
		return nil
	}
	return k.reopen(seat)
}

func (k *keeper) reopen(seat *slp.Seat) error {
	return k.edit(seat, func(g *slp.Generation, seat *slp.Seat) { g.Reopen(seat, k.env.Random, k.now()) })
}

// restore reopens a seat after a restart. One that had answered and has no work need not answer again.
func (k *keeper) restore(seat *slp.Seat) error {
	rests := seat.Name != slp.Runtime && k.team.View().Concern(seat.Name) == nil
	return k.edit(seat, func(g *slp.Generation, seat *slp.Seat) {
		proven := seat.Answered() || seat.Unprompted
		g.Reopen(seat, k.env.Random, k.now())
		seat.Unprompted = proven && rests
	})
}
