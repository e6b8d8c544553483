package attention

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"maestro/runtime/slp"
)

const (
	// tries is the first sending of a notice and its three repeats.
	tries = 4
	// longTurn, times escalate_after, is how long a seat may work on a debt before that goes up.
	longTurn = 4
	// linesPerPrompt bounds a prompt. Status lists whatever did not fit.
	linesPerPrompt = 20
)

// A Prompt is everything that waits for one seat.
type Prompt struct {
	To      slp.Actor
	Text    string
	Notices []int
	// MidTurn is set if the prompt may enter a running turn.
	MidTurn bool
}

// Obstacle says why a notice cannot be sent now, or is empty.
func Obstacle(team *slp.Team, observed Observations, n *slp.Notice) slp.Obstacle {
	if hold := team.Holds(n); hold != "" {
		return hold
	}
	if team.Dormant(n) {
		return slp.ObstacleDormant
	}
	if n.To != slp.Hub {
		seat := team.Seat(n.To)
		switch {
		case observed.Since.IsZero():
			return slp.ObstacleNoHerdr
		case seat == nil:
			return slp.ObstacleStarting
		case !seat.Answered() && n.Kind != slp.Challenge:
			return SeatObstacle(seat)
		}
	} else if observed.Since.IsZero() && n.Kind != slp.StopNews {
		return slp.ObstacleNoHerdr
	}
	seen := observed.Seats[n.To]
	switch {
	case slices.Contains(seen.InFlight, n.ID):
		return slp.ObstacleSending
	case seen.Linked && n.MayEnterTurn():
		return seen.Unsafe
	case seen.Sending && seen.Obstacle() == "":
		return slp.ObstacleSending
	}
	return seen.Obstacle()
}

// SeatObstacle says why a seat's state keeps text from it, or is empty.
func SeatObstacle(seat *slp.Seat) slp.Obstacle {
	switch {
	case seat.Answered():
		return ""
	case seat.State == slp.Starting:
		return slp.ObstacleStarting
	case seat.State == slp.NeedsHuman:
		return slp.ObstacleStuck
	}
	return slp.ObstacleGone
}

// deliver makes one prompt for each seat to which a notice is due. If that notice is a repeat,
// the seat's other notices are repeated with it.
func (p *Plan) deliver() {
	due := map[slp.Actor]bool{}
	repeat := map[slp.Actor]bool{}
	for _, n := range slices.Clone(p.Notices) {
		if p.Notice(n.ID) == nil {
			continue // it has been dropped with its cause
		}
		if p.advance(n) {
			due[n.To] = true
			repeat[n.To] = repeat[n.To] || n.Sent > 0
		}
	}
	byTarget := map[slp.Actor][]*slp.Notice{}
	var targets []slp.Actor
	for _, n := range p.Notices {
		if due[n.To] && (n.Sent == 0 || repeat[n.To]) && Obstacle(&p.Team, p.observed, n) == "" {
			if byTarget[n.To] == nil {
				targets = append(targets, n.To)
			}
			byTarget[n.To] = append(byTarget[n.To], n)
		}
	}
	for _, to := range targets {
		p.Prompts = append(p.Prompts, compose(to, byTarget[to]))
	}
}

// advance runs one notice's timers, and reports whether to send it now.
func (p *Plan) advance(n *slp.Notice) bool {
	if n.To == slp.Hub && p.observed.NoHub {
		p.Unreachable = append(p.Unreachable, n)
		p.Drop(func(other *slp.Notice) bool { return other == n })
		return false
	}
	if p.Dormant(n) != n.WasDormant {
		n = p.restart(n)
	}
	// A copy asks for nothing, so it goes with whatever next wakes its seat.
	if n.WasDormant || n.Kind == slp.Copy {
		return false
	}
	// A working seat is not nudged, and is given long for what it has been told. A turn may hang.
	if p.observed.Seats[n.To].Activity == slp.ActivityWorking && (n.Sent > 0 || n.Kind == slp.Nudge) {
		if n.FromTeammate() && !n.Escalated && p.passed(latest(n.SentAt.Time, p.observed.Since).Add(longTurn*p.Config.EscalateAfter)) {
			p.escalate(n)
		}
		return false
	}
	due := p.due(n)
	if !p.passed(due) {
		return false
	}
	if n.Sent >= tries && !n.Escalated {
		p.escalate(n)
		return false
	}
	// Herdr may refuse a prompt that the pane seems ready for, so this timer runs in any case.
	if !n.Escalated && escalates(n) && p.overdue(n, due) {
		p.escalate(n)
	}
	return Obstacle(&p.Team, p.observed, n) == ""
}

