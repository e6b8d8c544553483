package supervisor

import (
	"cmp"
	"flag"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"maestro/packs"
	"maestro/plugin/deliver"
	"maestro/plugin/deliver/linkserver"
	"maestro/plugin/notify"
	"maestro/plugin/ops"
	"maestro/profiles"
	"maestro/runtime/api"
	"maestro/runtime/attention"
	"maestro/runtime/slp"
	"maestro/store"
)

var (
	seeds     = flag.Int("seeds", 30, "how many seeds the simulation runs")
	firstSeed = flag.Int("first-seed", 1, "the first of them")
)

// stillLimit is the longest that a team with unfinished work may, once faults have stopped,
// neither write to its store, nor have a seat at work, nor show that it needs the human.
// With the default timers it is twice escalate_after, and ten minutes.
const stillLimit = 40 * time.Minute

// TestSimulation drives the real operations, loop, keeper, typist and SQLite on a fake clock.
// Faults come from the seed. Safety is checked under them; then they stop, and the team must
// finish with no help but what it asks of the human.
func TestSimulation(t *testing.T) {
	const seedsPerHub = 500
	var total tally
	for from, end := *firstSeed, *firstSeed+*seeds; from < end; from += seedsPerHub {
		t.Run(fmt.Sprint("from ", from), func(t *testing.T) {
			place := newPlace(t)
			for seed := from; seed < min(from+seedsPerHub, end); seed++ {
				place.run(seed, &total)
			}
		})
	}
	t.Logf("%d seeds: %+v", *seeds, total)
}

// Each of these seeds has found a fault that few others do.
func TestSimulationOfRareSeeds(t *testing.T) {
	for _, seed := range []int{42081, 67347, 72856} {
		newPlace(t).run(seed, &tally{})
	}
}

type tally struct {
	Writes, Prompts, Linked, Crashes, Restarts, Stalls, NeededHuman int
	Requests, Pauses, Caught                                        int
	LongestStill                                                    time.Duration
}

// A place is a Hub and a project that many runs share, as generations of one team.
type place struct {
	t       *testing.T
	room    slp.Room
	project string
	setup   ops.Setup
	hub     *store.Hub
	clock   time.Time
}

func newPlace(t *testing.T) *place {
	if _, err := os.Stat("/dev/shm"); err == nil {
		t.Setenv("TMPDIR", "/dev/shm") // a crash here ends no machine, so the disk is only a delay
	}
	dir, err := os.MkdirTemp("", "sim")
	p := &place{t: t, room: slp.Room(filepath.Join(dir, "hub")), project: filepath.Join(dir, "shop"), clock: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)}
	t.Cleanup(func() { p.hub.Close(); os.RemoveAll(dir) })
	pack, packErr := packs.Parse("SLP.md", packs.Shipped())
	pin, pinErr := profiles.Resolve(p.room.Profiles(), pack, []string{"claude"})
	hub, hubErr := store.OpenHub(p.room.Store(), true)
	if err := cmp.Or(err, packErr, pinErr, hubErr, os.Mkdir(p.project, 0o700)); err != nil {
		t.Fatal(err)
	}
	p.hub, p.setup = hub, ops.Setup{Pack: pack, Pin: pin, PeerProfile: "peer", Config: slp.DefaultConfig(), Worktrees: dir}
	return p
}

type faultKind int

const (
	droppedPrompts faultKind = iota
	lostEvents
	falseIdles
	ignoredNotices
	rogues
	eatenLines
	timeouts
	deaths
	screens
	outages
	restarts
	crashes
	linkFaults
	escapes
	pauses
	faultKinds
)

type event struct {
	at time.Time
	do func()
}

type crash struct{}

