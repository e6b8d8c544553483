package supervisor

import (
	"cmp"
	"context"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"maestro/plugin/deliver"
	"maestro/plugin/herdr"
	"maestro/plugin/notify"
	"maestro/runtime/attention"
	"maestro/runtime/slp"
	"maestro/store"
)

const (
	// Events are only reasons to look again, so each loop also looks every tick.
	tick       = 2 * time.Second
	mendEvery  = 10 * time.Second
	retryPause = time.Second
	// An error that lasts for faultAfter needs the human.
	faultAfter   = 3 * time.Second
	briefAbsence = 30 * time.Second
	// replyFirst lets the caller that woke a loop have the processor until it has its reply.
	replyFirst = 2 * time.Millisecond
	// sidebarPause lets a seat's run of commands end first, since each change there runs a hook.
	sidebarPause = 200 * time.Millisecond
)

// A loop runs one generation: look, decide, then launch, type or close.
type loop struct {
	env Env
	shared
	notifier *notify.Notifier
	// passView is the team as the latest pass found it.
	passView atomic.Pointer[slp.Team]
	team     *store.Team
	number   int
	session  *session
	keeper   *Keeper
	meters   meters
	woken    chan struct{}
	// last is what the latest pass saw, and passes fires when it is replaced.
	last   atomic.Pointer[Pass]
	passes signal

	mutex   sync.Mutex
	reasons events

	// The rest belongs to the pass.
	observed            attention.Observations
	lookedAt, repaintAt map[slp.Actor]time.Time
	readAt              time.Time
	tickedAt, mendedAt  time.Time
	exited              []string
	served              map[string]bool
	next                time.Time
	// failingSince and unreachableSince are when the passes began to fail, and to get no layout.
	failingSince, unreachableSince time.Time
	delivery
}

// events is what has come in since the last pass began.
type events struct {
	freshLayout, hasty bool
	changed            map[slp.Actor]bool
	heard              map[slp.Actor]time.Time
	exited             []string
}

// shared is what all loops have in common.
type shared struct {
	courier   *deliver.Courier
	allPasses *signal
	dropped   *droppedNotices
}

func newLoop(env Env, team *store.Team, number int, s *session, common shared) *loop {
	l := &loop{
		env: env, shared: common, team: team, number: number, session: s, woken: make(chan struct{}, 1), notifier: notify.New(s.herdr),
		lookedAt: map[slp.Actor]time.Time{}, repaintAt: map[slp.Actor]time.Time{}, served: map[string]bool{},
	}
	l.keeper = &Keeper{
		Team: team, Room: env.Room, Herdr: s.herdr, Now: env.Now, Random: env.Random, Alive: env.Processes.Alive, Suspended: env.Processes.Suspended,
		Repaint: env.Processes.Repaint, Snapshot: s.layout, Tokens: l.meters.tokens,
	}
	l.observed.Seats = map[slp.Actor]attention.Observation{}
	l.last.Store(&Pass{})
	l.takeReasons()
	return l
}

func (l *loop) wake() {
	select {
	case l.woken <- struct{}{}:
	default:
	}
}

// note adds to the reasons for the next pass.
func (l *loop) note(add func(*events)) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	add(&l.reasons)
}

func (l *loop) takeReasons() events {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	taken := l.reasons
	l.reasons = events{changed: map[slp.Actor]bool{}, heard: map[slp.Actor]time.Time{}}
	return taken
}

// sync returns after a whole pass, on a fresh layout, that began after the call.
func (l *loop) sync(ctx context.Context) error {
	var asked time.Time
	l.note(func(r *events) { r.freshLayout, r.hasty, asked = true, true, l.env.Now() })
	l.wake()
	return l.waitFor(ctx, func(p *Pass) bool { return !p.Began.Before(asked) })
}

