package attention

import (
	"fmt"
	"slices"
	"time"

	"maestro/runtime/slp"
)

// A Plan is what to do now: commit the change, then send the prompts.
type Plan struct {
	*slp.Change
	Prompts []Prompt
	// Unreachable holds the notices for the Hub that the change drops.
	Unreachable []*slp.Notice
	// Next is when the first timer runs out. It is zero if none runs.
	Next time.Time

	observed Observations
}

// Decide applies the rules of attention and delivery. card is the team card.
func Decide(team *slp.Team, card *slp.Item, observed Observations, now time.Time) *Plan {
	p := &Plan{Change: team.Change(now), observed: observed}
	if observed.Since.IsZero() || team.StopBegun() {
		return p
	}
	p.RewindTimers()
	p.Drop(p.obsolete)
	for i := range p.Seats {
		seat := &p.Seats[i]
		p.watchBusy(seat)
		switch {
		case p.Paused():
		case seat.Answered():
			p.watchDialog(seat.Name, card)
			p.watchLimit(seat.Name)
			p.watchSilence(seat.Name)
			p.watchIdle(seat.Name)
		case seat.Launching() && seat.PID != 0:
			p.watchChallenge(seat)
		}
	}
	p.deliver()
	return p
}

// Deliver applies the rules of delivery alone, which hold for a stopped team too.
func Deliver(team *slp.Team, observed Observations, now time.Time) *Plan {
	p := &Plan{Change: team.Change(now), observed: observed}
	p.deliver()
	return p
}

// passed reports whether a deadline has come. If not, the plan waits for it.
func (p *Plan) passed(deadline time.Time) bool {
	if !p.Now.Before(deadline) {
		return true
	}
	if p.Next.IsZero() || deadline.Before(p.Next) {
		p.Next = deadline
	}
	return false
}

// obsolete reports whether what the panes show has made a notice pointless.
func (p *Plan) obsolete(n *slp.Notice) bool {
	workedSince := func(seat slp.Actor, t slp.Time) bool { return p.observed.Seats[seat].LastActiveAt().After(t.Time) }
	switch {
	case n.Sent > 0 && !n.Pressing() && workedSince(n.To, n.SentAt):
		return true // it has arrived, and asks for nothing
	case n.Kind == slp.News && n.Sent > 0 && !p.observed.Seats[n.To].AnsweredUpTo.Before(n.SentAt.Time):
		return true // the model has read it
	case n.Kind == slp.AfterDialog && p.observed.Seats[n.To].Linked:
		// A harness works for a moment even to end its turn on a No.
		seen := p.observed.Seats[n.To]
		return latest(seen.RepliedAt, seen.HeardAt).After(n.At.Time)
	case n.Kind == slp.AfterDialog, n.Kind == slp.AfterLimit:
		return workedSince(n.To, n.At)
	case n.Kind == slp.Overworked:
		return !p.LastActs[n.About].Busy.Reported
	case n.Kind == slp.Idle:
		return !p.LastActs[n.About].Reported || p.Concern(n.About) != nil
	case n.Kind == slp.Absent:
		about := p.Seat(n.About)
		return about == nil || (about.State == slp.Starting || about.Answered()) && about.Transitions > n.Transitions
	case n.Kind == slp.News && n.To.Role() == slp.RolePeer:
		// Nothing reopens a Peer that has no work, short of a newer notice.
		peer := p.Seat(n.To)
		return peer != nil && peer.State == slp.Gone && p.Unfinished(n.To) == nil && !peer.CalledBy(n)
	case n.Kind == slp.Challenge:
		seat := p.Seat(n.To)
		// Once the human has answered in the pane, the pauses start afresh.
		return seat == nil || !seat.Launching() || n.Line != p.ChallengeLine(seat) || seat.State == slp.Starting && seat.Transitions > n.Transitions
	}
	return false
}

