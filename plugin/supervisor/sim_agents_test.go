package supervisor

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"maestro/runtime/api"
	"maestro/runtime/slp"
)

// The simulation's agents. Each knows nothing but what the next: lines tell it.

type simAgent struct {
	// undetected is an agent that Herdr has yet to notice.
	undetected bool

	pid            int
	pane           *simPane
	seat, instance string
	runtime, dead  bool
	bornAt, diedAt time.Time

	screen screenMode
	// pasted is what Maestro has put into the box.
	pasted                     string
	working, stuck, background bool
	// challenge is what its latest first prompt said, and next its last next: line.
	challenge, next string
	again           bool
	// dawdles has its next step take ten minutes.
	dawdles bool
	// link is nil for an agent that is typed to.
	link *simLink
}

// A simCommand is a command line of any operation.
type simCommand struct {
	Op api.Op
	api.Header
	Subject, Text, Reason, Work, To, Ready string
	Flag                                   slp.Flag
	Pause                                  bool
}

func (s *sim) newAgent(pane *simPane) *simAgent {
	a := &simAgent{pid: len(s.agents) + 100, pane: pane, screen: emptyBox, bornAt: s.clock}
	s.agents = append(s.agents, a)
	return a
}

func (s *sim) Alive(pid int) bool { return !s.agents[pid-100].dead }

func (s *sim) kill(a *simAgent) {
	a.dead, a.diedAt = true, s.clock
	s.changed(a)
}

// launchIn is the launcher: it claims its launch, trying again across crashes.
func (s *sim) launchIn(pane *simPane, instance string, runtime bool) {
	if !slices.Contains(s.panes, pane) || pane.stranger || s.down || pane.process != nil && !pane.process.dead {
		return
	}
	a := s.newAgent(pane)
	a.instance, a.runtime, a.dead = instance, runtime, true
	s.surviving(func() {
		view := s.team().View()
		for _, seat := range view.SeatsAndRuntimePane() {
			if l := s.supervisor.loop(s.team()); seat.Instance == instance && l != nil {
				_, err := l.keeper.claim(seat, api.Caller{PID: a.pid, Dirs: map[string]string{seat.Harness: s.night.transcripts}})
				a.dead, a.seat, a.challenge = err != nil, string(seat.Name), seat.Challenge
				if err == nil && !runtime {
					s.giveLink(a, l, seat)
				}
				l.wake()
			}
		}
	})
	if a.dead && runtime {
		s.removePane(pane)
	}
	if a.dead {
		return
	}
	pane.process = a
	if s.fault(deaths, 0.1) {
		s.kill(a)
	} else if !runtime {
		if s.fault(screens, 0.1) {
			s.obstruct(a, quietDialog)
		}
		s.prompt(a, "")
	}
}

// changed is Herdr's hook, which may be lost, late or repeated.
func (s *sim) changed(a *simAgent) {
	for range 1 + s.rand.IntN(2) {
		if !s.fault(lostEvents, 0.5) {
			s.after(s.upTo(400*time.Millisecond), func() {
				s.surviving(func() { s.supervisor.PaneChanged("", a.pane.ID, false) })
			})
		}
	}
}

// obstruct has the agent's screen show something else, for a while or until the human comes.
func (s *sim) obstruct(a *simAgent, mode screenMode) {
	a.screen = mode
	s.changed(a)
	if s.rand.IntN(3) > 0 {
		s.after(s.upTo(20*time.Minute), func() { a.screen = emptyBox; s.changed(a) })
	}
}

func (s *sim) prompt(a *simAgent, text string) {
	if _, challenge, found := strings.Cut(text, "ready challenge "); found {
		a.challenge = strings.Fields(challenge)[0]
	}
	if a.again = a.working; a.working || a == s.hubAgent {
		return
	}
	a.working, a.next = true, ""
	s.turnBegins(a)
	s.changed(a)
	s.think(a)
}

// inDialog reports whether the screen holds up the agent's turn. A draft or a menu does not.
func (a *simAgent) inDialog() bool { return a.screen == approval || a.screen == quietDialog }

