package supervisor

import (
	"context"
	"slices"
	"time"

	"maestro/plugin/deliver"
	"maestro/plugin/ops"
	"maestro/runtime/attention"
	"maestro/runtime/slp"
	"maestro/store"
)

// deliveryState is what a loop remembers of its sending.
type deliveryState struct {
	// unrecorded is a prompt that has been sent, and that the store does not yet know of.
	unrecorded *sentPrompt
	// underWay is what the prompts that still await a receipt will show each seat.
	underWay map[slp.Actor][]ops.Showing
	// hub is the Hub's agent, as this pass found it. hubMissedAt is when it was first missed.
	hub         deliver.Target
	hubMissedAt time.Time
	// hubRetried is set once a prompt that may have reached the Hub is to be sent again.
	hubRetried bool
}

type sentPrompt struct {
	attention.Prompt
	at        time.Time
	delivered bool
	// ofStops says that the prompt tells of stops, whose lines are in the Hub store.
	ofStops bool
}

// sendNotices commits what attention decides, and then sends the prompts that are due.
func (l *loop) sendNotices() error {
	// Nothing is sent while the store cannot record it, or each prompt would go all night.
	if err := l.recordSent(); err != nil {
		return err
	}
	l.observeHub()
	if err := l.collectReceipts(); err != nil {
		return err
	}
	if err := l.tellHubOfStops(); err != nil {
		return err
	}
	if !l.notYetStopped() {
		return nil
	}

	plan, err := l.decide()
	if err != nil || plan == nil {
		return err
	}
	l.comeAt(plan.Next)
	for _, n := range plan.Posted {
		if n != nil && n.Sent == 0 {
			l.comeAt(l.env.Now()) // its target may not have been looked at yet
		}
	}
	if err := l.carryOut(plan, false); err != nil {
		return err
	}
	l.sendLeftovers(plan)
	return nil
}

// sendLeftovers sends what has been left in the box of a seat to which no prompt is due.
func (l *loop) sendLeftovers(plan *attention.Plan) {
	for i := range plan.Seats {
		seat := &plan.Seats[i]
		seen := l.observed.Seats[seat.Name]
		prompted := slices.ContainsFunc(plan.Prompts, func(p attention.Prompt) bool { return p.To == seat.Name })
		if seen.Leftover && !prompted && !plan.Paused() {
			l.env.Carrier.SendLeftover(l.target(seat, seen))
		}
	}
}

// tellHubOfStops sends the Hub the STOPPED lines that it has yet to get. With no Hub agent, they are dropped.
func (l *loop) tellHubOfStops() error {
	plan := attention.Deliver(l.team.View().UntoldStopsAsTeam(), l.observed, l.env.Now())
	if err := l.dropStopNotices(len(plan.Unreachable)); err != nil {
		return err
	}
	return l.carryOut(plan, true)
}

// decide commits attention's plan, and returns it. It is nil for a team that has stopped.
func (l *loop) decide() (*attention.Plan, error) {
	var plan *attention.Plan
	err := l.team.Change(func(records *store.Records, view *slp.Team) (*slp.Change, error) {
		// A dialog is noted on the card if its seat holds nothing, even once the card is DONE.
		card := view.Item(view.Card)
		if card == nil && l.anyDialog() {
			var err error
			card, err = records.Item(view, view.Card)
			if err != nil {
				return nil, err
			}
		}
		plan = attention.Decide(view, card, l.observed, l.env.Now())
		return plan.Change, nil
	})
	return plan, err
}

func (l *loop) anyDialog() bool {
	for _, seen := range l.observed.Seats {
		if seen.Activity == slp.ActivityDialog {
			return true
		}
	}
	return false
}

// carryOut sends a plan's prompts, and records each as it goes.
func (l *loop) carryOut(plan *attention.Plan, ofStops bool) error {
	for _, n := range plan.Unreachable {
		l.dropped.add(plan.ID, n.Line, l.whyNoHub())
	}
	for _, prompt := range plan.Prompts {
		// A resume may have come since this pass halted the links. A halted seat would ignore the prompt.
		if prompt.To != slp.Hub && !l.guards.pausedAt.IsZero() {
			continue
		}
		if err := l.sendAndRecord(plan, prompt, ofStops); err != nil {
			return err
		}
	}
	return nil
}

