package supervisor

import (
	"context"
	"errors"
	"maps"
	"sync/atomic"
	"time"

	"maestro/plugin/notify"
	"maestro/runtime/attention"
	"maestro/runtime/slp"
	"maestro/store"
)

const (
	// Events are only reasons to look again, so each loop also looks every tick.
	tick = 2 * time.Second
	// briefAbsence is the longest that Herdr may be away without the timers starting afresh.
	briefAbsence = 30 * time.Second
	panicPause   = 30 * time.Second
	// replyFirst lets the caller that woke a loop have the processor until it has its reply.
	replyFirst = 2 * time.Millisecond
	// sidebarPause lets a seat's run of commands end first, and the seat that they wake get to its
	// model, since each change there runs a hook.
	sidebarPause = 200 * time.Millisecond
	// rememberedExits bounds loop.exited.
	rememberedExits = 16
)

// A loop runs one generation, in passes. See supervise for what a pass does.
type loop struct {
	env     Env
	team    *store.Team
	number  int
	session *session
	keeper  *keeper
	meters  *meters
	links   *seatLinks
	dropped *droppedNotices
	joins   *hubJoins

	// Other goroutines leave events in the inbox, and wake the loop.
	inbox inbox
	woken chan struct{}
	// passView is the team as the latest pass found it, and last is that pass's result.
	passView atomic.Pointer[slp.Team]
	last     atomic.Pointer[Pass]
	// passes and allPasses fire after each pass. All loops share allPasses.
	passes    signal
	allPasses *signal

	// Only the loop's own goroutine uses the rest.
	notifier *notify.Notifier
	observed attention.Observations
	watch    watchState
	offers   map[slp.Actor]offerWatch
	delivery deliveryState
	channels channelState
	guards   guardState
	disk     diskState
	// keepsAwake is set while the team keeps the machine from sleeping.
	keepsAwake bool
	// exited holds panes whose shells Herdr has said to have ended.
	exited   []string
	tickedAt time.Time
	// sidebarAt is when the sidebar may next be changed.
	sidebarAt time.Time
	// next is when the next pass is due.
	next time.Time
	// failingSince is when the passes began to fail, and unreachableSince when they began to get no layout.
	failingSince     time.Time
	unreachableSince time.Time
}

func newLoop(env Env, team *store.Team, number int, session *session, allPasses *signal, dropped *droppedNotices, joins *hubJoins) *loop {
	links := &seatLinks{server: env.Links, room: env.Room, generation: team.View().Generation}
	meters := &meters{links: links}
	l := &loop{
		env:       env,
		team:      team,
		number:    number,
		session:   session,
		keeper:    newKeeper(env, team, session, meters),
		links:     links,
		meters:    meters,
		dropped:   dropped,
		joins:     joins,
		inbox:     inbox{pending: newEvents()},
		woken:     make(chan struct{}, 1),
		allPasses: allPasses,
		notifier:  notify.New(session.herdr),
		observed:  noObservations(),
		guards:    guardState{interruptedAt: map[slp.Actor]time.Time{}},
		disk:      diskState{refused: map[slp.Actor]bool{}},
		watch:     watchState{lookedAt: map[slp.Actor]time.Time{}, repaintAt: map[slp.Actor]time.Time{}, conversations: map[slp.Actor]string{}},
	}
	links.changed = l.wake
	l.keeper.links = links
	l.last.Store(&Pass{})
	return l
}

func noObservations() attention.Observations {
	return attention.Observations{Seats: map[slp.Actor]attention.Observation{}}
}

// run makes passes until the generation is over, or ctx ends.
func (l *loop) run(ctx context.Context) {
	for ctx.Err() == nil {
		next := l.guardedPass()
		if next.IsZero() {
			return
		}
		select {
		case <-ctx.Done():
		case <-l.woken:
			time.Sleep(replyFirst)
		case <-time.After(next.Sub(l.env.Now())):
		}
	}
}

// guardedPass keeps one team's panic from ending the supervision of all.
func (l *loop) guardedPass() (next time.Time) {
	defer func() {
		cause := recover()
		if cause == nil {
			return
		}
		fault := Panicked(l.env.Log, l.env.Room, cause)
		observed := attention.Observations{Fault: fault}
		l.env.Outbox.Post(l.team.View(), []slp.Need{attention.FaultNeed(fault)})
		l.keepAwake(false)
		l.publish(Pass{Observations: observed, Began: l.env.Now(), syncs: l.inbox.take().syncs})
		next = l.env.Now().Add(panicPause)
	}()
	return l.pass()
}

// pass does all that is due, and returns when to come again: zero once the generation is over.
func (l *loop) pass() time.Time {
	began := l.env.Now()
	events := l.inbox.take()
	l.passView.Store(l.team.View())
	l.next = began.Add(tick)
	l.observed.NotifyFailure = l.env.Outbox.Failure(l.team.View().ID)

	var settled bool
	var err error
	if l.notYetStopped() {
		settled, err = l.supervise(events, began)
	}
	if !l.notYetStopped() {
		l.dropChannels()
		if !l.over() {
			err = l.sendNotices()
		}
	}
	l.noteFault(err)

	result := Pass{Began: began, Settled: settled, syncs: events.syncs}
	if l.unreachableSince.IsZero() {
		result.Observations = l.observed
		result.Seats = maps.Clone(l.observed.Seats)
	} else {
		result.Fault = l.observed.Fault
		result.Spent = l.observed.Spent
	}
	result.NotifyFailure = l.observed.NotifyFailure
	l.callHuman(result.Observations, began)
	l.publish(result)
	if l.over() {
		return time.Time{}
	}
	return l.next
}

