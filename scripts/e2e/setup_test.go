package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"maestro/scripts/rig"
)

// heldSetup counts its runs in ~/setups, and waits while ~/hold exists.
const heldSetup = "mkdir -p deps && ls >deps/seen && echo $$ >>~/setups && while test -e ~/hold; do sleep 0.05; done && touch deps/done"

// awaitSetups waits until that many setups have begun.
func awaitSetups(w *rig.World, count int) {
	w.Wait("a setup to begin", func() bool { return strings.Count(w.Read("setups"), "\n") == count })
}

// addHeldPeer starts a team on a branch, and gives it a Peer whose setup is under way.
func addHeldPeer(w *rig.World) (hold string) {
	branchProject(w, heldSetup, "test -e deps/done")
	w.Start("Add a cart", "--branch", "cart")
	hold = w.Write("hold", "")
	w.SeatOf("shop-cart", "lead").Must("work", "add", "Write it", "--to", "api", "--worktree")
	awaitSetups(w, 2)
	return hold
}

func TestASlowSetupNeedsTheHumanUntilItEnds(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	branchProject(w, heldSetup, "test -e deps/done")
	w.WriteConfig(w.Read("maestro/config.yaml") + "check_timeout: 3s\n")
	w.Start("Add a cart") // on a branch, its own setup would have to end in that time
	hold := w.Write("hold", "")
	w.Seat("lead").Must("work", "add", "Write it", "--to", "api", "--worktree")
	w.Wait("the setup to be overdue", func() bool { return strings.Contains(w.Hub.Must("status"), "it still runs after 3s") })
	treeSays(t, w.Hub.Must("status"), "Needs the human", "peer-api")
	w.Check(os.Remove(hold))
	installSh(w, w.Seat("peer-api").Caller, "maestro work take w2 && test -e deps/done")
	if status := w.Hub.Must("status"); strings.Contains(status, "Needs the human") {
		t.Error(status)
	}
}

func TestASetupWhosePaneIsClosedEndsAndRunsAgain(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	hold := addHeldPeer(w)
	w.Check(w.Client.Call("pane.close", map[string]string{"pane_id": w.Status("shop-cart").Seat("peer-api").PaneID}, nil))
	w.Wait("the setup to end", func() bool {
		return installSh(w, w.Hub, "kill -0 $(tail -n 1 ~/setups) 2>/dev/null || echo gone") != ""
	})
	w.SeatOf("shop-cart", "lead").WaitPrompt("did not start")
	w.Check(os.Remove(hold))
	w.Hub.Must("team", "start", w.Project, "--branch", "cart")
	installSh(w, w.SeatOf("shop-cart", "peer-api").Caller, "maestro work take w2 && maestro work return w2 done")
	awaitSetups(w, 3)
}

func TestADeletedWorktreeIsSetUpAgainBeforeItsSeatsGoOn(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	w.Check(os.Remove(addHeldPeer(w)))
	lead := w.SeatOf("shop-cart", "lead")
	installSh(w, w.SeatOf("shop-cart", "peer-api").Caller, "maestro work take w2 && touch cart && maestro work return w2 done")
	installSh(w, lead.Caller, "maestro work take w1")
	lead.Must("work", "accept", "w2")
	lead.Must("work", "return", "w1", "done")
	for i, name := range []string{"peer-api", "lead"} {
		old := w.SeatOf("shop-cart", name)
		w.Check(os.RemoveAll(old.Dir))
		awaitSetups(w, 3+i)
		w.Wait(name+" to be back", func() bool { return w.SeatOf("shop-cart", name).Launch.PID != old.Launch.PID })
		installSh(w, w.SeatOf("shop-cart", name).Caller, "test -e deps/done && test -e cart")
		if seen := w.Read(filepath.Join(old.Dir, "deps/seen")); strings.Contains(seen, "cart") {
			t.Errorf("the setup saw a seat's file:\n%s", seen)
		}
	}
	treeSays(t, w.SeatOf("shop-cart", "team-supervisor").Must("work", "accept", "w1"), "(1): cart")
}