func (s *sim) think(a *simAgent) {
	pause := time.Second + s.upTo(20*time.Second)
	if s.rand.IntN(40) == 0 {
		pause = s.upTo(10 * time.Minute)
	}
	if a.dawdles {
		pause = 10 * time.Minute
		a.dawdles = false
	}
	s.after(pause, func() {
		switch {
		case a.dead:
		case a.inDialog():
			s.after(time.Minute, func() { s.think(a) })
		case s.cutShort(a):
			a.working = false
			s.changed(a)
		case s.clock.Before(s.outageUntil) || s.fault(ignoredNotices, 0.15) || !s.act(a):
			a.working = false
			if s.changed(a); a.again {
				s.prompt(a, "")
			}
		default:
			s.think(a)
		}
	})
}

// act runs the agent's next command, and reports whether its turn goes on.
func (s *sim) act(a *simAgent) bool {
	s.request(a)
	if s.fault(rogues, 0.2) {
		ops := []simCommand{{Op: api.OpTake}, {Op: api.OpAccept, Flag: slp.Accepted}, {Op: api.OpReturn, Text: s.text()}, {Op: api.OpNote, Text: s.text()}}
		r, view := ops[s.rand.IntN(len(ops))], s.team().View()
		r.Subject = (view.Card + slp.WorkID(s.rand.IntN(int(view.LastWork-view.Card)+1))).String()
		s.do(a, r)
	}
	next, id := strings.TrimPrefix(a.next, "unless more needs handing out, "), ""
	next = strings.TrimPrefix(next, "only you have the Hub's last word; pass it on: ")
	if passOn, otherwise, found := strings.Cut(next, "; otherwise "); found {
		// It passes the Hub's word on in a note, and sees no call for a new item.
		if next = otherwise; strings.Contains(passOn, "maestro work note") {
			next = passOn[strings.Index(passOn, "maestro work note"):]
		}
	}
	for word := range strings.FieldsSeq(strings.ReplaceAll(next, ",", "")) {
		if _, err := slp.ParseRef(word, "w"); err == nil && id == "" {
			id = word
		}
	}
	if did, goesOn := s.misbehave(a, next, id); did {
		return goesOn
	}
	r := simCommand{Subject: id, Op: api.OpNote, Text: s.text()}
	switch {
	case next == "":
		r = simCommand{Op: api.OpStatus, Ready: a.challenge}
	case strings.HasPrefix(next, "end your turn"), next == slp.PausedLine:
		return false
	case strings.HasPrefix(next, "maestro status"):
		r = simCommand{Op: api.OpStatus, Subject: id}
	case strings.HasPrefix(next, "maestro work take"):
		r = simCommand{Op: api.OpTake, Subject: id}
	case strings.HasPrefix(next, "maestro work accept"):
		if r.Flag = slp.Rework; !s.detour() {
			r = simCommand{Op: api.OpAccept, Subject: id, Flag: slp.Accepted}
		}
	case strings.HasPrefix(next, "maestro work note"):
		if s.detour() {
			r.Flag = slp.Blocked
		} else if s.rand.IntN(3) == 0 {
			r = simCommand{Op: api.OpDecide, Text: r.Text, Reason: "because", Work: id}
		}
	case a.seat == string(slp.Lead) && s.peerItems > 0:
		for range 1 + s.rand.IntN(s.peerItems) {
			s.peerItems--
			a.next = s.do(a, simCommand{Op: api.OpAdd, Text: s.text(), To: string(rune('a' + s.rand.IntN(2)))})
		}
		return true
	case s.detour():
		r.Flag = slp.Blocked
	default:
		r.Op = api.OpReturn
	}
	a.next = s.do(a, r)
	return true
}

// detour reports whether to ask or send back, as long as the run's allowance lasts.
func (s *sim) detour() bool {
	if s.detours == 0 || s.rand.IntN(3) > 0 {
		return false
	}
	s.detours--
	return true
}

func (s *sim) text() string {
	s.serial++
	return fmt.Sprintf("text %d", s.serial)
}

