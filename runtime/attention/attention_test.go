package attention

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"maestro/runtime/slp"
)

const peer = slp.Actor("peer-api")

// A night is a team on a fake clock, whose panes take every prompt and do nothing about it.
type night struct {
	t        *testing.T
	team     *slp.Team
	observed Observations
	began    time.Time
	now      time.Time
	sent     []string
	flagged  []slp.Flag
}

// newNight has the Lead hold the card w1, and wait on the Peer's OPEN w2.
func newNight(t *testing.T) *night {
	n := &night{t: t, began: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)}
	n.now, n.observed = n.began, Observations{Since: n.began, Seats: map[slp.Actor]Observation{}}
	g := &slp.Generation{ID: "shop", Number: 1, Project: "/shop", Charter: slp.Charter{Config: slp.DefaultConfig()}}
	for _, name := range []slp.Actor{slp.Supervisor, slp.Lead, peer} {
		g.Seats = append(g.Seats, slp.Seat{Name: name, State: slp.Ready, Launch: slp.Launch{PID: 1, PaneID: "pane of " + string(name)}})
		n.see(name, slp.ActivityIdle)
	}
	n.see(slp.Hub, slp.ActivityIdle)
	n.team = &slp.Team{Generation: g}
	n.add(slp.Hub, slp.Lead)
	n.write(1, slp.Lead, slp.ActTake, "")
	n.add(slp.Lead, peer)
	return n
}

func (n *night) add(by, to slp.Actor) {
	c := n.team.Change(n.now)
	c.Add(slp.Item{AssignedTo: to}, slp.Entry{Actor: by, Body: "do it"})
	n.team = &c.Team
}

func (n *night) write(id slp.WorkID, by slp.Actor, act slp.Act, flag slp.Flag) {
	c := n.team.Change(n.now)
	c.Record(n.team.Item(id), slp.Entry{Actor: by, Act: act, Flag: flag, Body: "words"})
	n.team = &c.Team
}

func (n *night) see(seat slp.Actor, activity slp.Activity) {
	n.observed.Seats[seat] = n.observed.Seats[seat].Then(PaneState{Activity: activity}, n.now)
}

// pass lets time go by. Whoever is not the Peer reads a prompt at once.
func (n *night) pass(d time.Duration) {
	for end := n.now.Add(d); n.now.Before(end); n.now = n.now.Add(time.Second) {
		for seat, seen := range n.observed.Seats {
			n.observed.Seats[seat] = seen.Then(seen.PaneState, n.now)
		}
		for _, seat := range n.team.SeatsAndRuntimePane() {
			verdict := Judge(n.team, seat, n.observed, n.now)
			seat.Apply(verdict.Event, verdict.Trouble, slp.Time{Time: n.now})
		}
		plan := Decide(n.team, n.team.Item(1), n.observed, n.now)
		for _, e := range plan.Entries {
			n.flagged = append(n.flagged, e.Flag)
		}
		for _, prompt := range plan.Prompts {
			n.sent = append(n.sent, fmt.Sprintf("%s %s %s", n.now.Sub(n.began), prompt.To, prompt.Text))
			Sent(plan.Change, prompt)
			if seen := n.observed.Seats[prompt.To]; prompt.To != peer {
				seen.WorkedAt = n.now.Add(time.Millisecond)
				n.observed.Seats[prompt.To] = seen
			}
		}
		n.team = &plan.Team
	}
}

// wantSent compares the beginnings of the prompts since the last call.
func (n *night) wantSent(want ...string) {
	n.t.Helper()
	if !slices.EqualFunc(n.sent, want, strings.HasPrefix) {
		n.t.Errorf("sent:\n%s\nwant:\n%s", strings.Join(n.sent, "\n"), strings.Join(want, "\n"))
	}
	n.sent = nil
}

func (n *night) wantNeeds(want ...string) {
	n.t.Helper()
	var got []string
	for _, need := range NeedsHuman(n.team, n.observed) {
		got = append(got, fmt.Sprint(need.Seat, " ", need.WorkID, " ", need.Reason))
	}
	if !slices.Equal(got, want) {
		n.t.Errorf("needs %q, want %q", got, want)
	}
}

