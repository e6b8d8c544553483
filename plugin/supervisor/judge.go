package supervisor

import (
	"cmp"
	"fmt"
	"time"

	"maestro/runtime/attention"
	"maestro/runtime/slp"
)

// Judge says, from what the panes show, which launches need the human. It returns when the
// first of them runs out of time.
func (k *Keeper) Judge(observed attention.Observations) (again time.Time, err error) {
	k.again = time.Time{}
	view := k.Team.View()
	for i := range view.Seats {
		seat := &view.Seats[i]
		if !seat.Launching() || seat.TerminalID == "" {
			continue
		}
		asking := k.asking(seat, observed.Seats[seat.Name])
		left := view.Config.ReadyTimeout - min(k.Now().Sub(seat.Since.Time), k.Now().Sub(observed.Since))
		state, trouble, overdue := slp.NeedsHuman, asking, seat.Overdue || left <= 0
		if asking == "" && (seat.Asking() || !overdue) {
			state, overdue = slp.Starting, false
		} else if asking == "" {
			trouble = fmt.Sprintf("has not reported ready within %s", view.Config.ReadyTimeout)
		}
		if !overdue {
			k.callAgain(max(left, 0))
		} else if !seat.Overdue {
			err = cmp.Or(err, k.alert(seat, fmt.Sprintf("is not ready, and needs the human in pane %s: it %s", seat.PaneID, trouble)))
		}
		if state != seat.State || trouble != seat.Trouble || overdue != seat.Overdue {
			err = cmp.Or(err, k.edit(seat, func(_ *slp.Generation, seat *slp.Seat) {
				if seat.Launching() {
					seat.Become(state, trouble, k.now())
					seat.Overdue = overdue
				}
			}))
		}
	}
	return k.again, err
}

// asking says what a launch waits for the human to answer in its pane, if anything.
func (k *Keeper) asking(seat *slp.Seat, seen attention.Observation) string {
	switch {
	case seat.PID == 0 && k.launch(seat).question != "":
		return slp.TroubleShell
	case seat.PID != 0 && seen.Activity == slp.ActivityDialog:
		return slp.TroubleDialog
	case seat.PID != 0 && seen.LoggedOut:
		return slp.TroubleLogin
	}
	return ""
}