// A sim is one run. Only one goroutine may use it at a time.
type sim struct {
	*place
	*tally
	seed         int
	rand         *rand.Rand
	events       []event
	trace        []func() string
	lastNeedSeen string
	supervisor   *Supervisor
	allTyped     bool
	links        *linkserver.Server
	ops          *ops.Service
	loop         *loop
	// dueAt is the time of the next pass, and eventAt that of the last event.
	dueAt, eventAt time.Time

	faults                   [faultKinds]bool
	calmAt, outageUntil      time.Time
	crashIn                  int
	panes                    []*simPane
	workspaces               map[string]string
	agents                   []*simAgent
	hubAgent                 *simAgent
	down                     bool
	server, serial           int
	lastWorkspace, strangers int

	peerItems, detours, prompts int
	night                       night
	acknowledged                map[string]bool
	movedAt                     time.Time
}

func (p *place) run(seed int, total *tally) {
	p.clock = p.clock.Truncate(time.Hour).Add(2 * time.Hour)
	s := &sim{place: p, tally: total, seed: seed, rand: rand.New(rand.NewPCG(uint64(seed), 0)), workspaces: map[string]string{}, acknowledged: map[string]bool{}}
	s.peerItems, s.detours, s.calmAt, s.movedAt = s.rand.IntN(4), s.rand.IntN(5), p.clock.Add(s.upTo(20*time.Minute)), p.clock
	for kind := range s.faults {
		s.faults[kind] = seed%10 != 0 && s.rand.IntN(2) == 0 // every tenth run is without any
	}
	s.eventAt = s.clock
	s.planNight()
	s.boot()
	s.start()
	s.plot()
	s.finish()
	s.checkRecord(s.stop())
}

func (s *sim) start() {
	setup := s.setup
	home := s.addWorkspace("theirs")
	home.stranger, s.strangers = true, 1
	if s.rand.IntN(2) == 0 {
		s.hubAgent = s.newAgent(home)
		home.process, setup.HubTarget = s.hubAgent, slp.HubTarget{PaneID: home.ID, PID: s.hubAgent.pid}
	}
	if s.faults[crashes] {
		s.crashIn = s.rand.IntN(150)
	}
	s.surviving(func() {
		if _, err := s.ops.Start(ops.Who{Actor: slp.Hub}, &api.StartRequest{Project: s.project, Objective: "the objective", Budget: s.night.budget}, setup); err != nil {
			s.failf("start: %v", err)
		}
		s.supervisor.WakeChanged()
	})
}

// plot schedules the faults that strike at a time of their own.
func (s *sim) plot() {
	strike := func(kind faultKind, most int, do func()) {
		for range 1 + s.rand.IntN(most) {
			if s.faults[kind] {
				s.after(s.upTo(s.upTo(s.calmAt.Sub(s.clock))), func() { s.tracef("fault %d strikes", kind); do() })
			}
		}
	}
	onSeat := func(do func(*simPane)) func() {
		return func() {
			if p := s.panes[s.rand.IntN(len(s.panes))]; p.process != nil && !p.stranger && !s.down {
				do(p)
			}
		}
	}
	strike(crashes, 2, func() { s.crashIn = 1 + s.rand.IntN(60) })
	strike(deaths, 2, onSeat(func(p *simPane) { s.kill(p.process) }))
	strike(deaths, 1, onSeat(s.removePane))
	strike(screens, 4, onSeat(func(p *simPane) {
		s.obstruct(p.process, []screenMode{draft, shellMode, menu, approval, quietDialog}[s.rand.IntN(5)])
	}))
	strike(screens, 1, onSeat(func(p *simPane) { p.process.background = true }))
	strike(screens, 1, onSeat(func(p *simPane) { s.addPane(p.WorkspaceID, p.TabID, p.tabLabel).stranger = true; s.strangers++ }))
	strike(falseIdles, 1, onSeat(func(p *simPane) {
		a := p.process
		a.stuck = true
		s.after(s.upTo(time.Hour), func() { a.stuck = false; s.changed(a) })
	}))
	strike(linkFaults, 3, onSeat(func(p *simPane) { s.dropLink(p.process) }))
	strike(escapes, 2, onSeat(func(p *simPane) { s.pressEsc(p.process) }))
	strike(pauses, 1, s.pause)
	strike(outages, 1, func() { s.outageUntil = s.clock.Add(time.Hour) })
	strike(restarts, 1, func() { s.newServer(false) })
	strike(restarts, 2, func() {
		s.Restarts++
		s.newServer(true)
		s.down = true
		s.after(s.upTo(5*time.Minute), func() { s.down = false })
	})
	s.after(s.upTo(5*time.Minute), func() {
		if view := s.team().View(); view.Card != 0 && !view.StopBegun() && s.rand.IntN(3) == 0 {
			s.do(nil, simCommand{Op: api.OpNote, Subject: view.Card.For(slp.Hub, view.ID), Text: s.text()})
		}
	})
}

