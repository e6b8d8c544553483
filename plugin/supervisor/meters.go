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
	stirred := func(t time.Time) bool { return t.Add(time.Second).After(last.at) }
	if !counted || now.Sub(last.at) >= recountPause && (stirred(seen.LastActiveAt()) || stirred(seen.Since)) {
		if m.counts == nil {
			m.counts = map[slp.Actor]count{}
		}
		last = count{m.tokens(seat), now}
		if len(seat.Conversations) > 0 {
			m.counts[seat.Name] = last
		}
	}
	return last.tokens
}
