package supervisor

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"maestro/runtime/slp"
	"maestro/store"
)

// interruptUncountedAgain spaces the interrupts of a seat whose link cannot tell whether it has stopped.
const interruptUncountedAgain = 5 * time.Second

// diskState is what a loop knows of writes that have failed.
type diskState struct {
	// refused holds those whose operations or links have failed to write since the disk last had room.
	refused map[slp.Actor]bool
	fault   error
}

// WriteFailed tells the team's loop of an operation that may have met a full disk.
func (s *Supervisor) WriteFailed(team *store.Team, seat slp.Actor) {
	l := s.loop(team)
	if l == nil {
		return
	}
	l.inbox.add(func(e *events) { e.failedWrites = append(e.failedWrites, seat) })
	l.wake()
}

// checkDisk returns the fault behind failed writes while it lasts. No timer runs meanwhile, so
// no seat is blamed for it, and afterwards the seats that met it are woken.
func (l *loop) checkDisk(failed []slp.Actor, ticked bool, now time.Time) error {
	disk := &l.disk
	for _, seat := range failed {
		disk.refused[seat] = true
	}
	unsaved := l.haltUncounted(now)
	isNew := len(failed) > 0 || unsaved != nil && disk.fault == nil
	if !isNew && (disk.fault == nil || !ticked) {
		return disk.fault
	}
	fault := cmp.Or(l.team.CheckDisk(), unsaved)
	if fault == nil && disk.fault != nil {
		l.restartTimers(now)
		fault = l.wakeSeats(slices.Sorted(maps.Keys(disk.refused)), "the disk has room again, so repeat what failed")
	}
	disk.fault = fault
	if fault == nil {
		clear(disk.refused)
	}
	return fault
}

// haltUncounted interrupts each seat whose link cannot save its tokens, since no budget would stop it.
// It returns the fault, if there is such a seat.
func (l *loop) haltUncounted(now time.Time) error {
	var fault error
	view := l.team.View()
	for i := range view.Seats {
		seat := &view.Seats[i]
		seatLink := l.links.of(seat)
		// A harness that has ended does not post its events again.
		if seatLink == nil || seat.State == slp.Gone || seatLink.Silent() {
			continue
		}
		err := seatLink.Unsaved()
		if err == nil {
			continue
		}
		fault = slp.Errorf(slp.StoreFailed, "%s is halted, since its tokens cannot be saved: %v", seat.Name, err).
			Hintf("make room on that disk, and the team goes on by itself")
		l.disk.refused[seat.Name] = true
		if now.Sub(l.guards.interruptedAt[seat.Name]) >= interruptUncountedAgain {
			l.interrupt(seat.Name, seatLink, now)
		}
	}
	return fault
}
