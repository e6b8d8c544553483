package supervisor

import (
	"time"

	"maestro/runtime/slp"
)

// countSpent adds up what the seats have spent.
func (l *loop) countSpent(now time.Time) int64 {
	view := l.team.View()
	var spent int64
	for i := range view.Seats {
		seat := &view.Seats[i]
		spent += l.meters.recent(seat, l.observed.Seats[seat.Name], now).Spent()
	}
	l.observed.Spent = spent
	return spent
}

// checkBudget pauses a team at its budget. It reports whether that is used up, even if the store
// cannot take the pause.
func (l *loop) checkBudget(now time.Time) (usedUp bool, err error) {
	spent := l.countSpent(now)
	view := l.team.View()
	if view.Budget == 0 {
		return false, l.giveBudget(spent)
	}
	if !view.Budget.UsedUpBy(spent) || view.Paused() {
		return false, nil
	}
	return true, l.team.Edit(view.Generation, func(g *slp.Generation) bool {
		stillDue := g.Budget.UsedUpBy(spent) && !g.Paused()
		g.Pause = slp.Pause{By: slp.Runtime, Spent: spent}
		return stillDue
	})
}

// giveBudget bounds a team that 0.1.0 started. What it has already spent does not count against
// it, or the upgrade itself might pause it.
func (l *loop) giveBudget(spent int64) error {
	return l.team.Edit(l.team.View().Generation, func(g *slp.Generation) bool {
		unset := g.Budget == 0
		g.Budget = slp.Budget(spent) + slp.DefaultConfig().Budget
		return unset
	})
}