// waitFor returns once the latest pass satisfies done, or the generation is over.
func (l *loop) waitFor(ctx context.Context, done func(*Pass) bool) error {
	for {
		next := l.passes.next()
		if done(l.last.Load()) || l.over() {
			return nil
		}
		select {
		case <-next:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (l *loop) over() bool {
	view := l.team.View()
	return view.Number != l.number || !view.Active()
}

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
		if cause := recover(); cause != nil {
			fault := Panicked(l.env.Log, l.env.Room, cause)
			l.last.Store(&Pass{Observations: attention.Observations{Fault: fault}, Began: l.env.Now()})
			l.passes.fire()
			l.allPasses.fire()
			next = l.env.Now().Add(briefAbsence)
		}
	}()
	return l.pass()
}

// pass does all that is due, and returns when to come again: zero once the generation is over.
func (l *loop) pass() time.Time {
	var began time.Time
	l.note(func(*events) { began = l.env.Now() })
	reasons := l.takeReasons()
	l.passView.Store(l.team.View())
	l.next = began.Add(tick)
	settled, err := false, error(nil)
	if !l.over() && !l.team.View().Stopped() {
		settled, err = l.supervise(reasons, began)
	}
	if !l.over() && l.team.View().Stopped() {
		err = l.tellStopped()
	}
	l.noteFault(err)

	published := Pass{l.observed, began, settled}
	if published.Seats = maps.Clone(l.observed.Seats); !l.unreachableSince.IsZero() {
		published.Observations = attention.Observations{Fault: l.observed.Fault}
	}
	l.last.Store(&published)
	defer l.allPasses.fire()
	defer l.passes.fire()
	if l.over() || l.team.View().Stopped() {
		l.serveChannels(false)
	}
	if l.over() {
		return time.Time{}
	}
	return l.next
}

func (l *loop) supervise(r events, began time.Time) (settled bool, err error) {
	const rememberedExits = 16
	l.exited = append(l.exited[max(len(l.exited)-rememberedExits, 0):], r.exited...)
	hints, ticked := Hints{Hasty: r.hasty, Exited: l.exited}, began.Sub(l.tickedAt) >= tick
	if ticked {
		hints.NotBefore, l.tickedAt = began.Add(-l.session.layoutAge()), began
	}
	if l.next = l.tickedAt.Add(tick); r.freshLayout {
		hints.NotBefore = began
	}
	mend := began.Sub(l.mendedAt) >= mendEvery
	if l.serveChannels(mend); mend {
		l.mendedAt = began
	}

	var storeErr error
	if view := l.team.View(); !view.Stopping() && (ticked || view.Card == 0 || l.env.Ops.Behind(l.team)) {
		storeErr = l.env.Ops.CatchUp(l.team)
	}
	again, err := l.keeper.Converge(hints)
	if l.team.View().Stopping() {
		return false, err
	}
	if l.keeper.HerdrUnreachable {
		l.unreachableSince = cmp.Or(l.unreachableSince, began)
		return false, err
	}
	// What was seen before a real absence of Herdr's says nothing now, and timers start afresh.
	if !l.unreachableSince.IsZero() && began.Sub(l.unreachableSince) > briefAbsence {
		l.observed = attention.Observations{Seats: map[slp.Actor]attention.Observation{}}
	}
	l.unreachableSince = time.Time{}
	if err == nil {
		l.comeAt(again)
	}
	l.observed.Since = cmp.Or(l.observed.Since, began)
	l.look(r)
	deadline, judgeErr := l.keeper.Judge(l.observed)
	l.comeAt(deadline)
	if storeErr == nil {
		storeErr = l.attend()
	}
	l.observed.Fault = slp.AsError(storeErr)
	needs := attention.NeedsHuman(l.team.View(), l.observed, l.env.Now())
	l.readLines(needs)
	if len(r.heard) == 0 || ticked {
		l.notifier.Show(notify.State{Team: l.team.View(), Needs: needs, Server: l.keeper.Layout.Server, Missing: l.keeper.missing()})
	} else {
		l.comeAt(began.Add(sidebarPause))
	}
	return again.IsZero(), cmp.Or(storeErr, err, judgeErr)
}

func (l *loop) comeAt(at time.Time) {
	if !at.IsZero() && at.Before(l.next) {
		l.next = at
	}
}

// noteFault keeps what the human must know of. Every error is tried again.
func (l *loop) noteFault(err error) {
	if l.observed.Fault = nil; err == nil {
		l.failingSince = time.Time{}
		return
	}
	if l.failingSince.IsZero() {
		l.failingSince = l.env.Now()
		l.env.Log.Warn("pass failed", "team", l.team.View().Name(), "error", err)
	}
	l.comeAt(l.env.Now().Add(retryPause))
	if fault := slp.AsError(err); fault.Code != slp.Internal {
		l.observed.Fault = fault
	} else if herdr.Down(err) || l.env.Now().Sub(l.failingSince) >= faultAfter {
		l.observed.Fault = HerdrUnavailable(l.team.View().Socket, err)
	}
}

// HerdrUnavailable words a failed call to Herdr for the human.
func HerdrUnavailable(socket string, err error) *slp.Error {
	if herdr.Down(err) {
		return slp.Errorf(slp.HerdrUnavailable, "no Herdr server listens at %s", socket).Hintf("start it: herdr")
	}
	return slp.Errorf(slp.HerdrUnavailable, "Herdr does not answer: %v", err).Hintf("herdr status")
}

// serveChannels serves the channel folder of each seat of a running generation, and of no
// other. mend also repairs those that are already served.
func (l *loop) serveChannels(mend bool) {
	view := l.team.View()
	if view.Stopped() || view.Number != l.number {
		for folder := range l.served {
			l.env.Channels.Drop(folder)
		}
		clear(l.served)
		return
	}
	if !mend && len(l.served) == len(view.Seats) {
		return
	}
	for _, seat := range view.Seats {
		folder := l.env.Room.SeatChannel(view.Generation, seat.Name)
		l.served[folder] = true
		if err := l.env.Channels.Serve(folder); err != nil {
			l.env.Log.Warn("cannot serve a channel", "error", err)
		}
	}
}
