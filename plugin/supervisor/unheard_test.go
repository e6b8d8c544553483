package supervisor

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"

	"maestro/plugin/deliver/linkserver"
	"maestro/runtime/api"
	"maestro/runtime/link"
	"maestro/runtime/slp"
)

func TestAnAgentThatHerdrHasYetToDetectIsTheCaller(t *testing.T) {
	s := calmSim(newPlace(t))
	pane := s.panes[0]
	agent := s.newAgent(pane)
	pane.process = agent
	agent.undetected = true
	socket := s.team().View().Socket
	caller := api.Caller{PaneID: pane.ID, Socket: socket}
	if got := s.supervisor.CallerAgent(caller, socket); got.PaneID != "" {
		t.Errorf("a person's command has the agent %+v", got)
	}
	caller.Conversations = map[string]string{"claude": "one"}
	if got := s.supervisor.CallerAgent(caller, socket); got.PaneID != pane.ID || got.PID != agent.pid {
		t.Errorf("an agent's command has the agent %+v", got)
	}
}

// linkLead runs until the Lead is ready, and has a link that is up.
func (s *sim) linkLead() (*slp.Seat, *simAgent) {
	s.ready(slp.Supervisor)
	seat := s.ready(slp.Lead)
	lead := s.agents[seat.PID-100]
	for lead.link == nil {
		s.giveLink(lead, s.loop, seat)
	}
	s.runUntil("the link", func() bool { return s.loop.observed.Seats[slp.Lead].Linked })
	return seat, lead
}

// talkOver talks to an agent whose harness fetches the words, and gives no receipt. It returns their order.
// It needs a synctest bubble: a sim has no lock, so the harness polls only while the talker is blocked.
func (s *sim) talkOver(server *linkserver.Link, poll link.Poll, to slp.Actor) link.Order {
	talked := make(chan error)
	go func() {
		talked <- s.supervisor.Talk(s.t.Context(), s.team(), "one", slp.Supervisor, to, "mind the coins")
	}()
	atOnce, cancel := context.WithCancel(s.t.Context())
	cancel()
	synctest.Wait()
	orders, err := server.Orders(atOnce, poll)
	s.check(err)
	if len(orders) != 1 {
		s.failf("the harness fetched %+v", orders)
	}
	synctest.Wait()
	poll.After = orders[0].Number
	_, err = server.Orders(atOnce, poll)
	talkErr := <-talked
	s.check(errors.Join(err, talkErr))
	return orders[0]
}

func TestATalkerLearnsThatItsWordsWereLost(t *testing.T) {
	for why, lose := range map[string]func(*sim, *simAgent, link.Order){
		"a hook blocks it": func(_ *sim, lead *simAgent, order link.Order) {
			receipt := link.Receipt{Attempt: order.Send.Attempt, Dropped: "a hook blocks it"}
			lead.link.outbox = append(lead.link.outbox, link.Event{Receipt: &receipt})
		},
		"its link has gone silent": func(s *sim, lead *simAgent, _ link.Order) {
			lead.link.down = true
			s.faults[linkFaults] = true
		},
		"it was launched again": func(s *sim, lead *simAgent, _ link.Order) {
			for lead.link = nil; lead.link == nil; {
				s.giveLink(lead, s.loop, s.team().View().Seat(slp.Lead))
			}
		},
	} {
		t.Run(why, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := calmSim(newPlace(t))
				seat, lead := s.linkLead()
				order := s.talkOver(s.loop.links.of(seat), link.Poll{Sender: lead.link.sender, After: lead.link.fetched}, slp.Lead)
				lead.link.fetched = order.Number
				lose(s, lead, order)
				s.runUntil("the talker to be told", func() bool { return s.timesTraced("your talk may not have reached lead: "+why) > 0 })
			})
		})
	}
}

func TestATalkerLearnsThatTheHubHasGoneWithItsWords(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := calmSim(newPlace(t))
		s.ready(slp.Supervisor)
		pane := s.panes[0]
		pane.process = s.newAgent(pane)
		s.check(s.team().Edit(s.team().View().Generation, func(g *slp.Generation) bool {
			g.HubTarget = slp.HubTarget{PaneID: pane.ID, PID: pane.process.pid}
			return true
		}))
		s.check(s.supervisor.OpenHubLinks())
		server := s.links.Link(s.room.HubLink("claude"), pane.ID)
		sender := link.Sender{Stream: "hub"}
		s.check(server.Post(link.Batch{Sender: sender, Events: []link.Event{{Hello: &link.Hello{}}}}))
		s.talkOver(server, link.Poll{Sender: sender}, slp.Hub)
		s.removePane(pane)
		s.runUntil("the talker to be told", func() bool { return s.timesTraced("your talk may not have reached "+string(slp.Hub)) > 0 })
	})
}
