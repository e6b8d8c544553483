package supervisor

import (
	"time"

	"maestro/plugin/deliver/linkserver"
	"maestro/runtime/link"
	"maestro/runtime/slp"
)

// interruptAgain is how long a turn may outlast its interrupt before it gets another.
const interruptAgain = time.Second

// guardState is what a loop remembers of the budget, the pause and its refusals.
type guardState struct {
	// pausedAt is when this loop found the team paused. It is zero while the team is not.
	pausedAt      time.Time
	interruptedAt map[slp.Actor]time.Time
	// askedAt is when each open approval was first seen, and typedAt when each seat was first seen without its link.
	askedAt map[string]time.Time
	typedAt map[string]time.Time
}

// guardSpending pauses a team that has used up its budget, and keeps a paused one still. It
// comes first in a pass and asks nothing of Herdr, since seats spend while Herdr hangs.
func (l *loop) guardSpending(now time.Time) error {
	if l.team.View().StopBegun() {
		l.guardStop(now)
		return nil
	}
	usedUp, err := l.checkBudget(now)
	paused := usedUp || l.team.View().Paused()
	wasPaused := !l.guards.pausedAt.IsZero()
	if !paused && !wasPaused {
		return err
	}
	if !paused {
		l.guards.pausedAt = time.Time{}
	} else if !wasPaused {
		l.guards.pausedAt = now
	}
	l.restartTimers(now)
	l.haltSeats(paused, now)
	return err
}

// guardStop holds a stopping team to its budget. It is past pausing, but a pane that will not
// close may keep its seats alive for long.
func (l *loop) guardStop(now time.Time) {
	if l.team.View().Budget.UsedUpBy(l.countSpent(now)) {
		l.haltSeats(true, now)
	}
}

// restartTimers has each of attention's timers begin now at the earliest.
func (l *loop) restartTimers(now time.Time) {
	if !l.observed.Since.IsZero() {
		l.observed.Since = now
	}
}

// haltSeats interrupts each linked seat's turn, and keeps it from beginning a model request. Once
// the pause is over, it lets them again.
func (l *loop) haltSeats(paused bool, now time.Time) {
	view := l.team.View()
	for i := range view.Seats {
		seat := &view.Seats[i]
		seatLink := l.links.of(seat)
		if seatLink == nil {
			continue
		}
		seatLink.Halt(paused)
		if !paused || seat.State == slp.Gone || seatLink.Silent() {
			continue
		}
		if l.needsInterrupt(seat.Name, seatLink.Status(), now) {
			l.interrupt(seat.Name, seatLink, now)
		}
	}
}

func (l *loop) interrupt(name slp.Actor, seatLink *linkserver.Link, now time.Time) {
	_ = seatLink.Interrupt() // it goes out even if it cannot be saved
	l.guards.interruptedAt[name] = now
}

// needsInterrupt reports whether a seat of a paused team may be spending. Any activity but idle
// may hide a subagent that works on.
func (l *loop) needsInterrupt(name slp.Actor, status link.Status, now time.Time) bool {
	last := l.guards.interruptedAt[name]
	pausedAt := l.guards.pausedAt
	isNew := last.Before(status.Since) || last.Before(pausedAt)
	hasReplied := status.RepliedAt.After(last) && status.RepliedAt.After(pausedAt)
	switch activity := status.State.Activity; {
	case activity == link.Working:
		return isNew || now.Sub(last) >= interruptAgain
	case len(status.Approvals) > 0:
		return isNew || hasReplied
	case activity == link.Asking: // a question costs nothing while it waits
		return hasReplied
	case activity == link.Idle, activity == "":
		return false
	}
	return isNew || hasReplied
}

// trackInterrupted notes which seats a pause has cut short, and wakes those once it is over.
func (l *loop) trackInterrupted() error {
	view := l.team.View()
	var due []slp.Actor
	for i := range view.Seats {
		seat := &view.Seats[i]
		newlyInterrupted := view.Paused() && !seat.Interrupted && l.cutShort(seat)
		if newlyInterrupted || !view.Paused() && seat.Interrupted {
			due = append(due, seat.Name)
		}
	}
	if len(due) == 0 {
		return nil
	}
	if !view.Paused() {
		// A crash after this commit repeats it, which is harmless.
		if err := l.wakeSeats(due, "the pause is over"); err != nil {
			return err
		}
	}
	return l.team.Edit(view.Generation, func(g *slp.Generation) bool {
		for _, name := range due {
			g.Seat(name).Interrupted = view.Paused()
		}
		return true
	})
}

// cutShort reports whether a seat of a paused team has had a turn or an interrupt, or has been launched without the one that its work needs.
func (l *loop) cutShort(seat *slp.Seat) bool {
	seen := l.observed.Seats[seat.Name]
	inTurn := seen.Activity == slp.ActivityWorking || seen.Activity == slp.ActivityDialog
	hadTurn := !l.guards.pausedAt.IsZero() && !seen.LastActiveAt().Before(l.guards.pausedAt)
	// An interrupt also ends the subagents of a seat that is in no turn.
	interrupted := !l.guards.pausedAt.IsZero() && !l.guards.interruptedAt[seat.Name].Before(l.guards.pausedAt)
	return inTurn || hadTurn || interrupted || seat.Launching() && l.team.View().Concern(seat.Name) != nil
}

func (l *loop) wakeSeats(names []slp.Actor, why string) error {
	return l.changeTeam(func(change *slp.Change) {
		for _, name := range names {
			if change.Seat(name).State != slp.Gone {
				change.Wake(name, why)
			}
		}
	})
}
