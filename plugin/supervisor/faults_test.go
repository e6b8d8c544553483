package supervisor

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"maestro/plugin/herdr"
	"maestro/plugin/notify"
	"maestro/runtime/api"
	"maestro/runtime/link"
	"maestro/runtime/slp"
)

// These tests each stage one fault in the simulation's world.

// calmSim starts a team that has one item for a Peer, and meets no random faults.
func calmSim(p *place) *sim {
	s := &sim{place: p, tally: &tally{}, rand: rand.New(rand.NewPCG(uint64(p.clock.Unix()), 0)), workspaces: map[string]string{}, acknowledged: map[string]bool{}}
	s.peerItems = 1
	s.seed = int(p.clock.Unix()) // ids must differ from those of earlier runs
	s.movedAt = p.clock
	s.eventAt = p.clock
	s.boot()
	s.start()
	return s
}

func (s *sim) runUntil(what string, done func() bool) {
	for deadline := s.clock.Add(30 * time.Minute); !done(); s.step() {
		if s.clock.After(deadline) {
			s.failf("waited in vain for %s", what)
		}
	}
}

func (s *sim) ready(name slp.Actor) *slp.Seat {
	s.runUntil(string(name), func() bool {
		seat := s.team().View().Seat(name)
		return seat != nil && seat.State == slp.Ready
	})
	return s.team().View().Seat(name)
}

// restart replaces the plugin process, and leaves only what is on disk.
func (s *sim) restart() {
	s.crashIn = 1
	s.surviving(s.maybeCrash)
}

func (s *sim) timesTraced(text string) (count int) {
	for _, line := range s.trace {
		count += strings.Count(line(), text)
	}
	return count
}

func TestAClockThatStepsBackAcrossARestartDelaysNothing(t *testing.T) {
	const step = -24 * time.Hour
	p := newPlace(t)
	for steps := 0; steps < 120; steps += 7 {
		p.clock = p.clock.Add(48 * time.Hour)
		s := calmSim(p)
		for range steps {
			s.step()
		}
		s.clock = s.clock.Add(step)
		s.movedAt = s.clock
		s.eventAt = s.clock
		for i := range s.events {
			s.events[i].at = s.events[i].at.Add(step)
		}
		for _, a := range s.agents {
			a.bornAt = a.bornAt.Add(step)
		}
		s.restart()
		s.finish() // fails if the team sits still, or takes half of the step
		s.stop()
	}
}

func TestAFailedLaunchIsReportedOnceItsStoreIsBack(t *testing.T) {
	s := calmSim(newPlace(t))
	var peer *slp.Seat
	s.runUntil("a Peer's pane", func() bool {
		seats := s.team().View().Seats
		peer = &seats[len(seats)-1]
		return peer.Name.Role() == slp.RolePeer && peer.PID != 0
	})
	path := s.team().View().StorePath
	if err := os.Rename(path, path+".away"); err != nil {
		t.Fatal(err)
	}
	s.kill(s.agents[peer.PID-100])
	s.events = nil // no other seat meets the missing store
	back := s.clock.Add(time.Minute)
	s.runUntil("a minute", func() bool { return s.clock.After(back) })
	if err := os.Rename(path+".away", path); err != nil {
		t.Fatal(err)
	}
	s.runUntil("the alert", func() bool {
		return slices.ContainsFunc(s.team().View().Notices, func(n *slp.Notice) bool {
			return n.To == slp.Lead && strings.Contains(n.Line, "did not start")
		})
	})
}

func TestALauncherAndTheLoopRaiseOneAlert(t *testing.T) {
	s := calmSim(newPlace(t))
	seat := *s.ready(slp.Lead)
	seat.Launches = 2
	k := s.loop.keeper
	k.env.Now = func() time.Time { return s.clock }
	before := s.team().View().LastNotice
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() {
			if err := k.alert(&seat, "did not start"); err != nil {
				t.Error(err)
			}
		})
	}
	callers.Wait()
	if raised := s.team().View().LastNotice - before; raised != 1 {
		t.Errorf("raised %d alerts", raised)
	}
}

func TestTalkThatIsRepeatedAfterARestartIsSentOnce(t *testing.T) {
	s := calmSim(newPlace(t))
	s.allTyped = true // talk waits for a link to fetch it, and no agent runs meanwhile
	s.ready(slp.Supervisor)
	talk := func(request string) error {
		s.restart()
		return s.supervisor.Talk(t.Context(), s.team(), request, slp.Hub, slp.Supervisor, "migrate")
	}
	if err := talk("first"); err != nil {
		t.Fatal(err)
	}
	if err := talk("first"); !slp.Is(err, slp.PluginUnavailable) || s.timesTraced("migrate") != 1 {
		t.Errorf("the repeat gave %v, and the words went %d times", err, s.timesTraced("migrate"))
	}
	if err := talk("second"); err != nil || s.timesTraced("migrate") != 2 {
		t.Errorf("a new request gave %v, and the words went %d times", err, s.timesTraced("migrate"))
	}
}

