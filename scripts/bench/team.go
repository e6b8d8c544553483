package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"maestro/plugin/channel"
	"maestro/runtime/api"
	"maestro/runtime/slp"
	"maestro/scripts/rig"
	"maestro/scripts/rig/model"
)

// The seats here never answer by themselves, so the timers must not take them for stuck.
const longTimers = "ready_timeout: 5m\nsilence_after: 1h\nidle_after: 1h\nredeliver_after: 1h\nescalate_after: 2h\n"

const objective = "Count the coins in the till, and say which are missing"

// world builds a world that lasts until the end of the section.
func (b *bench) world(options rig.Options) *rig.World {
	options.Binary = b.binary
	options.Config += longTimers
	w := rig.New(b.T, options)
	w.Patience, b.worlds = patience, append(b.worlds, w)
	return w
}

func (b *bench) closeWorlds() {
	for _, w := range b.worlds {
		w.Close()
	}
	b.worlds = nil
}

// bestHerdr is real Herdr if it is on PATH, else a stand-in that waits as long.
func bestHerdr() rig.Options {
	if onPath("herdr") {
		return rig.Options{Herdr: rig.Real}
	}
	return rig.Options{Slow: true}
}

func herdrName(w *rig.World) string {
	if w.StandIn != nil {
		return "the stand-in for Herdr"
	}
	version, err := w.Client.Version()
	w.Check(err)
	return "real Herdr " + version
}

// A team is a world's own team, with a Lead who holds the card and one Peer.
type team struct {
	*rig.World
	lead, peer rig.Agent
}

func startTeam(w *rig.World) team {
	card := w.Start(objective).Work.ID
	lead := w.Seat("lead")
	lead.Must("work", "take", card)
	openPeer(lead, "api")
	return team{w, lead, w.Seat("peer-api")}
}

// openPeer leaves a Peer opening, with nothing to do.
func openPeer(lead rig.Agent, name string) {
	cancel(lead, lead.JSON("work", "add", objective, "--to", name).Work.ID)
}

func cancel(lead rig.Agent, id string) {
	lead.Must("work", "accept", id, "--outcome", "cancelled", "--reason", "Not needed")
}

// busy puts both seats in a long turn, as they are when they run commands. Nothing is then
// typed to them, which keeps the fakes and the stand-in from competing with what is timed.
func (t team) busy() team {
	occupy(t.lead)
	occupy(t.peer)
	return t
}

func occupy(seat rig.Agent) {
	seat.WaitStatus("idle")
	seat.Order(model.Run("sleep 3600"))
	seat.WaitScreen("sleep 3600")
	seat.WaitStatus("working")
}

// A runner runs a named command, and returns its output.
type runner func(name string, cmd *exec.Cmd) string

var workID = regexp.MustCompile(`\bw\d+\b`)

// cycle takes one item from add to accept. between runs while the Peer holds it.
func (t team) cycle(run runner, between func(id string)) {
	id := workID.FindString(run("work add", t.lead.Command("work", "add", objective, "--to", t.peer.Name)))
	run("work take", t.peer.Command("work", "take", id))
	between(id)
	run("work return", t.peer.Command("work", "return", id, "Two coins are missing", "--proof", "Counted twice"))
	run("work accept", t.lead.Command("work", "accept", id))
}

// round runs every operation that needs no pane once.
func (t team) round(run runner) {
	t.cycle(run, func(id string) {
		run("work note", t.peer.Command("work", "note", id, "Half of them are counted"))
		run("decide", t.lead.Command("decide", "Count by weight", "--why", "It is quicker"))
		run("status", t.peer.Command("status"))
		run("status w2", t.peer.Command("status", id))
		run("Hub status", t.Hub.Command("status"))
	})
}

// awaitSeats waits until that many seats are ready, over all teams.
func awaitSeats(w *rig.World, count int) {
	w.Wait(fmt.Sprint(count, " seats to be ready"), func() bool {
		ready := 0
		for _, status := range w.Hub.JSON("status").Teams {
			ready += len(slices.DeleteFunc(status.Roles, func(role rig.Role) bool { return role.State != "ready" }))
		}
		return ready == count
	})
}

// ask sends the plugin process a request that has no command, and never starts it.
func ask[T any](w *rig.World, op api.Op, limit time.Duration) (T, error) {
	ctx, stop := context.WithTimeout(context.Background(), limit)
	defer stop()
	var reply api.Reply[T]
	request, _ := json.Marshal(api.Header{Op: op})
	answer, err := channel.Client{Socket: slp.Room(w.Room).Socket()}.Call(ctx, request)
	if err == nil {
		err = json.Unmarshal(answer, &reply)
	}
	return reply.Data, err
}

// stopPlugin ends the plugin process, and keeps another from starting until release is called.
func stopPlugin(w *rig.World) (release func()) {
	lock := flock.New(slp.Room(w.Room).Lock())
	w.Wait("the plugin process to leave", func() bool {
		held, err := lock.TryLock()
		if w.Check(err); !held {
			_, _ = ask[api.Process](w, api.OpQuit, 50*time.Millisecond) // it may be leaving already
		}
		return held
	})
	return func() { w.Check(lock.Unlock()) }
}

// closeRuntimePanes leaves nobody to start the plugin process, or read a transcript, ahead of
// the command that is timed for it.
func closeRuntimePanes(w *rig.World) {
	for _, status := range w.Hub.JSON("status").Teams {
		w.Check(w.Client.ClosePane(status.RuntimePaneID))
	}
	w.Wait("the runtime panes to be off", func() bool {
		return !slices.ContainsFunc(w.Hub.JSON("status").Teams, func(s rig.TeamStatus) bool { return s.RuntimePane != "off" })
	})
}

// abandon prepares the stop of a team, whatever its work.
func abandon(w *rig.World, id string) *exec.Cmd {
	return w.Hub.Command("team", "stop", id, "--emergency", "--reason", "It has been timed")
}
