package main

import (
	"fmt"
	"time"
)

func (b *bench) idle() {
	const projects, conversations = 100, 10
	t := startTeam(b.world(bestHerdr()))
	for i := range projects * conversations {
		t.Write(fmt.Sprintf(".claude/projects/earlier%d/%d.jsonl", i%projects, i), "")
	}
	for range 10 {
		t.round(b.stopwatch(socket).time)
	}
	b.check(t.Client.Focus(t.Status(t.lead.Team).RuntimePaneID))
	time.Sleep(5 * time.Second) // the last notices and turns end
	pids, window := []int{t.PluginPID(), t.lead.JSON("slp", "status").Runtime.PID}, time.Duration(b.size(20, 4))*time.Second
	loads := b.load(window, pids[:1], pids[1:])

	b.table("Three idle seats, with the default budget, for %v on %s, with the runtime pane in view. The home holds %d earlier conversations in %d projects.",
		window, herdrName(t.World), projects*conversations, projects)
	for i, name := range []string{"plugin process", "runtime pane"} {
		b.atMost(name+", load", loads[i], 0.5, "% of a core")
		b.atMost(name+", resident memory", b.usage(pids[i]).resident, 40, " MB")
	}
}
