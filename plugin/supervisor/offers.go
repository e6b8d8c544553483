package supervisor

import (
	"time"

	"maestro/plugin/deliver"
	"maestro/runtime/slp"
)

const (
	// offerPause comes before the first look for an offer, so that a notice which is simply on its
	// way costs none. It also follows each Esc: two in quick succession would open a menu.
	offerPause = 2 * time.Second
	// maxEscapes is how often Esc is tried on one offer. After that it is a dialog for the human.
	maxEscapes = 3
)

// An offerWatch follows a seat that may be held up by an offer of its harness's.
type offerWatch struct {
	due     time.Time
	escapes int
}

// closeOffers presses Esc where a harness has opened an offer or a usage-limit menu by itself.
// Nothing else is ever pressed for the human, and this is the only key that a linked seat gets.
func (l *loop) closeOffers() {
	view := l.team.View()
	now := l.env.Now()
	waiting := backlogs(view, now)
	watches := map[slp.Actor]offerWatch{}
	for i := range view.Seats {
		seat := &view.Seats[i]
		activity := l.observed.Seats[seat.Name].Activity
		heldUp := activity == slp.ActivityDialog || waiting[seat.Name].any && activity != slp.ActivityWorking
		if !heldUp || seat.State == slp.Gone || seat.PID == 0 {
			continue
		}
		watch, watched := l.offers[seat.Name]
		if !watched {
			watch.due = now.Add(offerPause)
		} else if !now.Before(watch.due) {
			watch = l.closeOffer(seat, watch)
		}
		watches[seat.Name] = watch
		l.comeAt(watch.due)
	}
	l.offers = watches
}

func (l *loop) closeOffer(seat *slp.Seat, watch offerWatch) offerWatch {
	target := l.target(seat, l.observed.Seats[seat.Name])
	// A harness that is dead or suspended leaves its screen behind, and the key would go to a shell.
	offered := deliver.ShowsOffer(target, seat.Harness) && l.env.Processes.Alive(seat.PID) && !l.env.Processes.Suspended(seat.PID)
	if !offered {
		return offerWatch{due: l.env.Now().Add(chasingPoll)}
	}
	if watch.escapes < maxEscapes {
		watch.escapes++
		err := l.session.herdr.PressEscape(seat.PaneID)
		l.env.Log.Info("pressed Esc on an offer", "seat", seat.Name, "pane", seat.PaneID, "error", err)
	}
	watch.due = l.env.Now().Add(offerPause)
	return watch
}
