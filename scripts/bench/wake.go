package main

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"maestro/scripts/rig"
)

// wake times a linked Peer beside a typed one, for each harness that is installed.
func (b *bench) wake() {
	options := bestHerdr()
	// With its box unread, a typed seat is woken by Herdr's own agent.prompt, which is the baseline.
	options.Config = "check_input_box: false\n"
	options.RealHarnesses = onPath("claude", "codex", "node")
	harnesses := []string{"claude"} // the fake Codex has no link
	if options.RealHarnesses {
		harnesses = append(harnesses, "codex")
	}
	w := b.world(options)
	for _, name := range harnesses {
		w.WriteProfile(name+"-link", "harness: "+name)
		w.WriteProfile(name+"-typed", "harness: "+name+"\nlink: false")
	}
	lead := startTeam(w).lead
	count := b.size(15, 3)

	b.table("From the start of `work add` until an idle Peer's model is asked: over its link, beside a paste. Medians of %d, on %s.", count, herdrName(w))
	if !options.RealHarnesses {
		b.excuse = "needs claude and codex on PATH"
	}
	for _, name := range harnesses {
		linked := b.peerWith(lead, w, name+"-link", "link")
		typed := b.peerWith(lead, w, name+"-typed", "typed")
		var overLink, pasted []time.Duration
		interleave(count,
			func() { overLink = append(overLink, b.wakeOnce(team{w, lead, linked}, len(overLink))) },
			func() { pasted = append(pasted, b.wakeOnce(team{w, lead, typed}, len(pasted))) },
		)
		b.ratio(name, percentile(overLink, 50), percentile(pasted, 50), 0.2)
		b.figure(name+", the slowest over its link", ms(percentile(overLink, 100)))
		with, without := seatMemory(w, linked), seatMemory(w, typed)
		b.figure(name+", private memory that the link adds", fmt.Sprintf("%.0f MB (%.0f beside %.0f)", with-without, with, without))
	}
}

// peerWith opens a Peer that is named after its profile.
func (b *bench) peerWith(lead rig.Agent, w *rig.World, profile, delivery string) rig.Agent {
	cancel(lead, lead.JSON("work", "add", objective, "--to", profile, "--profile", profile).Work.ID)
	peer := w.Seat("peer-" + profile)
	w.Wait(peer.Name+" to have the delivery "+delivery, func() bool { return w.Status(rig.Team).Seat(peer.Name).Delivery == delivery })
	return peer
}

func (b *bench) wakes(t team, count int) (times []time.Duration) {
	for i := range count {
		times = append(times, b.wakeOnce(t, i))
	}
	return times
}

// wakeOnce returns the time from the start of an add to the Peer's request with its notice.
func (b *bench) wakeOnce(t team, sample int) time.Duration {
	// The last prompt's turn ends. The odd steps keep the samples out of step with any timer.
	time.Sleep(time.Second + time.Duration(sample)*17*time.Millisecond)
	t.peer.WaitStatus("idle")
	add := b.must(t.lead.Command("work", "add", objective, "--to", t.peer.Name))
	id := workID.FindString(add.output)
	time.Sleep(500 * time.Millisecond) // a wait that polls would compete with what is timed
	t.peer.WaitPrompt(id + " OPEN")
	cancel(t.lead, id)
	for _, e := range t.Model.Of(rig.Team, t.peer.Name) {
		if e.At.After(add.began) && strings.Contains(e.Prompt(), id+" OPEN") {
			return e.At.Sub(add.began)
		}
	}
	t.Fatalf("no request of %s has the notice of %s", t.peer.Name, id)
	return 0
}

var anonymousMemory = regexp.MustCompile(`Pss_Anon:\s+(\d+) kB`)

// seatMemory adds up, in megabytes, what a seat's processes hold that is backed by no file.
func seatMemory(w *rig.World, seat rig.Agent) (total float64) {
	mark := "MAESTRO_INSTANCE=" + seat.Launch.Getenv("MAESTRO_INSTANCE")
	for pid := range w.Processes() {
		environment, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
		memory, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid))
		match := anonymousMemory.FindSubmatch(memory)
		if match != nil && strings.Contains(string(environment), mark) {
			kilobytes, _ := strconv.ParseFloat(string(match[1]), 64)
			total += kilobytes / 1024
		}
	}
	return total
}
