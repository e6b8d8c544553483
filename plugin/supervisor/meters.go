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

	mutex  sync.Mutex
	counts map[slp.Actor]count
}

type count struct {
	tokens *slp.Tokens
	at     time.Time
}

// tokens counts now.
func (m *meters) tokens(seat *slp.Seat) *slp.Tokens {
	return m.meter.Tokens(seat.Harness, seat.HarnessDir, seat.Conversations)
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
		return last.tokens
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