// sendAndRecord sends one prompt. If it does not go, a later pass tries again.
func (l *loop) sendAndRecord(plan *attention.Plan, prompt attention.Prompt, ofStops bool) error {
	at := l.env.Now()
	status := l.send(plan, prompt, ofStops)
	retry := l.earnsRetry(prompt.To, status)
	switch {
	case status == deliver.Busy:
		l.comeAt(l.env.Now().Add(deliver.BusyPause))
		return nil
	case status == deliver.Withheld || retry:
		delete(l.watch.lookedAt, prompt.To)
		l.comeAt(l.env.Now().Add(waitingPoll))
		return nil
	case status == deliver.Pending:
		// This is a link's success. collectReceipts records the prompt when it arrives.
		seen := l.observed.Seats[prompt.To]
		seen.Sending = true
		seen.InFlight = append(seen.InFlight, prompt.Notices...)
		l.observed.Seats[prompt.To] = seen
		return nil
	}

	// It has been typed, or may have been. A crash here repeats it, which is harmless. The other order would lose it.
	l.delivery.unrecorded = &sentPrompt{Prompt: prompt, at: at, ofStops: ofStops}
	if err := l.recordSent(); err != nil {
		return err
	}
	l.comeAt(at.Add(plan.Config.RedeliverAfter))
	if l.observed.Seats[prompt.To].Activity == slp.ActivityBackground {
		l.comeAt(at.Add(startingPoll))
	}
	return nil
}

// send hands a prompt to the carrier, with its briefing if the seat is linked.
func (l *loop) send(plan *attention.Plan, prompt attention.Prompt, ofStops bool) deliver.Status {
	seen := l.observed.Seats[prompt.To]
	target := l.delivery.hub
	if prompt.To != slp.Hub {
		target = l.target(plan.Seat(prompt.To), seen)
	}
	var briefing ops.Briefing
	if seen.Linked && !ofStops {
		// Without a briefing, the line still says what to read.
		briefing, _ = l.env.Ops.BuildBriefing(l.team, prompt, plan.LastEntry, l.delivery.underWay[prompt.To])
	}
	message := deliver.Message{
		Text: prompt.Text, Detail: briefing.Text, MidTurn: prompt.MidTurn,
		Sender: plan.ID, Memo: memoOf(plan, prompt, ofStops, briefing.Shown),
	}
	return l.env.Carrier.Send(context.Background(), target, message).Status
}

// earnsRetry reports whether a prompt that may have gone is to be sent again. The store tells
// whether a seat got its notice. The Hub is told only once, so a doubt earns it one more try.
func (l *loop) earnsRetry(to slp.Actor, status deliver.Status) bool {
	if to != slp.Hub || status == deliver.Withheld || status == deliver.Busy {
		return false
	}
	l.delivery.hubRetried = status == deliver.Doubtful && !l.delivery.hubRetried
	return l.delivery.hubRetried
}

func (l *loop) recordSent() error {
	sent := l.delivery.unrecorded
	if sent == nil {
		return nil
	}
	if err := l.record(sent); err != nil {
		return err
	}
	l.delivery.unrecorded = nil
	return nil
}

func (l *loop) record(sent *sentPrompt) error {
	if sent.ofStops {
		return l.dropStopNotices(len(sent.Notices))
	}
	if !l.notYetStopped() {
		return nil // the stop has ended the notices
	}
	return l.team.Change(func(_ *store.Records, view *slp.Team) (*slp.Change, error) {
		change := view.Change(sent.at)
		if sent.delivered {
			attention.Delivered(change, sent.Prompt)
		} else {
			attention.Sent(change, sent.Prompt)
		}
		return change, nil
	})
}

func (l *loop) dropStopNotices(count int) error {
	if count == 0 {
		return nil
	}
	return l.team.Edit(l.team.View().Generation, func(g *slp.Generation) bool {
		g.DropStopNotices(count)
		return g.Number == l.number
	})
}
