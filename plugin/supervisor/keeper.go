package supervisor

import (
	"errors"
	"slices"
	"sync"
	"time"

	"maestro/plugin/herdr"
	"maestro/plugin/shell"
	"maestro/runtime/slp"
	"maestro/store"
)

// A keeper brings one generation's panes into line with the seats that the store wants. Start,
// repair, reopening and restore are all one method, converge. Both it and stop can go on from any
// point at which they were killed. Only the methods in claim.go and plan.go are called from outside its loop.
type keeper struct {
	env     Env
	team    *store.Team
	session *session
	herdr   Herdr
	meters  *meters
	links   *seatLinks

	// layout is the latest that converge saw. herdrUnreachable is set if it could not get one.
	layout           layout
	herdrUnreachable bool
	// changedAt is when the keeper last changed the layout: older snapshots mislead.
	changedAt time.Time
	// again is when converge wants to be called again.
	again   time.Time
	gitJobs map[string]*gitJob

	// launchMutex guards launches, and orders the launcher's line and the launcher's claim.
	launchMutex sync.Mutex
	launches    map[slp.Actor]*launch
	// filesMutex keeps a launch from writing files after a stop has removed them.
	filesMutex sync.RWMutex
	// alertMutex guards alerted, which holds the last alert about each seat.
	alertMutex sync.Mutex
	alerted    map[slp.Actor]alert
}

func newKeeper(env Env, team *store.Team, session *session, meters *meters) *keeper {
	return &keeper{
		env:      env,
		team:     team,
		session:  session,
		herdr:    session.herdr,
		meters:   meters,
		gitJobs:  map[string]*gitJob{},
		launches: map[slp.Actor]*launch{},
		alerted:  map[slp.Actor]alert{},
	}
}

// A launch is what is remembered, and not stored, about a seat's current launch. launchMutex guards
// boundHere, typed, missing and missingSince, which a launcher's request uses too. The rest is the loop's.
type launch struct {
	instance string
	// boundHere is set if this process has bound the pane, so that no earlier one has typed into it.
	boundHere bool
	// typed counts the launcher's lines, the last of them at typedAt.
	typed   int
	typedAt time.Time
	shell   shellQuestion
	// front has had the pane's terminal since frontSince.
	front      shell.Front
	frontSince time.Time
	// visiting is set while the latest line is a visit to the project.
	visiting bool
	// missing is set by a launcher that has found no harness, the first of them at missingSince.
	missing      bool
	missingSince time.Time
	// openedAt is when a runtime pane was first seen open.
	openedAt time.Time
	namedAt  time.Time
	// seenAt is when the seat was last known to live, and missedAt when it was first missed.
	seenAt   time.Time
	missedAt time.Time
}

// launchState returns what is remembered of the seat's current launch, which at first is nothing.
func (k *keeper) launchState(seat *slp.Seat) *launch {
	k.launchMutex.Lock()
	defer k.launchMutex.Unlock()
	l := k.launches[seat.Name]
	if l == nil || l.instance != seat.Instance {
		l = &launch{instance: seat.Instance}
		k.launches[seat.Name] = l
	}
	return l
}

// missing returns the seats whose panes have been missed, and not yet given up.
func (k *keeper) missing() map[slp.Actor]bool {
	missing := map[slp.Actor]bool{}
	for _, seat := range k.team.View().SeatsAndRuntimePane() {
		missing[seat.Name] = !k.launchState(seat).missedAt.IsZero()
	}
	return missing
}

// hints is what the loop knows that bears on a converge.
type hints struct {
	// notBefore is the time of the oldest layout that will do.
	notBefore time.Time
	// noGrace believes a loss at first sight, since somebody waits for the answer.
	noGrace bool
	// exited holds panes whose shells Herdr has said to have ended.
	exited []string
}

