package main

import (
	"time"
)

func (b *bench) wake() {
	t, count := startTeam(b.world(bestHerdr())), b.size(15, 3)
	times := b.wakes(t, count)
	b.table("From the start of `work add` until an idle Peer's harness reads the first byte from its terminal, %d times, on %s.", count, herdrName(t.World))
	b.atMost("median", millis(percentile(times, 50)), 50, " ms")
	b.figure("slowest", ms(percentile(times, 100)))
}

func (b *bench) wakes(t team, count int) (times []time.Duration) {
	for i := range count {
		// The last prompt's turn ends. The odd steps keep the samples out of step with any timer.
		time.Sleep(time.Second + time.Duration(i)*17*time.Millisecond)
		t.peer.WaitStatus("idle")
		input, err := nextInput(t.peer.Launch.PID)
		b.check(err)
		add := b.must(t.lead.Command("work", "add", objective, "--to", t.peer.Name))
		at, typed := <-input
		if !typed || at.Before(add.began) {
			t.Fatalf("the Peer's next input was not the notice of: %s", add.output)
		}
		times = append(times, at.Sub(add.began))
		id := workID.FindString(add.output)
		t.peer.WaitPrompt(id + " OPEN")
		cancel(t.lead, id)
	}
	return times
}