// overdue reports whether a notice has been held for so long that the seat above should know.
// The time in which its seat needs the human does not count, since no seat could help.
func (p *Plan) overdue(n *slp.Notice, due time.Time) bool {
	seat := p.Seat(n.To)
	if seat != nil && seat.Answered() {
		if seat.State == slp.NeedsHuman {
			return false
		}
		due = latest(due, seat.Since.Time)
	}
	return p.passed(due.Add(p.Config.EscalateAfter))
}

// restart starts the timers of a notice afresh, when it becomes dormant or stops being so.
func (p *Plan) restart(n *slp.Notice) *slp.Notice {
	afresh := *n
	afresh.WasDormant = p.Dormant(n)
	afresh.At = slp.Time{Time: p.Now}
	afresh.Sent = 0
	afresh.Escalated = false
	afresh.DormantByGuard = p.Holds(n) != ""
	if n.Kind == slp.Owed && !afresh.WasDormant && !n.DormantByGuard {
		// Its seat knows of the debt, having passed it up, and the answer brings a notice of its own.
		afresh.Sent = 1
		afresh.SentAt = afresh.At
	}
	p.Amend(afresh)
	p.Drop(func(other *slp.Notice) bool { return other.Cause == n.ID })
	return &afresh
}

func (p *Plan) due(n *slp.Notice) time.Time {
	quiet := p.observed.quietSince(n.To)
	switch {
	case n.Sent == 0 && n.Kind == slp.Nudge:
		return latest(n.At.Time, quiet.Add(p.Config.SilenceAfter))
	case n.Sent == 0:
		return latest(n.At.Time, p.observed.Since, p.observed.Seats[n.To].LimitLifts)
	case n.Sent >= tries && n.Escalated:
		return latest(n.SentAt.Time, quiet).Add(p.Config.EscalateAfter)
	}
	return latest(n.SentAt.Time, quiet).Add(p.Config.RedeliverAfter << (min(n.Sent, tries) - 1))
}

// escalates reports whether the seat above hears of the notice going unanswered. The other kinds
// tell of things that raise their own alarm.
func escalates(n *slp.Notice) bool {
	return n.To != slp.Hub && (n.FromTeammate() || n.Kind == slp.Nudge || n.Kind == slp.Unanswered)
}

func (p *Plan) escalate(n *slp.Notice) {
	spent := *n
	spent.Escalated = true
	p.Amend(spent)
	above := n.To.Above()
	told := slices.ContainsFunc(p.Notices, func(other *slp.Notice) bool {
		return other.Kind == slp.Unanswered && other.About == n.To && other.Item == n.Item && other.Sent == 0
	})
	if escalates(n) && !told {
		p.Alert(slp.Notice{Kind: slp.Unanswered, To: above, About: n.To, Item: n.Item, Cause: n.ID},
			fmt.Sprintf("has not answered on %s; read: maestro status %[1]s", n.Item.For(above, p.ID)))
	}
}

// compose joins notices into one line: a newline would be an Enter wherever pasting is not bracketed.
func compose(to slp.Actor, notices []*slp.Notice) Prompt {
	prompt := Prompt{To: to}
	var lines []string
	for _, n := range notices {
		prompt.Notices = append(prompt.Notices, n.ID)
		prompt.MidTurn = prompt.MidTurn || n.MayEnterTurn()
		if len(lines) < linesPerPrompt {
			lines = append(lines, n.Line)
		}
	}
	if more := len(notices) - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("[attention] %d more notices; read: maestro status", more))
	}
	prompt.Text = strings.Join(lines, " ")
	return prompt
}

// Sent records that a prompt left at the change's time. That is no proof of anything: a notice
// ends here only if it is the Hub's, which is told once, or has used up its tries and asks for nothing.
func Sent(c *slp.Change, prompt Prompt) {
	for _, id := range prompt.Notices {
		n := c.Notice(id)
		if n == nil {
			continue
		}
		sent := *n
		sent.Sent++
		sent.SentAt = slp.Time{Time: c.Now}
		sent.Escalated = n.Escalated && n.Sent >= tries
		c.Amend(sent)
	}
	c.Drop(func(n *slp.Notice) bool { return n.Sent > 0 && n.To == slp.Hub || n.Sent >= tries && !n.Pressing() })
}

// Delivered records a prompt for which the seat has given a receipt. That ends the notices that
// ask for nothing. Only the store ends a debt.
func Delivered(c *slp.Change, prompt Prompt) {
	Sent(c, prompt)
	c.Drop(func(n *slp.Notice) bool { return !n.Pressing() && slices.Contains(prompt.Notices, n.ID) })
}
