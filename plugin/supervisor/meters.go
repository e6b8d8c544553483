package supervisor

import (
	"sync"
	"time"

	"maestro/profiles"
	"maestro/runtime/attention"
	"maestro/runtime/slp"
)

// recountPause spaces the board's counts of a seat at work.
const recountPause = 10 * time.Second

// meters counts the tokens of one generation's seats.
type meters struct {
	meter profiles.Meter
	links *seatLinks

	mutex  sync.Mutex
	counts map[slp.Actor]count
}

type count struct {
	tokens *slp.Tokens
	at     time.Time
}

// tokens counts now.
func (m *meters) tokens(seat *slp.Seat) *slp.Tokens {
	return m.orLinked(seat, m.meter.Tokens(seat.Harness, seat.HarnessDir, seat.Conversations))
}

// orLinked returns what the seat's link has counted, unless counted is more. A transcript leaves
// out compaction, and a link knows nothing of a launch that had none.
func (m *meters) orLinked(seat *slp.Seat, counted *slp.Tokens) *slp.Tokens {
	var linked slp.Tokens
	for _, tokens := range m.links.status(seat).Tokens {
		linked = linked.Plus(tokens)
	}
	if linked.Total() == 0 || counted != nil && counted.Total() >= linked.Total() {
		return counted
	}
	return &linked
}

// recent counts only a seat that may have used more since its last count.
func (m *meters) recent(seat *slp.Seat, seen attention.Observation, now time.Time) *slp.Tokens {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	last, counted := m.counts[seat.Name]
	// A transcript may be written a little after the turn's end.
	sinceCount := func(t time.Time) bool { return t.Add(time.Second).After(last.at) }
	active := sinceCount(seen.LastActiveAt()) || sinceCount(seen.Since)
	if counted && (!active || now.Sub(last.at) < recountPause) {
		return m.orLinked(seat, last.tokens)
	}
	last = count{tokens: m.tokens(seat), at: now}
	if len(seat.Conversations) > 0 {
		if m.counts == nil {
			m.counts = map[slp.Actor]count{}
		}
		m.counts[seat.Name] = last
	}
	return last.tokens
}
