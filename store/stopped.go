package store

import (
	"slices"
	"time"
)

// StoppedSince returns the teams whose latest generation has stopped since then, the latest first.
// Only the first call reads the store, so a later one must not look further back.
func (h *Hub) StoppedSince(since time.Time) []*Team {
	h.stoppedLoaded.Do(func() {
		generations, _ := h.LatestGenerations() // a fault of the store is reported to every caller anyway
		for _, g := range generations {
			if g.Stop.EndedAt.After(since) {
				_, _ = h.Team(g.ID)
			}
		}
	})
	teams := slices.DeleteFunc(h.loaded(), func(t *Team) bool { return !t.View().Stop.EndedAt.After(since) })
	slices.SortFunc(teams, func(a, b *Team) int { return b.View().Stop.EndedAt.Compare(a.View().Stop.EndedAt.Time) })
	return teams
}
