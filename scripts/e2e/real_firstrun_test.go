//go:build harness || live

package e2e

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"maestro/scripts/rig"
)

var realSupervising = []string{"team-supervisor", "lead"}

// realNotReady wants a start to fail, naming a pane and what it shows.
func realNotReady(t *testing.T, w *rig.World, shown string) {
	t.Helper()
	refusal := w.Hub.Refused("SEAT_NOT_READY", "team", "start", w.Project, "Fix the till")
	named := slices.ContainsFunc(w.Status(rig.Team).Roles, func(r rig.Role) bool { return r.PaneID != "" && strings.Contains(refusal.Message, "pane "+r.PaneID) })
	if !named || !strings.Contains(refusal.Message, shown) {
		t.Errorf("want a pane and %q, got %+v", shown, refusal)
	}
}

// realNeedsHuman waits until status asks for the human at a seat's pane, with what that shows.
func realNeedsHuman(w *rig.World, seat, shown string) (pane rig.Pane) {
	w.Wait(seat+" to need the human for "+shown, func() bool {
		var status struct {
			Teams []struct {
				NeedsHuman []struct {
					Seat, PaneID string
					LastLines    []string
				}
			}
		}
		w.Check(json.Unmarshal(w.Hub.JSON("status").Raw, &status))
		for _, need := range status.Teams[0].NeedsHuman {
			if need.Seat == seat && need.PaneID != "" && strings.Contains(strings.Join(need.LastLines, "\n"), shown) {
				pane = w.Pane(need.PaneID)
			}
		}
		return pane.ID != ""
	})
	return pane
}

// realGoesOn wants the team ready and its Lead told of the card, with no command from anybody.
func realGoesOn(w *rig.World) {
	w.Seat("lead").WaitPrompt("w1 OPEN")
	w.Seat("team-supervisor")
	w.Wait("the human to be free", func() bool { return len(w.Status(rig.Team).NeedsHuman) == 0 })
}

// realAnswer has the human answer a dialog at launch in each pane, which Maestro leaves alone.
func realAnswer(t *testing.T, w *rig.World, shown string, answer func(rig.Pane)) {
	tap := realTapHerdr(t, w)
	realNotReady(t, w, shown)
	var panes []rig.Pane
	for _, seat := range realSupervising {
		pane := realNeedsHuman(w, seat, shown)
		typed, _ := tap.counts(pane.ID) // the launcher's lines
		tap.spared(w, pane.ID, typed, shown)
		pane.WaitScreen(shown)
		panes = append(panes, pane)
	}
	for _, pane := range panes {
		answer(pane)
	}
	realGoesOn(w)
	if prompts := w.Seat("team-supervisor").Prompts(); len(prompts) > 0 {
		t.Errorf("the Team Supervisor was sent %q", prompts)
	}
}

// realTrust also shows that the answer is asked for once: not again of a Peer, nor after a new render.
func realTrust(t *testing.T, options rig.Options) {
	options.Untrusted = true
	realOnBoth(t, options, func(t *testing.T, w *rig.World, harness string) {
		realAnswer(t, w, "Trust this folder?", rig.Pane.Trust)
		realPeer(w, "api")

		w.Hub.Must("team", "stop", rig.Team, "--emergency", "--reason", "New profiles")
		for _, name := range realSupervising {
			w.WriteProfile(name, "harness: "+harness+"\nmandate: Mind the pennies.\n")
		}
		w.Install()
		w.Start("Fix the till again")
		if e := w.Seat("lead").Last(); !strings.Contains(e.Instructions, "Mind the pennies.") {
			t.Errorf("the new generation has the old profile")
		}
	})
}
