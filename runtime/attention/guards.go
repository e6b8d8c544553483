package attention

import (
	"fmt"
	"time"

	"maestro/runtime/show"
	"maestro/runtime/slp"
)

// This file holds the rules that keep a team from spending in silence.

// busyUnnoted is how long after a write a seat may work before its spell is worth a commit.
const busyUnnoted = 5 * time.Minute

// watchBusy times a holder that works and writes nothing. It is reported, and never stopped.
func (p *Plan) watchBusy(seat *slp.Seat) {
	seen := p.observed.Seats[seat.Name]
	item := p.Held(seat.Name)
	last := p.LastActs[seat.Name]
	before := last.Busy
	// A short rest, or a wait for a background command, is part of a polling loop.
	active := seen.Activity == slp.ActivityWorking || seen.Activity == slp.ActivityBackground
	rested := !active && p.Now.Sub(latest(seen.Since, seen.WorkedAt)) >= p.Config.SilenceAfter
	// A typed seat may work on through a pause.
	halted := p.Paused() && seen.Activity != slp.ActivityWorking
	if item == nil || !seat.Answered() || halted || rested || before.Since.After(p.Now) {
		p.NoLongerBusy(seat.Name)
		return
	}
	if seen.Activity != slp.ActivityWorking {
		return
	}

	if before.Since.IsZero() {
		wroteAt := last.At.Time
		if wroteAt.After(p.Now) {
			wroteAt = time.Time{} // the clock has stepped back
		}
		if !p.passed(wroteAt.Add(min(busyUnnoted, p.Config.BusyAfter))) {
			return
		}
		last.Busy.Since.Time = latest(wroteAt, seen.Since, p.observed.Since)
	}
	last.Busy.Reported = p.passed(last.Busy.Since.Add(p.Config.BusyAfter))
	last.Busy.Overdue = p.passed(last.Busy.Since.Add(2 * p.Config.BusyAfter))
	if last.Busy == before {
		return
	}
	p.Acted(seat.Name, last)
	if last.Busy.Reported && !before.Reported {
		above := seat.Name.Above()
		what := fmt.Sprintf("has worked on %s for %s with no write; read: maestro status %[1]s", item.ID.For(above, p.ID), show.Duration(p.Config.BusyAfter))
		p.Alert(slp.Notice{Kind: slp.Overworked, To: above, About: seat.Name, Item: item.ID}, what)
	}
}

// mayBeBuilding reports whether a silent holder may just be waiting for a long build. Such a
// stall is reported, but does not count as a loop.
func (p *Plan) mayBeBuilding(seat slp.Actor, item *slp.Item) bool {
	seen := p.observed.Seats[seat]
	return seen.Activity == slp.ActivityBackground && p.Now.Sub(item.CreatedAt.Time) < 2*p.Config.BusyAfter
}

// guardNeeds lists the guards that have tripped.
func guardNeeds(team *slp.Team, observed Observations) []slp.Need {
	var needs []slp.Need
	if team.OverBudget() {
		needs = append(needs, budgetNeed(team, observed))
	}
	for _, item := range team.Items {
		if !item.Looping() {
			continue
		}
		cause := show.Cause{Item: item.ID, Rounds: item.Rounds}
		need := newNeed(seatOrName(team, item.AssignedTo), slp.NeedLoop, cause, item.Rounds.Entry)
		needs = append(needs, releasedByNote(need, team, item))
	}
	// The budget may run out in a pause of the Hub's.
	usedUp := team.OverBudget() || team.Budget.UsedUpBy(observed.Spent)
	for i := range team.Seats {
		seat := &team.Seats[i]
		busy := team.LastActs[seat.Name].Busy
		if item := team.Held(seat.Name); item != nil && busy.Overdue {
			cause := show.Cause{Item: item.ID, Text: show.Duration(2 * team.Config.BusyAfter)}
			need := newNeed(seat, slp.NeedBusy, cause, int(busy.Since.Unix()))
			needs = append(needs, releasedByNote(need, team, item))
		}
		seen := observed.Seats[seat.Name]
		if usedUp && !seen.Linked && seen.Activity == slp.ActivityWorking {
			needs = append(needs, newNeed(seat, slp.NeedSpending, show.Cause{}, int(team.Budget)))
		}
		if team.Unattended && seen.Unrefusable {
			need := newNeed(seat, slp.NeedTyped, show.Cause{Text: seen.WhyTyped}, seat.Launches)
			need.Action = slp.ActionRun
			need.Command = slp.Optional(team.AttendCommand())
			needs = append(needs, need)
		}
	}
	return needs
}

// seatOrName stands in for a Peer whose seat has yet to follow from its item.
func seatOrName(team *slp.Team, name slp.Actor) *slp.Seat {
	if seat := team.Seat(name); seat != nil {
		return seat
	}
	return &slp.Seat{Name: name}
}

func budgetNeed(team *slp.Team, observed Observations) slp.Need {
	next := slp.NextBudget(max(observed.Spent, team.Pause.Spent))
	return slp.Need{
		Kind:    slp.NeedBudget,
		Key:     fmt.Sprintf("%s/%d", slp.NeedBudget, team.Budget),
		Action:  slp.ActionResume,
		Seat:    slp.Runtime,
		Reason:  show.NeedReason(slp.NeedBudget, show.Cause{Text: team.Budget.String()}),
		Budget:  next,
		Command: slp.Optional(team.BudgetCommand(next)),
	}
}

func releasedByNote(need slp.Need, team *slp.Team, item *slp.Item) slp.Need {
	need.Action = slp.ActionAnswer
	need.Command = slp.Optional(`maestro work note ` + item.ID.For(slp.Hub, team.ID) + ` "<how to go on>"`)
	return need
}
