package supervisor

import (
	"errors"
	"time"

	"maestro/plugin/herdr"
	"maestro/runtime/slp"
)

const (
	retryPause = time.Second
	// faultAfter is how long an error with no code must last before it needs the human.
	faultAfter = 3 * time.Second
)

// noteFault keeps what the human must know of a pass's error. Every error is tried again.
func (l *loop) noteFault(err error) {
	l.observed.Fault = nil
	if err == nil {
		l.failingSince = time.Time{}
		return
	}
	now := l.env.Now()
	if l.failingSince.IsZero() {
		l.failingSince = now
		l.env.Log.Warn("pass failed", "team", l.team.View().Name(), "error", err)
	}
	l.comeAt(now.Add(retryPause))
	l.observed.Fault = faultOf(err, now.Sub(l.failingSince), l.team.View().Socket, l.env.Room)
}

// faultOf says what to report of an error that has lasted so long. It is nil while the error
// may yet pass by itself.
func faultOf(err error, lasted time.Duration, socket string, room slp.Room) *slp.Error {
	if coded, ok := errors.AsType[*slp.Error](err); ok {
		return coded
	}
	call, fromHerdr := errors.AsType[*herdr.CallError](err)
	switch {
	case fromHerdr && (herdr.Down(call) || lasted >= faultAfter):
		return HerdrUnavailable(socket, call)
	case lasted >= faultAfter:
		return slp.Errorf(slp.Internal, "%v", err).Hintf("see %s", room.Log())
	}
	return nil
}

// HerdrUnavailable words a failed call to Herdr for the human.
func HerdrUnavailable(socket string, err error) *slp.Error {
	switch {
	case herdr.Down(err):
		return slp.Errorf(slp.HerdrUnavailable, "no Herdr server listens at %s", socket).Hintf("start it: herdr")
	case herdr.Refused(err):
		return slp.Errorf(slp.HerdrUnavailable, "Herdr refuses a request: %v", err).Hintf("herdr status")
	}
	return slp.Errorf(slp.HerdrUnavailable, "Herdr does not answer: %v", err).Hintf("herdr status")
}