func (p *Plan) watchDialog(seat slp.Actor, card *slp.Item) {
	seen := p.observed.Seats[seat]
	if seen.Activity != slp.ActivityDialog || !p.passed(seen.dialogDeadline(p.Config)) {
		return
	}
	item := p.Held(seat)
	if item == nil {
		item = card
	}
	p.stall(item, slp.Stall{Seat: seat, Kind: slp.StallDialog}, "has waited in a dialog for", seen.Since)
}

// watchLimit has a seat go on with the turn that a rate limit has cut short.
func (p *Plan) watchLimit(seat slp.Actor) {
	waits := slices.ContainsFunc(p.Notices, func(n *slp.Notice) bool { return n.Kind == slp.AfterLimit && n.To == seat })
	if !waits && p.observed.Seats[seat].Unsafe == slp.ObstacleLimited {
		p.Send(slp.Notice{Kind: slp.AfterLimit, To: seat, Line: "[from runtime] your rate limit has lifted; go on, and read: maestro status"})
	}
}

func (p *Plan) watchSilence(seat slp.Actor) {
	patience := p.Config.SilenceAfter
	switch p.observed.Seats[seat].Activity {
	case slp.ActivityWorking, slp.ActivityDialog, slp.ActivityStopped:
		return
	case slp.ActivityBackground:
		// It may be a long build that will wake the seat, or a server that never will.
		patience = max(patience, p.Config.EscalateAfter)
	}
	for _, item := range p.Items {
		if !item.HeldBy(seat) || !p.ShouldWork(item) {
			continue
		}
		since := latest(p.observed.quietSince(seat), item.WrittenAt.Time)
		if !p.passed(since.Add(patience)) {
			continue
		}
		isNew := p.stall(item, slp.Stall{Seat: seat, Kind: slp.StallSilence}, "holds it and has been idle for", since)
		if isNew && !p.mayBeBuilding(seat, item) {
			p.CountStall(item.ID)
		}
	}
}

// stall records a stall, unless that has been done since the item's last write, and reports whether it did.
func (p *Plan) stall(item *slp.Item, stall slp.Stall, what string, since time.Time) bool {
	if slices.Contains(item.Stalls, stall) {
		return false
	}
	p.RecordStall(item, stall, fmt.Sprintf("%s %s %s", stall.Seat, what, p.Now.Sub(since).Round(time.Second)))
	return true
}

func (p *Plan) watchIdle(seat slp.Actor) {
	last := p.LastActs[seat]
	handedOn := last.Act == slp.ActReturn || last.Act == slp.ActAccept || last.Act == slp.ActNote
	if handedOn || last.Reported || p.observed.Seats[seat].Activity != slp.ActivityIdle {
		return
	}
	if p.Concern(seat) != nil || p.InFlightBelow(seat) || p.HeldUp(seat) {
		return
	}
	if !p.passed(p.observed.quietSince(seat).Add(p.Config.IdleAfter)) {
		return
	}
	p.Acted(seat, slp.LastAct{Act: last.Act, Reported: true})
	p.Alert(slp.Notice{Kind: slp.Idle, To: seat.Above(), About: seat}, "idle")
}

// watchChallenge asks again when a launch's first turn has ended without the answer, as it
// does during a model's outage or after a login.
func (p *Plan) watchChallenge(seat *slp.Seat) {
	asked := slices.ContainsFunc(p.Notices, func(n *slp.Notice) bool { return n.Kind == slp.Challenge && n.To == seat.Name })
	if asked || p.observed.Seats[seat.Name].Obstacle() != "" {
		return
	}
	since := latest(p.observed.quietSince(seat.Name), seat.Since.Time)
	patience := p.Config.RedeliverAfter
	if seat.Unprompted && !p.observed.Seats[seat.Name].Linked {
		// It has never been asked, but a harness that starts slowly may draw its box before it opens its link.
		patience = min(patience, p.Config.ReadyTimeout/6)
	}
	if p.passed(since.Add(patience)) {
		p.Send(slp.Notice{Kind: slp.Challenge, To: seat.Name, Line: p.ChallengeLine(seat), Transitions: seat.Transitions})
	}
}
