package supervisor

import (
	"maps"
	"slices"
	"time"

	"maestro/runtime/slp"
	"maestro/store"
)

// diskState is what a loop knows of writes that have failed.
type diskState struct {
	// refused holds those whose operations have failed since the disk last had room.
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
	if len(failed) == 0 && (disk.fault == nil || !ticked) {
		return disk.fault
	}
	fault := l.team.CheckDisk()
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