// A sidebar records what the human is shown.
type sidebar struct {
	notify.Herdr
	label  string
	titles []string
}

func (b *sidebar) RenameWorkspace(_, label string) error {
	b.label = label
	return nil
}

func (b *sidebar) Notify(title, _, _ string) error {
	b.titles = append(b.titles, title)
	return nil
}

func TestACancelledJobIsAnnouncedAsSuchAndOnce(t *testing.T) {
	s := calmSim(newPlace(t))
	s.peerItems = 0
	supervisor := s.agents[s.ready(slp.Supervisor).PID-100]
	s.runUntil("the return", func() bool { return s.team().View().Item(1).State == slp.Returned })
	s.do(supervisor, simCommand{Op: api.OpAccept, Subject: "w1", Flag: slp.Cancelled, Reason: "impossible"})
	shown := &sidebar{Herdr: s}
	for range 2 {
		s.restart()
		s.loop.notifier = notify.New(shown)
		s.loop.pass()
	}
	if !slices.Equal(shown.titles, []string{"shop is cancelled"}) || shown.label != "✗ shop g1 cancelled" {
		t.Errorf("announced %q, with the label %q", shown.titles, shown.label)
	}
}

func TestAStoppedLineThatIsHeldOutlivesItsGeneration(t *testing.T) {
	s := calmSim(newPlace(t))
	if s.hubAgent == nil {
		s.hubAgent = s.newAgent(s.panes[0])
		s.panes[0].process = s.hubAgent
	}
	s.setup.HubTarget = slp.HubTarget{PaneID: s.panes[0].ID, PID: s.hubAgent.pid}
	s.hubAgent.screen = draft
	err := s.team().Edit(s.team().View().Generation, func(g *slp.Generation) bool {
		g.HubTarget = s.setup.HubTarget
		g.Stop.By = slp.Supervisor
		return true
	})
	if err != nil {
		t.Fatal(err)
	}
	s.runUntil("the stop", func() bool { return s.team().View().Stopped() })

	next := s.team().View().Clone()
	next.Tag = "12345678"
	next.Stop = slp.Stop{}
	if _, err := s.hub.Begin(next, s.setup.Pack.Bytes); err != nil {
		t.Fatal(err)
	}
	s.restart()
	s.hubAgent.screen = emptyBox
	s.runUntil("the line", func() bool { return len(s.team().View().UntoldStops()) == 0 })
	if times := s.timesTraced("[shop g1 STOPPED]"); times != 1 {
		t.Errorf("the Hub was told %d times", times)
	}
}

func TestOnlyHerdrsErrorsAreLaidToHerdr(t *testing.T) {
	missingFile := &fs.PathError{Op: "open", Path: "a file", Err: syscall.ENOENT}
	for _, c := range []struct {
		err    error
		lasted time.Duration
		want   slp.Code
	}{
		{missingFile, 0, ""},
		{missingFile, faultAfter, slp.Internal},
		{&herdr.CallError{Err: syscall.ENOENT}, 0, slp.HerdrUnavailable},
		{&herdr.CallError{Err: os.ErrDeadlineExceeded}, 0, ""},
		{&herdr.CallError{Err: os.ErrDeadlineExceeded}, faultAfter, slp.HerdrUnavailable},
		{errors.Join(missingFile, slp.Errorf(slp.StoreMissing, "gone")), 0, slp.StoreMissing},
	} {
		var got slp.Code
		if fault := faultOf(c.err, c.lasted, "socket", "room"); fault != nil {
			got = fault.Code
		}
		if got != c.want {
			t.Errorf("%v after %s is %q, want %q", c.err, c.lasted, got, c.want)
		}
	}
}

// A launcher claims its launch a moment before it is given a link, and the last one's may still look alive.
func TestTheLinkOfAnEarlierLaunchMakesNoSeatReady(t *testing.T) {
	s := calmSim(newPlace(t))
	seat := s.ready(slp.Supervisor)
	l := s.supervisor.loop(s.team())
	_, err := l.links.issue(seat, "")
	s.check(err)
	s.check(l.links.of(seat).Post(link.Batch{Sender: link.Sender{Stream: "old"}, Events: []link.Event{{Hello: &link.Hello{}}}}))
	s.check(l.keeper.restore(seat))
	_, err = l.keeper.claim(s.team().View().Seat(slp.Supervisor), api.Caller{PID: seat.PID})
	s.check(err)

	s.check(l.observe(events{}))
	s.check(l.judgeSeats())
	if back := s.team().View().Seat(slp.Supervisor); !back.Unprompted || back.State != slp.Starting {
		t.Errorf("before its harness has run, the seat is %+v", back)
	}
}
