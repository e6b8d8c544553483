package supervisor

import (
	"errors"
	"fmt"

	"maestro/runtime/attention"
	"maestro/runtime/show"
	"maestro/runtime/slp"
)

// judgeSeats stores which seats have come to need the human, and which no longer do.
func (l *loop) judgeSeats() error {
	view := l.team.View()
	var errs []error
	for i := range view.Seats {
		seat := &view.Seats[i]
		verdict := attention.Judge(view, seat, l.observed, l.env.Now())
		l.comeAt(verdict.Next)
		errs = append(errs, l.applyVerdict(seat, verdict))
	}
	return errors.Join(errs...)
}

func (l *loop) applyVerdict(seat *slp.Seat, verdict attention.Verdict) error {
	newlyOverdue := verdict.Overdue && !seat.Overdue
	if verdict.Event == "" && !newlyOverdue {
		return nil
	}
	if newlyOverdue {
		what := fmt.Sprintf("is not ready, and needs the human in pane %s: it %s", seat.PaneID, show.Trouble(verdict.Trouble))
		if err := l.keeper.alert(seat, what); err != nil {
			return err
		}
	}
	return l.keeper.edit(seat, func(_ *slp.Generation, current *slp.Seat) {
		if current.Transitions != seat.Transitions {
			return // the seat has moved on since the verdict
		}
		current.Overdue = verdict.Overdue
		if verdict.Event != "" {
			current.Apply(verdict.Event, verdict.Trouble, l.keeper.now())
		}
	})
}
