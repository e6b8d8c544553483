package supervisor

import (
	"context"
	"testing"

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

func TestATalkerLearnsThatItsWordsWereDropped(t *testing.T) {
	s := calmSim(newPlace(t))
	s.ready(slp.Supervisor)
	seat := s.ready(slp.Lead)
	lead := s.agents[seat.PID-100]
	for lead.link == nil {
		s.giveLink(lead, s.loop, seat)
	}
	s.runUntil("the link", func() bool { return s.loop.observed.Seats[slp.Lead].Linked })

	// The harness fetches the words while Talk waits, and drops them after it has returned.
	server := s.loop.links.of(seat)
	polling, stopPolling := context.WithCancel(t.Context())
	defer stopPolling()
	fetched := make(chan []link.Order)
	go func() {
		orders, _ := server.Orders(polling, link.Poll{Sender: lead.link.sender, After: lead.link.fetched})
		_, _ = server.Orders(polling, link.Poll{Sender: lead.link.sender, After: orders[0].Number})
		fetched <- orders
	}()
	if err := s.supervisor.Talk(t.Context(), s.team(), "one", slp.Supervisor, slp.Lead, "mind the coins"); err != nil {
		t.Fatal(err)
	}
	stopPolling()
	order := (<-fetched)[0]
	lead.link.fetched = order.Number
	lead.link.outbox = append(lead.link.outbox, link.Event{Receipt: &link.Receipt{Attempt: order.Send.Attempt, Dropped: "a hook blocks it"}})
	s.runUntil("the talker to be told", func() bool { return s.timesTraced("your talk did not reach lead: a hook blocks it") > 0 })
}