// finish runs the team until its work is DONE.
func (s *sim) finish() {
	needed, calledAt := false, s.clock
	for began := s.clock; ; s.step() {
		view := s.team().View()
		if view.Card != 0 && len(view.Items) == 0 {
			break
		}
		needs := s.needs()
		s.checkInvariant(view, needs)
		s.checkGuards(view, needs)
		atWork := slices.ContainsFunc(s.agents, func(a *simAgent) bool { return !a.dead && (a.working && !a.inDialog() || a.stuck) })
		if len(needs) > 0 || atWork || s.clock.Before(s.calmAt) || s.clock.Before(s.outageUntil) || s.clock.Before(s.night.resumeAt) {
			s.movedAt = s.clock
		}
		if s.LongestStill = max(s.LongestStill, s.clock.Sub(s.movedAt)); s.clock.Sub(s.movedAt) > stillLimit {
			s.failf("the team has been silently still for %v", s.clock.Sub(s.movedAt))
		}
		if s.clock.Sub(began) > 24*time.Hour {
			s.failf("the team does not finish; it needs %+v", needs)
		}
		// The human sleeps through the faults.
		if len(needs) > 0 && s.clock.After(s.calmAt) && s.clock.Sub(calledAt) > time.Minute {
			needed, calledAt = true, s.clock
			s.reform()
			s.human(needs)
		}
	}
	if pane := s.team().View().RuntimePane; pane.State == slp.Gone && !s.faults[deaths] {
		s.failf("the runtime pane is gone: %s", pane.Trouble)
	}
	if needed {
		s.NeededHuman++
	}
}

func (s *sim) needs() (needs []slp.Need) {
	s.surviving(func() { needs = attention.NeedsHuman(s.team().View(), s.supervisor.Observed(s.team())) })
	return needs
}

// checkInvariant holds the store to its promise: whatever is owed has a notice, and unfinished
// work has a notice or a timer on its way, or needs the human.
func (s *sim) checkInvariant(view *slp.Team, needs []slp.Need) {
	pursued := len(needs) > 0 || view.Paused() || view.Counts.Unfinished() == 0
	for _, item := range view.Items {
		for debt := range item.Debts() {
			noticed := slices.ContainsFunc(view.Notices, func(n *slp.Notice) bool { return n.To == debt.Seat && n.Entry == debt.Entry })
			if !noticed && debt.Seat != slp.Hub {
				s.failf("%s owes something on %s, and no notice stands", debt.Seat, item.ID)
			}
			pursued = pursued || noticed && !debt.Suspended()
		}
		timed := !slices.Contains(item.Stalls, slp.Stall{Seat: item.AssignedTo, Kind: slp.StallSilence})
		nudged := slices.ContainsFunc(view.Notices, func(n *slp.Notice) bool { return n.Kind == slp.Nudge && n.Item == item.ID })
		pursued = pursued || view.ShouldWork(item) && (timed || nudged)
	}
	if !pursued {
		s.failf("work is unfinished, and nothing is on its way")
	}
}

