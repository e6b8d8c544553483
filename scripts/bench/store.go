package main

import (
	"crypto/rand"
	"fmt"
	"syscall"
	"time"

	"maestro/runtime/slp"
	"maestro/scripts/rig"
	"maestro/store"
)

const notesPerItem = 5

func (b *bench) store() {
	items, generations := b.size(100_000, 1000), b.size(1000, 10)
	w := b.world(rig.Options{})
	w.Start(objective)
	b.must(abandon(w, rig.Team))
	editStores(w, func(hub *store.Hub, handle *store.Team) {
		pattern := handle.View().Generation
		for range generations - 1 {
			b.check(addStopped(hub, pattern, items/2/(generations-1)))
		}
	})
	large := startTeam(w).busy()
	editStores(w, func(_ *store.Hub, handle *store.Team) { b.check(addDone(handle, items-int(handle.View().LastWork))) })
	small := startTeam(b.world(rig.Options{})).busy()
	editStores(small.World, func(_ *store.Hub, handle *store.Team) { b.check(addDone(handle, 10-int(handle.View().LastWork))) })
	small.Hub.Must("status")
	large.Hub.Must("status", fmt.Sprint("w", items))
	syscall.Sync()

	inSmall, inLarge, rounds := b.stopwatch(socket), b.stopwatch(socket), b.size(60, 3)
	interleave(rounds, func() { small.round(inSmall.time) }, func() { large.round(inLarge.time) })
	restart := func(t team, watch *stopwatch) func() {
		closeRuntimePanes(t.World)
		return func() {
			stopPlugin(t.World)()
			watch.time("plugin start, by a Hub status", t.Hub.Command("status"))
		}
	}
	interleave(rounds, restart(small, inSmall), restart(large, inLarge))

	b.table("%d items with %d notes each, half of them in %d stopped generations and half DONE in the running one, "+
		"beside a store that begins with 10 items. %d times each.", items, notesPerItem, generations, rounds)
	for _, name := range inLarge.names {
		b.ratio(name, inLarge.median(name), inSmall.median(name), 1.2)
	}
}

// editStores opens the stores of the world's own team while the plugin process is down.
func editStores(w *rig.World, edit func(*store.Hub, *store.Team)) {
	defer stopPlugin(w)()
	hub, err := store.OpenHub(slp.Room(w.Room).Store(), false)
	w.Check(err)
	handle, err := hub.Team(rig.Team)
	w.Check(err)
	edit(hub, handle)
	w.Check(hub.Close())
}

// addStopped adds a generation like one that has stopped, with that many items.
func addStopped(hub *store.Hub, pattern *slp.Generation, items int) error {
	g := pattern.Clone()
	g.Tag, g.Stop = rand.Text()[:slp.TagLength], slp.Stop{}
	handle, err := hub.Begin(g, []byte{})
	if err == nil {
		err = addDone(handle, items)
	}
	if err != nil {
		return err
	}
	return handle.Edit(g, func(g *slp.Generation) bool {
		g.Stop = pattern.Stop
		g.Stop.Counts, g.Stop.Untold = handle.View().Counts, false
		return true
	})
}

// addDone adds finished items, each with its whole history, in few commits.
func addDone(handle *store.Team, items int) (err error) {
	const peer, batch = slp.Actor("peer-api"), 2000
	entry := func(act slp.Act, actor slp.Actor, flag slp.Flag) slp.Entry {
		// Ids rise with time, as those of real requests do.
		return slp.Entry{Act: act, Actor: actor, Flag: flag, Body: objective, Request: fmt.Sprint(time.Now().UnixMilli(), rand.Text()[:10])}
	}
	for ; items > 0 && err == nil; items -= batch {
		err = handle.Change(func(_ *store.Records, view *slp.Team) (*slp.Change, error) {
			c := view.Change(time.Now())
			for range min(items, batch) {
				item := c.Add(slp.Item{AssignedTo: peer, Profile: "peer"}, entry(slp.ActAdd, slp.Lead, ""))
				c.Record(item, entry(slp.ActTake, peer, ""))
				for range notesPerItem {
					c.Record(item, entry(slp.ActNote, peer, ""))
				}
				c.Record(item, entry(slp.ActReturn, peer, ""))
				c.Record(item, entry(slp.ActAccept, slp.Lead, slp.Accepted))
			}
			return c, nil
		})
	}
	return err
}
