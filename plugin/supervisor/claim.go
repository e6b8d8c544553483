package supervisor

import (
	"maestro/runtime/api"
	"maestro/runtime/slp"
)

// answerLauncher tells a launcher, or a runtime pane, what to run.
func (k *keeper) answerLauncher(seat *slp.Seat, r *api.LaunchRequest) (api.LaunchPlan, error) {
	k.filesMutex.RLock()
	defer k.filesMutex.RUnlock()
	if r.Missing && k.awaitHarness(seat) {
		return api.LaunchPlan{}, slp.Errorf(slp.HarnessNotFound, "%s is not on PATH yet", seat.Harness).Hintf("wait: it is tried again")
	}
	retyped, err := k.claim(seat, r.Caller)
	if err != nil || seat.Name == slp.Runtime {
		return api.LaunchPlan{Retyped: retyped}, err
	}
	plan, err := k.plan(seat, r)
	plan.Retyped = retyped
	return plan, err
}

// awaitHarness notes that a launcher has found no harness, and reports whether to try again.
func (k *keeper) awaitHarness(seat *slp.Seat) bool {
	l := k.launchState(seat)
	k.launchMutex.Lock()
	defer k.launchMutex.Unlock()
	if l.missingSince.IsZero() {
		l.missingSince = k.env.Now()
	}
	l.missing = k.env.Now().Sub(l.missingSince) < missingPatience
	return l.missing
}

// claim binds a launch to the launcher that asks for it. A launch is used once. retyped says
// that more than one line may have been typed.
func (k *keeper) claim(seat *slp.Seat, c api.Caller) (retyped bool, err error) {
	k.launchMutex.Lock()
	defer k.launchMutex.Unlock()
	claimed := false
	err = k.edit(seat, func(g *slp.Generation, seat *slp.Seat) {
		taken := seat.PID != 0 && seat.PID != c.PID
		if g.StopBegun() || seat.State == slp.Gone || taken {
			return
		}
		claimed = true
		seat.PID = c.PID
		seat.ClaimedAt = k.now()
		seat.HarnessDir = c.Dirs[seat.Harness]
		if seat.Name == slp.Runtime {
			seat.Apply(slp.SeatAnswered, slp.Trouble{}, k.now())
		}
	})
	if err == nil && !claimed {
		err = ErrSpent
	}
	l := k.launches[seat.Name]
	typedOnce := l != nil && l.instance == seat.Instance && l.boundHere && l.typed == 1
	return !typedOnce, err
}

// ErrSpent refuses a launcher whose launch has been used or replaced.
var ErrSpent = &slp.Error{Code: slp.RoleUnproven, Message: "this launch has been used or replaced", Hint: "at the Hub: maestro status"}