// stop stops the team, under faults of its own, and returns its record.
func (s *sim) stop() api.Report {
	if s.faults[crashes] {
		s.crashIn, s.calmAt = 1+s.rand.IntN(60), s.clock.Add(time.Minute)
	}
	s.do(nil, simCommand{Op: api.OpStop, Subject: "shop"})
	for began := s.clock; s.team().View().NeedsLoop(); s.step() {
		if s.clock.Sub(began) > time.Hour {
			s.failf("the team does not stop: %+v", s.needs())
		}
	}
	if s.crashIn = 0; len(s.panes) != s.strangers || slices.ContainsFunc(s.panes, func(p *simPane) bool { return !p.stranger }) {
		s.failf("want the %d panes of strangers left, and no other; got %d", s.strangers, len(s.panes))
	}
	_, report, err := s.ops.Report(&api.ReportRequest{Team: "shop"}, nil)
	if err != nil {
		s.failf("report: %v", err)
	}
	return report
}

func (s *sim) checkRecord(report api.Report) {
	stored, stalls, woken := map[string]int{}, 0, 0
	for _, d := range report.Decisions {
		stored[d.Choice]++
	}
	for _, item := range report.Work {
		w, grants := item.Work, 0
		stored[w.Objective]++
		for _, note := range item.Notes {
			if stored[note.Body]++; note.Actor == slp.Runtime {
				stalls++
			} else if note.Flag == slp.Optional(slp.Rework) {
				grants++
			}
		}
		for _, r := range item.Returns {
			if stored[r.Body]++; r.Actor != w.AssignedTo {
				s.failf("%s was held by %s as well as %s", w.ID, r.Actor, w.AssignedTo)
			}
		}
		if done := item.Acceptance; done == nil || done.Actor != w.AssignedTo.Above() || len(item.Returns) == 0 || len(item.Returns) > grants+1 {
			s.failf("%s has a history that the lifecycle forbids: %+v", w.ID, item)
		}
		woken += 2 + len(item.Returns) + 2*len(item.Notes) + 2*len(item.Decisions)
	}
	for text, acknowledged := range s.acknowledged {
		if acknowledged && stored[text] != 1 || !acknowledged && stored[text] != 0 {
			s.failf("%q was acknowledged: %v, and is stored %d times", text, acknowledged, stored[text])
		}
	}
	if s.seed%10 == 0 && (stalls > 0 || s.prompts > woken) {
		s.failf("with no fault there were %d stalls, and %d prompts for at most %d notices", stalls, s.prompts, woken)
	}
	s.Writes, s.Prompts, s.Stalls = s.Writes+len(s.acknowledged), s.Prompts+s.prompts, s.Stalls+stalls
}

// step runs the next event or pass. In a quiet spell the loop is run late, to save time.
func (s *sim) step() {
	if s.loop != nil && len(s.loop.woken) > 0 {
		<-s.loop.woken
		s.dueAt = s.clock
	}
	if len(s.events) > 0 && (s.loop == nil || s.events[0].at.Before(s.dueAt)) {
		next := s.events[0]
		s.events = s.events[1:]
		s.advance(next.at)
		s.eventAt = s.clock
		next.do()
		s.exchange()
		return
	}
	s.advance(s.dueAt)
	s.exchange()
	if s.loop != nil && len(s.loop.woken) > 0 {
		<-s.loop.woken
	}
	defer s.exchange()
	s.surviving(func() {
		if s.loop == nil {
			return
		}
		if s.dueAt = s.loop.pass(); s.dueAt.IsZero() {
			s.loop = nil
		} else if s.dueAt.After(s.clock) {
			s.dueAt = s.dueAt.Add(min(2*s.clock.Sub(s.eventAt)+s.upTo(2*time.Second), 2*time.Minute))
		}
	})
}

func (s *sim) advance(to time.Time) {
	if s.clock = s.clock.Add(time.Millisecond); to.After(s.clock) {
		s.clock = to
	}
}

