package daemon

import (
	"sync"

	"maestro/profiles"
	"maestro/runtime/slp"
)

// meters counts the tokens of one generation's seats, reading each transcript once.
type meters struct {
	mutex sync.Mutex
	seats map[slp.Actor]*profiles.Meter
}

func (m *meters) tokens(seat *slp.Seat) *slp.Tokens {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.seats == nil {
		m.seats = map[slp.Actor]*profiles.Meter{}
	}
	if m.seats[seat.Name] == nil {
		m.seats[seat.Name] = &profiles.Meter{}
	}
	return m.seats[seat.Name].Tokens(seat.Harness, seat.HarnessDir, seat.Conversations)
}

// fill adds the tokens to a running generation's view.
func (m *meters) fill(view *slp.TeamView, g *slp.Generation) {
	for i, role := range view.Roles {
		if seat := g.Seat(role.Name); seat != nil && view.State == slp.Running {
			view.Roles[i].Tokens = m.tokens(seat)
		}
	}
}
