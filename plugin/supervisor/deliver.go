package supervisor

import (
	"cmp"
	"slices"
	"time"

	"maestro/plugin/deliver"
	"maestro/runtime/attention"
	"maestro/runtime/slp"
	"maestro/store"
)

// hubPatience is how long the agent that started the team may be missed before its notices are dropped.
const hubPatience = 3 * time.Second

// delivery is what a loop remembers of its typing.
type delivery struct {
	// unrecorded is a prompt that was typed at typedAt, and that the store does not yet know of.
	unrecorded                *attention.Prompt
	typedAt                   time.Time
	hubMissedAt               time.Time
	hubDoubted, farewellTyped bool
}

// attend commits what attention decides, and then types the prompts that are due.
func (l *loop) attend() error {
	// Nothing is typed while the store cannot record it, or each prompt would go all night.
	if err := l.recordTyped(); err != nil {
		return err
	}
	hub := l.lookAtHub()
	var plan *attention.Plan
	err := l.team.Change(func(records *store.Records, view *slp.Team) (*slp.Change, error) {
		card := view.Item(view.Card)
		if card == nil && l.anyDialog() {
			var err error
			if card, err = records.Item(view, view.Card); err != nil {
				return nil, err
			}
		}
		plan = attention.Decide(view, card, l.observed, l.env.Now())
		return plan.Change, nil
	})
	if err != nil || plan == nil {
		return err
	}
	l.comeAt(plan.Next)
	for _, n := range plan.Unreachable {
		l.dropped.add(plan.ID, n.Line)
	}
	for _, n := range plan.Posted {
		if n != nil && n.Typed == 0 {
			l.comeAt(l.env.Now()) // its target may not have been looked at yet
		}
	}
	for _, prompt := range plan.Prompts {
		target := hub
		if prompt.To != slp.Hub {
			target = l.target(plan.Seat(prompt.To), l.observed.Seats[prompt.To])
		}
		at := l.env.Now()
		if !l.notify(target, prompt.To, prompt.Text) {
			continue
		}
		// A crash here repeats the prompt, which is harmless; the other order would lose it.
		l.unrecorded, l.typedAt = &prompt, at
		if err := l.recordTyped(); err != nil {
			return err
		}
		if l.comeAt(at.Add(plan.Config.RedeliverAfter)); l.observed.Seats[prompt.To].Activity == slp.ActivityBackground {
			l.comeAt(at.Add(startingPoll))
		}
	}
	return nil
}

func (l *loop) recordTyped() error {
	if l.unrecorded == nil {
		return nil
	}
	err := l.team.Change(func(_ *store.Records, view *slp.Team) (*slp.Change, error) {
		change := view.Change(l.typedAt)
		attention.Typed(change, *l.unrecorded)
		return change, nil
	})
	if err == nil {
		l.unrecorded = nil
	}
	return err
}

func (l *loop) anyDialog() bool {
	for _, seen := range l.observed.Seats {
		if seen.Activity == slp.ActivityDialog {
			return true
		}
	}
	return false
}

func (l *loop) notify(target deliver.Target, to slp.Actor, text string) bool {
	result := l.courier.Notify(target, text)
	// The store tells whether a seat got its notice. The Hub is told once, so it gets one more try.
	if to == slp.Hub && result <= deliver.Doubtful {
		if l.hubDoubted = result == deliver.Doubtful && !l.hubDoubted; l.hubDoubted {
			result = deliver.Withheld
		}
	}
	switch result {
	case deliver.Busy:
		l.comeAt(l.env.Now().Add(deliver.BusyPause))
	case deliver.Withheld:
		delete(l.lookedAt, to)
		l.comeAt(l.env.Now().Add(waitingPoll))
	}
	return result <= deliver.Doubtful
}

// lookAtHub looks for the Hub's agent while a notice waits for it.
func (l *loop) lookAtHub() deliver.Target {
	delete(l.observed.Seats, slp.Hub)
	l.observed.NoHub = false
	view := l.team.View()
	if !view.Stop.Untold && !slices.ContainsFunc(view.Notices, func(n *slp.Notice) bool { return n.To == slp.Hub }) {
		l.hubMissedAt = time.Time{}
		return deliver.Target{}
	}
	target, found, err := l.hubTarget()
	if !found && err == nil {
		l.hubMissedAt = cmp.Or(l.hubMissedAt, l.env.Now())
		l.observed.NoHub = view.HubTarget.PaneID == "" || l.env.Now().Sub(l.hubMissedAt) >= hubPatience
	} else if l.hubMissedAt = (time.Time{}); found {
		l.observed.Seats[slp.Hub] = attention.Observation{PaneState: l.courier.Look(&target)}
	}
	l.comeAt(l.env.Now().Add(waitingPoll))
	return target
}

// tellStopped sends a generation's last notice, which is due from a pane that has been closed.
func (l *loop) tellStopped() error {
	g := l.team.View().Generation
	if l.farewellTyped {
		return l.told(g)
	}
	hub := l.lookAtHub()
	switch seen, found := l.observed.Seats[slp.Hub]; {
	case l.observed.NoHub:
		l.dropped.add(g.ID, g.StoppedLine())
	case !found || seen.Obstacle() != "" || !l.notify(hub, slp.Hub, g.StoppedLine()):
		return nil
	}
	l.farewellTyped = true
	return l.told(g)
}

func (l *loop) told(g *slp.Generation) error {
	return l.team.Edit(g, func(g *slp.Generation) bool { g.Stop.Untold = false; return true })
}