// converge takes the next steps. It returns when it wants to be called again, or zero if the
// panes are as they should be. An error from Herdr means unknown: nothing is concluded from it.
func (k *keeper) converge(hints hints) (time.Time, error) {
	k.again = time.Time{}
	if err := k.refresh(hints.notBefore); err != nil {
		return time.Time{}, err
	}
	if k.needsFreshLayout() {
		if err := k.refresh(k.env.Now()); err != nil {
			return time.Time{}, err
		}
	}

	// One seat's trouble holds up no other, so the errors are collected.
	var errs []error
	collect := func(err error) {
		if err != nil {
			errs = append(errs, err)
		}
	}
	eachSeat := func(step func(*slp.Seat) error) {
		for _, seat := range k.team.View().SeatsAndRuntimePane() {
			// An earlier step may have changed the seat.
			collect(step(k.team.View().Seat(seat.Name)))
		}
	}
	collect(k.rewindTimers())
	collect(k.recognise())
	collect(k.followWorkspace())
	eachSeat(func(seat *slp.Seat) error { return k.check(seat, hints) })
	eachSeat(k.reopenIfCalled)
	eachSeat(k.reopenForSetup)
	eachSeat(func(seat *slp.Seat) error {
		// A call that failed may yet have made the workspace, which only a fresh layout shows.
		if len(errs) > 0 && k.layoutOutdated() {
			return nil
		}
		return k.open(seat)
	})
	collect(k.closeStale())
	eachSeat(k.tend)
	return k.again, errors.Join(errs...)
}

// rewindTimers restarts the seats' timers that a clock's step back has left ahead.
func (k *keeper) rewindTimers() error {
	g := k.team.View().Generation
	if !g.TimersAhead(k.now()) {
		return nil
	}
	return k.team.Edit(g, func(g *slp.Generation) bool {
		g.RewindTimers(k.now())
		return true
	})
}

// refresh gets a layout that is no older than notBefore, nor than the keeper's last change.
func (k *keeper) refresh(notBefore time.Time) error {
	if k.changedAt.After(notBefore) {
		notBefore = k.changedAt
	}
	layout, err := k.session.layout(notBefore)
	k.herdrUnreachable = err != nil
	if err != nil {
		return err
	}
	k.layout = layout
	return nil
}

// needsFreshLayout reports whether a step is due that only a fresh layout may decide.
func (k *keeper) needsFreshLayout() bool {
	view := k.team.View()
	return slices.ContainsFunc(view.SeatsAndRuntimePane(), func(seat *slp.Seat) bool {
		if seat.State == slp.Gone {
			return called(view, seat)
		}
		_, found := k.layout.locate(view.Generation, seat)
		return !found || seat.Server != k.layout.Server || k.harnessExited(seat)
	})
}

// harnessExited reports whether the seat's harness has been launched, and has ended.
func (k *keeper) harnessExited(seat *slp.Seat) bool {
	return seat.PID != 0 && !k.env.Processes.Alive(seat.PID)
}

// layoutChanged follows each Herdr call that changes the layout, even one that seems to have failed.
func (k *keeper) layoutChanged() { k.changedAt = k.env.Now() }

func (k *keeper) layoutOutdated() bool { return k.changedAt.After(k.layout.at) }

func (k *keeper) close(pane herdr.Pane) error {
	defer k.layoutChanged()
	return k.layout.closePane(k.herdr, pane)
}

func (k *keeper) renamePane(id, label string) error {
	defer k.layoutChanged()
	return k.herdr.RenamePane(id, label)
}

func (k *keeper) callAgain(after time.Duration) {
	at := k.env.Now().Add(after)
	if k.again.IsZero() || at.Before(k.again) {
		k.again = at
	}
}

func (k *keeper) now() slp.Time { return slp.Time{Time: k.env.Now()} }

// edit changes a seat, unless its launch has been replaced meanwhile.
func (k *keeper) edit(seat *slp.Seat, change func(*slp.Generation, *slp.Seat)) error {
	return k.team.Edit(k.team.View().Generation, func(g *slp.Generation) bool {
		own := g.Seat(seat.Name)
		if own == nil || own.Instance != seat.Instance {
			return false
		}
		change(g, own)
		return true
	})
}
