package main

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"

	"maestro/scripts/rig"
)

const emptyName = "empty"

func (b *bench) ops() {
	t, rounds := startTeam(b.world(rig.Options{})).busy(), b.size(60, 5)
	for _, c := range carriers() {
		watch := b.stopwatch(c)
		for range rounds {
			t.round(func(name string, cmd *exec.Cmd) string {
				watch.time(emptyName, other(t.lead.Caller, b.empty))
				return watch.time(name, cmd)
			})
		}
		b.table("Over %s, %d times each, by seats in the middle of a turn. The empty program runs before each, in the same sandbox if there is one.", c, rounds)
		for _, name := range watch.names[1:] {
			b.ratio(name, watch.median(name), watch.median(emptyName), 5)
		}
	}
	if !slices.Contains(carriers(), fifos) {
		b.lacks("Linux for the FIFOs")
	}
	b.slowHarness(t)
}

// slowHarness times the add that opens a Peer.
func (b *bench) slowHarness(t team) {
	const delay = 3 * time.Second
	wrapper := t.Write(".local/bin/claude", fmt.Sprintf("#!/bin/sh\nsleep %g\nexec %s/bin/claude \"$@\"\n", delay.Seconds(), t.Dir))
	b.check(os.Chmod(wrapper, 0o700))
	watch, peers := b.stopwatch(socket), b.size(11, 2)
	var last time.Time
	for i := range peers {
		time.Sleep(200 * time.Millisecond) // the last Peer's pane opens
		watch.time(emptyName, other(t.lead.Caller, b.empty))
		last = time.Now()
		watch.time("add", t.lead.Command("work", "add", objective, "--to", fmt.Sprint("slow", i)))
	}
	awaitSeats(t.World, 3+peers)
	b.table("`work add --to` opens %d new Peers, whose harness takes %v to start.", peers, delay)
	b.ratio("the add, beside the time until its Peer is ready", watch.median("add"), time.Since(last), 0.1)
	b.ratio("the add, beside the empty program", watch.median("add"), watch.median(emptyName), 5)
}
