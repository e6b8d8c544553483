package main

import (
	"fmt"
	"time"

	"maestro/scripts/rig"
)

// teamCheck times the same returns in a team with a check and in one without.
func (b *bench) teamCheck() {
	const check, allowed = "test -d .", 20 * time.Millisecond
	files, rounds := b.size(1000, 50), b.size(30, 3)
	watch := b.stopwatch(socket)
	var sides []func()
	for _, config := range []struct{ name, text string }{
		{"plain", ""},
		{"checked", "projects:\n  ~/code/shop:\n    check: " + check + "\n"},
	} {
		w := b.world(rig.Options{})
		w.WriteConfig(w.Config + config.text)
		for i := range files {
			w.Write(source(w.Project, i), fmt.Sprintln(i))
		}
		b.must(other(w.Hub.In(w.Project), "sh", "-c", "git add . && git commit -qm Fill"))
		t := startTeam(w).busy()
		id := workID.FindString(t.lead.Must("work", "add", objective, "--to", "tree", "--worktree"))
		peer := w.Seat("peer-tree")
		peer.Must("work", "take", id)
		occupy(peer)
		t.lead.Must("work", "take", "w1")
		returning := func(name string, holder, reviewer rig.Agent, item string) func() {
			return func() {
				watch.time("check", other(holder.Caller, "sh", "-c", check))
				watch.time(name+config.name, holder.Command("work", "return", item, "Done"))
				reviewer.Must("work", "note", item, "Once more", "--rework")
				holder.Must("work", "take", item)
			}
		}
		sides = append(sides, returning("the Lead", t.lead, w.Seat("team-supervisor"), "w1"), returning("a worktree Peer", peer, t.lead, id))
	}
	interleave(rounds, sides...)

	b.table("A repository of %d files, and %d returns each. What a check adds is a return with it, less a return without it and the check's own time.", files, rounds)
	for _, name := range []string{"the Lead", "a worktree Peer"} {
		added := watch.median(name+"checked") - watch.median(name+"plain") - watch.median("check")
		b.ratio("what a check adds for "+name+", beside 20 ms", added, allowed, 1)
	}
}
