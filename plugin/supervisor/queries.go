package supervisor

import (
	"context"
	"fmt"
	"slices"
	"time"

	"maestro/runtime/api"
	"maestro/runtime/attention"
	"maestro/runtime/show"
	"maestro/runtime/slp"
	"maestro/store"
)

// This file tells request handlers what the loops know, and lets them wait for more.

// A Pass is the result of one pass of a team's loop.
type Pass struct {
	attention.Observations
	Began time.Time
	// Settled says that the panes are as the store wants them.
	Settled bool
	// syncs counts the calls of Sync that came before the pass.
	syncs int
}

// LastPass returns the team's latest pass. It is zero before the first, and once the generation is over.
func (s *Supervisor) LastPass(team *store.Team) Pass {
	l := s.loop(team)
	if l == nil {
		return Pass{}
	}
	return *l.last.Load()
}

// Observed returns what the team's loop last saw of its seats.
func (s *Supervisor) Observed(team *store.Team) attention.Observations {
	return s.LastPass(team).Observations
}

// NextPass returns a channel that is closed after the team's next pass. For a nil team, or one
// whose generation is over, any team's pass will do.
func (s *Supervisor) NextPass(team *store.Team) <-chan struct{} {
	if team == nil {
		return s.passes.next()
	}
	l := s.loop(team)
	if l == nil {
		return s.passes.next()
	}
	return l.passes.next()
}

// Sync returns after a whole pass, on a fresh layout, that began after the call.
func (s *Supervisor) Sync(ctx context.Context, team *store.Team) error {
	l := s.loop(team)
	if l == nil {
		return nil
	}
	return l.sync(ctx)
}

// Settle returns once the team's panes are as the store wants them, or a fault prevents that.
func (s *Supervisor) Settle(ctx context.Context, team *store.Team) error {
	l := s.loop(team)
	if l == nil {
		return nil
	}
	return l.waitFor(ctx, func(p *Pass) bool { return p.Settled || p.Fault != nil })
}

// Held lists a team's notices that have not been sent, or have been sent in vain.
func (s *Supervisor) Held(team *store.Team) []api.Queued {
	view := team.View()
	observed := s.Observed(team)
	held := []api.Queued{}
	add := func(to slp.Actor, line, reason string) {
		held = append(held, api.Queued{TeamID: view.ID, Target: to, Line: line, Reason: reason})
	}
	for _, n := range slices.Concat(view.UntoldStopsAsTeam().Notices, view.Notices) {
		switch {
		case view.Dormant(n) && view.Holds(n) == "", n.Kind == slp.Challenge:
		case n.Sent == 0:
			add(n.To, n.Line, show.Obstacle(attention.Obstacle(view, observed, n)))
		case n.Escalated:
			add(n.To, n.Line, fmt.Sprintf("sent %d times with no answer; tried again every %s", n.Sent, show.Duration(view.Config.EscalateAfter)))
		}
	}
	return held
}

// Dropped lists the latest notices, of all teams, that no agent at the Hub was there to take.
func (s *Supervisor) Dropped() []api.Queued {
	s.dropped.mutex.Lock()
	defer s.dropped.mutex.Unlock()
	return slices.Clone(s.dropped.list)
}

// Tokens counts what each seat of a running team has used.
func (s *Supervisor) Tokens(team *store.Team) map[slp.Actor]*slp.Tokens {
	return s.tokensBySeat(team, func(l *loop, seat *slp.Seat) *slp.Tokens { return l.meters.tokens(seat) })
}

// RecentTokens is Tokens for a view that is drawn often. A count may be some seconds old.
func (s *Supervisor) RecentTokens(team *store.Team) map[slp.Actor]*slp.Tokens {
	return s.tokensBySeat(team, func(l *loop, seat *slp.Seat) *slp.Tokens {
		return l.meters.recent(seat, l.last.Load().Seats[seat.Name], s.env.Now())
	})
}

func (s *Supervisor) tokensBySeat(team *store.Team, count func(*loop, *slp.Seat) *slp.Tokens) map[slp.Actor]*slp.Tokens {
	l := s.loop(team)
	if l == nil {
		return nil
	}
	tokens := map[slp.Actor]*slp.Tokens{}
	for _, seat := range team.View().Seats {
		tokens[seat.Name] = count(l, &seat)
	}
	return tokens
}
