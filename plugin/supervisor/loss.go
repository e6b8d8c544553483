package supervisor

import (
	"cmp"
	"slices"
	"time"

	"maestro/plugin/herdr"
	"maestro/runtime/slp"
	"maestro/store"
)

// lossGrace is how long a seat must stay missing. When Herdr or the machine goes down, the
// seats die a moment before the server does, and those are to be restored, not mourned.
const lossGrace = 500 * time.Millisecond

// followWorkspace records the workspace's id once it is verified on this run of the server.
func (k *Keeper) followWorkspace() error {
	g := k.Team.View().Generation
	var verified slp.Workspace
	if workspace, found := k.Layout.workspace(g); found {
		verified = slp.Workspace{ID: workspace.ID, Server: k.Layout.Server}
	}
	if verified == g.Workspace {
		return nil
	}
	return k.Team.Edit(g, func(g *slp.Generation) bool { g.Workspace = verified; return true })
}

// check follows a launch through moves and handoffs, relaunches it after a restart, and
// notices its end.
func (k *Keeper) check(seat *slp.Seat, hints Hints) error {
	pane, found := k.Layout.Locate(k.Team.View().Generation, seat)
	switch {
	case seat.State == slp.Gone:
		return k.follow(seat, pane)
	case seat.TerminalID == "":
		return nil
	case seat.Server != k.Layout.Server:
		var pids []int
		var err error
		if found && seat.PID != 0 && k.Alive(seat.PID) {
			if pids, err = k.Herdr.Foreground(pane.ID); err != nil && !herdr.Refused(err) {
				return err
			}
		}
		if slices.Contains(pids, seat.PID) {
			// A live handoff keeps the processes, and loses their screens and the sidebar's text.
			k.Repaint(seat.PID)
			if hub := k.Team.View().HubTarget.PID; seat.Name == slp.Supervisor && hub != 0 {
				k.Repaint(hub)
			}
			return k.follow(seat, pane)
		}
		// Herdr's own resume drops every flag, so the pane is always replaced.
		return k.reopen(seat)
	}
	l := k.launch(seat)
	if found && (seat.PID == 0 || k.Alive(seat.PID)) {
		l.seenAt, l.missedAt = k.Layout.At, time.Time{}
		return k.follow(seat, pane)
	}
	l.missedAt = cmp.Or(l.missedAt, k.Now())
	if !hints.Hasty && k.Layout.At.Sub(l.missedAt) < lossGrace {
		k.callAgain(lossGrace)
		return nil
	}
	how := slp.PaneClosed
	if found || slices.Contains(hints.Exited, seat.PaneID) {
		how = slp.PaneExited
	}
	return k.lose(seat, pane.ID, how, l.seenAt)
}

// spare takes the mark off the pane in which a seat's harness has quit, if a person has since
// started something in its shell. From then on it is that person's pane.
func (k *Keeper) spare(seat slp.Actor, pane herdr.Pane) (spared bool, err error) {
	if spared, err = k.Herdr.HasJob(pane.ID); spared {
		return true, k.changed(k.Herdr.RenamePane(pane.ID, "was "+string(seat)))
	} else if herdr.Refused(err) {
		return false, nil
	}
	return false, err
}

// spareStale is spare for a pane of an earlier launch.
func (k *Keeper) spareStale(pane herdr.Pane) (spared bool, err error) {
	for _, seat := range k.Team.View().Bindings() {
		if seat.Deserted == pane.TerminalID {
			return k.spare(seat.Name, pane)
		}
	}
	return false, nil
}

// follow rebinds a seat to where its pane now is, if it is anywhere.
func (k *Keeper) follow(seat *slp.Seat, pane herdr.Pane) error {
	if seat.PaneID == pane.ID && (pane.ID == "" || seat.TerminalID == pane.TerminalID && seat.Server == k.Layout.Server) {
		return nil
	}
	return k.edit(seat, func(_ *slp.Generation, seat *slp.Seat) {
		seat.PaneID, seat.TerminalID, seat.Server = pane.ID, pane.TerminalID, k.Layout.Server
	})
}

func (k *Keeper) lose(seat *slp.Seat, pane string, how slp.Flag, seenAt time.Time) error {
	trouble := "its pane was closed"
	if pane != "" {
		trouble = "its harness quit in pane " + pane
	} else if how == slp.PaneExited {
		trouble = "its pane exited"
	}
	if seat.Launching() {
		return k.fail(seat, pane, trouble)
	}
	// The note comes first and is written once, so a crash between the two stores loses neither.
	if seat.Name != slp.Runtime {
		err := k.Team.Change(func(records *store.Records, view *slp.Team) (*slp.Change, error) {
			request := "lost " + seat.Instance
			noted, err := records.WrittenBy(request)
			card, cardErr := records.Item(view, view.Card)
			if err = cmp.Or(err, cardErr); err != nil || noted != 0 || card == nil {
				return nil, err
			}
			change := view.Change(k.Now())
			change.RecordLoss(card, seat.Name, how, request)
			return change, nil
		})
		if err != nil {
			return err
		}
	}
	k.callAgain(0) // a notice may already call it back
	return k.edit(seat, func(_ *slp.Generation, seat *slp.Seat) {
		seat.Become(slp.Gone, trouble, k.now())
		seat.PaneID, seat.SeenAt = pane, slp.Time{Time: seenAt}
	})
}

// fail ends a launch that never became ready. Its pane, if it has one, stays for the human to read.
func (k *Keeper) fail(seat *slp.Seat, pane, trouble string) error {
	return cmp.Or(k.alert(seat, "did not start: "+trouble), k.edit(seat, func(_ *slp.Generation, seat *slp.Seat) {
		seat.Become(slp.Gone, trouble, k.now())
		seat.PaneID, seat.SeenAt = pane, k.now()
		if seat.Failures++; seat.PID != 0 && pane != "" && !k.Alive(seat.PID) {
			seat.Quits++
		}
	}))
}

// alert tells the seat above of a launch's trouble, unless team start is there to say it.
func (k *Keeper) alert(seat *slp.Seat, what string) error {
	// The step that follows may fail, and then each pass comes here again.
	l := k.launch(seat)
	if seat.Name == slp.Runtime || seat.Name.Role() != slp.RolePeer && seat.Launches == 1 || l.alerted == what {
		return nil
	}
	err := k.Team.Change(func(_ *store.Records, view *slp.Team) (*slp.Change, error) {
		change, to := view.Change(k.Now()), seat.Name.Above()
		change.Drop(func(n *slp.Notice) bool { return n.Kind == slp.Absent && n.About == seat.Name && n.To == to })
		change.Alert(slp.Notice{Kind: slp.Absent, To: to, About: seat.Name}, slp.Summary(what))
		return change, nil
	})
	if err == nil {
		l.alerted = what
	}
	return err
}

// called reports whether a teammate has sent a gone seat a notice since it was last seen.
// Short of that it stays gone: a person may have meant it.
func called(view *slp.Team, seat *slp.Seat) bool {
	return slices.ContainsFunc(view.Notices, func(n *slp.Notice) bool { return seat.CalledBy(n) && !view.Dormant(n) })
}

func (k *Keeper) recall(seat *slp.Seat) error {
	if !called(k.Team.View(), seat) {
		return nil
	}
	return k.reopen(seat)
}

func (k *Keeper) reopen(seat *slp.Seat) error {
	return k.edit(seat, func(g *slp.Generation, seat *slp.Seat) { g.Reopen(seat, k.Random, k.now()) })
}
