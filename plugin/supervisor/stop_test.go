package supervisor

import (
	"slices"
	"testing"
	"time"

	"maestro/runtime/api"
	"maestro/runtime/link"
	"maestro/runtime/slp"
	"maestro/store/files"
)

// beginStop records a stop of the Hub's, whatever work is left.
func (s *sim) beginStop(emergency bool) {
	err := s.team().Edit(s.team().View().Generation, func(g *slp.Generation) bool {
		g.Stop = slp.Stop{By: slp.Hub, Emergency: emergency}
		return true
	})
	if err != nil {
		s.t.Fatal(err)
	}
	s.events = nil // the agents do no more
	s.supervisor.WakeChanged()
}

// A stubbornHerdr refuses to close one pane.
type stubbornHerdr struct {
	Herdr
	pane string
}

func (h stubbornHerdr) ClosePane(id string) error {
	if id == h.pane {
		return refusal("internal_error")
	}
	return h.Herdr.ClosePane(id)
}

// endedProcesses records which processes were told to end.
type endedProcesses struct {
	Processes
	pids []int
}

func (p *endedProcesses) End(pid int, _ time.Time) { p.pids = append(p.pids, pid) }

func TestOnlyAnEmergencyStopGetsPastAPaneThatWillNotClose(t *testing.T) {
	s := calmSim(newPlace(t))
	s.ready(slp.Supervisor)
	lead := s.ready(slp.Lead)
	ended := &endedProcesses{Processes: s}
	s.loop.keeper.herdr = stubbornHerdr{Herdr: s, pane: lead.PaneID}
	s.loop.keeper.env.Processes = ended

	s.beginStop(false)
	s.runUntil("the refusal", func() bool {
		fault := s.supervisor.LastPass(s.team()).Fault
		return fault != nil && fault.Code == slp.StopIncomplete
	})
	if s.team().View().Stopped() || len(ended.pids) > 0 {
		t.Fatalf("a normal stop went on, and ended %v", ended.pids)
	}

	s.beginStop(true)
	s.runUntil("the stop", func() bool { return s.team().View().Stopped() })
	if !slices.Equal(ended.pids, []int{lead.PID}) {
		t.Errorf("ended %v, want only the Lead's harness, %d", ended.pids, lead.PID)
	}
	var left []string
	for _, pane := range s.panes {
		if !pane.stranger {
			left = append(left, pane.ID)
		}
	}
	if !slices.Equal(left, []string{lead.PaneID}) {
		t.Errorf("left %v, want only the Lead's pane, %s", left, lead.PaneID)
	}
}

func TestAStopAsksNothingOfHerdrWhileGitTakesTheLastSnapshots(t *testing.T) {
	s := calmSim(newPlace(t))
	s.finish()
	job := &gitJob{done: make(chan struct{})}
	s.loop.keeper.gitJobs[stopJob] = job
	s.beginStop(false)
	s.down = true

	s.step()
	if fault := s.supervisor.LastPass(s.team()).Fault; fault != nil || s.team().View().Stopped() {
		t.Fatalf("want the stop to wait for git alone, got the fault %v", fault)
	}
	close(job.done)
	s.runUntil("the stop", func() bool { return s.team().View().Stopped() })
}

func TestAKillDuringAStopLosesNoTokenCount(t *testing.T) {
	s := calmSim(newPlace(t))
	s.finish()
	// These agents keep no transcripts, so only their links know what they have used.
	for _, a := range s.agents {
		if a.link != nil {
			a.link.outbox = append(a.link.outbox, link.Event{Usage: &link.Usage{Tokens: slp.Tokens{Input: 1000}}})
		}
	}
	s.exchange()
	var want int64
	for _, tokens := range s.supervisor.Tokens(s.team()) {
		want += tokens.Spent()
	}
	if want == 0 {
		t.Fatal("no link has counted a token")
	}

	// The kill comes at the first look at the clock after the links' files have gone.
	folder := s.room.Temporary(s.team().View().Generation)
	s.loop.keeper.env.Now = func() time.Time {
		if !files.Exists(folder) {
			panic(crash{})
		}
		return s.now()
	}
	s.beginStop(false)
	s.runUntil("the stop", func() bool { return s.team().View().Stopped() })

	_, report, err := s.ops.Report(&api.ReportRequest{Team: "shop"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	if s.Crashes != 1 || report.Team.Spent != want {
		t.Errorf("after %d kills the report has %d tokens, want %d", s.Crashes, report.Team.Spent, want)
	}
}