func TestAnIgnoredDebtIsChasedThenGoesUpAndIsTriedSlowly(t *testing.T) {
	n := newNight(t)
	n.pass(7 * time.Minute)
	const open = " peer-api [from lead][w2 OPEN] do it; read: maestro status w2"
	n.wantSent("0s"+open, "30s"+open, "1m30s"+open, "3m30s"+open)
	n.wantNeeds()
	n.pass(33 * time.Minute)
	n.wantSent("7m31s lead [attention] peer-api has not answered on w2; read: maestro status w2", "18m30s"+open, "33m30s"+open)
	n.wantNeeds("peer-api w2 has not answered on w2")
	n.write(2, peer, slp.ActTake, "")
	n.wantNeeds()
}

func TestReadingEndsNoDebt(t *testing.T) {
	n := newNight(t)
	n.write(2, peer, slp.ActTake, "")
	for _, entry := range []slp.Entry{{Act: slp.ActNote, Flag: slp.Blocked}, {Act: slp.ActReturn}} {
		n.write(2, peer, entry.Act, entry.Flag)
		n.pass(time.Second)
		c := n.team.Change(n.now)
		c.Shown(n.team.Item(2), slp.Lead, slp.Shown{Last: c.LastEntry})
		n.team = &c.Team
		n.pass(40 * time.Second)
		if len(n.sent) != 2 {
			t.Errorf("after %s the Lead got %q, want the notice twice", entry.Act, n.sent)
		}
		n.sent = nil
	}
}

func TestALeadWaitingAnHourOnAWorkingPeerCausesNothing(t *testing.T) {
	n := newNight(t)
	n.write(2, peer, slp.ActTake, "")
	for range 100 {
		n.see(peer, slp.ActivityWorking)
		n.pass(35 * time.Second)
		n.see(peer, slp.ActivityIdle) // a flicker
		n.pass(time.Second)
	}
	n.wantSent()
	n.wantNeeds()
	if len(n.flagged) > 0 {
		t.Errorf("recorded %v", n.flagged)
	}
}

func TestWhatWaitsGoesAsOnePrompt(t *testing.T) {
	for _, count := range []int{5, 10_000} {
		n := newNight(t)
		c := n.team.Change(n.now)
		for range count - 1 {
			c.Send(slp.Notice{Kind: slp.Owed, To: peer, Line: "[from lead][w9 OPEN] more"})
		}
		n.team = &c.Team
		n.write(2, peer, slp.ActTake, "") // its notice is overtaken
		n.pass(2 * time.Second)
		if len(n.sent) != 1 || strings.Contains(n.sent[0], "w2 ") || strings.Count(n.sent[0], "OPEN") != min(count-1, linesPerPrompt) {
			t.Errorf("%d notices made %q", count, n.sent)
		}
	}
}

func TestAHeldNoticeGoesUp(t *testing.T) {
	for reason, look := range map[string]PaneState{
		"it is working":                       {Activity: slp.ActivityWorking},
		"its input box holds an unsent draft": {Activity: slp.ActivityIdle, Unsafe: slp.ObstacleDraft},
		"its state is not known":              {Activity: slp.ActivityUnknown},
	} {
		n := newNight(t)
		n.observed.Seats[peer] = Observation{PaneState: look}
		n.pass(time.Hour)
		n.wantSent("15m1s lead [attention] peer-api has not answered on w2")
		n.wantNeeds("peer-api w2 cannot be told about w2: " + reason)
		n.see(peer, slp.ActivityBackground)
		n.pass(time.Second)
		n.wantSent("1h0m0s peer-api [from lead][w2 OPEN]")
		n.wantNeeds()
	}
}

func TestSilenceIsNudgedOnceAndAnAnswerEarnsNoNewNudge(t *testing.T) {
	n := newNight(t)
	n.write(2, peer, slp.ActTake, "")
	n.pass(130 * time.Second)
	const evidence = " stall:silence peer-api holds it and has been idle for 2m0s; "
	n.wantSent(`2m0s peer-api [from runtime][w2]` + evidence + `stop and run: maestro work note w2 "<what you need>" --blocked`)
	n.write(2, peer, slp.ActNote, "")
	n.pass(110 * time.Second)
	n.wantSent()
	n.pass(15 * time.Minute)
	n.wantNeeds("peer-api w2 has not answered on w2")
	if want := []slp.Flag{slp.StallSilence, slp.StallSilence}; !slices.Equal(n.flagged, want) {
		t.Errorf("recorded %v, want one stall for each spell", n.flagged)
	}
}

