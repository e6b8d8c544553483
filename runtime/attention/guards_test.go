package attention

import (
	"slices"
	"strings"
	"testing"
	"time"

	"maestro/runtime/slp"
)

// drain lets a moment go by, and forgets what was sent.
func (n *night) drain() {
	n.pass(time.Second)
	n.sent = nil
}

// doze lets whole minutes go by, with one look in each.
func (n *night) doze(d time.Duration) {
	for range d / time.Minute {
		n.pass(time.Second)
		n.now = n.now.Add(59 * time.Second)
	}
}

func (n *night) sentTo(seat slp.Actor, words string) bool {
	return slices.ContainsFunc(n.sent, func(line string) bool {
		return strings.Fields(line)[1] == string(seat) && strings.Contains(line, words)
	})
}

func (n *night) rework() {
	n.write(2, peer, slp.ActTake, "")
	n.write(2, peer, slp.ActReturn, "")
	n.write(2, slp.Lead, slp.ActNote, slp.Rework)
}

func TestReworksAreHeldUntilTheHubWrites(t *testing.T) {
	n := newNight(t)
	for range 2 {
		for range 4 {
			n.rework()
		}
		n.wantNeeds()
		n.drain()
		n.rework()
		n.write(2, slp.Lead, slp.ActNote, "")
		n.doze(time.Hour)
		n.wantSent()
		n.wantNeeds("peer-api w2 has had w2 sent back 5 times (max_reworks), so its notices are held")

		n.write(2, slp.Hub, slp.ActNote, "")
		n.wantNeeds()
		n.pass(time.Second)
		if !n.sentTo(peer, "w2 REWORK") {
			t.Fatalf("the held notice did not go at once: %q", n.sent)
		}
	}
}

func (n *night) stallAndBeToldToWait(patience time.Duration) {
	n.doze(patience + time.Minute)
	n.write(2, peer, slp.ActNote, slp.Blocked)
	n.write(2, slp.Lead, slp.ActNote, "")
}

func TestAPeerThatIsToldToWaitAgainAndAgainNeedsTheHuman(t *testing.T) {
	n := newNight(t)
	n.write(2, peer, slp.ActTake, "")
	n.stallAndBeToldToWait(2 * time.Minute)
	n.stallAndBeToldToWait(2 * time.Minute)
	n.wantNeeds()
	n.drain()
	n.see(peer, slp.ActivityWorking)
	n.drain()
	n.see(peer, slp.ActivityIdle)
	n.doze(time.Hour)
	n.wantSent()
	n.wantNeeds("peer-api w2 has stalled on w2 3 times (max_stalls), so its notices are held")
}

func TestNeitherALongBuildNorDialogsAreALoop(t *testing.T) {
	n := newNight(t)
	n.write(2, peer, slp.ActTake, "")
	for range 5 {
		n.see(peer, slp.ActivityDialog)
		n.pass(time.Minute)
		n.see(peer, slp.ActivityBackground)
		n.stallAndBeToldToWait(15 * time.Minute)
	}
	n.wantNeeds()
	if len(n.flagged) != 10 {
		t.Errorf("want each recorded all the same, got %v", n.flagged)
	}

	// A forgotten server is no excuse for ever.
	for range 14 {
		n.stallAndBeToldToWait(15 * time.Minute)
	}
	n.wantNeeds("peer-api w2 has stalled on w2 3 times (max_stalls), so its notices are held")
}

func TestAPollingPeerIsReportedAndThenNeedsTheHuman(t *testing.T) {
	n := newNight(t)
	n.write(2, peer, slp.ActTake, "")
	n.see(peer, slp.ActivityWorking)
	n.doze(2 * time.Hour)
	n.wantSent()
	n.observed.Since = n.now // the plugin process has restarted
	n.observed.Seats[peer] = Observation{}
	n.see(peer, slp.ActivityWorking)
	n.doze(2 * time.Hour)
	n.wantSent("2h0m0s lead [attention] peer-api has worked on w2 for 2h with no write")
	n.wantNeeds()
	n.pass(2 * time.Second)
	n.wantNeeds("peer-api w2 has worked on w2 for 4h with no write (twice busy_after), and is still at it")

	n.write(2, slp.Hub, slp.ActNote, "")
	n.doze(3 * time.Hour)
	if slices.ContainsFunc(NeedsHuman(n.team, n.observed), func(need slp.Need) bool { return need.Kind == slp.NeedBusy }) {
		t.Errorf("the Hub's word did not give it the whole time again")
	}
}

func TestWaitingIsNotBeingBusy(t *testing.T) {
	for _, activity := range []slp.Activity{slp.ActivityIdle, slp.ActivityLimited} {
		n := newNight(t)
		n.write(2, peer, slp.ActTake, "")
		n.see(peer, slp.ActivityWorking)
		for range 3 {
			n.see(slp.Lead, slp.ActivityWorking)
			n.doze(10 * time.Minute)
			n.see(slp.Lead, activity)
			n.doze(90 * time.Minute)
			n.write(2, peer, slp.ActNote, "")
		}
		n.wantSent()
		n.wantNeeds()
	}
}

func TestAPauseHoldsTheSeatsNoticesAndTimers(t *testing.T) {
	n := newNight(t)
	n.team.Pause.By = slp.Hub
	n.write(1, slp.Supervisor, slp.ActNote, slp.Blocked)
	n.doze(5 * time.Hour)
	n.wantSent("0s hub-supervisor [from team-supervisor][shop:w1 BLOCKED]")
	n.wantNeeds("team-supervisor w1 asks: words")

	n.team.Pause = slp.Pause{}
	n.observed.Since = n.now
	n.pass(time.Second)
	if !n.sentTo(peer, "w2 OPEN") || len(n.flagged) > 0 {
		t.Errorf("want the held notice and no stall, got %q and %v", n.sent, n.flagged)
	}
}

func TestATypedSeatThatWorksThroughAPauseNeedsTheHuman(t *testing.T) {
	n := newNight(t)
	n.write(2, peer, slp.ActTake, "")
	n.see(peer, slp.ActivityWorking)
	n.team.Pause.By = slp.Hub
	n.doze(5 * time.Hour)
	n.wantSent()
	n.wantNeeds("peer-api w2 has worked on w2 for 4h with no write (twice busy_after), and is still at it")
}

func TestTheHubsPauseDoesNotHideATypedSeatThatSpendsPastTheBudget(t *testing.T) {
	n := newNight(t)
	n.write(2, peer, slp.ActTake, "")
	n.see(peer, slp.ActivityWorking)
	n.team.Pause.By = slp.Hub
	n.team.Budget = 20_000
	n.observed.Spent = 19_999
	n.wantNeeds()

	n.observed.Spent = 20_000
	if needs := NeedsHuman(n.team, n.observed); len(needs) != 1 || needs[0].Kind != slp.NeedSpending || needs[0].Seat != peer {
		t.Errorf("it needs %+v", needs)
	}
	n.see(peer, slp.ActivityIdle)
	n.wantNeeds()
}

func TestADialogThatWillBeRefusedNeedsNobody(t *testing.T) {
	n := newNight(t)
	n.write(2, peer, slp.ActTake, "")
	n.see(peer, slp.ActivityDialog)
	seen := n.observed.Seats[peer]
	seen.RefusedBy = n.now.Add(20 * time.Second)
	n.observed.Seats[peer] = seen
	n.pass(20 * time.Second)
	n.wantNeeds()
	n.wantSent()
	n.pass(time.Second)
	n.wantNeeds("peer-api w2 waits in a dialog")
}
