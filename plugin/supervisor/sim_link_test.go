package supervisor

import (
	"context"
	"slices"
	"time"

	"maestro/plugin/deliver/linkserver"
	"maestro/runtime/link"
	"maestro/runtime/slp"
)

// The simulation's links. An agent's end calls the real server with no socket between them.

type simLink struct {
	folder string
	sender link.Sender
	outbox []link.Event
	// posted counts the stream's events, and fetched is its last order.
	posted, fetched int
	// down is a link that neither posts nor polls, and deaf one that polls and loses its sends.
	down, deaf bool
	state      link.State
	waiting    []link.Send
	arrived    map[string]bool

	// escaped is set from the person's Esc to their next message.
	escaped    bool
	limitLifts time.Time
	// interrupted ends the running turn before its next request.
	interrupted bool
}

// dial begins a new stream.
func (s *sim) dial(a *simAgent) {
	l := a.link
	l.sender.Stream = s.random()
	l.outbox = []link.Event{{Hello: &link.Hello{}}}
	l.posted = 0
	l.fetched = 0
	l.state = link.State{}
	l.waiting = nil
}

// giveLink links two agents in three.
func (s *sim) giveLink(a *simAgent, l *loop, seat *slp.Seat) {
	a.link = nil
	whyTyped := ""
	if s.rand.IntN(3) == 0 || s.allTyped {
		whyTyped = "it is a typed seat"
	}
	if _, err := l.links.issue(seat, whyTyped); err != nil {
		s.failf("no link was issued: %v", err)
	}
	// One in ten of the rest is too old to say hello.
	if whyTyped == "" && !s.fault(linkFaults, 0.1) {
		a.link = &simLink{folder: l.links.folder(seat), arrived: map[string]bool{}}
		s.dial(a)
	}
}

func (s *sim) dropLink(a *simAgent) {
	l := a.link
	if l == nil {
		return
	}
	l.down = s.rand.IntN(3) > 0
	l.deaf = !l.down
	s.after(s.upTo(10*time.Minute), func() {
		l.down = false
		l.deaf = false
		if s.rand.IntN(2) == 0 {
			s.dial(a)
		}
	})
}

// pressEsc ends a linked agent's turn, after which it takes no text until the human comes.
func (s *sim) pressEsc(a *simAgent) {
	if a.link != nil && a.working {
		a.link.escaped = true
	}
}

func (s *sim) turnBegins(a *simAgent) {
	if a.link != nil {
		a.link.escaped = false
		a.link.interrupted = false
		a.link.limitLifts = time.Time{}
	}
}

// cutShort reports whether a linked agent's turn ends here, by Esc or by a limit whose end it knows.
func (s *sim) cutShort(a *simAgent) bool {
	if a.link == nil {
		return false
	}
	if s.clock.Before(s.outageUntil) && s.rand.IntN(2) == 0 {
		a.link.limitLifts = s.outageUntil
		return true
	}
	return a.link.escaped || a.link.interrupted
}

// exchange lets each link post and poll. It stands for the long poll, so it runs around every pass.
func (s *sim) exchange() {
	for _, a := range s.agents {
		if a.link == nil || a.dead {
			continue
		}
		s.takeSends(a)
		if state := s.linkState(a); state != a.link.state {
			a.link.state = state
			a.link.outbox = append(a.link.outbox, link.Event{State: &state})
		}
		s.surviving(func() {
			server := s.links.Link(a.link.folder, "")
			if server != nil && !a.link.down && s.team().View().Seat(slp.Actor(a.seat)).Instance == a.instance {
				s.postAndPoll(a.link, server)
			}
		})
	}
}

func (s *sim) postAndPoll(l *simLink, server *linkserver.Link) {
	if len(l.outbox) > 0 {
		if err := server.Post(link.Batch{Sender: l.sender, First: l.posted, Events: l.outbox}); err != nil {
			return
		}
		s.maybeCrash() // the reply is lost
		l.posted += len(l.outbox)
		l.outbox = nil
	}
	now, cancel := context.WithCancel(context.Background())
	cancel()
	orders, _ := server.Orders(now, link.Poll{Sender: l.sender, After: l.fetched})
	s.maybeCrash()
	for _, order := range orders {
		l.fetched = order.Number
		if order.Interrupt {
			l.interrupted = true
		} else if !l.deaf {
			l.waiting = append(l.waiting, *order.Send)
			s.after(time.Millisecond, func() {}) // so that the next exchange is soon
		}
	}
}

func (s *sim) takeSends(a *simAgent) {
	l := a.link
	l.waiting = slices.DeleteFunc(l.waiting, func(send link.Send) bool {
		receipt := link.Receipt{Attempt: send.Attempt}
		switch {
		case l.escaped, s.fault(droppedPrompts, 0.1):
			receipt.Dropped = "refused"
		case asks(a), a.working && !send.MidTurn:
			return false
		case l.arrived[send.Attempt]:
			s.failf("an attempt arrived twice: %s", send.Text)
		default:
			s.tracef("over the link to %s: %s", a.seat, send.Text)
			l.arrived[send.Attempt] = true
			s.prompts++
			s.Linked++
			s.prompt(a, send.Text)
		}
		l.outbox = append(l.outbox, link.Event{Receipt: &receipt})
		return true
	})
}

func asks(a *simAgent) bool {
	return a.screen == approval || a.screen == quietDialog || a.screen == menu
}

func (s *sim) linkState(a *simAgent) link.State {
	switch {
	case asks(a):
		return link.State{Activity: link.Asking}
	case a.working, a.stuck:
		return link.State{Activity: link.Working}
	case a.link.escaped:
		return link.State{Activity: link.Stopped}
	case !a.link.limitLifts.IsZero():
		return link.State{Activity: link.Limited, Until: a.link.limitLifts}
	case a.background:
		return link.State{Activity: link.Background}
	}
	return link.State{Activity: link.Idle}
}

// checkNoKeystroke fails a run that types to a seat whose link has never had a fault.
func (s *sim) checkNoKeystroke(a *simAgent, text string) {
	if a.link != nil && !s.faults[linkFaults] {
		s.failf("typed %q to %s, which is linked", text, a.seat)
	}
}
