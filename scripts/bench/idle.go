package main

import "time"

func (b *bench) idle() {
	t := startTeam(b.world(bestHerdr()))
	for range 10 {
		t.round(b.stopwatch(socket).time)
	}
	b.check(t.Client.Focus(t.Status(t.lead.Team).RuntimePaneID))
	time.Sleep(5 * time.Second) // the last notices and turns end
	pids, window := []int{t.PluginPID(), t.lead.JSON("slp", "status").Runtime.PID}, time.Duration(b.size(20, 4))*time.Second
	loads := b.load(window, pids[:1], pids[1:])

	b.table("Three idle seats for %v on %s, with the runtime pane in view.", window, herdrName(t.World))
	for i, name := range []string{"plugin process", "runtime pane"} {
		b.atMost(name+", load", loads[i], 0.5, "% of a core")
		b.atMost(name+", resident memory", b.usage(pids[i]).resident, 40, " MB")
	}
}
