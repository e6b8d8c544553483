package attention

import (
	"testing"
	"time"

	"maestro/runtime/slp"
)

func TestALaunchThatIsKnownToThinkGetsLonger(t *testing.T) {
	began := time.Unix(1e9, 0)
	team := &slp.Team{Generation: &slp.Generation{Charter: slp.Charter{Config: slp.DefaultConfig()}}}
	seat := &slp.Seat{Name: slp.Lead, State: slp.Starting, Since: slp.Time{Time: began}, Launch: slp.Launch{TerminalID: "t", PID: 1}}
	for _, c := range []struct {
		state   PaneState
		after   time.Duration
		overdue bool
	}{
		{PaneState{Linked: true, Activity: slp.ActivityWorking}, 7 * time.Minute, false},
		{PaneState{Linked: true, Activity: slp.ActivityWorking}, 8 * time.Minute, true},
		{PaneState{Linked: true, Activity: slp.ActivityIdle}, 2 * time.Minute, true},
		{PaneState{Activity: slp.ActivityWorking}, 2 * time.Minute, true},
	} {
		observed := Observations{Since: began, Seats: map[slp.Actor]Observation{slp.Lead: {PaneState: c.state}}}
		if got := Judge(team, seat, observed, began.Add(c.after)).Overdue; got != c.overdue {
			t.Errorf("%+v after %s: overdue is %t", c.state, c.after, got)
		}
	}
}

func TestATrustDialogStaysOneTroubleThroughALookThatReadsNoScreen(t *testing.T) {
	now := time.Now()
	seat := &slp.Seat{Name: slp.Lead, State: slp.Starting, Since: slp.Time{Time: now}, Launch: slp.Launch{PID: 7}}
	look := func(asksTrust bool) slp.Trouble {
		seen := Observation{PaneState: PaneState{Activity: slp.ActivityDialog, Unsafe: slp.ObstacleDialog, AsksTrust: asksTrust}}
		observed := Observations{Seats: map[slp.Actor]Observation{slp.Lead: seen}}
		return judgeLaunch(slp.DefaultConfig(), seat, observed, now).Trouble
	}
	seat.Trouble = look(true)
	if seat.Trouble.Detail == "" || look(false) != seat.Trouble {
		t.Errorf("the trouble was %+v, and is %+v", seat.Trouble, look(false))
	}
}
