package attention

import (
	"testing"
	"time"

	"maestro/runtime/slp"
)

func TestADialogWakesNobodyAndItsCopyComesWithTheNextWake(t *testing.T) {
	n := newNight(t)
	n.write(2, peer, slp.ActTake, "")
	n.see(peer, slp.ActivityDialog)
	n.write(2, slp.Lead, slp.ActNote, "") // it is held for longer than escalate_after
	n.pass(time.Hour)
	n.wantSent()
	n.see(peer, slp.ActivityWorking)
	n.pass(time.Minute)
	n.wantSent()
	n.write(1, slp.Hub, slp.ActNote, "")
	n.pass(time.Second)
	n.wantSent("1h1m0s team-supervisor [from runtime][w2 copy] stall:dialog peer-api has waited in a dialog for 10s; read: maestro status w2 [from hub-supervisor][w1 NOTE]")
}

func TestAfterADialogASeatWithNothingToDoIsLeftAlone(t *testing.T) {
	for _, seat := range []slp.Actor{slp.Supervisor, slp.Lead} {
		n := newNight(t)
		n.write(2, peer, slp.ActTake, "")
		n.see(peer, slp.ActivityWorking)
		n.see(seat, slp.ActivityDialog)
		n.pass(10 * time.Minute)
		n.see(seat, slp.ActivityIdle)
		n.pass(10 * time.Minute)
		n.wantSent()
	}
}

func TestAnUnpromptedLaunchIsReadyByItsLinkOrElseChallenged(t *testing.T) {
	for _, linked := range []bool{true, false} {
		n := newNight(t)
		n.write(2, peer, slp.ActTake, "")
		seat := n.team.Seat(slp.Supervisor)
		seat.State = slp.Starting
		seat.Unprompted = true
		seat.Since = slp.Time{Time: n.now}
		n.observed.Seats[slp.Supervisor] = Observation{PaneState: PaneState{Activity: slp.ActivityIdle}}
		n.pass(10 * time.Second)
		n.observed.Seats[slp.Supervisor] = Observation{PaneState: PaneState{Activity: slp.ActivityIdle, Linked: linked}}
		n.pass(6 * time.Second)
		if seat.Answered() != linked {
			t.Errorf("with a link: %t, the seat is %s", linked, seat.State)
		}
		if linked {
			n.wantSent()
		} else {
			n.wantSent("15s team-supervisor slp team shop")
		}
	}
}