func TestAHolderWithOnlyABackgroundCommandIsGivenLonger(t *testing.T) {
	n := newNight(t)
	n.write(2, peer, slp.ActTake, "")
	n.see(peer, slp.ActivityBackground)
	n.pass(15*time.Minute + time.Second)
	n.wantSent("15m0s peer-api [from runtime][w2] stall:silence")
}

func TestAQuestionPassedUpSuspendsEveryChaseAndTheHubIsToldOnce(t *testing.T) {
	n := newNight(t)
	n.write(2, peer, slp.ActTake, "")
	for _, seat := range []slp.Actor{peer, slp.Lead, slp.Supervisor} {
		n.write(2, seat, slp.ActNote, slp.Blocked)
	}
	n.pass(time.Hour)
	n.wantSent("0s hub-supervisor [from team-supervisor][shop:w2 BLOCKED] words; read: maestro status shop:w2")
	n.wantNeeds("team-supervisor w2 asks: words")
	n.write(2, slp.Hub, slp.ActNote, "")
	n.pass(40 * time.Second)
	n.wantSent("1h0m0s team-supervisor [from hub-supervisor][w2 NOTE]", "1h0m31s team-supervisor [from lead][w2 BLOCKED]")
	n.wantNeeds()
}

func TestADialog(t *testing.T) {
	for after, want := range map[slp.Activity][]string{
		slp.ActivityIdle:    {"1m0s peer-api [from runtime][w2] stall:dialog"},
		slp.ActivityWorking: nil,
	} {
		n := newNight(t)
		n.write(2, peer, slp.ActTake, "")
		n.see(peer, slp.ActivityDialog)
		n.pass(9 * time.Second)
		n.wantNeeds()
		n.pass(51 * time.Second)
		n.wantSent()
		n.wantNeeds("peer-api w2 waits in a dialog")
		n.see(peer, after)
		n.pass(time.Second)
		n.see(peer, slp.ActivityIdle)
		n.pass(10 * time.Second)
		n.wantSent(want...)
		n.wantNeeds()
	}
}

func TestAnIdleSeatIsReportedOnceUnlessItHandedOn(t *testing.T) {
	n := newNight(t)
	n.write(2, slp.Lead, slp.ActAccept, slp.Cancelled)
	n.see(slp.Lead, slp.ActivityWorking)
	n.pass(3 * time.Minute)
	n.see(slp.Lead, slp.ActivityIdle)
	n.write(1, slp.Lead, slp.ActReturn, "")
	n.write(1, slp.Supervisor, slp.ActAccept, slp.Accepted)
	n.pass(time.Hour)
	n.wantSent("3m0s lead [attention] peer-api idle", "3m0s hub-supervisor [from team-supervisor][shop:w1 DONE]")
}

func TestNewsIsRepeatedOnlyUntilItsSeatShowsLife(t *testing.T) {
	n := newNight(t)
	n.write(2, peer, slp.ActTake, "")
	n.write(2, slp.Lead, slp.ActNote, "")
	n.pass(40 * time.Second)
	n.see(peer, slp.ActivityWorking)
	n.pass(time.Second)
	n.see(peer, slp.ActivityIdle)
	n.pass(110 * time.Second)
	n.wantSent("0s peer-api [from lead][w2 NOTE]", "30s peer-api [from lead][w2 NOTE]")
}

func TestNoTimerRunsWhileHerdrIsAway(t *testing.T) {
	n := newNight(t)
	n.write(2, peer, slp.ActTake, "")
	n.observed.Since = time.Time{}
	n.pass(time.Hour)
	n.observed.Since = n.now
	n.pass(110 * time.Second)
	n.wantSent()
}

func TestAFirstTurnWithNoAnswerIsAskedAgain(t *testing.T) {
	n := newNight(t)
	n.team.Seat(peer).State, n.team.Seat(peer).Instance, n.team.Seat(peer).Challenge = slp.Starting, "i", "c"
	n.pass(70 * time.Second)
	const first = " peer-api slp team shop generation 1 instance i; ready challenge c"
	n.wantSent("30s"+first, "1m0s"+first)
}

func TestTheHubsWordOutlastsAFailedTurn(t *testing.T) {
	n := newNight(t)
	n.write(2, peer, slp.ActTake, "")
	n.see(peer, slp.ActivityWorking)
	n.write(1, slp.Hub, slp.ActNote, "")
	n.pass(40 * time.Second)
	n.wantSent("0s team-supervisor [from hub-supervisor][w1 NOTE]", "31s team-supervisor [from hub-supervisor][w1 NOTE]")
	n.add(slp.Supervisor, slp.Lead)
	n.write(3, slp.Lead, slp.ActTake, "")
	n.pass(time.Hour)
	n.wantSent()
}

