package supervisor

import (
	"os"
	"testing"
	"time"

	"maestro/plugin/herdr"
)

// A hungHerdr lets each request for its layout time out.
type hungHerdr struct {
	Herdr
	clock time.Time
	asked int
}

func (h *hungHerdr) Snapshot() (herdr.Snapshot, error) {
	h.asked++
	h.clock = h.clock.Add(5 * time.Second)
	return herdr.Snapshot{}, os.ErrDeadlineExceeded
}

func TestTeamsThatWaitForAHungHerdrShareOneFailure(t *testing.T) {
	began := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	hung := &hungHerdr{clock: began}
	s := &session{herdr: hung, now: func() time.Time { return hung.clock }}
	// Each team came a second after the last, while the first one's call hung.
	for team := range 4 {
		if _, err := s.layout(began.Add(time.Duration(team) * time.Second)); err == nil {
			t.Fatal("there is a layout")
		}
	}
	if hung.asked != 1 {
		t.Fatalf("the last team has waited for %d calls", hung.asked)
	}

	hung.clock = hung.clock.Add(retryPause)
	_, _ = s.layout(began)
	if hung.asked != 2 {
		t.Error("Herdr is not asked again")
	}
}
