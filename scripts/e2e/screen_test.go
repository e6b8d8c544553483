package e2e

import (
	"testing"

	"maestro/scripts/rig"
	"maestro/scripts/rig/model"
)

// screenClock lets a silence limit pass: a second Peer takes an item and rests, until it has stalled.
func screenClock(w *rig.World) {
	added := w.Seat("lead").JSON("work", "add", "Keep time", "--to", "clock")
	clock := w.Seat("peer-clock")
	clock.Must("work", "take", added.Work.ID)
	clock.WaitPrompt("stall:silence")
}

func TestATypedSeatThatWaitsOnABuildHasNotStalled(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Herdr: "0.9.5", Config: "silence_after: 5s\n"})
	w.WriteProfile("peer", "link: false\n")
	w.Start("Fix the till")
	w.Seat("lead").Must("work", "add", "Count the coins", "--to", "api")
	peer := w.Seat("peer-api")
	peer.WaitPrompt("w2 OPEN")
	peer.Rest()
	peer.Order(model.Reply{Command: "sleep 600", Background: true})
	w.Wait("an idle agent with a background command", func() bool { return peer.Reading().Background && peer.Status() == "idle" })
	peer.Must("work", "take", "w2")

	screenClock(w)
	if flags := faultFlags(w, "w2"); len(flags) > 0 {
		t.Errorf("w2 has %v", flags)
	}
}
