package supervisor

import (
	"sync"
	"time"

	"maestro/profiles/meter"
	"maestro/runtime/attention"
	"maestro/runtime/slp"
)

// recountPause spaces the readings of a working seat's transcripts.
const recountPause = 10 * time.Second

// meters counts the tokens of one generation's seats.
type meters struct {
	meter meter.Meter
	links *seatLinks

	mutex  sync.Mutex
	counts map[slp.Actor]count
}

type count struct {
	tokens *slp.Tokens
	// linked is what the seat's link had counted by then.
	linked slp.Tokens
	at     time.Time
}

// tokens counts now.
func (m *meters) tokens(seat *slp.Seat) *slp.Tokens { return m.count(seat).tokens }

// count takes the higher of two counts. A transcript has too little for a compaction, and a link knows
// nothing of a launch that had none.
func (m *meters) count(seat *slp.Seat) count {
	c := count{linked: m.linked(seat), tokens: m.meter.Tokens(seat.Harness, seat.HarnessDir, seat.Conversations)}
	if c.tokens.Spent() < c.linked.Spent() {
		c.tokens = new(c.linked)
	}
	return c
}

func (m *meters) linked(seat *slp.Seat) (sum slp.Tokens) {
	for _, tokens := range m.links.status(seat).Tokens {
		sum = sum.Plus(tokens)
	}
	return sum
}

// recount counts now, and has recent go on from there.
func (m *meters) recount(seat *slp.Seat, now time.Time) *slp.Tokens {
	c := m.count(seat)
	c.at = now
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.counts == nil {
		m.counts = map[slp.Actor]count{}
	}
	// Until its first command, a typed seat's transcript cannot be found.
	if len(seat.Conversations) > 0 {
		m.counts[seat.Name] = c
	}
	return c.tokens
}

// recent is the last count, brought up to date with each report of the link's. It opens no file for a seat at rest.
func (m *meters) recent(seat *slp.Seat, seen attention.Observation, now time.Time) *slp.Tokens {
	m.mutex.Lock()
	last, counted := m.counts[seat.Name]
	m.mutex.Unlock()
	// A transcript may be written a little after the turn's end.
	sinceCount := func(t time.Time) bool { return t.Add(time.Second).After(last.at) }
	// With no link, there is no telling what runs in the background, or while Herdr is away.
	unseen := !seen.Linked && seen.Activity != slp.ActivityIdle && seat.State != slp.Gone
	active := unseen || sinceCount(seen.LastActiveAt()) || sinceCount(seen.Since)
	if !counted || active && now.Sub(last.at) >= recountPause {
		return m.recount(seat, now)
	}
	linked := m.linked(seat)
	switch {
	case linked == last.linked:
		return last.tokens
	case last.tokens.Spent() <= last.linked.Spent():
		return &linked
	}
	// The transcripts were ahead, and only they can tell whether that was by this very request.
	return m.recount(seat, now)
}