// do runs a command as an agent, or as the Hub for nil, and returns its next: line. Like a
// real caller it sends the same request again after a crash.
func (s *sim) do(a *simAgent, r simCommand) (next string) {
	s.serial++
	r.ID, r.Form, r.Caller.Cwd = fmt.Sprint(s.seed, "-", s.serial), api.AsText, string(s.room)
	seat := "hub"
	if a != nil {
		r.Caller.Instance, seat = a.instance, a.seat
		if s.night.transcripts != "" {
			r.Caller.Conversations = map[string]string{"claude": a.conversation()}
		}
	}
	var data any
	var err error
	s.surviving(func() {
		data, err = s.operate(&r)
		s.maybeCrash() // the reply is lost
	})
	s.tracef("%s: %s %s %s: %v", seat, r.Op, r.Subject, r.Flag, err)
	if slp.Is(err, slp.Internal) || slp.Is(err, slp.StoreFailed) {
		s.failf("%s failed: %v", r.Op, err)
	}
	if r.Text != "" {
		s.acknowledged[r.Text] = err == nil
	}
	if err != nil {
		if slp.Is(err, slp.RoleUnproven) || slp.Is(err, slp.TeamPaused) {
			return "end your turn"
		}
		return ""
	}
	if r.Op != api.OpStatus {
		s.movedAt = s.clock
	}
	switch data := data.(type) {
	case api.StatusResult:
		if data.Item != nil {
			return data.Item.Next
		}
		return data.Overview.Next
	case api.ItemRecord:
		return data.Next
	case api.WorkResult:
		return data.Next
	case api.DecisionResult:
		return data.Next
	}
	return ""
}

// operate runs an operation as the plugin process does.
func (s *sim) operate(r *simCommand) (any, error) {
	who, err := s.ops.Identify(r.Caller, func(*slp.Generation, *slp.Seat) bool { return true })
	if err != nil {
		return nil, err
	}
	if who.Team != nil {
		s.supervisor.NoteActivity(who.Team, who.Actor)
		_ = s.ops.NoteConversation(who, r.Caller.Conversations)
	}
	defer s.supervisor.WakeChanged()
	switch r.Op {
	case api.OpStatus:
		return s.ops.Status(who, &api.StatusRequest{Header: r.Header, Record: r.Subject, Ready: r.Ready}, nil)
	case api.OpAdd:
		return s.ops.Add(who, &api.AddRequest{Header: r.Header, Objective: r.Text, To: r.To})
	case api.OpTake:
		return s.ops.Take(who, &api.TakeRequest{Header: r.Header, Item: r.Subject})
	case api.OpNote:
		return s.ops.Note(who, &api.NoteRequest{Header: r.Header, Item: r.Subject, Text: r.Text, Flag: r.Flag})
	case api.OpReturn:
		return s.ops.Return(who, &api.ReturnRequest{Header: r.Header, Item: r.Subject, Result: r.Text})
	case api.OpAccept:
		return s.ops.Accept(who, &api.AcceptRequest{Header: r.Header, Item: r.Subject, Outcome: r.Flag})
	case api.OpDecide:
		return s.ops.Decide(who, &api.DecideRequest{Header: r.Header, Choice: r.Text, Why: r.Reason, Work: r.Work})
	default:
		return s.ops.Stop(who, &api.StopRequest{Header: r.Header, Team: r.Subject, Pause: r.Pause}, nil)
	}
}

// human does what the team says that it needs, and nothing else.
func (s *sim) human(needs []slp.Need) {
	for _, need := range needs {
		if need.Key != s.lastNeedSeen { // or a need that lasts would fill the trace
			s.tracef("the human sees %+v", need)
		}
		s.lastNeedSeen = need.Key
		switch command := string(need.Command); {
		case strings.HasPrefix(command, "maestro work note") && s.rand.IntN(2) == 0:
			s.do(nil, simCommand{Op: api.OpDecide, Text: s.text(), Reason: "because", Work: strings.Fields(command)[3]})
		case strings.HasPrefix(command, "maestro work note"):
			s.do(nil, simCommand{Op: api.OpNote, Text: s.text(), Subject: strings.Fields(command)[3]})
		case strings.HasPrefix(command, "maestro team start"):
			s.resume(need.Budget)
		}
		for _, p := range s.panes {
			if a := p.process; p.ID == string(need.PaneID) && a == nil {
				p.enters++
				s.eventAt, s.dueAt = s.clock, s.clock // the quiet spell is over
			} else if p.ID == string(need.PaneID) && a.link != nil && a.link.escaped && !a.dead && !asks(a) {
				s.prompt(a, "go on")
			} else if p.ID == string(need.PaneID) && (a.screen != emptyBox || a.stuck) {
				a.screen, a.stuck = emptyBox, false
				s.changed(a)
			}
		}
	}
}