// boot starts the plugin process.
func (s *sim) boot() {
	s.loop = nil
	s.ops = &ops.Service{Hub: s.hub, Room: s.room, Now: s.now, Random: s.random}
	s.links = linkserver.New("", s.now, slog.New(slog.DiscardHandler))
	s.supervisor = New(s.t.Context(), Env{
		Outbox: notify.OpenOutbox(slp.Room(s.t.TempDir()), time.Now, slog.New(slog.DiscardHandler)), Awake: neverSleeps{},
		Room: s.room, Hub: s.hub, Ops: s.ops, Carrier: deliver.NewRouter(s.now, deliver.NewTypist(s.now, s, s.room.Pastes())), Links: s.links, Channels: s, Log: slog.New(slog.DiscardHandler),
		Now: s.now, Random: s.random, Processes: s, Herdr: func(string) Herdr { return s },
	})
	s.supervisor.run = func(l *loop) {
		s.loop = l
		s.dueAt = s.clock
	}
	s.supervisor.WakeChanged()
}

func (s *sim) now() time.Time {
	s.maybeCrash()
	s.clock = s.clock.Add(time.Microsecond)
	return s.clock
}

func (s *sim) random() string { return fmt.Sprintf("%016x", s.rand.Uint64()) }

func (*sim) Suspended(int) bool { return false }
func (*sim) Repaint(int)        {}
func (*sim) Serve(string) error { return nil }
func (*sim) Drop(string)        {}

func (s *sim) maybeCrash() {
	if s.crashIn--; s.crashIn == 0 {
		panic(crash{})
	}
}

// surviving runs do until it gets through. After a crash, only what is on disk is left.
func (s *sim) surviving(do func()) {
	crashed := func() (crashed bool) {
		defer func() {
			if cause := recover(); cause != nil {
				if _, crashed = cause.(crash); !crashed {
					panic(cause)
				}
			}
		}()
		do()
		return false
	}
	for crashed() {
		s.tracef("crash")
		s.Crashes++
		s.hub.Close()
		var err error
		if s.hub, err = store.OpenHub(s.room.Store(), false); err != nil {
			s.failf("after a crash: %v", err)
		}
		s.boot()
	}
}

func (s *sim) team() *store.Team {
	team, err := s.hub.Team("shop")
	if team == nil {
		s.failf("there is no team: %v", err)
	}
	return team
}

func (s *sim) fault(kind faultKind, chance float64) bool {
	return s.faults[kind] && s.clock.Before(s.calmAt) && s.rand.Float64() < chance
}

func (s *sim) upTo(most time.Duration) time.Duration {
	return time.Duration(s.rand.Int64N(int64(max(most, 0)) + 1))
}

func (s *sim) after(delay time.Duration, do func()) {
	e := event{s.clock.Add(delay), do}
	at, _ := slices.BinarySearchFunc(s.events, e, func(a, b event) int { return cmp.Or(a.at.Compare(b.at), -1) })
	s.events = slices.Insert(s.events, at, e)
}

func (s *sim) tracef(format string, args ...any) {
	at := s.clock
	s.trace = append(s.trace, func() string { return at.Format("15:04:05.000 ") + fmt.Sprintf(format, args...) })
}

func (s *sim) failf(format string, args ...any) {
	var lines []string
	for _, line := range s.trace[max(len(s.trace)-30, 0):] {
		lines = append(lines, line())
	}
	if team, _ := s.hub.Team("shop"); team != nil {
		for _, seat := range team.View().SeatsAndRuntimePane() {
			lines = append(lines, fmt.Sprintf("%s is %s in %s: %s", seat.Name, seat.State, seat.PaneID, seat.Trouble.Kind))
		}
		for _, n := range team.View().Notices {
			lines = append(lines, fmt.Sprintf("to %s, sent %d, at %s: %s", n.To, n.Sent, n.SentAt.Format(time.TimeOnly), n.Line))
		}
	}
	for _, p := range s.panes {
		lines = append(lines, fmt.Sprintf("%s %q in %q, a stranger's: %v, runs %+v", p.ID, p.Label, p.tabLabel, p.stranger, p.process))
	}
	s.t.Fatalf("seed %d (replay with -first-seed %[1]d -seeds 1) at %s: %s\n%s", s.seed, s.clock.Format(time.TimeOnly), fmt.Sprintf(format, args...), strings.Join(lines, "\n"))
}

type neverSleeps struct{}

func (neverSleeps) Set(string, bool) {}
