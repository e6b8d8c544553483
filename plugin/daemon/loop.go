package daemon

import (
	"cmp"
	"context"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"maestro/plugin/herdr"
	"maestro/plugin/seats"
	"maestro/runtime/attention"
	"maestro/runtime/slp"
	"maestro/store"
)

const (
	// Events are only reasons to look again, so each loop also looks every tick, at a layout
	// of at most layoutAge.
	tick       = 2 * time.Second
	layoutAge  = 4 * time.Second
	retryPause = time.Second
)

// A loop runs one generation: look, decide, then launch, type or close.
type loop struct {
	*engine
	team    *store.Team
	number  int
	session *session
	keeper  *seats.Keeper
	meters  meters
	woken   chan struct{}
	// last is what the latest pass saw, and passes fires when it is replaced.
	last   atomic.Pointer[outcome]
	passes signal

	mutex   sync.Mutex
	reasons reasons

	// The rest belongs to the pass.
	sights   attention.Sights
	lookedAt map[slp.Actor]time.Time
	readAt   time.Time
	tickedAt time.Time
	exited   []string
	served   map[string]bool
	next     time.Time
}

// reasons is what has come in since the last pass began.
type reasons struct {
	fresh, hasty bool
	poked        map[slp.Actor]bool
	heard        map[slp.Actor]time.Time
	exited       []string
}

type outcome struct {
	attention.Sights
	began time.Time
	// settled says that the panes are as the store wants them.
	settled bool
}

func newLoop(e *engine, team *store.Team, s *session) *loop {
	l := &loop{
		engine: e, team: team, number: team.View().Number, session: s, woken: make(chan struct{}, 1),
		lookedAt: map[slp.Actor]time.Time{}, served: map[string]bool{},
	}
	l.keeper = &seats.Keeper{
		Team: team, Room: e.room, Herdr: s.herdr, Now: e.now, Random: e.random, Alive: e.alive,
		Repaint: e.repaint, Snapshot: s.layout, Tokens: l.meters.tokens,
	}
	l.sights.Seats = map[slp.Actor]attention.Sight{}
	l.last.Store(&outcome{})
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
func (l *loop) note(add func(*reasons)) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	add(&l.reasons)
}

func (l *loop) takeReasons() reasons {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	taken := l.reasons
	l.reasons = reasons{poked: map[slp.Actor]bool{}, heard: map[slp.Actor]time.Time{}}
	return taken
}

// sync returns after a whole pass, on a fresh layout, that began after the call.
func (l *loop) sync(ctx context.Context) (*outcome, error) {
	var asked time.Time
	l.note(func(r *reasons) { r.fresh, r.hasty, asked = true, true, l.now() })
	for l.wake(); ; {
		next := l.passes.next()
		if last := l.last.Load(); !last.began.Before(asked) || l.over() {
			return last, nil
		}
		if err := await(ctx, next); err != nil {
			return nil, err
		}
	}
}

func (l *loop) over() bool {
	view := l.team.View()
	return view.Number != l.number || !view.Active()
}

func (l *loop) runUntil(ctx context.Context) {
	for ctx.Err() == nil {
		next := l.pass()
		if next.IsZero() {
			return
		}
		select {
		case <-ctx.Done():
		case <-l.woken:
		case <-time.After(next.Sub(l.now())):
		}
	}
}

// pass does all that is due, and returns when to come again: zero once the generation is over.
func (l *loop) pass() time.Time {
	var began time.Time
	l.note(func(*reasons) { began = l.now() })
	reasons := l.takeReasons()
	l.next = began.Add(tick)
	settled, err := false, error(nil)
	if !l.over() && !l.team.View().Stopped() {
		settled, err = l.supervise(reasons, began)
	}
	if !l.over() && l.team.View().Stopped() {
		err = l.tellStopped()
	}
	l.noteFault(err)

	published := outcome{l.sights, began, settled}
	published.Seats = maps.Clone(l.sights.Seats)
	l.last.Store(&published)
	defer l.changes.fire()
	defer l.passes.fire()
	if l.over() || l.team.View().Stopped() {
		l.serveChannels(false)
	}
	if l.over() {
		l.retire(l)
		return time.Time{}
	}
	return l.next
}

func (l *loop) supervise(r reasons, began time.Time) (settled bool, err error) {
	const rememberedExits = 16
	l.exited = append(l.exited[max(len(l.exited)-rememberedExits, 0):], r.exited...)
	hints, ticked := seats.Hints{Hasty: r.hasty, Exited: l.exited}, began.Sub(l.tickedAt) >= tick
	if ticked {
		hints.NotBefore, l.tickedAt = began.Add(-layoutAge), began
	}
	if l.next = l.tickedAt.Add(tick); r.fresh {
		hints.NotBefore = began
	}
	l.serveChannels(ticked)

	var storeErr error
	if view := l.team.View(); !view.Stopping() && (ticked || view.Card == 0) {
		storeErr = l.ops.CatchUp(l.team)
	}
	again, err := l.keeper.Converge(hints)
	if l.team.View().Stopping() {
		return false, err
	}
	if _, layoutErr := l.session.layout(time.Time{}); layoutErr != nil {
		l.sights = attention.Sights{Seats: map[slp.Actor]attention.Sight{}}
		return false, layoutErr
	}
	if err == nil {
		l.comeAt(again)
	}
	l.sights.Since = cmp.Or(l.sights.Since, began)
	l.look(r)
	deadline, judgeErr := l.keeper.Judge(l.sights)
	l.comeAt(deadline)
	if storeErr == nil {
		storeErr = l.attend()
	}
	l.sights.Fault = slp.AsError(storeErr)
	needs := attention.NeedsHuman(l.team.View(), l.sights, l.now())
	l.readLines(needs)
	l.keeper.Show(needs)
	return again.IsZero(), cmp.Or(storeErr, err, judgeErr)
}

func (l *loop) comeAt(at time.Time) {
	if !at.IsZero() && at.Before(l.next) {
		l.next = at
	}
}

// noteFault keeps what the human must know of. Other errors are logged, and tried again.
func (l *loop) noteFault(err error) {
	before := l.last.Load().Fault
	l.sights.Fault = nil
	if err == nil {
		return
	}
	l.comeAt(l.now().Add(retryPause))
	switch fault := slp.AsError(err); {
	case fault.Code != slp.Internal:
		l.sights.Fault = fault
	case l.sights.Since.IsZero():
		l.sights.Fault = herdrUnavailable(l.team.View().Socket, err)
	}
	if before == nil {
		l.log.Warn("pass failed", "team", l.team.View().Name(), "error", err)
	}
}

func herdrUnavailable(socket string, err error) *slp.Error {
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
			l.serve(folder, false)
		}
		clear(l.served)
		return
	}
	if !mend && len(l.served) == len(view.Seats) {
		return
	}
	for _, seat := range view.Seats {
		folder := l.room.SeatChannel(view.Generation, seat.Name)
		l.served[folder] = true
		l.serve(folder, true)
	}
}