func TestAReplyEndsTheHubsWord(t *testing.T) {
	n := newNight(t)
	n.write(2, peer, slp.ActTake, "")
	n.see(peer, slp.ActivityWorking)
	n.write(1, slp.Hub, slp.ActNote, "")
	n.pass(10 * time.Second)
	n.wantSent("0s team-supervisor [from hub-supervisor][w1 NOTE]")
	seen := n.observed.Seats[slp.Supervisor]
	seen.AnsweredUpTo = n.now
	n.observed.Seats[slp.Supervisor] = seen
	n.pass(10 * time.Minute)
	n.wantSent()
}

func TestATurnThatHangsOnADebtGoesUpAfterAnHour(t *testing.T) {
	n := newNight(t)
	n.pass(time.Second)
	n.see(peer, slp.ActivityWorking)
	n.pass(2 * time.Hour)
	n.wantSent("0s peer-api", "1h0m1s lead [attention] peer-api has not answered on w2")
	n.wantNeeds("peer-api w2 has not answered on w2")
}

func TestAPromptThatHerdrKeepsRefusingNeedsTheHuman(t *testing.T) {
	n := newNight(t)
	n.now = n.now.Add(15 * time.Minute)
	plan := Decide(n.team, nil, n.observed, n.now)
	if n.team = &plan.Team; len(plan.Prompts) == 0 {
		t.Error("it is no longer tried")
	}
	n.wantNeeds("peer-api w2 cannot be told about w2: Herdr refuses the prompt")
}

func TestABackgroundLoopOfCommandsHidesNoSilence(t *testing.T) {
	n := newNight(t)
	n.write(2, peer, slp.ActTake, "")
	for range 10 {
		seen := n.observed.Seats[peer]
		seen.HeardAt = n.now
		n.observed.Seats[peer] = seen
		n.pass(20 * time.Second)
	}
	if !slices.Equal(n.flagged, []slp.Flag{slp.StallSilence}) {
		t.Errorf("flagged %v", n.flagged)
	}
}

func TestAnOldNudgeStandsAtTheFootOfNoCommand(t *testing.T) {
	n := newNight(t)
	n.write(2, slp.Lead, slp.ActAccept, slp.Cancelled)
	n.pass(130 * time.Second)
	n.add(slp.Lead, peer)
	n.pass(time.Second)
	n.write(3, slp.Lead, slp.ActAccept, slp.Cancelled)
	n.pass(time.Second)
	if waiting := n.team.Waiting(slp.Lead, ""); len(n.flagged) != 1 || len(waiting) > 0 {
		t.Errorf("flagged %v, and the Lead is shown %q", n.flagged, waiting)
	}
}

func TestNobodyIsToldOfALossOnceTheSeatIsStartingAgain(t *testing.T) {
	n := newNight(t)
	n.write(2, peer, slp.ActTake, "")
	c := n.team.Change(n.now)
	c.RecordLoss(n.team.Item(1), peer, slp.PaneClosed, "lost")
	n.team, n.now = &c.Team, n.now.Add(time.Second)
	n.team.Seat(peer).Relaunch(func() string { return "0123456789" }, slp.Time{Time: n.now})
	n.pass(time.Minute)
	n.wantSent()
}

func TestAnAnswerHeldForAPeerThatHasGoneWithNoWorkNeedsNobody(t *testing.T) {
	n := newNight(t)
	n.write(2, peer, slp.ActTake, "")
	n.write(2, peer, slp.ActReturn, "")
	done := n.team.Item(2)
	c := n.team.Change(n.now)
	done = c.Record(done, slp.Entry{Actor: slp.Lead, Act: slp.ActAccept, Flag: slp.Accepted})
	done = c.Record(done, slp.Entry{Actor: peer, Act: slp.ActNote, Flag: slp.Blocked})
	c.Record(done, slp.Entry{Actor: slp.Lead, Act: slp.ActNote})
	n.team, n.now = &c.Team, n.now.Add(time.Second)
	n.team.Seat(peer).State, n.team.Seat(peer).SeenNotice = slp.Gone, n.team.LastNotice
	n.see(slp.Lead, slp.ActivityWorking)
	n.pass(time.Hour)
	n.wantNeeds()
}
