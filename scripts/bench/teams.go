package main

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"time"

	"maestro/scripts/rig"
)

const seatsPerTeam = 10

func (b *bench) teams() {
	b.teamsOn(b.world(rig.Options{}))
	if b.closeWorlds(); onPath("herdr") {
		b.teamsOn(b.world(rig.Options{Herdr: rig.Real}))
	} else {
		b.lacks("`herdr` on PATH, for the same on real Herdr")
	}
}

func (b *bench) teamsOn(w *rig.World) {
	count, rounds := b.size(50, 2), b.size(30, 3)
	t := startTeam(w)
	for i := range seatsPerTeam - 3 {
		openPeer(t.lead, fmt.Sprint("p", i))
	}
	sleeper := team{w, t.lead, w.Seat("peer-p0")}
	operations := func(teams int) *stopwatch {
		awaitSeats(w, teams*seatsPerTeam)
		time.Sleep(4 * time.Second) // Herdr takes this long to know a new agent's status
		watch := b.stopwatch(socket)
		for range rounds {
			t.round(watch.time)
		}
		return watch
	}
	t.busy()
	one := operations(1)
	for n := 1; n < count; n++ {
		started := w.Hub.JSON("team", "start", w.NewProject(fmt.Sprint("team", n)), objective)
		lead := w.SeatOf(started.Team.TeamID, "lead")
		lead.Must("work", "take", started.Work.ID)
		for i := range seatsPerTeam - 2 {
			openPeer(lead, fmt.Sprint("p", i))
		}
	}
	many := operations(count)
	wakes := b.wakes(sleeper, b.size(7, 2))

	b.table("%d teams of %d seats on %s, beside the first team before the others began. Operations run %d times each.", count, seatsPerTeam, herdrName(w), rounds)
	for _, name := range many.names {
		b.ratio(name, many.median(name), one.median(name), 2)
	}
	b.atMost("wake", millis(percentile(wakes, 50)), 250, " ms")
	b.addedLoad(w)
}

// addedLoad compares the load at rest with Herdr's own, for which Maestro's processes are paused.
func (b *bench) addedLoad(w *rig.World) {
	plugin, panes, herdr := []int{w.PluginPID()}, processes(w, "slp runtime"), []int{os.Getpid()}
	if w.StandIn == nil {
		herdr = processes(w, "herdr server")
	}
	window := time.Duration(b.size(12, 2)) * time.Second
	time.Sleep(2 * time.Second)
	with := b.load(window, plugin, panes, herdr)

	signal := func(s syscall.Signal) {
		for _, pid := range append(plugin, panes...) {
			_ = syscall.Kill(pid, s)
		}
	}
	b.Cleanup(func() { signal(syscall.SIGCONT) })
	signal(syscall.SIGSTOP)
	alone := b.load(window, herdr)[0]
	signal(syscall.SIGCONT)
	plugin, panes = nil, nil // the clean-up has nothing left to do

	b.atMost("load that Maestro adds at rest", with[0]+with[1]+with[2]-alone, 15, "% of a core")
	b.figure("of which the plugin process", number(with[0])+"%")
	b.figure("of which the runtime panes", number(with[1])+"%")
	b.row("Herdr, beside Herdr with Maestro paused", number(with[2])+"%", number(alone)+"%", "", "", false)
}

// processes returns the world's processes whose command line holds the words. There must be one.
func processes(w *rig.World, words string) (pids []int) {
	for pid, line := range w.Processes() {
		if strings.Contains(line, words) {
			pids = append(pids, pid)
		}
	}
	if len(pids) == 0 {
		w.Fatalf("no process runs %q", words)
	}
	return pids
}
