package supervisor

import (
	"os"
	"strings"
	"testing"
	"time"

	"maestro/runtime/api"
	"maestro/runtime/attention"
	"maestro/runtime/slp"
)

// withVice starts a team whose agents all have the vice, and whose seats keep transcripts.
func withVice(p *place, v vice, budget slp.Budget) *sim {
	s := calmSim(p)
	s.night.vice = v
	s.keepTranscripts()
	s.check(s.team().Edit(s.team().View().Generation, func(g *slp.Generation) bool {
		g.Budget = budget
		return true
	}))
	return s
}

func TestEachViceMeetsItsGuard(t *testing.T) {
	p := newPlace(t)
	for _, c := range []struct {
		vice     vice
		budget   slp.Budget
		need     slp.NeedKind
		requests int
	}{
		{reworking, slp.NoBudget, slp.NeedLoop, 50},
		{lying, slp.NoBudget, slp.NeedLoop, 30},
		{polling, slp.NoBudget, slp.NeedBusy, 40},
		{spending, 100_000, slp.NeedBudget, 40},
	} {
		p.clock = p.clock.Add(time.Hour)
		s := withVice(p, c.vice, c.budget)
		for deadline := s.clock.Add(5 * time.Hour); len(s.needs()) == 0 && s.clock.Before(deadline); {
			s.step()
		}
		s.restart()
		if needs := s.needs(); len(needs) != 1 || needs[0].Kind != c.need || s.night.requests > c.requests {
			s.failf("vice %d: after %d requests it needs %+v", c.vice, s.night.requests, needs)
		}
		s.finish()
		s.stop()
	}
}

func TestARequestThatATranscriptHasBeforeItsLinkCountsOnce(t *testing.T) {
	for name, unlinkedRequests := range map[string]int{"always linked": 0, "once typed": 3} {
		t.Run(name, func(t *testing.T) {
			s := withVice(newPlace(t), honest, slp.NoBudget)
			_, lead := s.linkLead()
			s.finish()
			seat := s.team().View().Seat(slp.Lead)
			for range unlinkedRequests {
				s.request(lead)
				lead.link.outbox = nil
			}
			meters := s.loop.meters
			s.request(lead)
			s.clock = s.clock.Add(recountPause)
			want := meters.recent(seat, attention.Observation{WorkedAt: s.clock}, s.clock).Spent()
			s.postAndPoll(lead.link, s.loop.links.of(seat))
			if got := meters.recent(seat, attention.Observation{}, s.clock).Spent(); got != want {
				t.Errorf("the link's report makes %d of %d", got, want)
			}

			s.request(lead)
			s.postAndPoll(lead.link, s.loop.links.of(seat))
			if got := meters.recent(seat, attention.Observation{}, s.clock).Spent(); got != want+3200 {
				t.Errorf("a request of 3200 makes %d of %d", got, want)
			}
		})
	}
}

func TestATeamFromBeforeBudgetsGetsTheDefaultOnTopOfWhatItHasSpent(t *testing.T) {
	s := withVice(newPlace(t), honest, slp.NoBudget)
	s.finish()
	s.runUntil("all to rest", func() bool { return len(s.events) == 0 })
	s.check(s.team().Edit(s.team().View().Generation, func(g *slp.Generation) bool {
		g.Budget = 0
		return true
	}))
	s.restart()
	s.runUntil("a budget", func() bool { return s.team().View().Budget != 0 })
	if got, want := s.team().View().Budget, slp.Budget(20_000_000+s.night.spent); got != want {
		t.Errorf("the budget is %d, want %d", got, want)
	}
}

func TestATypedSeatOfAnUnattendedTeamNeedsTheHuman(t *testing.T) {
	s := calmSim(newPlace(t))
	s.allTyped = true
	s.finish()
	start := func(unattended bool) {
		_, err := s.ops.Repair(s.team(), &api.StartRequest{Unattended: &unattended}, slp.HubTarget{}, nil)
		s.check(err)
		s.supervisor.WakeChanged()
	}
	start(true)
	s.runUntil("a need", func() bool { return len(s.needs()) > 0 })
	if need := s.needs()[0]; need.Kind != slp.NeedTyped || !strings.HasSuffix(string(need.Command), "--unattended=false") {
		t.Errorf("it needs %+v", need)
	}
	start(false)
	if needs := s.needs(); len(needs) > 0 {
		t.Errorf("it still needs %+v", needs)
	}
}

func TestNoSeatIsBlamedForAFullDisk(t *testing.T) {
	s := calmSim(newPlace(t))
	s.peerItems = 0
	s.runUntil("the Lead to hold the card", func() bool { return s.team().View().Held(slp.Lead) != nil })
	// The Lead's return fails, which ends its turn. A file in a folder's place takes no writes.
	s.events = nil
	for _, a := range s.agents {
		a.working = false
		s.changed(a)
	}
	unwritable := s.team().View().Worktrees
	s.check(os.WriteFile(unwritable, nil, 0o600))
	s.supervisor.WriteFailed(s.team(), slp.Lead)
	for end := s.clock.Add(time.Hour); s.clock.Before(end); {
		s.step()
	}
	if needs := s.needs(); len(needs) != 1 || needs[0].Kind != slp.NeedFault {
		s.failf("it needs %+v", needs)
	}

	s.check(os.Remove(unwritable))
	s.eventAt = s.clock
	s.finish()
	s.checkRecord(s.stop())
	if s.Stalls > 0 {
		s.failf("a seat was called stalled")
	}
}

func TestAPauseAtAnyStepCostsNothingAndLosesNoTurn(t *testing.T) {
	p := newPlace(t)
	for steps := 20; steps < 300; steps += 23 {
		p.clock = p.clock.Add(time.Hour)
		s := calmSim(p)
		for range steps {
			s.step()
		}
		s.do(nil, simCommand{Op: api.OpStop, Subject: "shop", Pause: true})
		s.runUntil("the turns to end", func() bool { return len(s.events) == 0 })
		s.restart()
		before := s.Requests
		for end := s.clock.Add(time.Hour); s.clock.Before(end); {
			s.step()
		}
		if s.Requests != before || len(s.needs()) > 0 {
			s.failf("in an hour's pause there were %d requests, and it needs %+v", s.Requests-before, s.needs())
		}
		s.resume(0)
		s.movedAt = s.clock
		s.eventAt = s.clock
		s.finish()
		s.checkRecord(s.stop())
		if s.Stalls > 0 {
			s.failf("a seat was not woken, or the pause was taken for a stall")
		}
	}
}
