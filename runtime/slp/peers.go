package slp

// Peers returns the Peers' seats, oldest first.
func (g *Generation) Peers() []Seat {
	var peers []Seat
	for _, seat := range g.Seats {
		if seat.Name.Role() == RolePeer {
			peers = append(peers, seat)
		}
	}
	return peers
}
