package daemon

import (
	"cmp"
	"slices"

	"maestro/plugin/courier"
	"maestro/runtime/attention"
	"maestro/runtime/slp"
	"maestro/store"
)

// attend commits what attention decides, and then types the prompts that are due.
func (l *loop) attend() error {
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
		plan = attention.Decide(view, card, l.sights, l.now())
		return plan.Change, nil
	})
	if err != nil || plan == nil {
		return err
	}
	l.comeAt(plan.Next)
	for _, n := range plan.Unreachable {
		l.noteUnreachable(plan.ID, n.Line)
	}
	for _, n := range plan.Posted {
		if n != nil && n.Typed == 0 {
			l.comeAt(l.now()) // its target may not have been looked at yet
		}
	}
	for _, prompt := range plan.Prompts {
		target := hub
		if prompt.To != slp.Hub {
			target = l.target(plan.Seat(prompt.To), l.sights.Seats[prompt.To])
		}
		at := l.now()
		if !l.notify(target, prompt.To, prompt.Text) {
			continue
		}
		// A crash here repeats the prompt, which is harmless; the other order would lose it.
		err = cmp.Or(err, l.team.Change(func(_ *store.Records, view *slp.Team) (*slp.Change, error) {
			change := view.Change(at)
			attention.Typed(change, prompt)
			return change, nil
		}))
		l.comeAt(at.Add(plan.Config.RedeliverAfter))
	}
	return err
}

func (l *loop) anyDialog() bool {
	for _, sight := range l.sights.Seats {
		if sight.Activity == slp.InDialog {
			return true
		}
	}
	return false
}

func (l *loop) notify(target courier.Target, to slp.Actor, text string) bool {
	typed, retry := l.courier.Notify(target, text)
	if !typed {
		delete(l.lookedAt, to)
		l.comeAt(cmp.Or(retry, l.now().Add(startingPoll)))
	}
	return typed
}

// lookAtHub looks for the Hub's agent while a notice waits for it.
func (l *loop) lookAtHub() courier.Target {
	delete(l.sights.Seats, slp.Hub)
	l.sights.NoHub = false
	view := l.team.View()
	if !view.Stop.Untold && !slices.ContainsFunc(view.Notices, func(n *slp.Notice) bool { return n.To == slp.Hub }) {
		return courier.Target{}
	}
	target, found, err := l.hubTarget()
	if l.sights.NoHub = !found && err == nil; found {
		activity, unsafe := l.courier.Look(target)
		l.sights.Seats[slp.Hub] = attention.Sight{Activity: activity, Unsafe: unsafe}
	}
	l.comeAt(l.now().Add(waitingPoll))
	return target
}

// tellStopped sends a generation's last notice, which is due from a pane that has been closed.
func (l *loop) tellStopped() error {
	g := l.team.View().Generation
	hub := l.lookAtHub()
	switch sight, found := l.sights.Seats[slp.Hub]; {
	case l.sights.NoHub:
		l.noteUnreachable(g.ID, g.StoppedLine())
	case !found || sight.Obstacle() != "" || !l.notify(hub, slp.Hub, g.StoppedLine()):
		return nil
	}
	return l.team.Edit(g, func(g *slp.Generation) bool { g.Stop.Untold = false; return true })
}
