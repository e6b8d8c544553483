package attention

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"maestro/runtime/slp"
)

const (
	// tries is the first typing of a notice and its three repeats.
	tries = 4
	// longTurn, times escalate_after, is how long a seat may work on a debt before that goes up.
	longTurn = 4
	// linesPerPrompt bounds a prompt. Status lists whatever did not fit.
	linesPerPrompt = 20
)

// A Prompt is everything that waits for one pane.
type Prompt struct {
	To      slp.Actor
	Text    string
	Notices []int
}

// Obstacle says why a notice cannot be typed now, or is empty.
func Obstacle(team *slp.Team, observed Observations, n *slp.Notice) string {
	switch seat := team.Seat(n.To); {
	case team.Dormant(n):
		return "it waits for another seat"
	case observed.Since.IsZero():
		return "Herdr does not answer"
	case n.To != slp.Hub && seat == nil:
		return "its seat is starting"
	case n.To != slp.Hub && seat.State != slp.Ready && n.Kind != slp.Challenge:
		return "its seat is " + string(seat.State)
	}
	return observed.Seats[n.To].Obstacle()
}

func (p *Plan) deliver() {
	fresh, again := map[slp.Actor]bool{}, map[slp.Actor]bool{}
	for _, n := range slices.Clone(p.Notices) {
		if p.Notice(n.ID) != nil && p.advance(n) {
			again[n.To] = again[n.To] || n.Typed > 0
			fresh[n.To] = true
		}
	}
	byTarget := map[slp.Actor][]*slp.Notice{}
	var targets []slp.Actor
	for _, n := range p.Notices {
		if fresh[n.To] && (n.Typed == 0 || again[n.To]) && Obstacle(&p.Team, p.observed, n) == "" {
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

// advance runs one notice's timers, and reports whether to type it now.
func (p *Plan) advance(n *slp.Notice) bool {
	if n.To == slp.Hub && p.observed.NoHub {
		p.Unreachable = append(p.Unreachable, n)
		p.Drop(func(other *slp.Notice) bool { return other == n })
		return false
	}
	if dormant := p.Dormant(n); dormant != n.Slept {
		afresh := *n
		afresh.Slept, afresh.At, afresh.Typed, afresh.Escalated = dormant, slp.Time{Time: p.Now}, 0, false
		if n.Kind == slp.Owed && !dormant {
			// Its seat knows of the debt, having passed it up, and the answer brings a notice of its own.
			afresh.Typed, afresh.TypedAt = 1, afresh.At
		}
		p.Amend(afresh)
		p.Drop(func(other *slp.Notice) bool { return other.Cause == n.ID })
		n = &afresh
	}
	if n.Slept {
		return false
	}
	// A working seat is not nudged, and is given long for what it has been told. A turn may hang.
	if p.observed.Seats[n.To].Activity == slp.ActivityWorking && (n.Typed > 0 || n.Kind == slp.Nudge) {
		if n.FromTeammate() && !n.Escalated && p.passed(latest(n.TypedAt.Time, p.observed.Since).Add(longTurn*p.Config.EscalateAfter)) {
			p.escalate(n)
		}
		return false
	}
	due := p.due(n)
	if !p.passed(due) {
		return false
	}
	if n.Typed >= tries && !n.Escalated {
		p.escalate(n)
		return false
	}
	// Herdr may refuse a prompt that the pane seems ready for, so this timer runs in any case.
	if !n.Escalated && goesUp(n) && p.passed(due.Add(p.Config.EscalateAfter)) {
		p.escalate(n)
	}
	return Obstacle(&p.Team, p.observed, n) == ""
}

func (p *Plan) due(n *slp.Notice) time.Time {
	quiet := p.observed.quiet(n.To)
	switch {
	case n.Typed == 0 && n.Kind == slp.Nudge:
		return latest(n.At.Time, quiet.Add(p.Config.SilenceAfter))
	case n.Typed == 0:
		return latest(n.At.Time, p.observed.Since)
	case n.Typed >= tries && n.Escalated:
		return latest(n.TypedAt.Time, quiet).Add(p.Config.EscalateAfter)
	}
	return latest(n.TypedAt.Time, quiet).Add(p.Config.RedeliverAfter << (min(n.Typed, tries) - 1))
}

// goesUp reports whether the seat above hears of the notice going unanswered. The other kinds
// tell of things that raise their own alarm.
func goesUp(n *slp.Notice) bool {
	return n.To != slp.Hub && (n.FromTeammate() || n.Kind == slp.Nudge || n.Kind == slp.Unanswered)
}

func (p *Plan) escalate(n *slp.Notice) {
	spent := *n
	spent.Escalated = true
	p.Amend(spent)
	above := n.To.Above()
	told := slices.ContainsFunc(p.Notices, func(other *slp.Notice) bool {
		return other.Kind == slp.Unanswered && other.About == n.To && other.Item == n.Item && other.Typed == 0
	})
	if goesUp(n) && !told {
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

// Typed records that Herdr took a prompt at the change's time. That is no proof of anything:
// a notice ends here only if it is the Hub's, which is told once, or has used up its tries
// and asks for nothing.
func Typed(c *slp.Change, prompt Prompt) {
	for _, id := range prompt.Notices {
		if n := c.Notice(id); n != nil {
			typed := *n
			typed.Typed, typed.TypedAt = n.Typed+1, slp.Time{Time: c.Now}
			typed.Escalated = n.Escalated && n.Typed >= tries
			c.Amend(typed)
		}
	}
	c.Drop(func(n *slp.Notice) bool { return n.Typed > 0 && n.To == slp.Hub || n.Typed >= tries && !n.Pressing() })
}
