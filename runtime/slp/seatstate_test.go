package slp

import (
	"encoding/json"
	"testing"
	"time"
)

func TestEveryEventInEveryStateOfASeat(t *testing.T) {
	seats := map[string]Seat{
		"new":      {},
		"starting": {State: Starting},
		"stuck":    {State: NeedsHuman},
		"ready":    {State: Ready},
		"paused":   {State: NeedsHuman, Launch: Launch{WasReady: true}},
		"gone":     {State: Gone},
	}
	const refused = ""
	events := []SeatEvent{SeatLaunched, SeatAnswered, SeatStuck, SeatFreed, SeatRetried, SeatEnded}
	now := Time{time.Unix(1, 0)}
	for from, row := range map[string][]string{
		"new":      {"starting", refused, refused, refused, refused, refused},
		"starting": {"starting", "ready", "stuck", refused, refused, "gone"},
		"stuck":    {"starting", "ready", "stuck", "starting", "starting", "gone"},
		"ready":    {"starting", refused, "paused", refused, refused, "gone"},
		"paused":   {"starting", refused, "paused", "ready", refused, "gone"},
		"gone":     {"starting", refused, refused, refused, refused, refused},
	} {
		for i, event := range events {
			seat := seats[from]
			allowed := seat.Apply(event, Trouble{}, now)
			want := seats[from]
			if row[i] != refused {
				want = seats[row[i]]
				want.Since = now
				want.Transitions = 1
			}
			same := seat.State == want.State && seat.Launch == want.Launch && seat.Since == want.Since && seat.Transitions == want.Transitions
			if allowed != (row[i] != refused) || !same {
				t.Errorf("%s, then %s: allowed %v, and the seat is %+v; want %q", from, event, allowed, seat, row[i])
			}
		}
	}
}

func TestAStoredSentenceLoadsAsATrouble(t *testing.T) {
	for stored, want := range map[string]Trouble{
		`{}`:                              {},
		`{"trouble":"waits in a dialog"}`: {Kind: TroubleDialog},
		`{"trouble":"is not logged in"}`:  {Kind: TroubleLogin},
		`{"trouble":"has not started: its shell waits for an answer, or for Enter"}`: {Kind: TroubleShell},
		`{"trouble":"its pane was closed"}`:                                          {Kind: TroubleOther, Detail: "its pane was closed"},
		`{"cause":{"kind":"quit","detail":"w1:p2"}}`:                                 {Kind: TroubleQuit, Detail: "w1:p2"},
	} {
		var seat Seat
		if err := json.Unmarshal([]byte(stored), &seat); err != nil || seat.Trouble != want || seat.OldTrouble != "" {
			t.Errorf("%s loads as %+v: %v", stored, seat.Trouble, err)
		}
	}
}

func TestAGoneSeatIsCalledByALaterIdWhateverTheClockSays(t *testing.T) {
	seat := Seat{Name: Lead, State: Gone, Since: Time{time.Unix(5000, 0)}, Launch: Launch{SeenNotice: 4}}
	before := &Notice{ID: 4, Kind: Owed, To: Lead, At: Time{time.Unix(9000, 0)}}
	after := &Notice{ID: 5, Kind: Owed, To: Lead, At: Time{time.Unix(1000, 0)}}
	if seat.CalledBy(before) || !seat.CalledBy(after) {
		t.Errorf("called by the earlier: %v, by the later: %v", seat.CalledBy(before), seat.CalledBy(after))
	}
}