// supervise is a pass over a generation that has yet to stop: bring the panes into line with the
// store, attend to the seats, and tell the human. It reports whether the panes are as they should be.
// A step that fails holds up only those that depend on it.
func (l *loop) supervise(events events, began time.Time) (bool, error) {
	ticked := began.Sub(l.tickedAt) >= tick
	if ticked {
		l.tickedAt = began
	}
	l.next = l.tickedAt.Add(tick)
	l.serveChannels(began)
	budgetErr := l.guardSpending(began)
	storeErr := l.checkDisk(events.failedWrites, ticked, began)
	if l.team.View().StopBegun() {
		return false, l.stop()
	}

	if storeErr == nil {
		storeErr = l.finishFollowUps(ticked)
	}
	again, paneErr := l.keeper.converge(l.hints(events, began, ticked))
	stopJustBegun := l.team.View().StopBegun()
	if stopJustBegun || !l.trackHerdr(began) {
		return false, paneErr
	}
	if paneErr == nil {
		l.comeAt(again)
	}

	seatErr := l.watchSeats(events, began)
	// If a pause has ended during this pass, the seats are halted until the next.
	stillHalted := !l.guards.pausedAt.IsZero() && !l.team.View().Paused()
	if storeErr == nil && !stillHalted {
		storeErr = l.sendNotices()
	}
	if storeErr == nil && ticked {
		storeErr = l.forgetSettledTrust()
	}
	l.observed.Fault = slp.AsError(storeErr)
	needsErr := l.showNeeds(events, ticked, began)
	return again.IsZero(), errors.Join(storeErr, paneErr, budgetErr, seatErr, needsErr)
}

// stop has the keeper go on with a stop that has begun.
func (l *loop) stop() error {
	again, err := l.keeper.stop()
	if err == nil {
		l.comeAt(again)
	}
	return err
}

// watchSeats observes the seats, and acts on what it sees of them.
func (l *loop) watchSeats(events events, now time.Time) error {
	var errs []error
	errs = append(errs, l.observe(events))
	l.closeOffers()
	errs = append(errs, l.refuseApprovals(now))
	errs = append(errs, l.trackInterrupted())
	errs = append(errs, l.judgeSeats())
	return errors.Join(errs...)
}

// showNeeds works out what needs the human, and shows it in Herdr once the seats' commands have paused.
func (l *loop) showNeeds(events events, ticked bool, now time.Time) error {
	needs := attention.NeedsHuman(l.team.View(), l.observed)
	l.readLastLines(needs)
	if len(events.heard) > 0 {
		l.sidebarAt = now.Add(sidebarPause)
	}
	if !ticked && now.Before(l.sidebarAt) {
		l.comeAt(l.sidebarAt)
		return nil
	}
	return l.showInHerdr(needs)
}

// finishFollowUps finishes a write that spans both stores. At each tick it also finds a project store
// that has vanished or come back.
func (l *loop) finishFollowUps(ticked bool) error {
	view := l.team.View()
	due := ticked || view.Card == 0 || l.env.Ops.FollowUpDue(l.team)
	if !due {
		return nil
	}
	return l.env.Ops.FinishFollowUps(l.team)
}

func (l *loop) hints(events events, began time.Time, ticked bool) hints {
	l.exited = l.exited[max(len(l.exited)-rememberedExits, 0):]
	l.exited = append(l.exited, events.exited...)
	h := hints{noGrace: events.callerWaits, exited: l.exited}
	if events.freshLayout {
		h.notBefore = began
	} else if ticked {
		h.notBefore = began.Add(-l.session.layoutAge())
	}
	return h
}

// trackHerdr reports whether Herdr has answered in this pass, and keeps track of its absences.
func (l *loop) trackHerdr(now time.Time) bool {
	if l.keeper.herdrUnreachable {
		if l.unreachableSince.IsZero() {
			l.unreachableSince = now
		}
		return false
	}
	// What was seen before a long absence says nothing now.
	if !l.unreachableSince.IsZero() && now.Sub(l.unreachableSince) > briefAbsence {
		spent := l.observed.Spent
		l.observed = noObservations()
		l.observed.Spent = spent
	}
	l.unreachableSince = time.Time{}
	if l.observed.Since.IsZero() {
		l.observed.Since = now
	}
	return true
}

func (l *loop) publish(result Pass) {
	l.last.Store(&result)
	l.passes.fire()
	l.allPasses.fire()
}

// comeAt has the next pass come no later than at, unless that is zero.
func (l *loop) comeAt(at time.Time) {
	if !at.IsZero() && at.Before(l.next) {
		l.next = at
	}
}

// notYetStopped reports whether the loop's generation runs, or is in the middle of its stop.
func (l *loop) notYetStopped() bool {
	view := l.team.View()
	return view.Number == l.number && !view.Stopped()
}

// over reports whether the loop has nothing left to do, not even to tell the Hub of the stop.
func (l *loop) over() bool {
	view := l.team.View()
	return view.Number != l.number || !view.NeedsLoop()
}
